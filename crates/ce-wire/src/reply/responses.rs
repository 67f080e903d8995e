//! A reply of OpenAI's Responses.

use ce_core::json::{ReadError, or_default};
use ce_core::{Json, Text};
use serde::Deserialize;

use super::chat::Details;
use super::{Draft, FinishReason, Usage, missing};
use crate::replay::Thought;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Body {
    model: Text,
    status: Text,
    #[serde(deserialize_with = "or_default")]
    incomplete_details: Incomplete,
    output: Option<Vec<Output>>,
    #[serde(deserialize_with = "or_default")]
    usage: Counts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Incomplete {
    reason: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    #[serde(rename = "type")]
    kind: Text,
    id: Text,
    phase: Text,
    #[serde(deserialize_with = "or_default")]
    content: Vec<Piece>,
    #[serde(deserialize_with = "or_default")]
    summary: Vec<Piece>,
    encrypted_content: Text,
    call_id: Text,
    name: Text,
    arguments: Option<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Piece {
    text: Text,
    refusal: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    input_tokens_details: Option<Details>,
}

pub(super) fn draft(body: Body) -> Result<Draft, ReadError> {
    let finish_reason = match (body.status.as_str(), body.incomplete_details.reason.as_str()) {
        ("completed", _) => FinishReason::Stop,
        ("incomplete", "max_output_tokens") => FinishReason::Length,
        _ => FinishReason::Other,
    };
    let cached = body.usage.input_tokens_details.and_then(|details| details.cached_tokens);
    let usage = Usage::of(&[body.usage.input_tokens], cached, &[body.usage.output_tokens]);
    let mut draft = Draft::new(body.model, finish_reason, usage);
    for item in body.output.ok_or_else(|| missing("output"))? {
        let text: String = item.content.iter().map(|p| p.text.or(&p.refusal).as_str()).collect();
        match item.kind.as_str() {
            "message" => draft.start_text(&text, &Text::EMPTY, &item.phase),
            "reasoning" => draft.add_thought(Thought {
                id: item.id,
                summary: item.summary.into_iter().map(|piece| piece.text).collect(),
                ..Thought::new(&text.into(), &item.encrypted_content)
            }),
            "function_call" => _ = draft.add_call(item.call_id, item.name, item.arguments.as_ref()),
            _ => {}
        }
    }
    Ok(draft)
}
