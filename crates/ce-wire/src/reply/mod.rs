//! Reading a reply, whole or streamed, into stored messages and calls to run.
//!
//! [`framing`] cuts bytes into events, the API's [`Fold`] adds each to a [`Draft`], and the
//! finished draft becomes the reply.

mod calls;
mod draft;
pub(crate) mod failure;
mod finish;
mod framing;
mod message;
mod piece;
mod reader;
mod screen;
mod summary;
mod types;

pub(crate) use draft::{Draft, Ending};
pub(crate) use piece::{Body, Written};
pub use reader::Reader;
pub use types::{Call, Event, FinishReason, Rejected, Rejection, Reply, Usage};

use crate::ReplyError;
use crate::object::Object;

/// How one API's events make up a reply. A whole reply is an event too.
pub(crate) trait Fold: Send + Sync {
    /// Adds an event to the draft, and says whether it was one of this API's.
    fn take(&mut self, event: &Object, draft: &mut Draft) -> Result<bool, ReplyError>;

    /// Closes what is still open. `saw_done` says that the stream had the line `[DONE]`.
    fn end(&mut self, draft: &mut Draft, saw_done: bool);
}
