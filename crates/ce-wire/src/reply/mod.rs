//! Reading a reply into stored messages and calls to run.

mod anthropic;
mod calls;
mod chat;
mod draft;
mod failure;
mod gemini;
mod responses;
mod types;

use ce_core::json::{self, ReadError};
use ce_core::{Json, Text};
use serde::de::DeserializeOwned;

use crate::model::{Model, Quirk};
use crate::plan::Plan;
use crate::{ReplyError, Target};
use draft::Draft;
pub use types::{Asked, Call, FinishReason, Rejected, Rejection, Reply, Usage};

impl Target {
    /// Reads the body of a reply that was not streamed, undoing what [`render`](Self::render)
    /// rewrote. A provider's error body or a blocked prompt gives an error that quotes it.
    pub fn read_reply(self, body: &[u8], asked: &Asked<'_>) -> Result<Reply, ReplyError> {
        let mut draft = self.read_draft(body)?;
        let plan = Plan::outline(self, asked.prompt, asked.settings)?;
        draft.model = draft.model.or(&plan.rules.model_name).clone();

        let binds = |model: Model| !model.has(Quirk::UnboundThinking);
        let is_bound = self == Self::Anthropic
            && draft.has_thoughts()
            && (binds(plan.rules.model) || binds(Model::named(&draft.model)));
        let prefix = if is_bound { plan.digest() } else { Text::EMPTY };

        let written = std::mem::take(&mut draft.calls);
        let finish_reason = match draft.finish_reason {
            FinishReason::Stop if !written.is_empty() => FinishReason::ToolCalls,
            other => other,
        };
        let cut_off = finish_reason == FinishReason::Length;
        let judged = calls::judge(written, cut_off, body, &plan.tools, asked);
        let usage = draft.usage;
        let mut messages = vec![draft.into_message(self, prefix, judged.stored)];
        messages.extend(judged.errors);
        Ok(Reply { messages, calls: judged.calls, rejected: judged.rejected, finish_reason, usage })
    }

    fn read_draft(self, body: &[u8]) -> Result<Draft, ReplyError> {
        let unreadable = |error| ReplyError::Unreadable { target: self, error };
        let body: Json =
            json::from_slice(body).map_err(|error| unreadable(failure::quoting(error, body)))?;
        let draft = match self {
            Self::OpenAiChat | Self::DeepSeek | Self::Mistral => read(&body, chat::draft),
            Self::OpenAiResponses => read(&body, responses::draft),
            Self::Anthropic => read(&body, anthropic::draft),
            Self::Gemini => read(&body, gemini::draft),
        };
        match failure::find(&body, draft.is_ok()) {
            Some(failure) => Err(failure),
            None => draft.map_err(unreadable),
        }
    }
}

fn read<T: DeserializeOwned>(
    body: &Json,
    draft: fn(T) -> Result<Draft, ReadError>,
) -> Result<Draft, ReadError> {
    if !body.is_object() {
        return Err(ReadError::new("", "expected an object"));
    }
    draft(body.parse()?)
}

/// The error for a body without the field that every reply has.
fn missing(field: &str) -> ReadError {
    ReadError::new(field, "missing or empty")
}
