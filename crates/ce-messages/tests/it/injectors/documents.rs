//! Positions, rules, budgets and the index.

use serde_json::{Value, json};

use super::{cached, texts};

fn full(content: &str, position: &str, rules: &Value) -> Value {
    json!({"content": content, "policyLoad": "always", "loadPosition": position, "loadRules": rules})
}

#[test]
fn positions() {
    let cases: [(_, &[_]); 9] = [
        ("before-system", &["DOC", "ROLE", "ASK"]),
        ("system-append", &["ROLE\n\nDOC", "ASK"]),
        ("system-replace", &["DOC", "ASK"]),
        ("before-first-user", &["ROLE", "DOC", "ASK"]),
        ("", &["ROLE", "DOC", "ASK"]),
        ("after-first-user", &["ROLE", "ASK", "DOC"]),
        ("context-end", &["ROLE", "ASK", "DOC"]),
        ("manual", &["ROLE", "ASK"]),
        ("new", &["ROLE", "ASK"]),
    ];
    for (position, expected) in cases {
        let request =
            json!({"systemRole": "ROLE", "agentDocuments": [full("DOC", position, &Value::Null)]});
        assert_eq!(texts(&request), expected, "{position}");
    }
}

#[test]
fn an_index_alone_does_not_replace_the_system_message() {
    let documents =
        [json!({"loadPosition": "system-replace"}), full("", "system-replace", &Value::Null)];
    let request = json!({"systemRole": "ROLE", "agentDocuments": documents});
    assert!(texts(&request)[0].starts_with("ROLE\n\n<agent_documents_index>"));
}

#[test]
fn the_cache_layout_splits_a_position() {
    let rule = json!({"rule": "by-keywords", "keywords": ["ask"]});
    for (position, system) in
        [("system-append", "ROLE\n\nFIXED"), ("system-replace", "CHOSEN\n\nFIXED")]
    {
        let documents = [
            full("CHOSEN", position, &rule),
            full("FIXED", position, &Value::Null),
            json!({"title": "LISTED", "loadPosition": position}),
        ];
        let messages = texts(&cached(json!({"systemRole": "ROLE", "agentDocuments": documents})));
        assert_eq!(messages[..2], [system, "ASK"]);
        assert!(messages[2].contains("LISTED"));
        assert_eq!(messages[2].contains("CHOSEN"), position == "system-append");
    }
}

#[test]
fn order_is_by_priority_then_as_given() {
    let priorities =
        [("d", json!(1000)), ("b", Value::Null), ("c", json!(999)), ("a", json!(-0.5))];
    let mut documents =
        priorities.map(|(name, p)| full(name, "", &json!({"priority": p}))).to_vec();
    documents.push(json!({"content": "off", "policyLoad": "disabled"}));
    assert_eq!(texts(&json!({"agentDocuments": documents}))[0], "a\n\nb\n\nc\n\nd");
}

#[test]
fn rules() {
    let keywords = |mode, words: &[&str]| json!({"rule": "by-keywords", "keywordMatchMode": mode, "keywords": words});
    let range = |from: Value, to: Value| json!({"rule": "by-time-range", "timeRange": {"from": from, "to": to}});
    let cases = [
        (json!({"rule": "new"}), true),
        (keywords("any", &["ÉTÉ", "absent"]), true),
        (keywords("all", &["ÉTÉ", "absent"]), false),
        (keywords("all", &["été", "", "second"]), true),
        (keywords("all", &[""]), false),
        (keywords("any", &["", "earlier"]), false),
        (json!({"rule": "by-regexp", "regexp": "^été\\s+SECOND$"}), true),
        (json!({"rule": "by-regexp"}), false),
        (range(json!("2026-09-14"), json!("2026-09-14T12:00:00Z")), true),
        (range(Value::Null, json!("2026-09-14")), false),
        (range(json!(0), json!("")), true),
        (range(json!("09:00"), Value::Null), false),
    ];
    let parts = ["Été", "second"].map(|text| json!({"type": "text", "text": text}));
    let messages =
        json!([{"role": "user", "content": "earlier"}, {"role": "user", "content": parts}]);
    for (rules, expected) in cases {
        let documents = [full("DOC", "", &rules)];
        let request = json!({"messages": messages, "agentDocuments": documents, "now": "2026-09-14T12:00:00Z"});
        assert_eq!(texts(&request)[0] == "DOC", expected, "{rules}");
    }
}

#[test]
fn a_budget_keeps_line_breaks_and_bounds_any_script() {
    let run = "a".repeat(65);
    let cases = [
        ("one\n\ntwo three", 2, Some("one\n\ntwo")),
        ("one two \n", 2, None),
        ("one two", 0, None),
        ("上下文 engine", 2, Some("上下")),
        ("ภาษาไทย", 4, Some("ภาษา")),
        (&run, 2, Some(&run[..64])),
    ];
    for (content, budget, kept) in cases {
        let request = json!({"agentDocuments": [full(content, "", &json!({"maxTokens": budget}))]});
        let expected = kept.map_or(content.to_owned(), |kept| format!("{kept}\n...[truncated]"));
        assert_eq!(texts(&request)[0], expected);
    }
}

#[test]
fn the_index() {
    let inside = |folder: &str, size, day: Option<&str>| {
        json!({"id": "in", "parentId": folder, "folderTitle": folder.to_uppercase(),
            "contentCharCount": size, "updatedAt": day})
    };
    let documents = json!([
        {"id": "undated", "filename": "notes.md", "content": "😀"},
        {"id": "old", "title": "R&D\nplan", "contentCharCount": 1_400, "updatedAt": 0},
        {"id": "new", "title": "t".repeat(61), "contentCharCount": 19_500, "updatedAt": "2026-09-03"},
        {"id": "first", "contentCharCount": 1_234_567, "loadRules": {"priority": 1}},
        {"id": "web", "sourceType": "web", "parentId": "alone", "folderTitle": "ALONE"},
        inside("alone", 0, None),
        inside("empty", 0, None), inside("empty", 0, None),
        inside("alike", 20_100, Some("2026-01-01")), inside("alike", 20_200, None),
        inside("range", 999, None), inside("range", 0, Some("2026-02-01")), inside("range", 1_000, None),
    ]);
    insta::assert_snapshot!(texts(&json!({"agentDocuments": documents}))[0]);
}
