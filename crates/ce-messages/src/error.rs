//! What can fail.

use ce_core::json::ReadError;
use ce_core::{PipelineError, ProcessorError};
use ce_processors::OverBudget;
use ce_wire::{Loss, RenderError, ReplyError};

/// Why a request could not be built, or a reply read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request cannot be read.
    #[error(transparent)]
    Request(#[from] ReadError),
    /// A turn was read twice, or after another turn of its conversation.
    #[error("this turn has been answered already; prepare a new one")]
    StaleTurn,
    /// Many replies in a row were not done, and had no call to run.
    #[error("{} replies in a row were not done and had no call to run", crate::MOST_IDLE_REPLIES)]
    Stalled,
    /// What cannot be cut does not fit the budget.
    #[error("budget: {0}")]
    OverBudget(OverBudget),
    /// A budget gives no window, and that of this model is not known.
    #[error("budget: the window of `{0}` is not known; set `budget.contextWindow` to the server's")]
    NoWindow(String),
    /// A conversation has so many calls, which are too many to replay.
    #[error("the conversation has {0} calls, over the limit of {most}", most = crate::explain::MOST_CALLS)]
    TooManyCalls(usize),
    /// A step ended the run early, for this reason, so there is no body to send.
    #[error("a step aborted the build: {0}")]
    Aborted(String),
    /// Content or a setting would be lost, and the request has `failOnLoss`.
    #[error(transparent)]
    Loss(#[from] Loss),
    /// A step failed.
    #[error(transparent)]
    Pipeline(PipelineError),
    /// The target cannot take the prompt, however it is rewritten.
    #[error(transparent)]
    Render(RenderError),
    /// The reply is an error, or not one of the target's.
    #[error(transparent)]
    Reply(#[from] ReplyError),
    /// There is no counter for the request's model or `budget.tokenizer`.
    #[error("{0}")]
    Tokenizer(String),
}

impl Error {
    /// What a caller can do about it, as one word: `request`, `over_budget`, `loss`, `overflow`,
    /// `retryable`, `provider`, `unreadable_reply`, `stale_turn` or `stalled`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::OverBudget(_) => "over_budget",
            Self::Loss(_) => "loss",
            Self::StaleTurn => "stale_turn",
            Self::Stalled => "stalled",
            Self::Reply(error @ (ReplyError::Overflow { .. } | ReplyError::Retryable(_))) => {
                error.kind()
            }
            Self::Reply(ReplyError::Provider(_)) => "provider",
            Self::Reply(ReplyError::Unreadable { .. }) => "unreadable_reply",
            _ => "request",
        }
    }

    /// Our count or the provider's and the limit, of a prompt that does not fit.
    pub fn figures(&self) -> (Option<u64>, Option<u64>) {
        match self {
            Self::OverBudget(over) => (Some(over.tokens as u64), Some(over.limit as u64)),
            Self::Reply(ReplyError::Overflow { tokens, limit, .. }) => (*tokens, *limit),
            _ => (None, None),
        }
    }
}

/// A built-in step's failure gets its own variant.
impl From<PipelineError> for Error {
    fn from(error: PipelineError) -> Self {
        let ProcessorError { processor, cause } = error.cause;
        match cause.downcast() {
            Ok(own) => *own,
            Err(cause) => {
                Self::Pipeline(PipelineError { cause: ProcessorError { processor, cause } })
            }
        }
    }
}

/// A loss is one variant, whether a step or the target caused it.
impl From<RenderError> for Error {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Loss(loss) => Self::Loss(loss),
            other => Self::Render(other),
        }
    }
}
