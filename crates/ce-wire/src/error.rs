//! What can fail.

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
    #[error("tools: too many tools: {count} are offered and {target} takes at most {limit}")]
    TooManyTools {
        /// The target.
        target: Target,
        /// How many are offered.
        count: usize,
        /// How many it takes.
        limit: usize,
    },
    /// A setting cannot be read.
    #[error(transparent)]
    Setting(ReadError),
    /// The call with this id has no result straight after it, or the result has no call. The
    /// default pipeline never gives such a prompt.
    #[error("messages: the tool call `{0}` is not paired with exactly one result")]
    Unpaired(String),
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
