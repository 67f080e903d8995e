//! The caller's own blocks.

use ce_core::json::or_default;
use ce_core::{Context, Text};
use ce_slots::{Block, Slot, place_all};
use serde::{Deserialize, Serialize};

/// Data of the caller's, sent in an element of its own.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a `name` and a `text`")]
pub struct ContextBlock {
    /// The element's name. A character that a name cannot have is sent as `_`.
    pub name: Text,
    /// The data. No variable in it is filled.
    pub text: Text,
    /// Where it goes.
    #[serde(default, deserialize_with = "or_default")]
    pub slot: ContextSlot,
    /// Whether it is the conversation's own state, which changes as that goes on. The cache layout
    /// then sends it after the history, whatever its slot.
    #[serde(default, deserialize_with = "or_default")]
    pub state: bool,
}

/// Where a [`ContextBlock`] goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ContextSlot {
    /// At the end of the system message.
    System,
    /// In the shared message before the first user message.
    BeforeFirstUser,
    /// In the wrapper on the last user message.
    #[default]
    LastUser,
}

impl ContextBlock {
    /// A block for the last user message.
    pub fn new(name: impl Into<Text>, text: impl Into<Text>) -> Self {
        Self { name: name.into(), text: text.into(), ..Self::default() }
    }

    fn block(&self) -> Option<Block> {
        let block = (!self.text.is_blank())
            .then(|| Block::of_element(self.name.or(&"context".into()), &self.text))?;
        Some(if self.state { block.volatile().state() } else { block }.named(&self.name))
    }
}

impl From<ContextSlot> for Slot {
    fn from(slot: ContextSlot) -> Self {
        match slot {
            ContextSlot::System => Self::System,
            ContextSlot::BeforeFirstUser => Self::BeforeFirstUser,
            ContextSlot::LastUser => Self::LastUser,
        }
    }
}

/// Adds each block that has text, in its slot.
pub fn inject(context: &mut Context<'_>, blocks: &[ContextBlock]) {
    place_all(context, blocks.iter().map(|given| (given.slot.into(), given.block())));
}
