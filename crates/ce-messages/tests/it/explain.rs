//! Every byte of a prompt has an origin, and so has a cache miss.

use ce_messages::explain::PromptSegmentKind;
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
            let segments = explained
                .segments
                .iter()
                .filter(|s| s.message == Some(at) && s.kind == PromptSegmentKind::Text);
            assert_eq!(
                segments.map(|segment| segment.text.as_str()).collect::<String>(),
                turn.content.passages().map(|passage| passage.to_str()).collect::<String>()
            );
        }
        assert_eq!(
            explained.segments.iter().filter(|s| s.kind == PromptSegmentKind::Tool).count(),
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
        ("/now", json!("2020-01-01T00:00:00Z"), Some("DateInjector")),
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
    assert!(cached.advice.starts_with("This block changed"), "{}", cached.advice);
    assert!(cached.rebilled_tokens < classic.rebilled_tokens);
}

#[test]
fn a_diff_sees_the_causes_that_are_not_in_the_text() {
    let earlier = json!({"model": "claude-sonnet-4-6", "now": "2027-01-02T10:00:00Z", "systemRole": "Be brief.",
        "tools": [{"name": "f"}], "messages": [{"role": "user", "content": "Hello there."}]});
    // Each with how many of the tools, the persona and the date are still cached.
    for (key, value, origin, segment) in [
        ("model", json!("claude-opus-4-7"), "model", 0),
        ("now", json!("2027-01-02T10:06:00Z"), "time", 0),
        (
            "params",
            json!({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
            "params.tools",
            0,
        ),
        ("response_format", json!({"type": "json_object"}), "response_format", 1),
        ("reasoning_effort", json!("low"), "reasoning_effort", 3),
        ("tool_choice", json!("required"), "tool_choice", 3),
    ] {
        let mut later = earlier.clone();
        later[key] = value;
        let diff =
            engine().explain_change(&load(&earlier), &load(&later), None).unwrap().diff.unwrap();
        assert_eq!((diff.origin, diff.segment), (Some(origin), segment));
        // Claude Sonnet writes at $3.75 a million tokens, and reads at $0.30.
        let tokens = f64::from(u32::try_from(diff.rebilled_tokens).unwrap());
        assert!(
            tokens > 0.0
                && (key == "model" || (diff.cost.unwrap() - tokens * 3.45e-6).abs() < 1e-9)
        );
    }
}

#[test]
fn a_run_shows_each_call_and_what_other_settings_would_cost() {
    let step = |at: usize| {
        let call = json!({"id": format!("c{at}"), "apiName": "f", "result": {"content": "and so on ".repeat(300)}});
        json!({"tools": [call], "createdAt": 1_800_000_000_000 + at * 1_000 + if at < 30 { 0 } else { 600_000 }})
    };
    let turn = |from| {
        [
            json!({"role": "user", "content": "Go."}),
            json!({"role": "assistantGroup", "children": (from..from + 20).map(step).collect::<Value>()}),
        ]
    };
    let request = json!({"model": "claude-sonnet-4-6", "messages": ([turn(0), turn(20)].concat()),
        "planTodo": {"enabled": true, "todos": {"items": [{"text": "Pack."}]}}});
    let run = engine().explain_run(&load(&request), None).unwrap();
    let misses: Vec<_> =
        run.calls.iter().enumerate().filter_map(|(at, call)| Some((at, call.miss?))).collect();
    assert_eq!((run.calls.len(), misses), (40, vec![(20, "TodosInjector"), (30, "time")]));
    let costs: Vec<_> = run.totals.iter().map(|total| total.relative_cost).collect();
    assert!(costs[3] < costs[1] && costs[1] < costs[0] && costs[2] < costs[0], "{costs:?}");
}

#[test]
fn a_run_is_priced_at_the_lifetime_that_is_sent() {
    let cost = |key: &str, value: Value| {
        let rows = json!([{"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}]);
        let request = load(&json!({"model": "claude-sonnet-4-5", "messages": rows, key: value}));
        let run = engine().explain_run(&request, Some(ce_messages::Target::Anthropic)).unwrap();
        run.calls[0].cost
    };
    let marked = cost("params", json!({"cache_control": {"type": "ephemeral", "ttl": "1h"}}));
    assert_eq!(marked, cost("cacheTtl", json!("1h")));
    assert!(marked > cost("cacheTtl", json!("5m")));
}
