//! A reply is read, stored and sent again, to the same target or another.

use ce_messages::Target;
use serde_json::{Value, json};

use crate::rules;
use crate::support::{engine, fixture, items, load, model_of, render, string};

/// Its prompt holds none of our wording, on which a stored reply's digest would depend.
fn question(target: Target) -> Value {
    let schema =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    json!({
        "model": model_of(target),
        "enableSystemDate": false,
        "tools": [{"name": "forecast", "inputSchema": schema}, {"name": "trains.find", "inputSchema": schema}],
        "messages": [{"role": "user", "content": "How do I get to Bergen, and will it rain?"}],
    })
}

/// What must go back to the target that wrote it, and to no other.
fn secret(target: Target) -> &'static str {
    match target {
        Target::OpenAiChat | Target::OpenAiResponses => "b3BlbmFp",
        Target::Anthropic => "YW50aHJvcGlj",
        Target::Gemini => "Z2VtaW5p",
        Target::DeepSeek => "Both tools are needed.",
        Target::Mistral => "Trains first, then rain.",
        Target::Bedrock => "YmVkcm9jaw==",
        other => unreachable!("{other} has no secret"),
    }
}

/// The target's reply to `body`: reasoning, text, and a call to each of the two tools.
fn answer(target: Target, body: &Value) -> Value {
    let (secret, text, arguments) = (secret(target), "Let me look.", json!({"city": "Bergen"}));
    let calls = rules::tools(body).into_iter().zip(["call00001", "call00002"]).map(|(tool, id)| {
        let (name, spelt) = (&tool["name"], arguments.to_string());
        match target {
            Target::OpenAiResponses => json!({"type": "function_call", "call_id": id, "name": name, "arguments": spelt}),
            Target::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": arguments}),
            Target::Gemini => json!({"functionCall": {"name": name, "args": arguments}}),
            Target::Bedrock => json!({"toolUse": {"toolUseId": id, "name": name, "input": arguments}}),
            _ => json!({"id": id, "type": "function", "function": {"name": name, "arguments": spelt}}),
        }
    });
    let [mut first, second]: [Value; 2] = calls.collect::<Vec<_>>().try_into().unwrap();
    let chat = |mut message: Value| {
        message["tool_calls"] = json!([first, second]);
        json!({"choices": [{"finish_reason": "tool_calls", "message": message}]})
    };
    let part = json!({"type": "text", "text": text});
    match target {
        Target::OpenAiChat => chat(json!({"content": text})),
        Target::DeepSeek => chat(json!({"content": text, "reasoning_content": secret})),
        Target::Mistral => chat(
            json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": secret}]}, part]}),
        ),
        Target::OpenAiResponses => json!({"status": "completed", "output": [
            {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm."}], "encrypted_content": secret},
            {"type": "message", "role": "assistant", "phase": "commentary", "content": [{"type": "output_text", "text": text}]},
            first, second]}),
        Target::Anthropic => json!({"stop_reason": "tool_use", "content": [
            {"type": "thinking", "thinking": "Hm.", "signature": secret},
            {"type": "redacted_thinking", "data": "aGlkZGVu"}, part, first, second]}),
        Target::Gemini => {
            first["thoughtSignature"] = json!(secret);
            let parts = json!([{"text": "Hm.", "thought": true}, {"text": text}, first, second]);
            json!({"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": parts}}]})
        }
        Target::Bedrock => json!({"stopReason": "tool_use", "output": {"message": {"content": [
            {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": secret}}},
            {"text": text}, first, second]}}}),
        other => unreachable!("{other} has no reply"),
    }
}

/// Appends what `from` said and the results, and sends that to every target.
fn check_replay(from: Target, stored: &Value) {
    let results = items(&stored[0]["tools"]).iter().map(|call| {
        json!({"role": "tool", "tool_call_id": call["id"], "content": format!("Result of {}", string(&call["apiName"]))})
    });
    let rows: Vec<_> = items(stored).iter().cloned().chain(results).collect();
    for to in Target::ALL {
        let mut request = question(to);
        request["messages"].as_array_mut().unwrap().extend(rows.clone());
        let mut body = render(&engine(), &request, to);
        rules::check(to, &body);

        let names: Vec<_> =
            rules::tools(&body).iter().map(|tool| tool["name"].to_string()).collect();
        (body["tools"], body["toolConfig"]) = (Value::Null, Value::Null);
        let sent = body.to_string();
        for expected in names.iter().map(String::as_str).chain([
            "Let me look.",
            "Result of forecast",
            "Result of trains.find",
        ]) {
            assert!(sent.contains(expected), "{from} to {to}: no {expected} in {sent}");
        }
        assert_eq!(
            sent.contains(secret(from)),
            from == to && from != Target::OpenAiChat,
            "{from} to {to}: {sent}"
        );
    }
}

#[test]
fn a_reply_goes_on_with_every_target() {
    for from in Target::ALL {
        let (engine, request) = (engine(), question(from));
        let answer = answer(from, &render(&engine, &request, from)).to_string();
        let reply = engine.read_reply(&load(&request), from, answer.as_bytes()).unwrap();
        assert_eq!(
            reply.calls.iter().map(|call| &call.api_name).collect::<Vec<_>>(),
            ["forecast", "trains.find"]
        );
        assert!(reply.calls.iter().all(|call| call.arguments["city"] == "Bergen"));
        check_replay(from, &json!(reply.messages));
    }
}

/// Applications have such messages in their databases, so these files are never regenerated.
#[test]
fn replies_stored_by_earlier_versions_still_replay() {
    for from in Target::ALL {
        check_replay(from, &fixture(&format!("stored/{from}")));
    }
}
