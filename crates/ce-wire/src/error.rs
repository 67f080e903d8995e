//! What can fail.

use ce_core::Repair;
use ce_core::json::ReadError;

use crate::Target;

/// A name that is no [`Target`]'s.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown target `{0}`; use one of {known}", known = Target::ALL.map(Target::name).join(", "))]
pub struct UnknownTarget(pub String);

/// Why no body can be written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The body must name a model, and there is none.
    #[error("model: {0} needs a model, and the request names none")]
    NoModel(Target),
    /// There are more tools than the target takes.
    #[error(
        "tools: too many tools: {count} are offered and {target} takes at most {limit}; offer fewer, set `toolSearch`, or use another target"
    )]
    TooManyTools {
        /// The target.
        target: Target,
        /// How many are offered.
        count: usize,
        /// How many it takes.
        limit: usize,
    },
    /// The model cannot do what is asked through this target, and can through another.
    #[error("model: {model} {why} on {target}; use {instead}")]
    #[non_exhaustive]
    WrongTarget {
        /// The model.
        model: String,
        /// The target that was asked for.
        target: Target,
        /// What is refused there.
        why: &'static str,
        /// The one to use.
        instead: Target,
    },
    /// Part of the history is on a provider's server, where only its own API can find it.
    #[error(
        "{field}: part of the history is on the server of {owner}, so {target} cannot be sent it; use {owner}, or give the whole history"
    )]
    #[non_exhaustive]
    OnServer {
        /// The setting that refers to it.
        field: String,
        /// The API that has it.
        owner: Target,
        /// The target that was asked for.
        target: Target,
    },
    /// Something would be lost, and the settings forbid that.
    #[error(transparent)]
    Loss(#[from] Loss),
    /// A setting cannot be read.
    #[error(transparent)]
    Setting(ReadError),
    /// The call with this id has no result straight after it, or the result has no call. The
    /// default pipeline never gives such a prompt.
    #[error("messages: the tool call `{0}` is not paired with exactly one result")]
    Unpaired(String),
}

/// The repairs that would lose content or a setting, under `failOnLoss`. There is at least one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("failOnLoss: {}", listed(.0))]
pub struct Loss(pub Vec<Repair>);

impl Loss {
    /// Fails if any of the repairs is a loss.
    #[doc(hidden)]
    pub fn check(repairs: &[Repair]) -> Result<(), Self> {
        let losses: Vec<_> = repairs.iter().filter(|repair| repair.is_loss()).cloned().collect();
        if losses.is_empty() { Ok(()) } else { Err(Self(losses)) }
    }
}

fn listed(repairs: &[Repair]) -> String {
    const SHOWN: usize = 5;
    let each = repairs.iter().take(SHOWN).map(|it| format!("{} ({})", it.detail, it.kind));
    let more = (repairs.len() > SHOWN).then(|| format!("and {} more", repairs.len() - SHOWN));
    each.chain(more).collect::<Vec<_>>().join("; ")
}

/// Why a reply gives no message.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplyError {
    /// The provider says that the prompt is too long. Make it smaller and call again.
    #[error("the prompt overflowed the model's window{}: {message}", figures(*tokens, *limit))]
    #[non_exhaustive]
    Overflow {
        /// The provider's words.
        message: String,
        /// The prompt's size by the provider's count, if it says.
        tokens: Option<u64>,
        /// The most that it takes, if it says.
        limit: Option<u64>,
    },
    /// The provider failed, with this message, and the same request may work later.
    #[error("the provider answered with a retryable error: {0}")]
    Retryable(String),
    /// The body is any other error of the provider's, with this message.
    #[error("the provider answered with an error: {0}")]
    Provider(String),
    /// The body is not a reply of this target.
    #[error("not a reply from {target}: {error}")]
    Unreadable {
        /// The target.
        target: Target,
        /// What is wrong, and where.
        error: ReadError,
    },
    /// The request that it answers cannot have been sent.
    #[error(transparent)]
    Request(#[from] RenderError),
}

impl ReplyError {
    /// What a caller can do about it: `overflow`, `retryable`, or else `other`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Overflow { .. } => "overflow",
            Self::Retryable(_) => "retryable",
            _ => "other",
        }
    }
}

fn figures(tokens: Option<u64>, limit: Option<u64>) -> String {
    match (tokens, limit) {
        (Some(tokens), Some(limit)) => format!(" ({tokens} tokens, and the limit is {limit})"),
        (Some(tokens), None) => format!(" ({tokens} tokens)"),
        (None, Some(limit)) => format!(" (the limit is {limit} tokens)"),
        (None, None) => String::new(),
    }
}
