//! What the engine notes of a message while it builds a prompt.

use super::Role;
use crate::STORED;

/// Where a message came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trace {
    /// The index of the input message that holds it. Absent if the engine made it.
    pub index: Option<u32>,
    /// The name of the step that made it, or [`STORED`].
    pub origin: &'static str,
    /// Its part in the prompt.
    pub place: Place,
    /// Its role before any step changed that.
    pub stored_role: Role,
    /// How much of it the budget has left.
    pub form: Form,
    /// Whether what follows its step may change, so that a cache marker is worth having there.
    pub is_edge: bool,
}

/// How much of a message the budget has left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    /// All of it.
    #[default]
    Whole,
    /// Less.
    Clipped,
    /// Less, and neither its reasoning nor what a provider's own tools did.
    Old,
}

impl Default for Trace {
    fn default() -> Self {
        Self {
            index: None,
            origin: STORED,
            place: Place::History,
            stored_role: Role::Absent,
            form: Form::Whole,
            is_edge: false,
        }
    }
}

/// A message's part in the prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Part of the conversation.
    History,
    /// The system message that the engine made, or the shared one before the first user message.
    Preamble,
    /// Made by the engine, elsewhere than in the preamble or the tail.
    Added,
    /// After the conversation, and gone or different in the next call. Cache markers go before it.
    Tail,
}
