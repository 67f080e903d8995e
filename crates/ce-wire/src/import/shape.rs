//! The shapes that a history can be in.

use std::fmt;
use std::str::FromStr;

use super::{Importer, Row, ai_sdk, langchain};
use crate::Target;

/// A way to write a request or a history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// The body of a model API.
    Api(Target),
    /// The Vercel AI SDK's `UIMessage[]` or `ModelMessage[]`.
    AiSdk,
    /// LangChain's messages, as `model_dump`, `messages_to_dict` or `dumpd` writes them.
    LangChain,
}

/// A name that is no [`Shape`]'s.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown shape `{0}`; use one of {known}", known = Shape::all().map(Shape::name).collect::<Vec<_>>().join(", "))]
pub struct UnknownShape(pub String);

impl Shape {
    /// The one that our own form extends.
    pub(super) const OURS: Self = Self::Api(Target::PLAIN);

    /// The order in which signs are tried. The libraries come first, since they hold APIs' blocks.
    pub(super) const BY_SIGNS: [Self; Target::ALL.len() + 2] = {
        let mut all = [Self::LangChain; Target::ALL.len() + 2];
        all[1] = Self::AiSdk;
        // From the last API back, which leaves ours to the end.
        let mut at = 2;
        while at < all.len() {
            all[at] = Self::Api(Target::ALL[all.len() - 1 - at]);
            at += 1;
        }
        all
    };

    /// Every shape.
    pub fn all() -> impl Iterator<Item = Self> {
        Target::ALL.into_iter().map(Self::Api).chain([Self::AiSdk, Self::LangChain])
    }

    /// The name that it is parsed from: a target's, `ai-sdk` or `langchain`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Api(target) => target.name(),
            Self::AiSdk => "ai-sdk",
            Self::LangChain => "langchain",
        }
    }

    pub(super) fn importer(self) -> &'static Importer {
        match self {
            Self::Api(target) => target.importer(),
            Self::AiSdk => &ai_sdk::IMPORTER,
            Self::LangChain => &langchain::IMPORTER,
        }
    }

    pub(super) fn api(self) -> Option<Target> {
        if let Self::Api(target) = self { Some(target) } else { None }
    }

    pub(super) fn of_row(row: &Row) -> Option<Self> {
        if row.is_ours() {
            return Some(Self::OURS);
        }
        Self::BY_SIGNS.into_iter().find(|shape| (shape.importer().is_row)(row))
    }
}

impl From<Target> for Shape {
    fn from(target: Target) -> Self {
        Self::Api(target)
    }
}

impl FromStr for Shape {
    type Err = UnknownShape;

    fn from_str(name: &str) -> Result<Self, UnknownShape> {
        Self::all().find(|shape| shape.name() == name).ok_or_else(|| UnknownShape(name.to_owned()))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
