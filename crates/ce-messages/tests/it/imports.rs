//! Requests in other shapes.

use ce_messages::Target::{Anthropic, Gemini, OpenAiChat, OpenAiResponses};
use ce_messages::{Request, Shape};
use serde_json::{Value, json};

use crate::support::{build, engine, find_all, load, render};

fn without_markers(mut value: Value) -> Value {
    match &mut value {
        Value::Array(items) => *items = items.drain(..).map(without_markers).collect(),
        Value::Object(fields) => {
            fields.shift_remove("cache_control");
            fields.values_mut().for_each(|it| *it = without_markers(it.take()));
        }
        _ => {}
    }
    value
}

#[test]
fn a_body_goes_back_to_its_own_api_with_all_that_only_that_api_reads() {
    let citation = json!({"type": "web_search_result_location", "url": "https://a.example", "title": "Tides", "encrypted_index": "aQ==", "cited_text": "14:05"});
    let body = json!({"model": "claude-sonnet-4-6", "max_tokens": 300, "top_k": 5,
    "system": [{"type": "text", "text": "Be brief."}],
    "tools": [{"type": "web_search_20250305", "name": "web_search"}],
    "messages": [
        {"role": "user", "content": [{"type": "search_result", "source": "a", "title": "b", "content": [{"type": "text", "text": "c"}]}, {"type": "text", "text": "High tide?"}]},
        {"role": "assistant", "content": [
            {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tide"}},
            {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
            {"type": "text", "text": "At 14:05.", "citations": [citation]}]},
        {"role": "user", "content": [{"type": "text", "text": "Thanks."}]}]});
    assert_eq!(without_markers(render(&engine(), &body, Anthropic)), body);

    // What `ce import` prints means the same.
    let saved = serde_json::to_value(load(&body)).unwrap();
    assert_eq!(without_markers(render(&engine(), &saved, Anthropic)), body);

    let elsewhere = engine().render(&load(&body), Gemini).unwrap();
    assert!(!String::from_utf8_lossy(&elsewhere.body).contains("srvtoolu_1"));
    assert!(elsewhere.metadata.repairs.iter().any(|repair| repair.kind == "block_dropped"));
}

#[test]
fn a_search_for_tools_keeps_an_answer_in_the_form_of_a_result() {
    let input = json!([
        {"role": "user", "content": "Find a tool."},
        {"type": "tool_search_call", "call_id": "c", "execution": "client", "arguments": {}},
        {"type": "function_call_output", "call_id": "c", "output": "none"}]);
    let body = render(&engine(), &json!({"model": "gpt-5.5", "input": input}), OpenAiResponses);
    assert_eq!((&body["input"][1], &body["input"][2]), (&input[1], &input[2]));
    assert_eq!(body["input"][3], Value::Null);
}

#[test]
fn a_history_that_is_partly_on_a_server_goes_only_there() {
    let body = json!({"model": "gpt-5.5", "previous_response_id": "resp_1",
        "input": [{"type": "function_call_output", "call_id": "c", "output": "14:05"}]});
    let own = render(&engine(), &body, OpenAiResponses);
    assert_eq!((&own["input"], &own["previous_response_id"]), (&body["input"], &json!("resp_1")));
    let error = engine().render(&load(&body), OpenAiChat).unwrap_err().to_string();
    assert!(error.contains("previous_response_id"), "{error}");
}

#[test]
fn an_applications_own_fields_are_sent_only_if_the_shape_is_named() {
    let body =
        json!({"model": "gpt-4o", "user": "ana", "messages": [{"role": "user", "content": "q"}]});
    assert_eq!(render(&engine(), &body, OpenAiChat)["user"], Value::Null);
    let named = Request::import(body.to_string(), "openai-chat".parse::<Shape>().unwrap()).unwrap();
    let sent: Value =
        serde_json::from_slice(&engine().render(&named, OpenAiChat).unwrap().body).unwrap();
    assert_eq!((&sent["user"], &sent["messages"]), (&body["user"], &body["messages"]));
}

#[test]
fn a_result_may_be_any_json_and_reads_as_it_was_meant() {
    let built = |content: &str| {
        let request = format!(
            r#"[{{"role": "assistant", "tools": [{{"id": "c", "apiName": "f", "arguments": {{"q": "\u00e9"}}}}]}},
            {{"role": "tool", "tool_call_id": "c", "content": {content}}}]"#
        );
        serde_json::to_value(engine().build(&Request::from_json(request).unwrap()).unwrap())
            .unwrap()
    };
    for (content, expected) in [
        (r#"[{"n": "caf\u00e9 \"\\u"}, {"n": 1.50}]"#, r#"[{"n":"café \"\\u"},{"n":1.50}]"#),
        ("12345678901234567890123", "12345678901234567890123"),
        (r#"{"content": [{"type": "text", "text": "a"}], "structuredContent": {"b": 1}}"#, "a"),
        (
            r#"{"content":[{"type":"text","text":"a","lang":"en"}]}"#,
            r#"{"content":[{"type":"text","text":"a","lang":"en"}]}"#,
        ),
        (r#"{"content": [{"type": "text", "text": "a", "annotations": null, "meta": {}}]}"#, "a"),
        (
            r#"{"resultType":"input_required","ask":1}"#,
            r#"{"resultType":"input_required","ask":1}"#,
        ),
        (
            r#"{"resultType": "input_required", "requestState": "s"}"#,
            r#"{"error":"Tool call failed","success":false,"synthetic":true}"#,
        ),
        (
            r#"{"jsonrpc":"2.0","result":1,"node":"a"}"#,
            r#"{"jsonrpc":"2.0","result":1,"node":"a"}"#,
        ),
        (
            r#"[{"type":"resource_link","uri":"u","owner":"me"}]"#,
            r#"[{"type":"resource_link","uri":"u","owner":"me"}]"#,
        ),
        (r#"{"content": [], "structuredContent": {"b": 1}}"#, r#"{"b":1}"#),
        (r#"{"jsonrpc": "2.0", "id": 1, "error": {"code": -1, "message": "No."}}"#, "No."),
        (r#"[{"type": "resource_link", "name": "log", "uri": "file:///a"}]"#, "log file:///a"),
    ] {
        let built = built(content);
        assert_eq!(built["messages"][2]["content"], expected, "{content}");
        assert_eq!(find_all(&built, "arguments"), [r#"{"q":"é"}"#]);
    }
}

#[test]
fn a_history_of_which_nothing_can_be_read_is_an_error() {
    let error = Request::from_json(r#"[{"sender": "ana", "body": "Hello"}]"#).unwrap_err();
    assert!(error.to_string().contains("[0]"), "{error}");
    assert!(Request::from_json(r#"[{"role": "user", "text": "Hi"}]"#).is_err());
    assert!(
        Request::import(r#"[{"role": "user", "parts": [{"text": "Hi"}]}]"#, Anthropic).is_err()
    );
    let partly = json!([{"role": "user", "content": "a"}, {"role": "user", "text": "b"}]);
    assert!(load(&partly).repairs[0].detail.contains("`text`"));
    assert_eq!(build(&engine(), &json!({"input": "Hello"}))["messages"][0]["content"], "Hello");
}

#[test]
fn a_top_level_system_leaves_our_own_rows_their_fields() {
    let rows = json!([
        {"role": "user", "content": "q"},
        {"role": "assistant", "name": "bob", "content": "half a rep", "error": {"message": "cut"}},
        {"role": "assistant", "id": "a2", "content": "B"},
        {"role": "assistant", "name": "al", "content": [{"type": "text", "text": "C"}]}]);
    let imported = load(&json!({"system": "s", "messages": rows}));
    assert_eq!(json!(imported.messages[1..]), json!(load(&rows).messages));
}

#[test]
fn only_the_ai_sdks_own_wrapper_comes_off_an_output() {
    for (output, expected) in [
        (json!({"type": "json", "value": {"a": 1}}), r#"{"a":1}"#),
        (json!({"type": "json", "value": null}), "null"),
        (json!({"value": 21, "unit": "C"}), r#"{"value":21,"unit":"C"}"#),
        (json!({"type": "celsius", "value": 21}), r#"{"type":"celsius","value":21}"#),
        (
            json!({"type": "text", "value": "a", "page": 2}),
            r#"{"type":"text","value":"a","page":2}"#,
        ),
    ] {
        let part =
            json!({"type": "tool-result", "toolCallId": "c", "toolName": "f", "output": output});
        let request = load(&json!([{"role": "tool", "content": [part]}]));
        assert_eq!(request.messages[0].content.text(), expected);
    }
}

#[test]
fn media_in_a_result_stays_media_and_its_other_members_follow_it() {
    let image = json!({"type": "image", "data": "AAAA", "mimeType": "image/png", "caption": "Q3"});
    let built = build(
        &engine(),
        &json!([
        {"role": "assistant", "tools": [{"id": "c", "apiName": "f", "arguments": "{}"}]},
        {"role": "tool", "tool_call_id": "c", "content": {"content": [image]}}]),
    );
    assert_eq!(find_all(&built["messages"], "url"), ["data:image/png;base64,AAAA"]);
    assert_eq!(find_all(&built["messages"], "text"), [r#"{"caption":"Q3"}"#]);
}

#[test]
fn langchain_keeps_each_listed_call_with_its_own_signature_and_result() {
    let call = |id: &str, name: &str| json!({"id": id, "name": name, "args": {}});
    let for_user =
        json!({"type": "resource_link", "uri": "u", "annotations": {"audience": ["user"]}});
    let request = json!([
        {"type": "ai", "content": "", "tool_calls": [call("x_A", "a"), call("x_A", "b"), call("xa", "c")],
         "additional_kwargs": {"tool_calls": [{"id": "xa", "function": {"name": "c"}}],
            "__gemini_function_call_thought_signatures__": {"xa": "SIG"}}},
        {"type": "tool", "tool_call_id": "x_A", "content": "ra"},
        {"type": "tool", "tool_call_id": "x_A", "content": "rb"},
        {"type": "tool", "tool_call_id": "xa", "content": [{"type": "text", "text": "rc", "id": "lc_1"}, for_user]}]);
    let imported = load(&request);
    let calls: Vec<_> = imported.messages[0]
        .calls
        .iter()
        .map(|it| (&*it.api_name, &*it.thought_signature))
        .collect();
    assert_eq!(calls, [("a", ""), ("b", ""), ("c", "SIG")]);
    assert_eq!(imported.repairs[0].kind, "block_dropped");
    assert_eq!(
        find_all(&build(&engine(), &request)["messages"], "content")[2..],
        ["ra", "rb", "rc"]
    );
}

#[test]
fn a_block_that_was_not_read_does_not_change_the_shape_of_what_is_stored() {
    for block in [json!({"type": "advisor_tool_result"}), json!({"type": "tool-call"})] {
        let content = json!([block, {"type": "text", "text": "Hi"}]);
        let history = json!({"now": 0, "messages": [{"type": "human", "content": content}]});
        let stored = serde_json::to_value(load(&history)).unwrap();
        assert_eq!(render(&engine(), &stored, Gemini), render(&engine(), &history, Gemini));
    }
}
