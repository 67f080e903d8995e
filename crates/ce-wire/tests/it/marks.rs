//! Cache markers.

use ce_wire::Target::{self, Anthropic, OpenAiChat, OpenAiResponses};
use ce_wire::{CacheTtl, Settings};
use serde_json::{Value, json};

use crate::support::*;

fn tail() -> Value {
    json!({"id": "tail", "role": "user", "content": "todo"})
}

fn step(count: usize) -> Vec<Value> {
    let ids: Vec<_> = (0..count).map(|n| format!("c{n}")).collect();
    [calls(&ids)].into_iter().chain(ids.iter().map(|id| result(id, id.as_str()))).collect()
}

#[test]
fn markers_end_the_system_text_the_history_and_the_previous_call() {
    let after =
        |rest: Vec<Value>| [system("s"), user("u")].into_iter().chain(rest).collect::<Value>();
    let tailed = |rest: Vec<Value>| after([rest, vec![tail()]].concat());
    let cases: [(Target, &str, Value, &[&str]); 9] = [
        (Anthropic, "claude-sonnet-4-5", tailed(vec![]), &["s", "u"]),
        (Anthropic, "claude-sonnet-4-5", tailed(step(2)), &["s", "c1"]),
        (Anthropic, "claude-sonnet-4-5", tailed(step(15)), &["s", "u", "c14"]),
        (Anthropic, "claude-sonnet-4-5", after(vec![assistant("a")]), &["s", "a"]),
        (Anthropic, "claude-sonnet-4-5", json!([tail()]), &[]),
        (OpenAiChat, "gpt-5.6", tailed(step(2)), &["s", "u", "c1"]),
        (OpenAiChat, "gpt-5.5", tailed(step(2)), &[]),
        (OpenAiResponses, "gpt-6", tailed(vec![assistant("a")]), &["s", "u"]),
        (OpenAiResponses, "unknown", tailed(vec![]), &[]),
    ];
    for (target, model, messages, expected) in cases {
        let (body, _) = render(target, &prompt(messages, json!([])), &Settings::for_model(model));
        let marked: Vec<_> = objects(&body)
            .into_iter()
            .filter(|block| {
                block.get("cache_control").or(block.get("prompt_cache_breakpoint")).is_some()
            })
            .filter_map(|block| block["text"].as_str().or(block["content"].as_str()))
            .collect();
        assert_eq!(marked, expected, "{target} {model}");
        assert_loads(target, &body);
    }
}

#[test]
fn a_tail_changes_nothing_before_it() {
    let history = [vec![system("s"), user("u")], step(2)].concat();
    // Bedrock takes no two user turns in a row, so there the tail joins the last one.
    for target in Target::ALL.into_iter().filter(|&target| target != Target::Bedrock) {
        let without = body(target, history.clone().into());
        let with = body(target, [history.clone(), vec![tail()]].concat().into());
        assert!(turns(&with).starts_with(turns(&without)), "{target}");
    }
}

#[test]
fn markers_share_one_lifetime_and_never_number_five() {
    let prompt =
        prompt([vec![system("s"), user("u")], step(15)].concat().into(), json!([{"name": "find"}]));
    let hour = json!({"type": "ephemeral", "ttl": "1h"});
    for settings in [
        Settings { cache_ttl: CacheTtl::OneHour, ..usual(Anthropic) },
        Settings { params: Some(json!({"cache_control": hour}).into()), ..usual(Anthropic) },
    ] {
        let (body, _) = render(Anthropic, &prompt, &settings);
        assert_eq!(all(&body, "cache_control"), json!([hour, hour, hour, hour]));
    }
    assert!(serde_json::from_value::<CacheTtl>(json!("1d")).is_err());
}

#[test]
fn every_marker_that_the_caller_sends_counts_and_no_longer_lifetime_follows_a_shorter() {
    let (hour, short) = (json!({"type": "ephemeral", "ttl": "1h"}), json!({"type": "ephemeral"}));
    let tool = |name: &str| json!({"name": name, "input_schema": {"type": "object"}, "cache_control": hour});
    let text = |mark: &Value| json!({"type": "text", "text": "t", "cache_control": mark});
    let marks = |messages: Value, params: Value| {
        let settings = Settings { params: Some(params.into()), ..usual(Anthropic) };
        let (body, _) = render(Anthropic, &prompt(messages, json!([{"name": "find"}])), &settings);
        all(&json!([body["tools"], body["system"], body["messages"]]), "cache_control")
    };
    let (bare, with_system) = (json!([user("u")]), json!([system("s"), user("u")]));
    let (three, four) = (
        json!({"system": [text(&hour), text(&hour), text(&hour)]}),
        json!([hour, hour, hour, hour]),
    );
    assert_eq!(marks(with_system.clone(), json!({"tools": [tool("a"), tool("b")]})), four);
    assert_eq!(marks(bare.clone(), three.clone()), four);
    // The prompt's own system text takes its place.
    assert_eq!(marks(with_system, three), json!([short, short, short]));
    assert_eq!(
        marks(bare, json!({"system": [text(&hour), text(&short)]})),
        json!([hour, hour, short, short])
    );
}
