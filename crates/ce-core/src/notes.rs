//! What a build needs to know of earlier ones.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::Text;

/// What a build leaves for later ones. It goes into the ticket, and from there into the reply's
/// `metadata.replay`, so the engine itself keeps no state. Fields may be added, and never changed.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Notes {
    /// The prompt's size, if there was a budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<PromptSize>,
    /// In the cache layout, every block that was sent outside the system message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<SentBlock>>,
    /// In the cache layout, the variables that held a date or a time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clocks: Vec<Clock>,
    /// Set if the prompt asked for a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<SummaryNote>,
}

/// A block as one call sent it. One that was as before has only its key.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SentBlock {
    /// What all versions of the block share.
    pub key: Text,
    /// Where it went.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Spot>,
    /// The digest of its text.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub digest: Text,
    /// The text itself, only if it is small and the conversation's own state.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub text: Text,
    /// Whether it said that it replaces an earlier copy.
    #[serde(skip_serializing_if = "Not::not")]
    pub replaces: bool,
}

/// Where a call put a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Spot {
    /// In its slot, near the start of the prompt.
    Home,
    /// After the question.
    Question,
    /// After the newest message.
    Tail,
}

/// A variable that holds a date or a time.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Clock {
    /// The variable.
    pub name: Text,
    /// The digest of the value that filled it. Empty once that has changed, so that it stays a placeholder.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub digest: Text,
}

/// What a summary stands for.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SummaryNote {
    /// The digest of the rows before it. Empty if it failed, and so covers nothing.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub digest: Text,
    /// In a group, the agent whose summary it is.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub agent: Text,
    /// How many of the newest steps and messages before it are still sent.
    #[serde(deserialize_with = "crate::json::whole")]
    pub kept: usize,
    /// The output limit that it was asked with.
    #[serde(deserialize_with = "crate::json::whole")]
    pub output: usize,
}

/// A prompt's tokens by our count and by the provider's.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct PromptSize {
    /// The model that was asked.
    pub model: Text,
    /// Ours, with no correction.
    #[serde(deserialize_with = "crate::json::whole")]
    pub counted: usize,
    /// The provider's. Zero until there is a reply.
    #[serde(deserialize_with = "crate::json::whole")]
    pub billed: usize,
}

impl Notes {
    /// Whether there is nothing to store.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
