//! Cutting a reply's bytes into events, however they are framed and wherever a read ends.

#[cfg(feature = "bedrock-frames")]
mod binary;
mod text;

use ce_core::json;

use crate::ReplyError;
use crate::object::Object;

/// How much of an event that cannot be read an error quotes.
const QUOTED_BYTES: usize = 80;

pub(super) enum Frame {
    Event(Object),
    /// The line `[DONE]`.
    Done,
    /// What the framing itself marks as an error.
    Failure(Object),
    /// Why the bytes are no event.
    Damaged(String),
}

impl Frame {
    pub(super) fn of(json: &str) -> Self {
        if json.trim() == "[DONE]" {
            return Self::Done;
        }
        json::from_str(json)
            .map_or_else(|error| Self::damaged(&error, json.as_bytes()), Self::Event)
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        let not_text = |_| Self::damaged(&"not valid UTF-8", bytes);
        str::from_utf8(bytes).map_or_else(not_text, Self::of)
    }

    fn damaged(cause: &dyn std::fmt::Display, bytes: &[u8]) -> Self {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(QUOTED_BYTES)]);
        Self::Damaged(format!("{cause}, in {:?}", start.trim()))
    }
}

type Take<'a> = &'a mut dyn FnMut(Frame) -> Result<(), ReplyError>;

#[derive(Default)]
pub(super) enum Framing {
    #[default]
    Unknown,
    Text(text::Splitter),
    #[cfg(feature = "bedrock-frames")]
    Binary(binary::Splitter),
}

impl Framing {
    pub(super) fn push(&mut self, bytes: &[u8], take: Take<'_>) -> Result<(), ReplyError> {
        match (&mut *self, bytes.first()) {
            (_, None) => return Ok(()),
            (Self::Text(splitter), _) => return splitter.push(bytes, take),
            #[cfg(feature = "bedrock-frames")]
            (Self::Binary(splitter), _) => return splitter.push(bytes, take),
            // A binary frame starts with its length, which is under 32 MiB.
            #[cfg(feature = "bedrock-frames")]
            (Self::Unknown, Some(0 | 1)) => *self = Self::Binary(binary::Splitter::new()),
            #[cfg(not(feature = "bedrock-frames"))]
            (Self::Unknown, Some(0 | 1)) => {
                return take(Frame::Damaged(
                    "binary frames need the `bedrock-frames` feature".into(),
                ));
            }
            (Self::Unknown, _) => *self = Self::Text(text::Splitter::default()),
        }
        self.push(bytes, take)
    }

    /// Gives the last event, if only its line end is missing. Half an event is left unread.
    pub(super) fn end(&mut self, take: Take<'_>) -> Result<(), ReplyError> {
        if let Self::Text(splitter) = self { splitter.end(take) } else { Ok(()) }
    }

    pub(super) fn why_nothing_came(&self) -> &'static str {
        match self {
            Self::Unknown => "the body is empty",
            Self::Text(splitter) if splitter.is_cut => "the body ends inside its JSON",
            Self::Text(_) => "nothing in the body is a reply or an event of this API",
            #[cfg(feature = "bedrock-frames")]
            Self::Binary(_) => "no frame in the body is an event of this API",
        }
    }
}
