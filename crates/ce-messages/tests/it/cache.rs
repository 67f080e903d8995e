//! The cache layout through real replies: blocks stay where they were first sent.

use ce_messages::{Block, Injector, Request, Slot, Target};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::script::{Script, Sent};
use crate::support::{find_all, items};

fn todos(text: &str) -> Value {
    json!({"enabled": true, "plan": {"goal": text.len().to_string()}, "todos": {"items": [{"text": text}]}})
}

fn memory(text: &str) -> Value {
    json!({"enabled": true, "memories": {"contexts": [{"title": "Recalled", "description": text}]}})
}

fn work(script: &mut Script) -> Sent {
    script.step("Working.", Some(("f", json!({}))), "Done.").0
}

#[test]
fn while_only_small_state_changes_each_body_begins_with_the_whole_of_the_last() {
    let hosted = (Target::OpenAiChat, json!({"model": "anthropic/claude-sonnet-5.5"}));
    for (seed, (target, mut fields)) in
        (0..).zip(Target::ALL.map(|it| (it, json!({}))).into_iter().chain([hosted]))
    {
        (fields["tools"], fields["userMemory"]) = (json!([{"name": "f"}]), memory("Likes tea."));
        fields["selectedSkills"] = json!([{"identifier": "s", "content": "Be thorough."}]);
        let (mut script, mut rng) = (Script::new(target, fields), Rng::with_seed(seed));
        let (mut previous, mut newest) = (None::<Sent>, None);
        script.user("Begin.");
        for call in 0..25 {
            let text = format!("State {call}.");
            match rng.u32(..5) {
                0 => script.set("planTodo", todos(&text)),
                1 => script.set("context", json!([{"name": "mood", "text": text, "state": true}])),
                _ => {}
            }
            newest =
                Some(text).filter(|it| json!(script.request).to_string().contains(it)).or(newest);
            let goes_on = rng.u32(..4) > 0;
            let (sent, _) = script.step("So.", goes_on.then(|| ("f", json!({}))), "Done.");
            if !goes_on {
                script.user("Go on.");
            }
            assert!(newest.as_ref().is_none_or(|text| sent.count(text) == 1), "{target} {call}");
            assert_eq!((sent.count("Likes tea."), sent.count("Be thorough.")), (1, 1));
            let before = previous.as_ref().map(Sent::texts).unwrap_or_default();
            assert_eq!(sent.texts()[..before.len()], before, "{target} {call}");
            assert!(target != Target::Anthropic || sent.count("Hm.") == call, "{call}");
            previous = Some(sent);
        }
    }
}

#[test]
fn a_withdrawn_memory_is_in_no_later_body_and_in_nothing_stored() {
    for (seed, target) in (0..).zip(Target::ALL) {
        let fields =
            json!({"tools": [{"name": "f"}], "budget": {"contextWindow": 99_000, "recall": true}});
        let (mut script, mut rng, mut current) =
            (Script::new(target, fields), Rng::with_seed(seed), None);
        script.user("Begin.");
        for _ in 0..20 {
            if rng.bool() {
                current = rng.bool().then(|| format!("secret {}", rng.u8(..3)));
                script.set("userMemory", current.as_deref().map(memory).into());
            }
            let call = if rng.bool() {
                ("f", json!({}))
            } else {
                ("recall", json!({"query": "Recalled"}))
            };
            let (sent, reply) = script.step("So.", Some(call), "Done.");
            assert_eq!(sent.count("secret"), usize::from(current.is_some()), "{target}");
            assert!(current.as_ref().is_none_or(|text| sent.count(text) == 1));
            assert!(!json!([json!(reply), json!(sent.ticket)]).to_string().contains("secret"));
        }
    }
}

#[test]
fn old_copies_of_state_go_when_it_is_withdrawn_or_large() {
    let mut script = Script::new(Target::OpenAiChat, json!({"tools": [{"name": "f"}]}));
    script.user("Begin.");
    let large = |mark: &str| mark.to_owned() + &" and so on".repeat(200);
    let versions = [
        Some("v1".to_owned()),
        Some("v2".into()),
        Some(large("v3")),
        Some(large("v4")),
        None,
        Some("v1".into()),
    ];
    let seen = versions.map(|text| {
        script.set(
            "context",
            text.map(|text| json!([{"name": "n", "text": text, "state": true}])).into(),
        );
        let sent = work(&mut script);
        ["v1", "v2", "v3", "v4", "This replaces"].map(|mark| sent.count(mark))
    });
    assert_eq!(
        seen,
        [
            [1, 0, 0, 0, 0],
            [1, 1, 0, 0, 1],
            [1, 1, 1, 0, 2],
            [1, 1, 0, 1, 2],
            [0; 5],
            [1, 0, 0, 0, 0]
        ]
    );
}

#[test]
fn a_block_whose_place_was_cut_goes_last_and_one_at_the_start_stays() {
    let fields = json!({"tools": [{"name": "f"}], "userMemory": memory("Likes tea."), "planTodo": todos("Pack."),
        "enableHistoryCount": true, "historyCount": 2});
    let mut script = Script::new(Target::OpenAiChat, fields);
    for _ in 0..9 {
        script.user("More.");
        let (sent, _) = script.step("So.", None, "");
        assert!(sent.body["messages"][0].to_string().contains("Likes tea."));
        assert_eq!(sent.count("Pack."), 1);
    }
}

#[test]
fn a_callers_own_injector_gets_the_same_rule() {
    let mut script = Script::new(Target::OpenAiChat, json!({"tools": [{"name": "f"}]}));
    let cart = Injector::new("Cart", Slot::LastUser, |_, _: &Request| {
        Some(Block::tagged("cart", |it| _ = it.line("Tea")))
    });
    script.engine.pipeline_mut().insert_before("BudgetProcessor", cart).unwrap();
    script.user("Begin.");
    let (first, second) = (work(&mut script), work(&mut script));
    assert!(second.texts().starts_with(&first.texts()) && second.count("<cart>") == 1);
}

#[test]
fn only_a_variable_that_tells_the_time_is_held_back_or_stored() {
    let mut script = Script::new(
        Target::OpenAiChat,
        json!({"tools": [{"name": "f"}], "systemRole": "{{time}} {{key}}"}),
    );
    script.user("Begin.");
    let personas = [("9:00", "k1"), ("9:00", "k2"), ("9:01", "k2"), ("9:01", "k2"), ("9:02", "k2")]
        .map(|(time, key)| {
            script.set("variables", json!({"time": time, "key": key}));
            let sent = work(&mut script);
            assert_eq!(sent.count(time), 1);
            sent.body["messages"][0]["content"].clone()
        });
    assert_eq!(personas, ["9:00 k1", "9:00 k2", "{{time}} k2", "{{time}} k2", "{{time}} k2"]);
    assert!(!json!(script.request.messages).to_string().contains("k2"));
}

#[test]
fn a_budget_removes_old_copies_before_any_step_and_never_the_newest() {
    let fields =
        json!({"tools": [{"name": "f"}], "budget": {"contextWindow": 3_000, "reserveOutput": 0}});
    let mut script = Script::new(Target::OpenAiChat, fields);
    script.user("Begin.");
    let (mut previous, mut misses) = (None::<Sent>, 0);
    for call in 0..40 {
        script.set("context", json!([{"name": "n", "text": format!("State {call}. {}", "so ".repeat(90)), "state": true}]));
        let sent = work(&mut script);
        assert_eq!((sent.count(&format!("State {call}.")), sent.count("Working.")), (1, call));
        misses += usize::from(previous.is_some_and(|it| !sent.texts().starts_with(&it.texts())));
        previous = Some(sent);
    }
    assert!((2..8).contains(&misses), "{misses}");
}

#[test]
fn a_marker_goes_where_a_copy_was_taken_out() {
    let mut script = Script::new(
        Target::Anthropic,
        json!({"tools": [{"name": "f"}], "context": [{"name": "page", "text": "v1"}]}),
    );
    script.user("Begin.");
    for _ in 0..12 {
        work(&mut script);
    }
    script.set("context", json!([{"name": "page", "text": "v2"}]));
    let body = script.send().body;
    assert!(items(&body["messages"][0]["content"])[0].get("cache_control").is_some());
    assert_eq!(find_all(&body, "cache_control").len(), 4);
}

#[test]
fn a_tail_stays_before_a_paused_turn_and_its_sequel() {
    let mut script = Script::new(Target::Anthropic, json!({"planTodo": todos("One.")}));
    script.user("Begin.");
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    script.store(&script.send(), &json!({"stop_reason": "pause_turn", "content": [search]}), "");
    script.set("planTodo", todos("Two."));
    let resumed = script.send();
    let found = json!([{"type": "web_search_tool_result", "tool_use_id": "s", "content": []}, {"type": "text", "text": "None."}]);
    script.store(&resumed, &json!({"stop_reason": "end_turn", "content": found}), "");
    script.user("Thanks.");
    assert!(script.send().texts().starts_with(&resumed.texts()));
}
