//! A request that the named model accepts.

use ce_messages::Target::{self, Anthropic, Bedrock, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use ce_messages::{Error, Request};
use serde_json::{Value, json};

use crate::support::{engine, find_all, items, load, model_of, render};

fn asking(model: &str, mut fields: Value) -> Value {
    fields["model"] = model.into();
    fields["messages"] = json!([{"role": "user", "content": "q"}]);
    fields
}

#[test]
fn structured_output_strict_tools_effort_and_parallel_calls_are_portable() {
    let schema = json!({"type": "object", "properties": {"n": {"type": "number"}}, "required": ["n"], "additionalProperties": false});
    let fields = json!({"reasoning_effort": "high", "parallel_tool_calls": false,
        "response_format": {"type": "json_schema", "json_schema": {"name": "count", "schema": schema}},
        "tools": [{"type": "function", "function": {"name": "f", "parameters": schema, "strict": true}}]});
    let (high, yes, no) = (json!("high"), json!(true), json!(false));
    let cases: [(Target, &[(&str, &Value)]); 5] = [
        (
            OpenAiResponses,
            &[
                ("/text/format/schema", &schema),
                ("/tools/0/strict", &yes),
                ("/reasoning/effort", &high),
                ("/parallel_tool_calls", &no),
            ],
        ),
        (
            Anthropic,
            &[
                ("/output_config/format/schema", &schema),
                ("/tools/0/strict", &yes),
                ("/output_config/effort", &high),
                ("/tool_choice/disable_parallel_tool_use", &yes),
            ],
        ),
        (Gemini, &[("/generationConfig/responseJsonSchema", &schema)]),
        (
            Mistral,
            &[
                ("/response_format/json_schema/schema", &schema),
                ("/tools/0/function/strict", &yes),
                ("/parallel_tool_calls", &no),
            ],
        ),
        (
            Bedrock,
            &[
                ("/outputConfig/textFormat/structure/jsonSchema/name", &json!("count")),
                ("/toolConfig/tools/0/toolSpec/strict", &yes),
            ],
        ),
    ];
    for (target, expected) in cases {
        let body = render(&engine(), &asking(model_of(target), fields.clone()), target);
        for (path, value) in expected {
            assert_eq!(body.pointer(path), Some(*value), "{path} in {body}");
        }
    }
}

#[test]
fn the_output_limit_never_passes_the_models() {
    let mut request = asking("gpt-4o", json!({"max_completion_tokens": 900_000}));
    assert_eq!(render(&engine(), &request, OpenAiChat)["max_completion_tokens"], 16_384);
    request["modelInfo"] = json!({"outputLimit": 99});
    assert_eq!(render(&engine(), &request, OpenAiChat)["max_completion_tokens"], 99);
}

#[test]
fn where_no_rewriting_helps_the_error_names_the_target_that_would() {
    let request = load(&asking("gpt-5-pro", json!({})));
    let error = engine().render(&request, OpenAiChat).unwrap_err().to_string();
    assert!(error.contains("openai-responses"), "{error}");
}

#[test]
fn a_loss_is_an_error_on_request_and_an_unknown_value_always() {
    let request = asking("claude-opus-5-5", json!({"temperature": 0.2, "failOnLoss": true}));
    let error = engine().render(&load(&request), Anthropic).unwrap_err();
    assert!(
        matches!(error, Error::Loss(_)) && error.to_string().contains("temperature"),
        "{error}"
    );

    let renamed = asking("gpt-4o", json!({"tools": [{"name": "a.b"}], "failOnLoss": true}));
    assert!(engine().render(&load(&renamed), OpenAiChat).is_ok());

    for field in ["layout", "cacheTtl"] {
        let error =
            Request::from_json(asking("m", json!({field: "chace"})).to_string()).unwrap_err();
        assert!(error.to_string().contains(field), "{error}");
    }
}

#[test]
fn a_hosted_model_gets_one_system_message_and_turns_that_alternate() {
    let call = json!({"id": "c", "apiName": "f", "arguments": "{}"});
    let request = json!({"model": "google/gemma-3-27b-it", "layout": "cache", "forceFinish": true,
    "context": [{"name": "clock", "text": "noon", "state": true}],
    "messages": [
        {"role": "system", "content": "a"}, {"role": "user", "content": "b"},
        {"role": "system", "content": "c"}, {"role": "user", "content": "d"},
        {"role": "assistant", "tools": [call]}, {"role": "tool", "tool_call_id": "c", "content": "e"},
        {"role": "user", "content": "f"}]});
    let body = render(&engine(), &request, OpenAiChat);
    let roles: Vec<_> = items(&body["messages"]).iter().map(|message| &message["role"]).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "assistant", "user"]);

    let claude = render(&engine(), &asking("anthropic/claude-sonnet-5.5", json!({})), OpenAiChat);
    assert_eq!(find_all(&claude, "cache_control").len(), 2);
}

#[test]
fn the_oldest_images_past_a_limit_become_notes_several_at_a_time() {
    let kept = |count: usize| {
        let look = |at| json!({"role": "user", "content": [{"type": "image_url", "image_url": format!("https://a.example/{at}.png")}]});
        let request = json!({"model": "claude-haiku-4-5", "messages": (0..count).map(look).collect::<Value>()});
        let body = render(&engine(), &request, Anthropic);
        find_all(&body, "url").into_iter().cloned().collect::<Vec<_>>()
    };
    let (over, later) = (kept(101), kept(102));
    assert_eq!(kept(100).len(), 100);
    assert!(over.len() < 100 && over.last().unwrap() == "https://a.example/100.png");
    assert!(later.starts_with(&over));
}

#[test]
fn schemas_in_older_drafts_and_patterns_that_do_not_compile_are_rewritten() {
    let schema = json!({"type": "object", "properties": {
        "n": {"type": "number", "minimum": 1, "exclusiveMinimum": true},
        "pair": {"type": "array", "items": [{"type": "string"}, {"type": "number"}]},
        "id": {"type": "string", "pattern": "^(?!x)"}}});
    let fields = json!({"tools": [{"name": "f", "inputSchema": schema}]});
    let claude = render(&engine(), &asking("claude-opus-5-5", fields.clone()), Anthropic);
    assert_eq!(find_all(&claude, "exclusiveMinimum"), [1]);
    assert_eq!(find_all(&claude, "prefixItems"), [&schema["properties"]["pair"]["items"]]);
    assert!(
        find_all(&render(&engine(), &asking("gpt-4o", fields), OpenAiChat), "pattern").is_empty()
    );
}
