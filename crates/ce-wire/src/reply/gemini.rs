//! A reply of Google's `generateContent`.

use ce_core::json::{ReadError, or_default};
use ce_core::{Json, Part, Text};
use serde::Deserialize;

use super::{Draft, FinishReason, Usage, missing};
use crate::replay::Thought;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Body {
    model_version: Text,
    #[serde(deserialize_with = "or_default")]
    candidates: Vec<Candidate>,
    #[serde(deserialize_with = "or_default")]
    usage_metadata: Counts,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    finish_reason: Text,
    #[serde(deserialize_with = "or_default")]
    content: Said,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Said {
    #[serde(deserialize_with = "or_default")]
    parts: Vec<Piece>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Piece {
    text: Text,
    thought: Option<bool>,
    thought_signature: Text,
    function_call: Option<Called>,
    inline_data: Option<Blob>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Called {
    id: Text,
    name: Text,
    args: Option<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Blob {
    mime_type: Text,
    data: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(rename = "promptTokenCount")]
    prompt: Option<u64>,
    #[serde(rename = "cachedContentTokenCount")]
    cached: Option<u64>,
    #[serde(rename = "candidatesTokenCount")]
    answer: Option<u64>,
    #[serde(rename = "thoughtsTokenCount")]
    thoughts: Option<u64>,
}

pub(super) fn draft(body: Body) -> Result<Draft, ReadError> {
    let candidate = body.candidates.into_iter().next().ok_or_else(|| missing("candidates"))?;
    let finish_reason = match candidate.finish_reason.as_str() {
        "STOP" => FinishReason::Stop,
        "MAX_TOKENS" => FinishReason::Length,
        _ => FinishReason::Other,
    };
    let Counts { prompt, cached, answer, thoughts } = body.usage_metadata;
    let usage = Usage::of(&[prompt], cached, &[answer, thoughts]);
    let mut draft = Draft::new(body.model_version, finish_reason, usage);
    for piece in candidate.content.parts {
        let signature = piece.thought_signature;
        if let Some(Called { id, name, args }) = piece.function_call {
            draft.add_call(id, name, args.as_ref()).thought_signature = signature;
        } else if piece.thought == Some(true) {
            draft.add_thought(Thought::new(&piece.text, &signature));
        } else if let Some(Blob { mime_type, data }) = piece.inline_data {
            let url = format!("data:{mime_type};base64,{data}").into();
            draft.media.push(if mime_type.starts_with("audio/") {
                Part::Audio(url)
            } else {
                Part::Image { url, detail: Text::EMPTY, signature }
            });
        } else {
            draft.continue_text(&piece.text, &signature);
        }
    }
    Ok(draft)
}
