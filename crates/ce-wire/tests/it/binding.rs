//! Thinking that is bound to the prompt before it.

use ce_core::{Prompt, json};
use ce_wire::Target::Anthropic;
use ce_wire::{CacheTtl, Settings};
use serde_json::{Value, json};

use crate::support::*;

fn settings() -> Settings {
    Settings::for_model("claude-opus-5-5")
}

fn tools() -> Value {
    json!([{"name": "find", "description": "Søk", "parameters": {"type": "object", "properties": {}}}])
}

/// A loop of steps signed `s0`, `s1`…, each of which was asked for with or without a tail.
fn history(tails: &[bool]) -> Vec<Value> {
    let mut history = vec![system("Be brief."), user("Where is a/b, Søren?")];
    for (n, &has_tail) in tails.iter().enumerate() {
        let tail = has_tail.then(|| json!({"id": "tail", "role": "user", "content": "todo"}));
        let asked = prompt(history.iter().cloned().chain(tail).collect(), tools());
        let answer = json!({"content": [{"type": "thinking", "thinking": "", "signature": format!("s{n}")},
            {"type": "tool_use", "id": format!("c{n}"), "name": "find", "input": {}}]});
        let reply = read(Anthropic, &answer, &asked, &settings(), &[]);
        history.extend(reply.map(|reply| json!(reply.messages[0])));
        history.push(result(&format!("c{n}"), "r"));
    }
    history
}

fn signatures(prompt: &Prompt) -> Value {
    let settings = Settings { cache_ttl: CacheTtl::OneHour, ..settings() };
    all(&render(Anthropic, prompt, &settings).0, "signature")
}

#[test]
fn only_the_newest_unbroken_run_goes_back() {
    for (tails, expected) in [
        (&[false, false, false][..], json!(["s0", "s1", "s2"])),
        (&[false, false, true], json!(["s0", "s1"])),
        (&[false, true, false, false], json!(["s2", "s3"])),
        (&[true, true], json!([])),
    ] {
        assert_eq!(signatures(&prompt(history(tails).into(), tools())), expected, "{tails:?}");
    }
}

#[test]
fn a_change_unbinds_all_that_follows_it() {
    let changed = |pointer: &str| {
        let mut history = Value::from(history(&[false; 3]));
        *history.pointer_mut(pointer).unwrap() = "changed".into();
        signatures(&prompt(history, tools()))
    };
    assert_eq!(changed("/0/content"), json!([]));
    assert_eq!(changed("/5/content"), json!(["s0", "s1"]));
    assert_eq!(changed("/4/metadata/replay"), json!(["s2"]));
    assert_eq!(signatures(&prompt(history(&[false]).into(), json!([]))), json!([]));
}

#[test]
fn the_spelling_of_stored_json_does_not_count() {
    let respelt = |value: Value| format!("{value:#}").replace('ø', "\\u00f8").replace('/', "\\/");
    let messages = json::from_str(respelt(history(&[false; 2]).into())).unwrap();
    let prompt = Prompt::new(messages, json::from_str(respelt(tools())).unwrap());
    assert_eq!(signatures(&prompt), json!(["s0", "s1"]));
}

#[test]
fn the_digest_is_the_one_that_is_stored() {
    let prefix = &history(&[false; 3])[4]["metadata"]["replay"]["prefix"];
    assert_eq!(prefix, "xxh3:8339143e7eee1d1e821d5d771df5757a");
}
