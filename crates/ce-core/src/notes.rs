//! What a build needs to know of earlier ones.

use serde::{Deserialize, Serialize};

use crate::{Message, Text};

/// What a build leaves for later ones. It goes into the ticket, and from there into the reply's
/// `metadata.replay`, so the engine itself keeps no state. Fields may be added, and never changed.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Notes {
    /// The prompt's size, if there was a budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<PromptSize>,
}

/// A prompt's tokens by our count and by the provider's.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct PromptSize {
    /// The model that was asked.
    pub model: Text,
    /// Ours, with no correction.
    pub counted: usize,
    /// The provider's. Zero until there is a reply.
    pub billed: usize,
}

impl Notes {
    /// The notes that a stored reply holds. Damaged ones read as absent.
    pub fn of(message: &Message) -> Option<Self> {
        #[derive(Deserialize)]
        struct Replay {
            notes: Notes,
        }

        let replay = message.metadata.as_ref()?.replay.as_ref()?;
        replay.may_contain("notes").then(|| replay.parse().ok())?.map(|Replay { notes }| notes)
    }

    /// Whether there is nothing to store.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
