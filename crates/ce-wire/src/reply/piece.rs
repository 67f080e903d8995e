//! One block of a reply, while it is being read.

use ce_core::{Json, Part, Text};

use crate::replay::{Called, Opaque, TextBlock, Thought};

pub(super) struct Piece {
    pub(super) body: Body,
    /// The text, reasoning or arguments so far.
    pub(super) text: Gathered,
    /// Whether its text starts a paragraph.
    pub(super) is_apart: bool,
}

pub(crate) enum Body {
    Text(TextBlock),
    Thought(Thought),
    Call(Written),
    /// With the other members of the block that it came in.
    Media(Part, Option<Json>),
    Opaque(Opaque),
    /// A place that holds nothing, yet or any more.
    Nothing,
}

/// A call as the model wrote it, but for its arguments.
#[derive(Default)]
pub(crate) struct Written {
    pub(crate) name: Text,
    /// The id, and what else its block said.
    pub(crate) called: Called,
    pub(crate) signature: Text,
    /// The set of a provider's tools that it belongs to.
    pub(crate) set: Text,
    /// Whether the provider says that it is not finished.
    pub(crate) is_cut: bool,
    /// Whether its id is settled and an event has told of it.
    pub(crate) is_announced: bool,
}

impl Written {
    pub(crate) fn new(id: Text, name: Text) -> Self {
        Self { name, called: Called { id, ..Called::default() }, ..Self::default() }
    }
}

/// Text that arrives in pieces. The first is shared, so a whole reply's is not copied.
#[derive(Default)]
pub(super) struct Gathered {
    only: Text,
    joined: String,
}

impl Gathered {
    pub(super) fn push(&mut self, text: &Text) {
        if self.is_empty() {
            self.only = text.clone();
        } else {
            self.joined.extend([std::mem::take(&mut self.only).as_str(), text]);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.only.is_empty() && self.joined.is_empty()
    }

    pub(super) fn as_str(&self) -> &str {
        if self.joined.is_empty() { &self.only } else { &self.joined }
    }

    pub(super) fn to_text(&self) -> Text {
        if self.joined.is_empty() { self.only.clone() } else { Text::new(&self.joined) }
    }
}

impl From<Text> for Gathered {
    fn from(only: Text) -> Self {
        Self { only, joined: String::new() }
    }
}
