//! Where targets differ in what they accept.

use ce_core::Text;

use crate::Target::{self, Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use crate::model::{Family, Model, Quirk};

/// A target, and the model that a request goes to.
#[derive(Debug, Clone)]
pub(crate) struct Rules {
    pub(crate) target: Target,
    pub(crate) model_name: Text,
    pub(crate) model: Model,
}

impl Target {
    pub(crate) fn family(self) -> Family {
        match self {
            OpenAiChat | OpenAiResponses => Family::OpenAi,
            Anthropic => Family::Anthropic,
            Gemini => Family::Google,
            DeepSeek => Family::DeepSeek,
            Mistral => Family::Mistral,
        }
    }

    pub(crate) fn max_tools(self) -> usize {
        match self {
            OpenAiChat | Mistral => 128,
            Gemini => 512,
            OpenAiResponses | Anthropic | DeepSeek => usize::MAX,
        }
    }

    pub(crate) fn max_calls_in_a_message(self) -> usize {
        if matches!(self, OpenAiChat | Mistral) { 128 } else { usize::MAX }
    }

    /// Whether a conversation may neither start nor end with the assistant.
    pub(crate) fn needs_user_at_both_ends(self) -> bool {
        matches!(self, Anthropic | Gemini | Mistral)
    }

    /// Whether arguments are sent as an object, and a failed result has a flag.
    pub(crate) fn has_structured_calls(self) -> bool {
        matches!(self, Anthropic | Gemini)
    }

    pub(crate) fn takes_participant_names(self) -> bool {
        matches!(self, OpenAiChat | DeepSeek)
    }

    pub(crate) fn restricts_property_names(self) -> bool {
        self == Anthropic
    }
}

impl Rules {
    pub(crate) fn new(target: Target, model_name: Text) -> Self {
        Self { target, model: Model::named(&model_name), model_name }
    }

    /// Whether blocks carry cache markers.
    pub(crate) fn has_marks(&self) -> bool {
        match self.target {
            Anthropic => true,
            OpenAiChat | OpenAiResponses => self.model.has(Quirk::CacheMarks),
            Gemini | DeepSeek | Mistral => false,
        }
    }

    /// Whether a message by `author`, which may be empty, came from this target's family.
    pub(crate) fn is_own(&self, author: &Text) -> bool {
        let family = self.target.family();
        if author.is_empty() || *author == self.model_name {
            // A name that says nothing is at least the one that this target is being asked for.
            self.model.family.is_none_or(|known| known == family)
        } else {
            Model::named(author).family == Some(family)
        }
    }
}
