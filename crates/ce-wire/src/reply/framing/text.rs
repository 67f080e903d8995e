//! Server-sent events and bare JSON objects, in any mixture.
//!
//! One splitter reads both, where a library would read one, because Gemini ends a stream of events
//! with a bare error. Bare objects may be one whole reply, one a line, or the items of an array.

use memchr::memchr2;

use super::{Frame, Take};
use crate::ReplyError;
use crate::object::{Object, json_of};

#[derive(Default)]
pub(in crate::reply) struct Splitter {
    state: State,
    /// The line or the object so far.
    pending: Vec<u8>,
    /// The `data` lines of an event that has more than one.
    data: Vec<u8>,
    is_error_event: bool,
    after_carriage_return: bool,
    /// Whether the input ended inside an event.
    pub(super) is_cut: bool,
}

#[derive(Default)]
enum State {
    #[default]
    Between,
    Line,
    Object(Nesting),
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    after_backslash: bool,
}

impl Splitter {
    pub(super) fn push(&mut self, mut bytes: &[u8], take: Take<'_>) -> Result<(), ReplyError> {
        while let [first, rest @ ..] = bytes {
            let end = match &mut self.state {
                State::Between => {
                    if self.skip(*first, take)? {
                        bytes = rest;
                    }
                    continue;
                }
                State::Line => memchr2(b'\n', b'\r', bytes),
                State::Object(nesting) => nesting.end_in(bytes),
            };
            let Some(end) = end else {
                self.pending.extend_from_slice(bytes);
                break;
            };
            let mut pending = std::mem::take(&mut self.pending);
            let whole = if pending.is_empty() {
                &bytes[..=end]
            } else {
                pending.extend_from_slice(&bytes[..=end]);
                &pending
            };
            self.after_carriage_return = bytes[end] == b'\r';
            match std::mem::take(&mut self.state) {
                State::Line => self.line(&whole[..whole.len() - 1], take)?,
                _ => take(Frame::of_bytes(whole))?,
            }
            bytes = &bytes[end + 1..];
        }
        Ok(())
    }

    /// Whether a byte belongs to no line or object. If it does, it starts one.
    fn skip(&mut self, byte: u8, take: Take<'_>) -> Result<bool, ReplyError> {
        let ends_line_before = std::mem::replace(&mut self.after_carriage_return, byte == b'\r');
        match byte {
            b'\n' if ends_line_before => {}
            b'\n' | b'\r' => self.end_event(take)?,
            // What is around an array's items, and UTF-8's byte-order mark.
            b' ' | b'\t' | b'[' | b',' | b']' | 0xef | 0xbb | 0xbf => {}
            b'{' => self.state = State::Object(Nesting::default()),
            _ => self.state = State::Line,
        }
        Ok(matches!(self.state, State::Between))
    }

    fn line(&mut self, line: &[u8], take: Take<'_>) -> Result<(), ReplyError> {
        let name = line.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        match line.split_at(name) {
            (b"data", [b':', value @ ..]) => return self.add_data(value.trim_ascii(), take),
            // Older llama.cpp servers name the field so.
            (b"error", [b':', value @ ..]) => {
                self.is_error_event = true;
                return self.add_data(value.trim_ascii(), take);
            }
            (b"event", [b':', value @ ..]) => self.is_error_event = value.trim_ascii() == b"error",
            (_, [] | [b':', ..]) => {}
            _ if is_other_field(line) => {}
            _ if line.trim_ascii() == b"DONE]" => take(Frame::Done)?,
            _ => take(Frame::damaged(&"expected JSON or a server-sent event", line))?,
        }
        Ok(())
    }

    /// An event that is whole on its first line need not wait for the blank one.
    fn add_data(&mut self, value: &[u8], take: Take<'_>) -> Result<(), ReplyError> {
        if self.data.is_empty() && !self.is_error_event {
            match Frame::of_bytes(value) {
                Frame::Damaged(_) if value.contains(&b'{') => {}
                // Such as `ping`, which can hold no part of a reply.
                Frame::Damaged(_) => return Ok(()),
                frame => return take(frame),
            }
        }
        self.data.extend_from_slice(value);
        self.data.push(b'\n');
        Ok(())
    }

    fn end_event(&mut self, take: Take<'_>) -> Result<(), ReplyError> {
        let (data, is_error) =
            (std::mem::take(&mut self.data), std::mem::take(&mut self.is_error_event));
        if data.is_empty() {
            return Ok(());
        }
        take(match Frame::of_bytes(&data) {
            Frame::Event(event) if is_error && !event.has("error") => Frame::Failure(event),
            Frame::Damaged(_) if is_error => {
                let said = json_of(String::from_utf8_lossy(&data).trim());
                Frame::Failure(Object::of_one("message", said))
            }
            frame => frame,
        })
    }

    pub(super) fn end(&mut self, take: Take<'_>) -> Result<(), ReplyError> {
        let pending = std::mem::take(&mut self.pending);
        let mut is_cut = matches!(self.state, State::Object(_));
        let mut take_whole = |frame| match frame {
            Frame::Damaged(_) => Ok(()),
            frame => take(frame),
        };
        if !is_cut {
            self.line(&pending, &mut take_whole)?;
            is_cut = !self.data.is_empty();
            self.end_event(&mut take_whole)?;
        }
        self.is_cut = is_cut;
        Ok(())
    }
}

/// A proxy's field, such as `X-Id: 3`. One with an object may be a damaged `data`.
fn is_other_field(line: &[u8]) -> bool {
    let mut after_name =
        line.iter().skip_while(|it| it.is_ascii_alphanumeric() || b"-_".contains(it));
    after_name.next() == Some(&b':') && !line.contains(&b'{')
}

impl Nesting {
    /// The place of the byte that closes the object, if it is among these.
    fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            if std::mem::take(&mut self.after_backslash) {
            } else if self.in_string {
                at += memchr2(b'"', b'\\', &bytes[at..])?;
                self.after_backslash = bytes[at] == b'\\';
                self.in_string = self.after_backslash;
            } else if byte == b'}' && self.depth == 1 {
                return Some(at);
            } else {
                self.in_string = byte == b'"';
                self.depth = self.depth + usize::from(byte == b'{') - usize::from(byte == b'}');
            }
            at += 1;
        }
        None
    }
}
