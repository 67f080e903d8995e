//! Whose own id a name is.

use crate::Family;
use crate::name::Name;

/// A provider that has ids of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Host {
    OpenAi,
    Anthropic,
    Google,
    DeepSeek,
    Mistral,
    Bedrock,
}

impl Host {
    /// The provider that spells a model so. A gateway's name has none, and neither has that of weights.
    pub fn of(model: &str) -> Option<Self> {
        let name = Name::parse(model.strip_prefix("models/").unwrap_or(model));
        let is_bare = name.path.len() == name.id.len() && !name.weights;
        match name.family {
            _ if model.starts_with("arn:aws")
                || name.on_bedrock.is_some() && !model.contains('/') =>
            {
                Some(Self::Bedrock)
            }
            _ if name.served_by_openai => Some(Self::OpenAi),
            Some(Family::Anthropic) if is_bare => Some(Self::Anthropic),
            Some(Family::Google) if is_bare => Some(Self::Google),
            Some(Family::DeepSeek) if is_bare => Some(Self::DeepSeek),
            Some(Family::Mistral) if is_bare => Some(Self::Mistral),
            _ => None,
        }
    }
}
