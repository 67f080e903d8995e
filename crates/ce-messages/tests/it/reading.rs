//! Reading a request: the fast path, and forms that people really save.

use ce_messages::{Request, Role};
use serde_json::{Value, json};

use crate::support::{fixture, fixtures};

/// All that is masked: escapes of every kind, next to one another and at the end, and non-ASCII.
const ENDINGS: [&str; 3] = ["\n\"q\" \\n \\\" \t é \\", "\n", "é~\x7f"];

/// Every copy of `value` in which one string or key has escapes added.
fn with_escapes(value: &Value) -> Vec<Value> {
    match value {
        Value::String(text) => ENDINGS.map(|ending| json!(format!("{text}{ending}"))).into(),
        Value::Array(items) => (0..items.len())
            .flat_map(|at| {
                with_escapes(&items[at]).into_iter().map(move |changed| {
                    let mut items = items.clone();
                    items[at] = changed;
                    Value::Array(items)
                })
            })
            .collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, field)| {
                let values = with_escapes(field).into_iter().map(|changed| (key.clone(), changed));
                let keys = ENDINGS.map(|ending| (format!("{key}{ending}"), field.clone()));
                values.chain(keys).map(|(key, field)| {
                    let mut fields = fields.clone();
                    fields.insert(key, field);
                    Value::Object(fields)
                })
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The parser is shown a copy with its escapes masked, which would garble a field kept as a `String`.
#[test]
fn no_field_sees_the_masked_copy() {
    let files = std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    for path in files.filter(|path| path.is_file()) {
        let request = fixture(path.file_stem().unwrap().to_str().unwrap());
        for (key, field) in request.as_object().unwrap() {
            // The padding has enough escapes for masking to be worth it.
            let alone = json!({"messages": [], key: field});
            for mut changed in with_escapes(&alone) {
                changed["padding"] = "a\n".repeat(changed.to_string().len() / 4 + 200).into();
                let text = changed.to_string();
                let Ok(masked) = Request::from_json(text.clone()) else { continue };
                let plain: Request = ce_messages::json::from_str(text).unwrap();
                assert_eq!(format!("{masked:?}"), format!("{plain:?}"), "{}", path.display());
            }
        }
    }
}

#[test]
fn integers_and_roles_are_read_however_they_are_spelt() {
    for count in ["8", "8.0", "\"8\""] {
        let json = format!(
            r#"{{"messages": [], "historyCount": {count}, "budget": {{"contextWindow": {count}}}}}"#
        );
        let request = Request::from_json(json).unwrap();
        assert_eq!((request.history_count, request.budget.unwrap().context_window), (Some(8), 8));
    }
    let error = Request::from_json(r#"{"messages": [], "historyCount": 8.5}"#).unwrap_err();
    assert_eq!(error.path, "historyCount");

    let request = Request::from_json(r#"[{"role": "Assistant "}, {"role": "DEVELOPER"}]"#).unwrap();
    assert_eq!(
        [request.messages[0].role, request.messages[1].role],
        [Role::Assistant, Role::System]
    );
}

#[test]
fn variables_are_filled_in_text_that_is_still_escaped() {
    let request = r#"{"enableSystemDate": false, "messages": [],
        "systemRole": "\"{{ a\n}}\"\\{{q\"}}\n{{unknown}} é{{b}}",
        "variables": {"a": "1\n\"2\"", "q\"": "{{b}}", "b": "\\"}}"#;
    let built = crate::support::engine().build(&Request::from_json(request).unwrap()).unwrap();
    assert_eq!(built.prompt.messages[0].content.text(), "\"1\n\"2\"\"\\\\\n{{unknown}} é\\");
}

#[test]
fn masking_neither_mends_nor_breaks_a_string() {
    let pieces = ["\\", "\\", "\\", "\"", "n", "t", "q", "/", "u00e9", "é", "~", "\x7f", "\n", ","];
    let mut random = fastrand::Rng::with_seed(7);
    let padding = "a\\n".repeat(100);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..7)).filter_map(|_| random.choice(pieces)).collect();
        let field = random.choice(["id", "content", "name", "ignored"]).unwrap();
        let source =
            format!(r#"{{"messages":[{{"role":"user","{field}":"{text}"}}],"x":"{padding}"}}"#);
        let plain = ce_messages::json::from_str::<Request>(source.as_str());
        let masked = Request::from_json(source);
        let messages = |read: Result<Request, _>| read.ok().map(|read| read.messages);
        assert_eq!(messages(masked), messages(plain), "{text}");
    }
}
