//! The format of `metadata.replay`.
//!
//! Callers keep these for years. Fields may be added; any other change needs a new `v`, and the
//! old ones must still be read.

use ce_core::{Json, Text};
use serde::{Deserialize, Serialize};

use crate::Target;

const VERSION: u32 = 1;

/// What a reply had that a stored message has no other place for.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Replay {
    v: u32,
    target: Text,
    /// The digest of the prompt that bound thinking answered.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) prefix: Text,
    /// The reply in its order. Empty if `reasoning`, the content and the calls say it all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Item {
    Thought(Thought),
    Text(Span),
    /// The message's next call.
    Call,
}

/// One block of reasoning.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Thought {
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) text: Text,
    /// A signature, or the encrypted reasoning.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) signature: Text,
    /// Whether this is Anthropic's `redacted_thinking`, whose data is in `signature`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) redacted: bool,
    /// OpenAI's item id.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) id: Text,
    /// OpenAI's summaries, in place of `text`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) summary: Vec<Text>,
}

/// A block of text, as a range of the UTF-8 bytes of the message's content.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// Gemini's signature.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) signature: Text,
    /// OpenAI's `phase`.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) phase: Text,
}

impl Replay {
    pub(crate) fn new(target: Target, prefix: Text, items: Vec<Item>) -> Self {
        Self { v: VERSION, target: target.name().into(), prefix, items }
    }

    /// The replay and its issuer, unless it is damaged or from a later version.
    pub(crate) fn read(stored: &Json) -> Option<(Target, Self)> {
        let replay = stored.parse::<Self>().ok().filter(|replay| replay.v == VERSION)?;
        Some((replay.target.parse().ok()?, replay))
    }

    pub(crate) fn to_json(&self) -> Option<Json> {
        serde_json::to_value(self).ok().map(Json::from)
    }
}

impl Thought {
    pub(crate) fn new(text: &Text, signature: &Text) -> Self {
        Self { text: text.clone(), signature: signature.clone(), ..Self::default() }
    }

    /// Whether its issuer takes it back.
    pub(crate) fn can_return_to(&self, target: Target) -> bool {
        let signed = !self.signature.is_empty();
        match target {
            Target::OpenAiChat => false,
            Target::OpenAiResponses => signed && !self.id.is_empty(),
            Target::Anthropic | Target::Gemini => signed,
            Target::DeepSeek => !self.text.is_empty(),
            Target::Mistral => signed || !self.text.is_blank(),
        }
    }
}
