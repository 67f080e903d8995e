//! The shape of each body, and the order of its turns.

use ce_wire::Target::{self, Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use ce_wire::{RenderError, Settings};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_target_has_its_shape() {
    let schema = json!({"type": "object", "properties": {}});
    let prompt = prompt(
        json!([
            system("Be brief."),
            user("Where?"),
            calls(&["call00001"]),
            result("call00001", "Oslo")
        ]),
        json!([{"name": "find", "description": "Locate", "parameters": schema}]),
    );
    let chat = |model: &str| {
        json!({"model": model, "messages": [
        system("Be brief."),
        user("Where?"),
        {"role": "assistant", "content": null, "tool_calls": [
            {"id": "call00001", "type": "function", "function": {"name": "find", "arguments": "{}"}}]},
        result("call00001", "Oslo")],
        "tools": [{"type": "function", "function": {"name": "find", "description": "Locate", "parameters": schema}}]})
    };
    let mut deepseek = chat("deepseek-flash");
    deepseek["messages"][2]["reasoning_content"] = "".into();
    let mut mistral = chat("magistral-medium-latest");
    mistral["prompt_cache_key"] =
        body(Mistral, json!([system("Be brief.")]))["prompt_cache_key"].clone();
    let mark = json!({"type": "ephemeral"});

    for (target, expected) in [
        (OpenAiChat, chat("gpt-4o")),
        (DeepSeek, deepseek),
        (Mistral, mistral),
        (
            OpenAiResponses,
            json!({"model": "gpt-5.2", "store": false, "include": ["reasoning.encrypted_content"],
            "input": [system("Be brief."), user("Where?"),
                {"type": "function_call", "call_id": "call00001", "name": "find", "arguments": "{}"},
                {"type": "function_call_output", "call_id": "call00001", "output": "Oslo"}],
            "tools": [{"type": "function", "name": "find", "description": "Locate", "parameters": schema, "strict": false}]}),
        ),
        (
            Anthropic,
            json!({"model": "claude-sonnet-4-5", "max_tokens": 4096,
            "tools": [{"name": "find", "description": "Locate", "input_schema": schema, "cache_control": mark}],
            "system": [{"type": "text", "text": "Be brief.", "cache_control": mark}],
            "messages": [
                {"role": "user", "content": [{"type": "text", "text": "Where?"}]},
                {"role": "assistant", "content": [{"type": "tool_use", "id": "call00001", "name": "find", "input": {}}]},
                {"role": "user", "content": [
                    {"type": "tool_result", "tool_use_id": "call00001", "content": "Oslo", "cache_control": mark}]}]}),
        ),
        (
            Gemini,
            json!({"systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [
                {"role": "user", "parts": [{"text": "Where?"}]},
                {"role": "model", "parts": [{"functionCall": {"id": "call00001", "name": "find", "args": {}},
                    "thoughtSignature": "skip_thought_signature_validator"}]},
                {"role": "user", "parts": [
                    {"functionResponse": {"id": "call00001", "name": "find", "response": {"output": "Oslo"}}}]}],
            "tools": [{"functionDeclarations": [{"name": "find", "description": "Locate", "parametersJsonSchema": schema}]}]}),
        ),
    ] {
        let (body, _) = render(target, &prompt, &usual(target));
        assert_eq!(body, expected, "{target}");
        assert_loads(target, &body);
    }
}

#[test]
fn roles_come_in_an_order_that_the_target_takes() {
    let (s, u, a) = (system("s"), user("u"), assistant("a"));
    let interrupted = json!([u, calls(&["c"]), result("c", "r"), u]);
    let thinking_only =
        json!({"role": "assistant", "reasoning": {"content": "t", "signature": "c2ln"}});
    for (target, messages, expected) in [
        (OpenAiChat, json!([]), "user"),
        (OpenAiChat, json!([a, s, a]), "assistant system assistant"),
        (OpenAiChat, json!([u, assistant(" "), user("")]), "user"),
        (Anthropic, json!([s]), "user"),
        (Anthropic, json!([s, a]), "user assistant user"),
        (Anthropic, json!([u, a, a, s, u]), "user assistant user"),
        (Anthropic, json!([u, thinking_only, u]), "user"),
        (Anthropic, interrupted.clone(), "user assistant user"),
        (Gemini, json!([a, s, u, a]), "user model user model user"),
        (Gemini, interrupted.clone(), "user model user user"),
        (Mistral, interrupted, "user assistant tool assistant user"),
        (Mistral, json!([s, u, s, s, a]), "system user system system assistant user"),
        (Mistral, json!([s, a, s, u, s]), "system user assistant user user user"),
        (DeepSeek, json!([u, thinking_only, u]), "user user"),
    ] {
        let body = body(target, messages.clone());
        let roles: Vec<_> = turns(&body).iter().filter_map(|turn| turn["role"].as_str()).collect();
        assert_eq!(roles.join(" "), expected, "{target} {messages}");
    }
}

#[test]
fn results_follow_the_order_of_their_calls_and_say_what_failed() {
    let mut failed = result("a", "no such file");
    failed["pluginError"] = json!({});
    let messages = json!([user("u"), calls(&["a", "b"]), result("b", " "), failed]);
    let sent = |target, key| all(&body(target, messages.clone()), key);
    assert_eq!(
        sent(Gemini, "response"),
        json!([{"error": "no such file"}, {"output": "(no output)"}])
    );
    assert_eq!(sent(OpenAiResponses, "output"), json!(["Error:\nno such file", "(no output)"]));
    assert_eq!(sent(Anthropic, "is_error"), json!([true]));
}

#[test]
fn arguments_become_an_object_on_one_line() {
    for (stored, expected) in [
        ("{\n \"a\": 1\n}", json!({"a": 1})),
        (r#"{"a":"\ud83d"}"#, json!({"a": "\u{fffd}"})),
        (r#"{"a":"cut"#, json!({"a": "cut"})),
        ("[1]", json!({"value": [1]})),
        ("null", json!({})),
        ("", json!({})),
    ] {
        let mut step = calls(&["c"]);
        step["tools"][0]["arguments"] = stored.into();
        let body = body(Anthropic, json!([user("u"), step, result("c", "r")]));
        assert_eq!(all(&body, "input"), json!([expected]), "{stored}");
    }
}

#[test]
fn a_made_id_is_stable_and_never_clashes() {
    let ids = |stored: &[&str]| {
        let steps = stored.iter().flat_map(|id| [calls(&[id]), result(id, "r")]);
        let body = body(Mistral, [user("u")].into_iter().chain(steps).collect());
        assert_eq!(all(&body, "id"), all(&body, "tool_call_id"));
        all(&body, "id")
    };
    // Cached prompts hold these, so they must not change between releases.
    assert_eq!(ids(&["toolu_1"]), json!(["2WZIoafN9"]));
    let clashing = ids(&["toolu_1", "2WZIoafN9"]);
    assert_eq!(clashing[0], "2WZIoafN9");
    assert_ne!(clashing[1], "2WZIoafN9");
}

#[test]
fn a_rewritten_name_leaves_valid_ones_alone() {
    let names = |tools| all(&render(Gemini, &prompt(json!([]), tools), &usual(Gemini)).0, "name");
    let made = names(json!([{"name": "a.b"}]))[0].clone();
    let both = names(json!([{"name": "a.b"}, {"name": made}, {"name": "a.b"}]));
    assert!(both[0] != made && both[1] == made && both[2].is_null(), "{both}");
}

#[test]
fn participant_names_are_kept_mended_or_reported() {
    let named = |name| prompt(json!([{"role": "user", "content": "u", "name": name}]), json!([]));
    assert_eq!(
        render(OpenAiChat, &named("Sam"), &usual(OpenAiChat)).0["messages"][0]["name"],
        "Sam"
    );
    assert_eq!(render(OpenAiChat, &named("Sam Lee"), &usual(OpenAiChat)).1, ["name_rewritten"]);
    assert_eq!(render(Mistral, &named("Sam"), &usual(Mistral)).1, ["name_dropped"]);
}

#[test]
fn too_many_calls_are_split_into_steps() {
    let ids: Vec<_> = (0..130).map(|n| format!("c{n}")).collect();
    let results = ids.iter().map(|id| result(id, "r"));
    let body = body(OpenAiChat, [user("u"), calls(&ids)].into_iter().chain(results).collect());
    let count = |at: usize| turns(&body)[at]["tool_calls"].as_array().map(Vec::len);
    assert_eq!((count(1), count(130), turns(&body).len()), (Some(128), Some(2), 133));
}

#[test]
fn a_signature_goes_only_to_its_issuer() {
    for (target, asked, author, replay, returns) in [
        (Anthropic, "claude-sonnet-4-5", "", Value::Null, true),
        (Anthropic, "claude-sonnet-4-5", "claude-opus-4-1", Value::Null, true),
        (Anthropic, "claude-sonnet-4-5", "gemini-3-pro", Value::Null, false),
        (Anthropic, "claude-sonnet-4-5", "qwen3", Value::Null, false),
        (Anthropic, "claude-sonnet-4-5", "alias", json!({"v": 1, "target": "anthropic"}), true),
        (Anthropic, "claude-sonnet-4-5", "", json!({"v": 1, "target": "gemini"}), false),
        (Anthropic, "claude-sonnet-4-5", "", json!({"v": 3, "target": "anthropic"}), false),
        (Anthropic, "claude-sonnet-4-5", "", json!("junk"), false),
        (Anthropic, "claude-opus-5-5", "", Value::Null, false),
        (Gemini, "gpt-4o", "", Value::Null, false),
        (Gemini, "", "", Value::Null, true),
        (Mistral, "magistral-small", "", Value::Null, true),
        (OpenAiResponses, "gpt-5", "", Value::Null, false),
    ] {
        let signed = json!({"role": "assistant", "content": "kept", "model": author,
            "reasoning": {"content": "t", "signature": "c2ln"}, "metadata": {"replay": replay}});
        let prompt = prompt(json!([user("u"), signed, user("u")]), json!([]));
        let (body, repairs) = render(target, &prompt, &Settings::for_model(asked));
        let text = body.to_string();
        assert!(text.contains("kept"));
        assert_eq!(text.contains("c2ln"), returns, "{target} {asked} {author} {replay}");
        assert_eq!(repairs.contains(&"reasoning_dropped".into()), !returns);
    }
}

#[test]
fn what_cannot_be_mended_fails_and_writes_nothing() {
    let tools: Value = (0..129).map(|n| json!({"name": format!("t{n}")})).collect();
    let unpaired = |id: &str| RenderError::Unpaired(id.into());
    for (messages, tools, model, expected) in [
        (
            json!([]),
            tools,
            "m",
            RenderError::TooManyTools { target: Mistral, count: 129, limit: 128 },
        ),
        (json!([]), json!([]), "", RenderError::NoModel(Mistral)),
        (json!([calls(&["a"])]), json!([]), "m", unpaired("a")),
        (json!([user("u"), result("b", "r")]), json!([]), "m", unpaired("b")),
        (json!([calls(&["a"]), result("b", "r"), result("a", "r")]), json!([]), "m", unpaired("b")),
    ] {
        let mut out = b"kept".to_vec();
        let outcome =
            Mistral.render(&prompt(messages, tools), &Settings::for_model(model), &mut out);
        assert_eq!((outcome, out.as_slice()), (Err(expected), &b"kept"[..]));
    }
}

#[test]
fn targets_parse_from_their_names() {
    for target in Target::ALL {
        assert_eq!(target.to_string().parse(), Ok(target));
    }
    assert!("claude".parse::<Target>().unwrap_err().to_string().contains("anthropic, gemini"));
}
