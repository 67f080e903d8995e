//! Flattening councils, groups, comparisons and tasks.

use ce_processors::{flatten_councils, flatten_groups, flatten_tasks, pair_results};
use serde_json::{Value, json};

use crate::support::{FAILED, With, reply, row, run};

fn call(id: &str, name: &str, result: Option<&str>) -> Value {
    json!({"id": id, "identifier": "fs", "apiName": name, "result": result.map(|r| json!({"content": r}))})
}

fn card(children: Value) -> Value {
    row("assistantGroup", "ignored").with("children", children)
}

#[test]
fn a_group_becomes_its_steps_and_their_results() {
    let failed = json!({"id": "r", "error": {"message": "gone"}, "state": {"images": [{"url": "https://i"}]}});
    let tools = [
        call("1", "a", Some("A")),
        call("2", "b", None),
        call("3", "c", None).with("result", failed),
    ];
    let steps = json!([{"id": "s", "tools": tools, "reasoning": {"content": "Hm"}}, {"content": "Done", "model": "own"}]);
    let outcome = run(&[card(steps).with("agentId", "x").with("model", "card")], flatten_groups);
    outcome
        .gives("assistant@x: →1=a() →2=b() →3=c()|tool@x#1:A|tool@x#3:null|assistant@x:Done")
        .records(&json!({
            "groupMessagesFlattenProcessed": 1, "groupMessagesFlattened": 1,
            "assistantMessagesCreated": 2, "toolMessagesCreated": 2,
        }));
    let [first, _, result, last] = &outcome.messages[..] else { panic!() };
    assert_eq!([&first.id, &first.model, &last.model, &result.id], ["s", "card", "own", "r"]);
    assert_eq!(first.reasoning.as_ref().unwrap().text(), "Hm");
    assert_eq!(result.plugin.as_ref().unwrap().api_name, "c");
    assert_eq!(result.error.as_ref().unwrap().message, "gone");
    assert_eq!(result.images()[0].url, "https://i");
}

#[test]
fn every_kind_of_group_opens() {
    let columns = json!([
        [reply("A").with("id", "a")],
        [reply("B").with("id", "b"), card(json!([{"content": "C"}]))]
    ]);
    let compare = row("compare", "").with("columns", columns);
    let replies = card(json!([{"content": "A"}]))
        .with("taskCompletions", json!([{"content": "C"}]))
        .with("signalCallbacks", json!([{"callbacks": [{"content": "B"}]}]));
    let broadcast =
        json!([{"content": "", "council": [reply("A").with("agentId", "a")]}, {"content": "B"}]);
    let cases = [
        (
            row("supervisor", "").with("agentId", "s").with("children", broadcast),
            "assistant@a:A|assistant@s:B",
            1,
        ),
        (replies, "assistant:A|assistant:B|assistant:C", 1),
        (compare.clone().with("activeColumnId", "b"), "assistant:B|assistant:C", 2),
        (compare.with("activeColumnId", "gone"), "assistant:A", 1),
        (
            row("compareGroup", "").with("children", json!([reply("A"), reply("B")])),
            "assistant:A",
            1,
        ),
        (row("assistantGroup", "").with("children", json!([])), "", 0),
        (row("supervisor", "Plain"), "supervisor:Plain", 0),
    ];
    for (stored, expected, cards) in cases {
        run(&[stored], flatten_groups)
            .gives(expected)
            .records(&json!({"groupMessagesFlattened": cards}));
    }
}

#[test]
fn calls_that_share_an_id_keep_their_own_results() {
    let cases = [
        (vec![call("1", "a", None), call("1", "b", Some("B"))], format!("{FAILED} B")),
        (vec![call("1", "a", None), call("1", "a", Some("A"))], "A".to_owned()),
        (
            vec![call("1", "a", Some("A")), call("1", "a", None), call("1", "b", Some("B"))],
            "A B".to_owned(),
        ),
        (
            vec![call("", "a", None), call("", "a", Some("A")), call("", "b", Some("B"))],
            "A B".to_owned(),
        ),
    ];
    for (tools, results) in cases {
        let outcome = run(&[card(json!([{"tools": tools}]))], |context| {
            flatten_groups(context);
            pair_results(context);
        });
        assert_eq!(outcome.texts().trim_start(), results);
    }
}

#[test]
fn a_council_becomes_its_members() {
    let worker = card(json!([{"tools": [call("1", "a", Some("R"))]}, {"content": "B"}]))
        .with("agentId", "b");
    let council = |members| row("agentCouncil", "").with("members", members);
    let stored = [
        council(json!([reply("A").with("agentId", "a"), worker])),
        council(json!([])),
        row("agentCouncil", "Bare"),
    ];
    run(&stored, flatten_councils)
        .gives("assistant@a:A|assistant@b: →1=a()|tool@b#1:R|assistant@b:B|agentCouncil:Bare")
        .records(&json!({
            "agentCouncilFlattenProcessed": 1, "agentCouncilMessagesFlattened": 1,
            "agentCouncilAssistantMessagesCreated": 3, "agentCouncilToolMessagesCreated": 1,
        }))
        .repairs(&["empty_card"]);
}

#[test]
fn task_cards_become_tasks_whatever_the_role_inside() {
    let stored = [
        row("tasks", "").with("tasks", json!([reply("A"), row("task", "B")])),
        row("groupTasks", "").with("tasks", json!([{"content": "C", "agentId": "c"}])),
        row("tasks", "").with("tasks", json!([])),
        row("tasks", "Bare"),
    ];
    run(&stored, flatten_tasks).gives("task:A|task:B|task@c:C|tasks:Bare").records(
        &json!({"tasksFlattenProcessed": 2, "tasksMessagesFlattened": 2, "taskMessagesCreated": 3}),
    );
}
