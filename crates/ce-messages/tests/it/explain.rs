//! Every byte of a prompt has an origin, and so has a cache miss.

use ce_messages::explain::Kind;
use serde_json::{Value, json};

use crate::damage;
use crate::support::{engine, fixture, load};

#[test]
fn the_segments_make_up_the_prompt() {
    let engine = engine();
    let golden = ["trip", "coding", "group", "editor", "openai"].map(fixture);
    for request in
        golden.into_iter().chain((0..50).map(damage::request)).map(|request| load(&request))
    {
        let (prompt, explained) =
            (engine.build(&request).unwrap().prompt, engine.explain(&request, None).unwrap());
        for (at, turn) in prompt.messages.iter().enumerate() {
            let segments =
                explained.segments.iter().filter(|s| s.message == Some(at) && s.kind == Kind::Text);
            assert_eq!(
                segments.map(|segment| segment.text.as_str()).collect::<String>(),
                turn.content.passages().map(|passage| passage.to_str()).collect::<String>()
            );
        }
        assert_eq!(
            explained.segments.iter().filter(|s| s.kind == Kind::Tool).count(),
            prompt.tools.len()
        );
        assert_eq!(
            explained.by_origin().iter().map(|(_, tokens)| tokens).sum::<usize>(),
            explained.total_tokens
        );
        for (origin, _) in explained.by_origin() {
            assert!(
                engine
                    .pipeline()
                    .names()
                    .chain(["history", "wrapper", "tools", "framing"])
                    .any(|name| name == origin),
                "{origin}"
            );
        }
    }
}

#[test]
fn a_diff_names_what_ended_the_shared_prefix() {
    let cases: [(&str, Value, Option<&str>); 7] = [
        ("/model", fixture("trip")["model"].clone(), None),
        ("/toolsConfig/manifests/0/api/0/description", json!("Changed"), Some("tools")),
        ("/systemRole", json!("You are terse."), Some("SystemRoleInjector")),
        ("/now", json!("2030-01-01T00:00:00Z"), Some("DateInjector")),
        ("/messages/0/content", json!("Changed"), Some("history")),
        ("/planTodo/todos/items/0/text", json!("Changed"), Some("TodosInjector")),
        ("/planTodo/enabled", json!(false), Some("TodosInjector")),
    ];
    for (path, value, origin) in cases {
        let mut changed = fixture("trip");
        *changed.pointer_mut(path).unwrap() = value;
        let diff = engine()
            .explain_change(&load(&fixture("trip")), &load(&changed), None)
            .unwrap()
            .diff
            .unwrap();
        assert_eq!(diff.origin, origin, "{path}");
        assert_eq!(diff.shared_tokens == diff.total_tokens, origin.is_none(), "{path}");
    }
}

#[test]
fn the_cache_layout_rebills_only_the_tail() {
    let [classic, cached] = ["classic", "cache"].map(|layout| {
        let [before, after] = ["trip", "trip-next"].map(|name| {
            let mut request = fixture(name);
            request["layout"] = json!(layout);
            load(&request)
        });
        engine().explain_change(&before, &after, None).unwrap().diff.unwrap()
    });
    assert_eq!([classic.origin, cached.origin], [Some("TodosInjector"); 2]);
    assert!(classic.advice.contains(r#""layout": "cache""#), "{}", classic.advice);
    assert!(cached.advice.starts_with("Only the tail"), "{}", cached.advice);
    assert!(cached.rebilled_tokens < classic.rebilled_tokens);
}
