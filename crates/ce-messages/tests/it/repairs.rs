//! The smallest request that makes each kind of repair, for the kinds that no other test shows.

use std::path::Path;

use ce_core::RepairKind;
use ce_messages::Target::{Anthropic, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::support::{engine, load, model_of};

fn user(content: impl Into<Value>) -> Value {
    json!({"role": "user", "content": content.into()})
}

fn history(messages: &[Value]) -> Value {
    json!({"messages": messages})
}

fn with(mut fields: Value) -> Value {
    fields["messages"] = json!([user("q")]);
    fields
}

/// A question, and a step whose call has these fields.
fn step(fields: &Value) -> Value {
    let mut call = json!({"id": "c", "identifier": "fs", "apiName": "f", "arguments": "{}", "result": {"content": "r"}});
    call.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    history(&[user("q"), json!({"role": "assistantGroup", "children": [{"tools": [call]}]})])
}

fn and(mut request: Value, key: &str, value: Value) -> Value {
    request[key] = value;
    request
}

#[test]
fn each_cause_is_reported_under_its_name() {
    let (plain, text) = (step(&json!({})), |text| json!({"type": "text", "text": text}));
    let image = json!([{"type": "image_url", "image_url": "https://a.example/a.png"}]);
    let file = json!({"type": "file", "file": {"filename": "a.csv", "file_data": "data:text/csv;base64,YSxi"}});
    let many: Value = (0..129).map(|at| json!({"id": format!("c{at}"), "apiName": "f"})).collect();
    let answer = |id| json!({"id": id, "role": "assistant", "content": id});
    let compare = json!({"role": "compare", "columns": [[answer("a")], [answer("b")]]});
    let opaque =
        json!({"v": 2, "target": "anthropic", "items": [{"opaque": {"block": {"type": "x"}}}]});
    let searched = json!({"role": "assistant", "content": "a", "metadata": {"replay": opaque}});
    let ruled = |pattern| json!({"content": "d", "policyLoad": "always", "loadRules": {"rule": "by-regexp", "regexp": pattern}});
    let group = json!({"currentAgentId": "a", "agentMap": {"boss": {"role": "supervisor"}}});
    let call = json!({"id": "c", "identifier": "lobe-group-management", "apiName": "broadcast"});
    let broadcast = json!({"role": "assistant", "agentId": "boss", "tools": [call]});
    let cases = [
        ("arguments_rewritten", Anthropic, step(&json!({"arguments": "[1]"}))),
        ("blank_text", Anthropic, history(&[user(json!([text(" "), text("q")]))])),
        ("block_dropped", Gemini, history(&[user("q"), searched])),
        ("bridging_turn", Anthropic, history(&[answer("a")])),
        ("call_id_rewritten", Mistral, plain.clone()),
        (
            "calls_removed",
            OpenAiChat,
            and(plain.clone(), "capabilities", json!({"functionCall": false})),
        ),
        ("calls_split", OpenAiChat, history(&[json!({"role": "assistant", "tools": many})])),
        (
            "disabled_call",
            OpenAiChat,
            and(plain.clone(), "toolsConfig", json!({"disabledToolIdentifiers": ["fs"]})),
        ),
        ("document_skipped", OpenAiChat, with(json!({"agentDocuments": [ruled("(")]}))),
        (
            "empty_reply",
            OpenAiChat,
            history(&[user("q"), json!({"role": "assistant", "content": "..."}), user("q")]),
        ),
        ("empty_result", Anthropic, step(&json!({"result": {"content": " "}}))),
        ("file_inlined", OpenAiChat, history(&[user(json!([file]))])),
        (
            "history_truncated",
            OpenAiChat,
            json!({"enableHistoryCount": true, "historyCount": 1, "messages": [answer("a"), user("q")]}),
        ),
        ("late_system", Gemini, history(&[user("q"), json!({"role": "system", "content": "s"})])),
        ("media_moved", OpenAiChat, step(&json!({"result": {"content": image}}))),
        ("orchestration", OpenAiChat, and(history(&[user("q"), broadcast]), "agentGroup", group)),
        ("other_answers", OpenAiChat, history(&[user("q"), compare])),
        (
            "patterns_skipped",
            OpenAiChat,
            json!({"messages": [user("q".repeat(1 << 20))], "agentDocuments": (0..999).map(|_| ruled("x")).collect::<Value>()}),
        ),
        ("setting_added", OpenAiChat, with(json!({"model": "gpt-5.5", "tools": [{"name": "f"}]}))),
        ("setting_changed", Gemini, with(json!({"max_tokens": 9_000_000}))),
        ("setting_dropped", OpenAiResponses, with(json!({"stop": "END"}))),
        ("signature_dropped", Anthropic, step(&json!({"thoughtSignature": "c2ln"}))),
        ("signature_stand_in", Gemini, plain),
        (
            "tool_dropped",
            OpenAiChat,
            with(json!({"toolsConfig": {"tools": ["fs"], "manifests": []}})),
        ),
        ("tool_renamed", OpenAiChat, with(json!({"tools": [{"name": "a.b"}]}))),
        ("unknown_field", OpenAiChat, with(json!({"sytemRole": "s"}))),
        (
            "unknown_role",
            OpenAiChat,
            history(&[user("q"), json!({"role": "narrator", "content": "n"})]),
        ),
        ("unknown_timezone", OpenAiChat, with(json!({"timezone": "Mars/Olympus"}))),
    ];
    let mut wrong = Vec::new();
    for (kind, target, mut request) in cases {
        request["model"] = request.get("model").cloned().unwrap_or(model_of(target).into());
        let repairs = engine().render(&load(&request), target).unwrap().metadata.repairs;
        if !repairs.iter().any(|repair| repair.kind == kind) {
            wrong.push(format!("{kind}: {:?}", &repairs[..repairs.len().min(3)]));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_reply_reports_what_it_waits_for_and_where_it_broke_off() {
    let approval = json!({"status": "completed", "output": [{"type": "mcp_approval_request", "id": "a", "name": "f"}]});
    let start = json!({"type": "message_start", "message": {"content": []}});
    let search = json!({"type": "content_block_start", "index": 0, "content_block": {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}});
    for (kind, target, reply) in [
        ("reply_waits", OpenAiResponses, approval.to_string()),
        ("unfinished_block", Anthropic, format!("{start}\n{search}\n")),
    ] {
        let request = load(&with(json!({"model": model_of(target)})));
        let repairs = engine().read_reply(&request, target, reply.as_bytes()).unwrap().repairs;
        assert!(repairs.iter().any(|repair| repair.kind == kind), "{repairs:?}");
    }
}

fn sources_in(folder: &Path) -> String {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter_map(|path| std::fs::read_to_string(path).ok()).collect()
}

#[test]
fn every_kind_is_named_in_a_test_and_in_the_manual() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let crates = std::fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let tests: String =
        crates.flat_map(|it| ["tests", "tests/it"].map(|at| sources_in(&it.join(at)))).collect();
    let manual = sources_in(&root.join("docs"));
    let is_missing = |kind: &&RepairKind| {
        !(tests.contains(&format!("\"{kind}\"")) && manual.contains(&format!("`{kind}`")))
    };
    assert_eq!(
        RepairKind::ALL.iter().filter(is_missing).collect::<Vec<_>>(),
        [&RepairKind::EmptyCard; 0]
    );
}
