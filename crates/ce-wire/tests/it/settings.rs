//! `params` and the common settings.

use ce_core::Text;
use ce_wire::Settings;
use ce_wire::Target::{self, Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::support::*;

fn settings(model: &'static str, common: &Value, params: &Value) -> Settings {
    let common = common.as_object().into_iter().flatten();
    let common = common.map(|(key, value)| (Text::new(key), value.into())).collect();
    Settings { common, params: Some(params.into()), ..Settings::for_model(model) }
}

/// What the body has besides the prompt.
fn fields(target: Target, settings: &Settings, tools: Value, forbid_calls: bool) -> Value {
    let prompt = ce_core::Prompt { forbid_calls, ..prompt(json!([user("u")]), tools) };
    let (mut body, _) = render(target, &prompt, settings);
    assert_loads(target, &body);
    let own =
        ["model", "messages", "input", "contents", "tools", "store", "include", "prompt_cache_key"];
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|key, _| !own.contains(&key.as_str()));
    }
    body
}

#[test]
fn common_settings_reach_every_target_from_either_place() {
    let given = json!({"temperature": 0.5, "top_p": 0.9, "stop": "END", "stream": false, "max_completion_tokens": 99,
        "tool_choice": {"type": "function", "function": {"name": "find"}}});
    let chat = |limit: &str, choice: &Value| json!({"temperature": 0.5, "top_p": 0.9, "stop": "END", "stream": false, limit: 99, "tool_choice": choice});
    for (target, model, expected) in [
        (OpenAiChat, "gpt-4o", given.clone()),
        (Mistral, "m", chat("max_tokens", &given["tool_choice"])),
        (DeepSeek, "m", chat("max_tokens", &json!("auto"))),
        (
            OpenAiResponses,
            "m",
            json!({"temperature": 0.5, "top_p": 0.9, "stream": false, "max_output_tokens": 99,
            "tool_choice": {"type": "function", "name": "find"}}),
        ),
        (
            Anthropic,
            "claude-opus-4-6",
            json!({"temperature": 0.5, "stop_sequences": ["END"], "stream": false,
            "max_tokens": 99, "tool_choice": {"type": "tool", "name": "find"}}),
        ),
        (
            Gemini,
            "",
            json!({
            "generationConfig": {"temperature": 0.5, "topP": 0.9, "stopSequences": ["END"], "maxOutputTokens": 99},
            "toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["find"]}}}),
        ),
    ] {
        for settings in
            [settings(model, &given, &Value::Null), settings(model, &Value::Null, &given)]
        {
            assert_eq!(
                fields(target, &settings, json!([{"name": "find"}]), false),
                expected,
                "{target}"
            );
            assert_eq!(settings.output_limit(), Some(99));
        }
    }
}

#[test]
fn params_win_and_what_would_be_refused_is_softened() {
    let thinking = json!({"type": "enabled", "budget_tokens": 8000});
    let serial = json!({"type": "any", "disable_parallel_tool_use": true});
    let (none, forced) = (json!({}), json!({"tool_choice": "required"}));
    for (target, model, common, params, expected) in [
        (
            OpenAiChat,
            "gpt-4o",
            json!({"temperature": 1, "max_tokens": 5}),
            json!({"temperature": 0, "seed": 7, "user": null}),
            json!({"temperature": 0, "seed": 7, "max_completion_tokens": 5}),
        ),
        (OpenAiChat, "llama", none.clone(), json!({"max_tokens": 5}), json!({"max_tokens": 5})),
        (
            OpenAiChat,
            "o3",
            none.clone(),
            json!({"max_tokens": 5}),
            json!({"max_completion_tokens": 5}),
        ),
        (OpenAiChat, "gpt-5.5", none.clone(), none.clone(), json!({"reasoning_effort": "none"})),
        (
            OpenAiChat,
            "gpt-5.5",
            none.clone(),
            json!({"reasoning_effort": "low"}),
            json!({"reasoning_effort": "none"}),
        ),
        (
            OpenAiChat,
            "m",
            json!({"tool_choice": {"type": "function", "function": {"name": "gone"}}}),
            none.clone(),
            json!({"tool_choice": "auto"}),
        ),
        (
            Gemini,
            "",
            json!({"temperature": 1, "top_p": 0.5}),
            json!({"generationConfig": {"temperature": 0, "topK": 3}}),
            json!({"generationConfig": {"temperature": 0, "topK": 3, "topP": 0.5}}),
        ),
        (
            DeepSeek,
            "m",
            forced.clone(),
            json!({"reasoning_effort": "none"}),
            json!({"reasoning_effort": "none", "tool_choice": "required"}),
        ),
        (
            Anthropic,
            "claude-opus-5-5",
            forced.clone(),
            none.clone(),
            json!({"max_tokens": 4096, "tool_choice": {"type": "auto"}}),
        ),
        (
            Anthropic,
            "claude-opus-4-6",
            forced,
            json!({"thinking": thinking}),
            json!({"max_tokens": 12096, "thinking": thinking, "tool_choice": {"type": "auto"}}),
        ),
        (
            Anthropic,
            "claude-opus-4-6",
            none.clone(),
            json!({"tool_choice": serial, "max_tokens": 9}),
            json!({"max_tokens": 9, "tool_choice": serial}),
        ),
        (
            Anthropic,
            "m",
            json!({"temperature": 1.5, "stop": ["\n"]}),
            none,
            json!({"max_tokens": 4096, "temperature": 1}),
        ),
    ] {
        let settings = settings(model, &common, &params);
        assert_eq!(
            fields(target, &settings, json!([{"name": "find"}]), false),
            expected,
            "{common} {params}"
        );
    }
}

#[test]
fn forbidding_calls_beats_any_choice_and_a_choice_needs_tools() {
    let forced = settings("m", &Value::Null, &json!({"tool_choice": "required"}));
    for target in Target::ALL {
        let forbidden = fields(target, &forced, json!([{"name": "find"}]), true).to_string();
        // Bedrock has no such choice, so only the ticket rejects a call.
        assert_eq!(forbidden.to_lowercase().contains("\"none\""), target != Target::Bedrock);
        assert!(!fields(target, &forced, json!([]), true).to_string().contains("tool"));
    }
}

#[test]
fn a_forced_tool_goes_by_its_rewritten_name() {
    let choice = json!({"tool_choice": {"type": "function", "function": {"name": "a.b"}}});
    let prompt = prompt(json!([user("u")]), json!([{"name": "a.b"}]));
    let (body, _) = render(OpenAiResponses, &prompt, &settings("m", &choice, &Value::Null));
    assert_eq!(body["tool_choice"]["name"], body["tools"][0]["name"]);
}

#[test]
fn params_never_repeat_a_key() {
    let params = json!({"model": "other", "max_tokens": 5, "store": true, "include": [], "prompt_cache_key": "k",
        "messages": [], "input": [], "contents": [], "system": "x", "systemInstruction": {}, "tools": [{"type": "web"}]});
    let prompt = prompt(json!([system("s"), user("u")]), json!([{"name": "find"}]));
    for target in Target::ALL {
        let mut out = Vec::new();
        target.render(&prompt, &settings("m", &Value::Null, &params), &mut out).unwrap();
        let body: Value = serde_json::from_slice(&out).unwrap();
        assert_eq!(body.to_string().as_bytes(), out, "{target}");
        assert_eq!(all(&body, "tools")[0][1], json!({"type": "web"}));
        let names_model = !matches!(target, Gemini | Target::Bedrock);
        assert_eq!(body["model"].as_str(), names_model.then_some("other"));
    }
}

#[test]
fn anthropics_limit_comes_from_the_reserve_and_covers_the_thinking() {
    let reserved = Settings { reserve_output: Some(2_000), ..usual(Anthropic) };
    assert_eq!(fields(Anthropic, &reserved, json!([]), false), json!({"max_tokens": 2_000}));
    assert_eq!(reserved.output_limit(), None);
    let thinking = json!({"thinking": {"type": "enabled", "budget_tokens": 2_000}});
    assert_eq!(settings("m", &json!({"max_tokens": 500}), &thinking).output_limit(), Some(2_500));
}

#[test]
fn manual_thinking_pauses_in_a_loop_that_has_none() {
    let params = json!({"thinking": {"type": "enabled", "budget_tokens": 2_000}});
    let settings = settings("claude-sonnet-4-5", &Value::Null, &params);
    let mut signed = calls(&["a"]);
    signed["reasoning"] = json!({"signature": "c2ln"});
    let (u, a, b) = (user("u"), result("a", "r"), result("b", "r"));
    for (messages, thinks) in [
        (json!([u, calls(&["a"]), a]), false),
        (json!([u, signed, a, calls(&["b"]), b]), true),
        (json!([u, calls(&["a"]), a, assistant("done"), u]), true),
    ] {
        let (body, _) = render(Anthropic, &prompt(messages, json!([])), &settings);
        assert_eq!(body.get("thinking").is_some(), thinks);
    }
}

#[test]
fn geminis_cached_content_goes_only_without_system_text_and_tools() {
    let settings = settings("m", &Value::Null, &json!({"cachedContent": "cachedContents/a"}));
    assert_eq!(fields(Gemini, &settings, json!([]), false)["cachedContent"], "cachedContents/a");
    for clashing in [
        prompt(json!([system("s"), user("u")]), json!([])),
        prompt(json!([user("u")]), json!([{"name": "find"}])),
    ] {
        let error = Gemini.render(&clashing, &settings, &mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("params.cachedContent"), "{error}");
    }
}

#[test]
fn what_bedrocks_tool_config_has_beside_its_choice_is_reported() {
    let config = json!({"toolChoice": {"any": {}}, "tools": [{"toolSpec": {"name": "other"}}]});
    let settings =
        settings("anthropic.claude-sonnet-4-5", &json!({}), &json!({"toolConfig": config}));
    let asked = prompt(
        json!([user("u")]),
        json!([{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]),
    );
    let (body, repairs) = render(Target::Bedrock, &asked, &settings);
    assert_eq!(body["toolConfig"]["toolChoice"], config["toolChoice"]);
    assert_eq!(repairs, [ce_core::RepairKind::SettingDropped]);
}

/// The same fields at the top level, in `params`, and in an imported body.
fn in_each_place(model: &'static str, from: Target, given: &Value) -> [Settings; 3] {
    let imported = Some(ce_wire::ImportedSettings { from, settings: Some(given.into()) });
    let none = &json!({});
    [
        settings(model, given, none),
        settings(model, none, given),
        Settings { imported, ..Settings::for_model(model) },
    ]
}

#[test]
fn a_boolean_may_be_text_and_nothing_else() {
    let given = json!({"parallel_tool_calls": "false", "stream": "False"});
    let sent = fields(
        OpenAiChat,
        &settings("gpt-4o", &given, &json!({})),
        json!([{"name": "find"}]),
        false,
    );
    assert_eq!(sent, json!({"parallel_tool_calls": false, "stream": false}));
    let unclear = settings("gpt-4o", &json!({"parallel_tool_calls": "no"}), &json!({}));
    let error =
        OpenAiChat.render(&prompt(json!([user("u")]), json!([])), &unclear, &mut Vec::new());
    assert_eq!(error.unwrap_err().to_string(), "parallel_tool_calls: expected true or false");
}

#[test]
fn a_stream_may_be_asked_for_in_any_place() {
    for (value, streams) in
        [(json!(true), true), (json!("true"), true), (json!(false), false), (json!(null), false)]
    {
        for settings in in_each_place("m", Anthropic, &json!({"stream": value})) {
            assert_eq!(settings.asks_for_stream(), streams, "{settings:?}");
        }
    }
    assert!(!settings("m", &json!({"stream": true}), &json!({"stream": false})).asks_for_stream());
}

#[test]
fn a_first_function_clashes_with_a_format_or_a_built_in_tool_wherever_it_is_given() {
    const OLD: &str = "gemini-2.5-flash";
    let tools = |tools: Value| load::<Vec<ce_core::Tool>>(&tools);
    let schema = json!({"generationConfig": {"responseJsonSchema": {"type": "object"}}});
    for (model, given, clashes) in [
        (OLD, &schema, true),
        (OLD, &json!({"response_format": {"type": "json_object"}}), true),
        (OLD, &json!({"response_format": {"type": "text"}}), false),
        (OLD, &json!({}), false),
        ("gemini-3-pro-preview", &schema, false),
    ] {
        for settings in in_each_place(model, Gemini, given) {
            assert_eq!(settings.first_function_would_clash(&[]), clashes, "{settings:?}");
            assert!(!settings.first_function_would_clash(&tools(json!([{"name": "find"}]))));
        }
    }
    let search = json!({"googleSearch": {}});
    for (given, clashes) in [
        (json!([search]), true),
        (json!([search, {"name": "find"}]), false),
        (json!([search, {"functionDeclarations": [{"name": "find"}]}]), false),
    ] {
        let in_params = settings(OLD, &json!({}), &json!({"tools": given}));
        assert_eq!(in_params.first_function_would_clash(&[]), clashes, "{given}");
        assert_eq!(Settings::for_model(OLD).first_function_would_clash(&tools(given)), clashes);
    }
}

#[test]
fn a_field_that_goes_unchanged_keeps_every_digit() {
    let given = "{\"metadata\": {\n\"n\": [123456789012345678901234567890]}}";
    let settings =
        Settings { params: Some(ce_core::json::from_str(given).unwrap()), ..usual(OpenAiChat) };
    let mut out = Vec::new();
    OpenAiChat.render(&prompt(json!([user("u")]), json!([])), &settings, &mut out).unwrap();
    let body = String::from_utf8(out).unwrap();
    assert!(body.contains("[123456789012345678901234567890]") && !body.contains('\n'), "{body}");
}

#[test]
fn an_effort_that_only_chat_completions_refuses_becomes_the_nearest() {
    let settings = settings("gpt-5.6", &json!({"reasoning_effort": "max"}), &json!({}));
    let sent = |target| render(target, &prompt(json!([user("u")]), json!([])), &settings).0;
    assert_eq!(sent(OpenAiChat)["reasoning_effort"], "xhigh");
    assert_eq!(sent(OpenAiResponses)["reasoning"]["effort"], "max");
}
