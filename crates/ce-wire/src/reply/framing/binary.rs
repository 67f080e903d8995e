//! AWS's event stream: length-prefixed frames with checksums.

use std::collections::VecDeque;

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use ce_core::Text;

use super::{Frame, Take};
use crate::ReplyError;
use crate::object::{Object, json_of};

pub(in crate::reply) struct Splitter {
    decoder: MessageFrameDecoder,
    pending: VecDeque<u8>,
}

impl Splitter {
    pub(super) fn new() -> Self {
        Self { decoder: MessageFrameDecoder::new_with_size_limits(), pending: VecDeque::new() }
    }

    /// Gives each frame as boto3 does: its payload under its type's name.
    pub(super) fn push(&mut self, bytes: &[u8], take: Take<'_>) -> Result<(), ReplyError> {
        self.pending.extend(bytes);
        loop {
            let message = match self.decoder.decode_frame(&mut self.pending) {
                Ok(DecodedFrame::Complete(message)) => message,
                Ok(DecodedFrame::Incomplete) => return Ok(()),
                Err(error) => return take(Frame::Damaged(format!("a damaged frame: {error}"))),
            };
            let header = |name: &str| {
                let header = message.headers().iter().find(|header| header.name().as_str() == name);
                Some(Text::new(header?.value().as_string().ok()?.as_str()))
            };
            let name = header(":event-type").or_else(|| header(":exception-type"));
            take(match (name, Frame::of_bytes(message.payload())) {
                (Some(name), Frame::Event(payload)) => {
                    Frame::Event(Object(vec![(name, payload.to_json())]))
                }
                (Some(_), damaged) => damaged,
                (None, _) => {
                    let said = [("code", ":error-code"), ("message", ":error-message")];
                    let member = |(key, name): (&'static str, _)| {
                        Some((key.into(), json_of(&header(name)?)))
                    };
                    Frame::Failure(Object(said.into_iter().filter_map(member).collect()))
                }
            })?;
        }
    }
}
