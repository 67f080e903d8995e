//! A reply of Chat Completions, in any dialect.

use ce_core::json::{ReadError, or_default, scalar};
use ce_core::{Json, Text};
use serde::Deserialize;

use super::{Draft, FinishReason, Usage, missing};
use crate::replay::Thought;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Body {
    model: Text,
    #[serde(deserialize_with = "or_default")]
    choices: Vec<Choice>,
    #[serde(deserialize_with = "or_default")]
    usage: Counts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    finish_reason: Text,
    message: Option<Said>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Said {
    content: Option<Json>,
    refusal: Text,
    reasoning_content: Text,
    #[serde(deserialize_with = "or_default")]
    tool_calls: Vec<Called>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    text: Text,
    refusal: Text,
    thinking: Option<Json>,
    signature: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Called {
    #[serde(deserialize_with = "scalar")]
    id: Text,
    #[serde(deserialize_with = "or_default")]
    function: Function,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Function {
    name: Text,
    arguments: Option<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_cache_hit_tokens: Option<u64>,
    prompt_tokens_details: Option<Details>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Details {
    pub(super) cached_tokens: Option<u64>,
}

pub(super) fn draft(body: Body) -> Result<Draft, ReadError> {
    let Body { model, choices, usage } = body;
    let choice = choices.into_iter().next().ok_or_else(|| missing("choices"))?;
    let said = choice.message.ok_or_else(|| missing("choices[0].message"))?;
    let finish_reason = match choice.finish_reason.as_str() {
        "stop" => FinishReason::Stop,
        "tool_calls" => FinishReason::ToolCalls,
        "length" | "model_length" => FinishReason::Length,
        _ => FinishReason::Other,
    };
    let cached = usage.prompt_tokens_details.and_then(|details| details.cached_tokens);
    let usage = Usage::of(
        &[usage.prompt_tokens],
        usage.prompt_cache_hit_tokens.or(cached),
        &[usage.completion_tokens],
    );
    let mut draft = Draft::new(model, finish_reason, usage);

    draft.add_thought(Thought::new(&said.reasoning_content, &Text::EMPTY));
    for chunk in chunks(said.content.as_ref())? {
        if chunk.thinking.is_some() {
            let inner = chunks(chunk.thinking.as_ref())?;
            let text: String = inner.iter().map(|chunk| chunk.text.as_str()).collect();
            draft.add_thought(Thought::new(&text.into(), &chunk.signature));
        } else {
            draft.continue_text(chunk.text.or(&chunk.refusal), &Text::EMPTY);
        }
    }
    draft.continue_text(&said.refusal, &Text::EMPTY);
    for Called { id, function } in said.tool_calls {
        draft.add_call(id, function.name, function.arguments.as_ref());
    }
    Ok(draft)
}

/// Reads a string or a list of parts.
fn chunks(content: Option<&Json>) -> Result<Vec<Chunk>, ReadError> {
    let Some(content) = content else { return Ok(Vec::new()) };
    let one = content.parse().map(|text| vec![Chunk { text, ..Chunk::default() }]);
    let chunks = one.or_else(|_| content.parse());
    chunks.map_err(|error| {
        ReadError::new(format!("choices[0].message.content{}", error.path), error.cause)
    })
}
