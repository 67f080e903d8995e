//! A reply of Anthropic's Messages.

use ce_core::json::{ReadError, or_default};
use ce_core::{Json, Text};
use serde::Deserialize;

use super::{Draft, FinishReason, Usage, missing};
use crate::replay::Thought;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Body {
    model: Text,
    stop_reason: Text,
    content: Option<Vec<Block>>,
    #[serde(deserialize_with = "or_default")]
    usage: Counts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    #[serde(rename = "type")]
    kind: Text,
    text: Text,
    thinking: Text,
    signature: Text,
    data: Text,
    id: Text,
    name: Text,
    input: Option<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(rename = "input_tokens")]
    uncached: Option<u64>,
    #[serde(rename = "cache_read_input_tokens")]
    read: Option<u64>,
    #[serde(rename = "cache_creation_input_tokens")]
    written: Option<u64>,
    #[serde(rename = "output_tokens")]
    output: Option<u64>,
}

pub(super) fn draft(body: Body) -> Result<Draft, ReadError> {
    let finish_reason = match body.stop_reason.as_str() {
        "end_turn" | "stop_sequence" => FinishReason::Stop,
        "tool_use" => FinishReason::ToolCalls,
        "max_tokens" | "model_context_window_exceeded" => FinishReason::Length,
        _ => FinishReason::Other,
    };
    let Counts { uncached, read, written, output } = body.usage;
    let usage = Usage::of(&[uncached, read, written], read, &[output]);
    let mut draft = Draft::new(body.model, finish_reason, usage);
    for block in body.content.ok_or_else(|| missing("content"))? {
        match block.kind.as_str() {
            "text" => draft.continue_text(&block.text, &Text::EMPTY),
            "thinking" => draft.add_thought(Thought::new(&block.thinking, &block.signature)),
            "redacted_thinking" => {
                draft.add_thought(Thought {
                    signature: block.data,
                    redacted: true,
                    ..Thought::default()
                });
            }
            "tool_use" => _ = draft.add_call(block.id, block.name, block.input.as_ref()),
            _ => {}
        }
    }
    Ok(draft)
}
