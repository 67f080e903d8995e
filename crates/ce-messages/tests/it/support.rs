//! What the tests share.

use std::path::PathBuf;

use ce_messages::{Engine, Request, Target};
use serde_json::Value;

/// A counter that needs no vocabulary.
pub(crate) fn count(text: &str) -> usize {
    text.len().div_ceil(4)
}

pub(crate) fn engine() -> Engine {
    Engine::new().with_counter(count)
}

pub(crate) fn load(request: &Value) -> Request {
    Request::from_json(request.to_string()).unwrap()
}

pub(crate) fn build(engine: &Engine, request: &Value) -> Value {
    serde_json::to_value(engine.build(&load(request)).unwrap()).unwrap()
}

pub(crate) fn render(engine: &Engine, request: &Value, target: Target) -> Value {
    serde_json::from_slice(&engine.render(&load(request), target).unwrap().body).unwrap()
}

pub(crate) fn fixtures() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", "..", "fixtures"].iter().collect()
}

pub(crate) fn fixture(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixtures().join(format!("{name}.json"))).unwrap())
        .unwrap()
}

/// The items of an array, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the empty one.
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Every value under `key`, at any depth.
pub(crate) fn find_all<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    let inner =
        value.as_object().into_iter().flat_map(|object| object.values()).chain(items(value));
    value.get(key).into_iter().chain(inner.flat_map(|inner| find_all(inner, key))).collect()
}

pub(crate) fn model_of(target: Target) -> &'static str {
    match target {
        Target::OpenAiChat => "gpt-4.1",
        Target::OpenAiResponses => "gpt-5.6-sol",
        Target::Anthropic => "claude-opus-5-5",
        Target::Gemini => "gemini-3-pro",
        Target::DeepSeek => "deepseek-flash",
        Target::Mistral => "mistral-medium-latest",
        Target::Bedrock => "us.anthropic.claude-sonnet-4-6",
        other => unreachable!("{other} has no usual model"),
    }
}
