//! Building prompts from JSON, and looking into bodies.

#![allow(clippy::unwrap_used, clippy::needless_pass_by_value, reason = "helpers of tests")]

use ce_core::{Message, Place, Prompt, RepairKind, json};
use ce_tools::{Manifest, generate_name};
use ce_wire::{Asked, Reply, ReplyError, Settings, Target, Ticket};
use proptest::test_runner::{Config, TestRng, TestRunner};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// One pixel.
pub(crate) const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGPYmKoEAAMDATn8OudIAAAAAElFTkSuQmCC";

pub(crate) fn load<T: DeserializeOwned>(value: &Value) -> T {
    json::from_str(value.to_string()).unwrap()
}

pub(crate) fn usual(target: Target) -> Settings {
    Settings::for_model(match target {
        Target::OpenAiChat => "gpt-4o",
        Target::OpenAiResponses => "gpt-5.2",
        Target::Anthropic => "claude-sonnet-4-5",
        Target::Gemini => "gemini-3-pro-preview",
        Target::DeepSeek => "deepseek-flash",
        Target::Mistral => "magistral-medium-latest",
        Target::Bedrock => "us.anthropic.claude-sonnet-4-6",
        other => unreachable!("{other} has no usual model"),
    })
}

/// Stored messages as the pipeline leaves them. One with the id `tail` is the tail.
pub(crate) fn flat(messages: &Value) -> Vec<Message> {
    let mut messages: Vec<Message> = load(messages);
    for message in &mut messages {
        if message.id == "tail" {
            message.trace.place = Place::Tail;
        }
        for call in message.calls.iter_mut().filter(|call| !call.identifier.is_empty()) {
            call.name = generate_name(&call.identifier, &call.api_name, &call.kind);
        }
    }
    messages
}

pub(crate) fn prompt(messages: Value, tools: Value) -> Prompt {
    Prompt::new(flat(&messages), load(&tools))
}

/// The body, and the kinds of the repairs.
pub(crate) fn render(
    target: Target,
    prompt: &Prompt,
    settings: &Settings,
) -> (Value, Vec<RepairKind>) {
    let mut out = Vec::new();
    let repairs = target.render(prompt, settings, &mut out).unwrap();
    assert!(!out.contains(&b'\n'));
    (serde_json::from_slice(&out).unwrap(), repairs.into_iter().map(|repair| repair.kind).collect())
}

/// The body for messages with no tools.
pub(crate) fn body(target: Target, messages: Value) -> Value {
    render(target, &prompt(messages, json!([])), &usual(target)).0
}

pub(crate) fn read(
    target: Target,
    reply: &Value,
    prompt: &Prompt,
    settings: &Settings,
    manifests: &[Manifest],
) -> Result<Reply, ReplyError> {
    target.read_reply(reply.to_string().as_bytes(), &Asked { prompt, settings, manifests })
}

pub(crate) fn ticket_for(target: Target, prompt: &Prompt, settings: &Settings) -> Ticket {
    target.ticket(&Asked { prompt, settings, manifests: &[] }).unwrap()
}

/// Runs the same cases every time.
pub(crate) fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let rng = TestRng::deterministic_rng(config.rng_algorithm);
    TestRunner::new_with_rng(config, rng)
}

pub(crate) fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

pub(crate) fn assistant(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

pub(crate) fn system(text: &str) -> Value {
    json!({"role": "system", "content": text})
}

pub(crate) fn calls<S: AsRef<str>>(ids: &[S]) -> Value {
    let call = |id: &S| json!({"id": id.as_ref(), "apiName": "find", "arguments": "{}"});
    json!({"role": "assistant", "tools": ids.iter().map(call).collect::<Value>()})
}

pub(crate) fn result(id: &str, content: impl Into<Value>) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": content.into()})
}

pub(crate) fn image(url: &str) -> Value {
    json!({"type": "image_url", "image_url": {"url": url}})
}

/// The list of turns, whatever the target calls it.
pub(crate) fn turns(body: &Value) -> &[Value] {
    ["messages", "input", "contents"].iter().find_map(|key| body[key].as_array()).unwrap()
}

/// Every object in a value, outermost first.
pub(crate) fn objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        Value::Object(fields) => {
            [value].into_iter().chain(fields.values().flat_map(objects)).collect()
        }
        _ => Vec::new(),
    }
}

/// Every value under a key, at any depth.
pub(crate) fn all(value: &Value, key: &str) -> Value {
    objects(value).into_iter().filter_map(|object| object.get(key)).cloned().collect()
}

/// Checks an OpenAI body against types that others wrote.
pub(crate) fn assert_loads(target: Target, body: &Value) {
    use async_openai::types::chat::CreateChatCompletionRequest;
    use async_openai::types::responses::CreateResponse;

    let error = match target {
        Target::OpenAiChat => {
            serde_json::from_value::<CreateChatCompletionRequest>(body.clone()).err()
        }
        // Those types have no audio input for Responses.
        Target::OpenAiResponses if all(body, "audio_url") == json!([]) => {
            serde_json::from_value::<CreateResponse>(body.clone()).err()
        }
        _ => None,
    };
    assert!(error.is_none(), "{error:?} in {body}");
}
