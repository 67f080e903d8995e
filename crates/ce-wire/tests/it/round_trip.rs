//! Build, read a reply, store it, and build again for any target.

use ce_tools::Manifest;
use ce_wire::Target::{
    self, Anthropic, Bedrock, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses,
};
use serde_json::{Value, json};

use crate::support::*;

const SIGNATURE: &str = "c2lnbmVk";
const THOUGHT: &str = "Two look-ups.";

fn tools() -> Value {
    json!([
        {"name": "notes.read", "parameters": {"type": "object", "properties": {"sort by": {}}, "required": ["sort by"]}},
        {"name": "3d____status____mcp"},
    ])
}

/// The names of the tools as they are sent, and the first one's argument.
fn sent_names(body: &Value) -> (Value, String) {
    let tools = body.get("toolConfig").unwrap_or(&body["tools"]);
    let argument = all(tools, "required")[0][0].as_str().map(str::to_owned);
    (all(tools, "name"), argument.unwrap_or_default())
}

/// A reply with reasoning, text and two calls.
fn reply_to(body: &Value, target: Target) -> Value {
    let (names, argument) = sent_names(body);
    let arguments = json!({argument: "date"});
    let chat = |mut message: Value| {
        message["tool_calls"] = json!([
            {"id": "functions.read:0", "function": {"name": names[0], "arguments": arguments.to_string()}},
            {"id": "call_2", "function": {"name": names[1], "arguments": {}}}]);
        json!({"choices": [{"finish_reason": "tool_calls", "message": message}]})
    };
    match target {
        OpenAiChat => chat(json!({"content": "Looking."})),
        DeepSeek => chat(json!({"content": "Looking.", "reasoning_content": THOUGHT})),
        Mistral => chat(json!({"content": [
            {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}], "signature": SIGNATURE},
            {"type": "text", "text": "Looking."}]})),
        OpenAiResponses => json!({"status": "completed", "output": [
            {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": THOUGHT}], "encrypted_content": SIGNATURE},
            {"type": "message", "id": "msg_1", "phase": "commentary", "content": [{"type": "output_text", "text": "Looking."}]},
            {"type": "function_call", "call_id": "call_1", "name": names[0], "arguments": arguments.to_string()},
            {"type": "function_call", "call_id": "call_2", "name": names[1], "arguments": ""}]}),
        Anthropic => json!({"stop_reason": "tool_use", "content": [
            {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE},
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "id": "toolu_1", "name": names[0], "input": arguments},
            {"type": "tool_use", "id": "toolu_2", "name": names[1], "input": {}}]}),
        Gemini => json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [
            {"text": THOUGHT, "thought": true},
            {"text": "Looking."},
            {"functionCall": {"name": names[0], "args": arguments}, "thoughtSignature": SIGNATURE},
            {"functionCall": {"name": names[1]}}]}}]}),
        Bedrock => json!({"stopReason": "tool_use", "output": {"message": {"content": [
            {"reasoningContent": {"reasoningText": {"text": THOUGHT, "signature": SIGNATURE}}},
            {"text": "Looking."},
            {"toolUse": {"toolUseId": "tooluse_1", "name": names[0], "input": arguments}},
            {"toolUse": {"toolUseId": "tooluse_2", "name": names[1], "input": {}}}]}}}),
        other => unreachable!("{other} has no reply"),
    }
}

#[test]
fn every_pair_of_targets_continues_a_conversation() {
    let manifests: Vec<Manifest> =
        load(&json!([{"identifier": "3d", "type": "mcp", "api": [{"name": "status"}]}]));
    for from in Target::ALL {
        let first = prompt(json!([user("Go.")]), tools());
        let answer = reply_to(&render(from, &first, &usual(from)).0, from);
        let reply = json!(read(from, &answer, &first, &usual(from), &manifests).unwrap());
        let (calls, stored) = (&reply["calls"], &reply["messages"][0]);
        assert_eq!(all(calls, "apiName"), json!(["notes.read", "status"]), "{from}");
        assert_eq!(all(calls, "identifier"), json!(["3d"]));
        assert_eq!(all(calls, "arguments"), json!([{"sort by": "date"}, {}]));
        assert_eq!(all(calls, "repaired"), json!([false, false]));
        assert_eq!(all(stored, "arguments"), json!([r#"{"sort by":"date"}"#, "{}"]));
        assert_eq!(
            stored["reasoning"]["content"].as_str(),
            (from != OpenAiChat).then_some(THOUGHT)
        );
        assert_eq!(reply["finishReason"], "tool_calls");

        let answered = |at: usize, text| result(calls[at]["id"].as_str().unwrap(), text);
        let second =
            prompt(json!([user("Go."), stored, answered(0, "rota"), answered(1, "idle")]), tools());
        for to in Target::ALL {
            let (body, _) = render(to, &second, &usual(to));
            assert_loads(to, &body);
            let (names, argument) = sent_names(&body);
            let history = json!(turns(&body));
            let text = history.to_string();
            let called = all(&history, "name");
            assert_eq!((&called[0], &called[1]), (&names[0], &names[1]), "{from} to {to}");
            assert!([&argument, "Looking.", "rota", "idle"].iter().all(|word| text.contains(word)));

            let own = from == to;
            assert_eq!(
                text.contains(SIGNATURE),
                own && !matches!(to, OpenAiChat | DeepSeek),
                "{from} to {to}"
            );
            assert_eq!(
                text.contains(THOUGHT),
                own && !matches!(to, OpenAiChat | Gemini),
                "{from} to {to}"
            );

            // Each id is sent once with its call and once with its result.
            let keys = ["id", "call_id", "tool_call_id", "tool_use_id", "toolUseId"];
            let ids = objects(&history)
                .into_iter()
                .flat_map(|o| keys.map(|key| o[key].as_str()))
                .flatten();
            let ids: Vec<_> = ids.filter(|&id| id != "rs_1").collect();
            assert!(ids[..2] == ids[2..] && ids[0] != ids[1] && !ids[0].contains(':'), "{ids:?}");
        }
    }
}

/// The turns sent after `reply`, whose calls have the ids `a` and `b`, once `edit` has seen it.
fn replayed(target: Target, reply: &Value, edit: fn(&mut Value)) -> Vec<Value> {
    let tools = json!([{"name": "find"}]);
    let read = read(target, reply, &prompt(json!([user("u")]), tools.clone()), &usual(target), &[]);
    let mut stored = read.map(|reply| json!(reply.messages[0])).unwrap_or_default();
    edit(&mut stored);
    let next = prompt(json!([user("u"), stored, result("a", "r"), result("b", "r")]), tools);
    turns(&render(target, &next, &usual(target)).0)[1..].to_vec()
}

#[test]
fn interleaved_blocks_go_back_in_their_places() {
    let call = |id| json!({"type": "tool_use", "id": id, "name": "find", "input": {}});
    let text = |text| json!({"type": "text", "text": text});
    let first = json!({"type": "thinking", "thinking": "", "signature": "czE="});
    let hidden = json!({"type": "redacted_thinking", "data": "czI="});
    let content = json!([first, text("Één."), hidden, text("Two."), call("a"), first, call("b")]);
    let reply = json!({"content": content});
    assert_eq!(replayed(Anthropic, &reply, |_| {})[0]["content"], content);
    let edited = replayed(Anthropic, &reply, |stored| stored["content"] = "Edited.".into());
    assert_eq!(
        edited[0]["content"],
        json!([first, text("Edited."), hidden, call("a"), first, call("b")])
    );

    let call = |id| json!({"functionCall": {"id": id, "name": "find", "args": {}}, "thoughtSignature": id});
    let parts = json!([{"text": "t", "thought": true, "thoughtSignature": "czA="},
        {"text": "One.", "thoughtSignature": "czE="}, {"text": " Two."}, call("a"), call("b"),
        {"text": "", "thoughtSignature": "czI="}]);
    let reply = json!({"candidates": [{"finishReason": "STOP", "content": {"parts": parts}}]});
    assert_eq!(replayed(Gemini, &reply, |_| {})[0]["parts"], parts);

    let call =
        |id| json!({"type": "function_call", "call_id": id, "name": "find", "arguments": "{}"});
    let thought =
        |id| json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": "czE="});
    let said = json!({"type": "message", "phase": "commentary", "content": [{"text": "One."}]});
    let reply = json!({"output": [thought("rs_1"), call("a"), said, thought("rs_2"), call("b"), thought("rs_3")]});
    let said =
        json!({"type": "message", "role": "assistant", "content": "One.", "phase": "commentary"});
    assert_eq!(
        replayed(OpenAiResponses, &reply, |_| {})[..5],
        [thought("rs_1"), said, call("a"), thought("rs_2"), call("b")]
    );
}

#[test]
fn a_stored_replay_of_version_1_opens() {
    let stored = json!({"role": "assistant", "content": "One.", "metadata": {"replay": {
        "items": [{"thought": {"signature": "czE=", "id": "rs_1", "summary": ["Hm."], "later": 1}},
            {"text": {"start": 0, "end": 4, "phase": "final_answer"}}],
        "target": "openai-responses", "v": 1}}});
    assert_eq!(
        body(OpenAiResponses, json!([stored]))["input"],
        json!([{"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm."}], "encrypted_content": "czE="},
            {"type": "message", "role": "assistant", "content": "One.", "phase": "final_answer"}])
    );
}

#[test]
fn a_store_that_has_only_floats_keeps_a_replay_whole() {
    let stored = |[v, start, end]: [Value; 3]| {
        let items = json!([{"thought": {"signature": "czE=", "id": "rs_1"}},
            {"text": {"start": start, "end": end, "phase": "final_answer"}}]);
        let replay = json!({"items": items, "target": "openai-responses", "v": v});
        body(
            OpenAiResponses,
            json!([{"role": "assistant", "content": "One.", "metadata": {"replay": replay}}]),
        )
    };
    let whole = stored([2, 0, 4].map(Value::from));
    assert_eq!(whole["input"][0]["encrypted_content"], "czE=");
    assert_eq!(stored([2.0, 0.0, 4.0].map(Value::from)), whole);
}
