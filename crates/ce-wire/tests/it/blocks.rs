//! What only a provider can read: its own tools, their calls, citations, and paused turns.

#![allow(clippy::unwrap_used, clippy::needless_pass_by_value, reason = "helpers of tests")]

use ce_core::RepairKind::{self, BlockDropped, MissingResult, ReplyWaits, ToolDropped};
use ce_wire::Target::{self, Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use ce_wire::{FinishReason, Reply, Settings};
use serde_json::{Value, json};

use crate::support::*;

/// A conversation with one target, whose replies the test gives.
struct Talk {
    target: Target,
    settings: Settings,
    tools: Value,
    history: Vec<Value>,
}

impl Talk {
    fn new(target: Target, tools: Value) -> Self {
        Self { target, settings: usual(target), tools, history: vec![user("Go.")] }
    }

    /// Stores a reply, and answers its calls.
    fn hear(&mut self, reply: &Value) -> Reply {
        let asked = prompt(self.history.clone().into(), self.tools.clone());
        let reply = read(self.target, reply, &asked, &self.settings, &[]).unwrap();
        self.history.extend(reply.messages.iter().map(|message| json!(message)));
        self.history.extend(reply.calls.iter().map(|call| result(&call.id, "Done.")));
        reply
    }

    /// The body, without cache markers, once `more` is appended.
    fn send(&self, more: &[Value]) -> (Value, Vec<RepairKind>) {
        let asked = prompt([&self.history, more].concat().into(), self.tools.clone());
        let (body, repairs) = render(self.target, &asked, &self.settings);
        let unmarked = body.to_string().replace(r#","cache_control":{"type":"ephemeral"}"#, "");
        (serde_json::from_str(&unmarked).unwrap(), repairs)
    }
}

fn search() -> [Value; 2] {
    [
        json!({"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "q"}}),
        json!({"type": "web_search_tool_result", "tool_use_id": "s1", "content": []}),
    ]
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

#[test]
fn searches_and_citations_go_back_to_their_issuer_only() {
    let cited =
        json!({"type": "text", "text": "At six.", "citations": [{"encrypted_index": "aQ=="}]});
    let [call, found] = search();
    let mut talk = Talk::new(Anthropic, json!([]));
    let reply = talk.hear(&json!({"stop_reason": "end_turn", "content": [call, found, cited, text(" "), text("Sure.")]}));
    assert!(reply.text == "At six. Sure." && reply.done);
    let mut spaced = cited.clone();
    spaced["text"] = "At six. ".into();
    assert_eq!(
        talk.send(&[user("u")]).0["messages"][1]["content"],
        json!([call, found, spaced, text("Sure.")])
    );

    for target in Target::ALL.into_iter().filter(|&target| target != Anthropic) {
        let elsewhere = Talk { history: talk.history.clone(), ..Talk::new(target, json!([])) };
        let (body, repairs) = elsewhere.send(&[user("u")]);
        let body = body.to_string();
        assert!(body.contains("At six. Sure.") && !body.contains("s1") && !body.contains("aQ=="));
        assert!(repairs.contains(&BlockDropped), "{target}");
    }
}

#[test]
fn a_paused_turn_goes_last_and_its_halves_stay_paired() {
    let [call, found] = search();
    let thought = json!({"type": "thinking", "thinking": "", "signature": "cw=="});
    let mut talk = Talk::new(Anthropic, json!([]));
    let paused = json!({"stop_reason": "pause_turn", "container": {"id": "box"}, "content": [text("Wait."), call, thought]});
    assert!(!talk.hear(&paused).done);

    let (body, _) = talk.send(&[json!({"id": "tail", "role": "user", "content": "todo"})]);
    assert_eq!(body["messages"][2], json!({"role": "assistant", "content": paused["content"]}));
    assert_eq!(body["container"], "box");

    // The user did not wait, so the search has no result.
    let (body, repairs) = talk.send(&[user("Stop.")]);
    assert_eq!(body["messages"][1]["content"], json!([text("Wait.")]));
    assert!(repairs.contains(&BlockDropped) && body.get("container").is_none());

    talk.hear(&json!({"stop_reason": "end_turn", "content": [found, thought, text("Six.")]}));
    let whole = json!([text("Wait."), call, thought, found, thought, text("Six.")]);
    assert_eq!(talk.send(&[user("u")]).0["messages"][1]["content"], whole);

    // As after a budget's cut.
    talk.history.remove(1);
    assert_eq!(talk.send(&[user("u")]).0["messages"][1]["content"], json!([thought, text("Six.")]));
}

#[test]
fn gemini_goes_on_with_the_same_prompt_and_a_token() {
    let said = |text, reason, token| json!({"candidates": [{"finishReason": reason, "continuationToken": token, "content": {"parts": [{"text": text}]}}]});
    let mut talk = Talk::new(Gemini, json!([]));
    let mut expected = talk.send(&[]).0;
    for (text, token) in [("Pi", "dDE="), ("er ", "dDI=")] {
        assert_eq!(
            talk.hear(&said(text, "CONTINUATION", Some(token))).finish_reason,
            FinishReason::Paused
        );
        expected["continuationToken"] = token.into();
        assert_eq!(talk.send(&[]).0, expected);
    }
    talk.hear(&said("seven.", "STOP", None));
    let (body, _) = talk.send(&[user("u")]);
    assert_eq!(all(&body["contents"][1], "text"), json!(["Pi", "er ", "seven."]));
    assert!(body.get("continuationToken").is_none());
}

#[test]
fn a_client_tools_result_goes_back_in_the_form_that_it_wants() {
    let run =
        json!([{"stdout": "Done.", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}}]);
    for (tool, call, arguments, output) in [
        (
            json!({"type": "shell"}),
            json!({"type": "shell_call", "call_id": "c", "action": {"commands": ["ls"]}}),
            json!({"commands": ["ls"]}),
            json!({"type": "shell_call_output", "call_id": "c", "output": run}),
        ),
        (
            json!({"type": "apply_patch"}),
            json!({"type": "apply_patch_call", "call_id": "c", "status": "completed", "operation": {"path": "a"}}),
            json!({"path": "a"}),
            json!({"type": "apply_patch_call_output", "call_id": "c", "status": "completed", "output": "Done."}),
        ),
        (
            json!({"type": "custom", "name": "sql"}),
            json!({"type": "custom_tool_call", "call_id": "c", "name": "sql", "input": "a \"b\""}),
            json!({"input": "a \"b\""}),
            json!({"type": "custom_tool_call_output", "call_id": "c", "output": "Done."}),
        ),
        (
            json!({"type": "namespace", "name": "crm", "tools": [{"type": "function", "name": "get"}]}),
            json!({"type": "function_call", "call_id": "c", "namespace": "crm", "name": "get", "arguments": "{}"}),
            json!({}),
            json!({"type": "function_call_output", "call_id": "c", "output": "Done."}),
        ),
    ] {
        let mut talk = Talk::new(OpenAiResponses, json!([tool]));
        let reply = talk.hear(&json!({"status": "completed", "output": [call]}));
        assert_eq!(json!(reply.calls[0].arguments), arguments);
        let (body, _) = talk.send(&[]);
        assert_eq!((&turns(&body)[1..], &body["tools"]), (&[call, output][..], &json!([tool])));

        talk.target = Gemini;
        let (body, repairs) = talk.send(&[]);
        assert_eq!(all(&body, "args"), json!([arguments]));
        assert!(repairs.contains(&ToolDropped) && body.get("tools").is_none());
    }
}

#[test]
fn a_member_of_a_toolset_is_offered_and_answered_under_its_set() {
    let call = json!({"type": "tool_use", "id": "c", "name": "click", "input": {}, "toolset_name": "computer"});
    let reply = json!({"stop_reason": "tool_use", "content": [call]});
    assert_eq!(Talk::new(Anthropic, json!([{"name": "click"}])).hear(&reply).calls, []);
    let mut talk = Talk::new(Anthropic, json!([{"type": "computer_toolset_20260801"}]));
    assert_eq!(talk.hear(&reply).calls[0].api_name, "click");
    assert_eq!(all(&talk.send(&[]).0, "toolset_name"), json!(["computer", "computer"]));
}

#[test]
fn an_approval_is_answered_by_the_user_or_declined() {
    let request =
        json!({"type": "mcp_approval_request", "id": "m1", "name": "pay", "arguments": "{}"});
    let answer = |approve| json!({"type": "mcp_approval_response", "approval_request_id": "m1", "approve": approve});
    let mut talk = Talk::new(OpenAiResponses, json!([]));
    let reply = talk.hear(&json!({"status": "completed", "output": [request]}));
    assert_eq!((reply.finish_reason, reply.done), (FinishReason::Other, true));
    assert_eq!(reply.repairs[0].kind, ReplyWaits);

    let (body, _) = talk.send(&[json!({"role": "user", "content": [answer(true)]})]);
    assert_eq!(turns(&body)[1..], [request.clone(), answer(true)]);
    let (body, repairs) = talk.send(&[user("No.")]);
    assert_eq!(turns(&body)[1..], [request, answer(false), user("No.")]);
    assert_eq!(repairs, [MissingResult]);
}

#[test]
fn a_generated_image_is_stored_once_and_goes_back_as_it_came() {
    let made =
        json!({"type": "image_generation_call", "id": "ig", "status": "completed", "result": PNG});
    let mut talk = Talk::new(OpenAiResponses, json!([]));
    talk.hear(&json!({"status": "completed", "output": [made]}));
    assert_eq!(talk.history[1].to_string().matches(PNG).count(), 1);
    assert_eq!(talk.send(&[user("u")]).0["input"][1], made);
}

#[test]
fn a_servers_reasoning_goes_back_to_its_model_in_the_field_that_it_came_in() {
    let details = json!([{"type": "reasoning.text", "text": "Hm.", "signature": "cw==", "format": "anthropic-claude-v1"}]);
    for (field, value) in [
        ("reasoning", json!("Hm.")),
        ("reasoning_content", json!("Hm.")),
        ("reasoning_details", details),
    ] {
        let mut talk = Talk {
            settings: Settings::for_model("host/small"),
            ..Talk::new(OpenAiChat, json!([]))
        };
        let message = json!({"role": "assistant", "content": "Six.", field: value});
        let reply = talk.hear(&json!({"model": "small-0601", "choices": [{"message": message}]}));
        assert_eq!(reply.reasoning, "Hm.");
        assert_eq!(talk.send(&[user("u")]).0["messages"][1], message);

        talk.settings = Settings::for_model("host/large");
        let (body, repairs) = talk.send(&[user("u")]);
        assert_eq!(body["messages"][1], assistant("Six."));
        assert!(repairs.contains(&RepairKind::ReasoningDropped));
    }
}

#[test]
fn bedrock_gets_a_stand_in_tool_that_cannot_be_called() {
    let call = |name| json!({"stopReason": "tool_use", "output": {"message": {"content": [{"toolUse": {"toolUseId": name, "name": name, "input": {}}}]}}});
    let mut talk = Talk::new(Bedrock, json!([{"name": "find"}]));
    talk.hear(&call("find"));
    talk.tools = json!([]);
    let (body, repairs) = talk.send(&[]);
    assert_eq!(all(&body["toolConfig"], "name"), json!(["no_tool"]));
    assert_eq!(repairs, ["tool_stand_in"]);
    assert_eq!(talk.hear(&call("no_tool")).calls, []);
}

#[test]
fn bedrock_gives_each_document_a_name_of_its_own_and_some_text() {
    let file = json!({"type": "file", "file": {"filename": "a  b.pdf", "file_data": "data:application/pdf;base64,JVBERi0x"}});
    let sent = body(Bedrock, json!([{"role": "user", "content": [file, file]}]));
    assert_eq!(all(&sent, "name"), json!(["a b pdf", "a b pdf (2)"]));
    assert_eq!(all(&sent, "text"), json!(["(attached)"]));
}

#[test]
fn a_result_that_holds_only_text_loses_neither_media_nor_words() {
    let sent = |kind: &str, content: Value| {
        let mut talk = Talk::new(OpenAiResponses, json!([{"type": kind}]));
        let call =
            json!({"type": format!("{kind}_call"), "call_id": "c", "action": {}, "operation": {}});
        talk.hear(&json!({"status": "completed", "output": [call]}));
        talk.history.pop();
        talk.send(&[result("c", content)])
    };
    let url = format!("data:image/png;base64,{PNG}");
    for kind in ["shell", "local_shell", "apply_patch"] {
        let (body, repairs) = sent(kind, json!([image(&url)]));
        assert_eq!(all(&turns(&body)[3], "image_url"), json!([url]), "{kind}");
        assert_eq!(repairs, [RepairKind::MediaMoved]);
    }
    let run = r#"{"stdout":"a","stderr":"","outcome":{"type":"exit","exit_code":0}}"#;
    let texts = ["Warning", run].map(|text| json!({"type": "text", "text": text}));
    assert_eq!(all(&sent("shell", json!(texts)).0, "stdout"), json!([format!("Warning\n{run}")]));
}
