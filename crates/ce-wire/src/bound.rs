//! The digest that a reply's thinking is bound to, as a ticket holds it.

use std::fmt;
use std::sync::LazyLock;

use ce_core::Text;
use serde::{Deserialize, Deserializer};

/// Making it reads the whole prompt, and only a reply that has thinking needs it.
pub(crate) enum BoundTo {
    /// Empty if the model does not bind its thinking.
    Known(Text),
    Later(LazyLock<Text, Box<dyn FnOnce() -> Text + Send>>),
}

impl BoundTo {
    pub(crate) fn later(make: impl FnOnce() -> Text + Send + 'static) -> Self {
        Self::Later(LazyLock::new(Box::new(make)))
    }

    pub(crate) fn digest(&self) -> &Text {
        match self {
            Self::Known(digest) => digest,
            Self::Later(digest) => digest,
        }
    }
}

impl Default for BoundTo {
    fn default() -> Self {
        Self::Known(Text::EMPTY)
    }
}

impl PartialEq for BoundTo {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl fmt::Debug for BoundTo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digest().fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for BoundTo {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Text::deserialize(deserializer).map(Self::Known)
    }
}
