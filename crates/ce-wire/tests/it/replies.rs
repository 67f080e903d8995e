//! Reading replies.

use ce_tools::Manifest;
use ce_wire::Target::{self, Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use ce_wire::{Asked, ReplyError};
use serde_json::{Value, json};

use crate::support::*;

fn answer(target: Target, reply: &Value, forbid_calls: bool) -> Result<Value, ReplyError> {
    let manifests: Vec<Manifest> = load(&json!([
        {"identifier": "web", "type": "mcp", "api": [{"name": "search"}]},
        {"identifier": "shell", "api": [{"name": "run"}]},
    ]));
    let tools = json!([
        {"name": "web____search____mcp"},
        {"name": "write", "parameters": {"$ref": "#/$defs/A", "$defs": {"A": {"required": ["path"]}}}},
    ]);
    let prompt = ce_core::Prompt { forbid_calls, ..prompt(json!([user("u")]), tools) };
    read(target, reply, &prompt, &usual(target), &manifests).map(|reply| json!(reply))
}

fn chat(finish_reason: &str, calls: &[(&str, &str, &str)]) -> Value {
    let calls = calls.iter().map(|(id, name, arguments)| json!({"id": id, "function": {"name": name, "arguments": arguments}}));
    json!({"choices": [{"finish_reason": finish_reason, "message": {"tool_calls": calls.collect::<Value>()}}]})
}

#[test]
fn a_reply_has_its_documented_shape() {
    let reply = chat("tool_calls", &[("a", "search", r#"{"q":1,}"#), ("b", "teleport", "")]);
    let error = "Not run: there is no tool of this name.";
    let expected = json!({
        "text": "", "reasoning": "", "done": false, "detail": "tool_calls", "repairs": [],
        "messages": [
            {"role": "assistant", "content": "", "model": "gpt-4o",
                "tools": [{"id": "a", "identifier": "web", "apiName": "search", "arguments": r#"{"q":1}"#, "type": "mcp"},
                    {"id": "b", "apiName": "teleport", "arguments": "{}"}],
                "metadata": {"replay": {"v": 2, "target": "openai-chat"}}},
            {"role": "tool", "content": error, "tool_call_id": "b", "plugin": {"apiName": "teleport"},
                "pluginError": {"message": error}}],
        "calls": [{"id": "a", "identifier": "web", "apiName": "search", "arguments": {"q": 1}, "repaired": true}],
        "rejected": [{"id": "b", "name": "teleport", "reason": "unknown_tool"}],
        "finishReason": "tool_calls",
        "usage": {"inputTokens": 0, "cachedTokens": 0, "cacheWriteTokens": 0, "outputTokens": 0, "reasoningTokens": 0}});
    assert_eq!(answer(OpenAiChat, &reply, false), Ok(expected));
}

#[test]
fn only_whole_calls_of_offered_tools_run() {
    let whole = r#"{"path":"a"}"#;
    for (finish_reason, name, arguments, forbid_calls, reason) in [
        ("stop", "write", whole, false, None),
        ("stop", "WRITE", whole, false, None),
        ("stop", "web____search____builtin", "{}", false, None),
        ("stop", "write", whole, true, Some("not_offered")),
        ("stop", "shell____run", "{}", false, Some("not_offered")),
        ("stop", "shell____format", "{}", false, Some("unknown_tool")),
        ("stop", "", "{}", false, Some("unknown_tool")),
        ("stop", "write", "{}", false, Some("invalid_arguments")),
        ("stop", "write", r#"{"path":"a"#, false, Some("truncated")),
        ("length", "write", whole, false, Some("truncated")),
    ] {
        let reply = chat(finish_reason, &[("a", "search", "{}"), ("b", name, arguments)]);
        let read = answer(OpenAiChat, &reply, forbid_calls).unwrap();
        let rejected = read["rejected"].as_array().unwrap();
        assert_eq!(rejected.last().and_then(|call| call["reason"].as_str()), reason, "{reply}");
        assert_eq!(read["calls"][0]["id"] == "a", !forbid_calls);
        assert_eq!(read["messages"].as_array().unwrap().len(), 1 + rejected.len());
    }
}

#[test]
fn a_long_number_keeps_its_digits() {
    let arguments = r#"{"id":123456789012345678901234567890}"#;
    let prompt = prompt(json!([user("u")]), json!([{"name": "find"}]));
    let reply = chat("tool_calls", &[("a", "find", arguments)]);
    let reply = read(OpenAiChat, &reply, &prompt, &usual(OpenAiChat), &[]).unwrap();
    assert!(serde_json::to_string(&reply.calls).unwrap().contains(arguments));
}

#[test]
fn missing_and_repeated_ids_are_made_the_same_way_each_time() {
    let reply = chat(
        "stop",
        &[("", "search", ""), ("a", "search", ""), ("a", "search", ""), ("", "search", "")],
    );
    let read = answer(OpenAiChat, &reply, false).unwrap();
    let ids = all(&read["calls"], "id");
    let distinct: std::collections::HashSet<_> = ids.as_array().unwrap().iter().collect();
    assert!(distinct.len() == 4 && ids[1] == "a" && ids[0] != "", "{ids}");
    assert_eq!(all(&read["messages"], "id"), ids);
    assert_eq!(answer(OpenAiChat, &reply, false), Ok(read));
}

#[test]
fn text_stop_reasons_and_usage_are_read() {
    for (target, reply, content, finish_reason, [input, cached, output]) in [
        (
            OpenAiChat,
            json!({"error": null, "choices": [{"finish_reason": "content_filter", "message": {"content": null, "refusal": "No."}}],
            "usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}}}),
            "No.",
            "refusal",
            [9, 4, 2],
        ),
        (
            DeepSeek,
            json!({"choices": [{"finish_reason": "stop", "message": {"content": "An error."}}],
            "usage": {"prompt_cache_hit_tokens": 5, "prompt_tokens_details": {"cached_tokens": 4}}}),
            "An error.",
            "stop",
            [0, 5, 0],
        ),
        (
            Mistral,
            json!({"choices": [{"finish_reason": "model_length", "message": {"tool_calls": null,
            "content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]}}], "usage": null}),
            "ab",
            "length",
            [0, 0, 0],
        ),
        (
            OpenAiResponses,
            json!({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"},
            "output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}, {"type": "web_search_call"}],
            "usage": {"input_tokens": 9, "output_tokens": 2, "input_tokens_details": {"cached_tokens": 4}}}),
            "No.",
            "length",
            [9, 4, 2],
        ),
        (
            Anthropic,
            json!({"content": [], "stop_reason": "stop_sequence", "usage": {"input_tokens": 6,
            "cache_read_input_tokens": 64, "cache_creation_input_tokens": 20, "output_tokens": 9}}),
            "",
            "stop",
            [90, 64, 9],
        ),
        (
            Gemini,
            json!({"candidates": [{"finishReason": "MAX_TOKENS"}], "usageMetadata": {"promptTokenCount": 90,
            "cachedContentTokenCount": 64, "candidatesTokenCount": 9, "thoughtsTokenCount": 5}}),
            "",
            "length",
            [90, 64, 14],
        ),
    ] {
        let read = answer(target, &reply, false).unwrap();
        assert_eq!(
            (&read["messages"][0]["content"], &read["finishReason"]),
            (&json!(content), &json!(finish_reason))
        );
        let counts = ["inputTokens", "cachedTokens", "outputTokens"].map(|key| &read["usage"][key]);
        assert_eq!(json!(counts), json!([input, cached, output]));
    }
}

#[test]
fn a_failure_is_quoted() {
    let provider = |message: &str| ReplyError::Provider(message.into());
    for (target, reply, expected) in [
        (OpenAiChat, json!({"error": {"message": "Bad key", "code": 401}}), provider("Bad key")),
        (OpenAiChat, json!({"error": "No such model"}), provider("No such model")),
        (
            OpenAiResponses,
            json!({"status": "failed", "output": [], "error": {"message": "Oops"}}),
            provider("Oops"),
        ),
        (
            Anthropic,
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}),
            ReplyError::Retryable("Busy".into()),
        ),
        (Mistral, json!({"object": "error", "message": "Too long"}), provider("Too long")),
        (Mistral, json!({"detail": [{"msg": "Extra"}]}), provider(r#"[{"msg":"Extra"}]"#)),
        (Gemini, json!([{"error": {"message": "Quota"}}]), provider("Quota")),
    ] {
        assert_eq!(answer(target, &reply, false), Err(expected));
    }
}

#[test]
fn what_is_no_reply_is_refused_with_the_cause() {
    let asked =
        Asked { prompt: &ce_core::Prompt::default(), settings: &usual(Anthropic), manifests: &[] };
    for (body, cause) in [
        ("<h1>502</h1>", "<h1>502</h1>"),
        ("", "empty"),
        (r#"{"choices":[]}"#, "nothing in the body is a reply"),
        (r#"{"content":[{"text":"#, "ends inside its JSON"),
    ] {
        let error = Anthropic.read_reply(body.as_bytes(), &asked).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_blocked_prompt_is_a_refusal() {
    let read =
        answer(Gemini, &json!({"promptFeedback": {"blockReason": "SAFETY"}}), false).unwrap();
    assert_eq!([&read["finishReason"], &read["detail"]], ["refusal", "SAFETY"]);
}

#[test]
fn an_overflow_has_the_providers_figures() {
    for (error, tokens, limit) in [
        (
            json!({"message": "This model's maximum context length is 128000 tokens. However, your messages resulted in 130,500 tokens."}),
            Some(130_500),
            Some(128_000),
        ),
        (json!({"message": "Your input exceeds the context window of this model."}), None, None),
        (
            json!({"message": "prompt is too long: 215034 tokens > 200000 maximum"}),
            Some(215_034),
            Some(200_000),
        ),
        (
            json!({"code": 400, "message": "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."}),
            Some(1_200_293),
            Some(1_048_576),
        ),
        (
            json!({"message": "Prompt contains 40000 tokens, too large for model with 32768 maximum context length"}),
            Some(40_000),
            Some(32_768),
        ),
        (
            json!({"type": "exceed_context_size_error", "message": "Too big", "n_prompt_tokens": 2100, "n_ctx": 2048}),
            Some(2_100),
            Some(2_048),
        ),
        (
            json!({"code": 400, "message": "Provider returned error", "metadata": {"raw": "Input is too long"}}),
            None,
            None,
        ),
    ] {
        let read = answer(OpenAiChat, &json!({"error": error}), false);
        let Err(ReplyError::Overflow { tokens: said, limit: most, .. }) = read else {
            panic!("{read:?}")
        };
        assert_eq!((said, most), (tokens, limit), "{error}");
    }
}

#[test]
fn only_what_may_pass_is_retryable() {
    for (body, kind) in [
        (
            json!({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "m"}}),
            "retryable",
        ),
        (json!({"error": {"code": "rate_limit_exceeded", "message": "m"}}), "retryable"),
        (json!({"message": "Too many tokens, please wait before trying again."}), "retryable"),
        (json!({"Error": {"Code": "ThrottlingException", "Message": "m"}}), "retryable"),
        (json!({"error": {"code": 429, "type": "insufficient_quota", "message": "m"}}), "other"),
        (json!({"error": {"type": "request_too_large", "message": "m"}}), "other"),
        (
            json!({"error": {"type": "invalid_request_error", "message": "Fix it and try again"}}),
            "other",
        ),
    ] {
        assert_eq!(answer(Target::Bedrock, &body, false).unwrap_err().kind(), kind, "{body}");
    }
}

#[test]
fn a_reply_that_the_provider_disowns_offers_no_call() {
    let call = json!({"type": "tool_use", "id": "a", "name": "search", "input": {}});
    for reason in ["refusal", "schema_enforcement_failed"] {
        let read =
            answer(Anthropic, &json!({"stop_reason": reason, "content": [call]}), false).unwrap();
        assert_eq!((&read["calls"], &read["rejected"][0]["id"]), (&json!([]), &json!("a")));
    }
}

#[test]
fn a_ticket_and_a_reply_go_through_serde_both_ways() {
    let tools = json!([{"name": "a.b", "parameters": {"properties": {"x y": {}}}}, {"type": "bash_20250124", "name": "bash"}]);
    let ticket = ticket_for(Anthropic, &prompt(json!([user("u")]), tools), &usual(Anthropic));
    let mut saved = json!(ticket);
    assert_eq!(serde_json::from_value::<ce_wire::Ticket>(saved.clone()).unwrap(), ticket);

    let call = json!({"type": "tool_use", "id": "c", "name": saved["tools"][0]["sentAs"], "input": {"n": 1}});
    let reply = ticket.read_reply(json!({"content": [call]}).to_string().as_bytes()).unwrap();
    let loaded: ce_wire::Reply = serde_json::from_str(&json!(reply).to_string()).unwrap();
    assert_eq!((json!(loaded), &loaded.calls), (json!(reply), &reply.calls));
    assert_eq!(loaded.calls[0].api_name, "a.b");

    saved["v"] = 2.into();
    assert!(serde_json::from_value::<ce_wire::Ticket>(saved).is_err());
}
