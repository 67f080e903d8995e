//! Splitting a stream into lines of text, without ever waiting unannounced.
//!
//! A line is gathered in the string that its request will keep, so a long one is held only once.

use std::io::{self, ErrorKind, Read};
use std::mem::replace;
use std::ops::Range;

use ce_messages::base::internal::recurring_capacity;
use ce_messages::json::{MAX_BYTES, ReadError};

const READ_BYTES: usize = 256 << 10;

/// Of a line that is over the limit or not UTF-8, only the error is kept.
type Line = Result<String, ReadError>;

pub(super) struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    /// The bytes of `buffer` that are in no line yet.
    unread: Range<usize>,
    line: Line,
    last_length: usize,
    ended: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(reader: R) -> Self {
        let (buffer, line) = (vec![0; READ_BYTES], Ok(String::new()));
        Self { reader, buffer, unread: 0..0, line, last_length: 0, ended: false }
    }

    /// The next line, if it has been read already.
    pub(super) fn next_ready(&mut self) -> Option<Line> {
        let unread = &self.buffer[self.unread.clone()];
        let is_last = self.ended && !(unread.is_empty() && self.line.as_deref() == Ok(""));
        let Some(length) = memchr::memchr(b'\n', unread).or(is_last.then_some(unread.len())) else {
            self.gather(whole_characters(unread), false);
            return None;
        };
        self.gather(length, true);
        self.unread.next();
        self.last_length = self.line.as_ref().map_or(0, String::len);
        Some(replace(&mut self.line, Ok(String::new())))
    }

    /// Waits for more input. Returns false once there is none and every line has been taken.
    pub(super) fn fill(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        match self.reader.read(&mut self.buffer[self.unread.end..]) {
            Ok(read) => (self.unread.end, self.ended) = (self.unread.end + read, read == 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// Moves `length` unread bytes to the line.
    fn gather(&mut self, length: usize, ends_line: bool) {
        let bytes = &self.buffer[self.unread.start..][..length];
        self.unread.start += length;
        let Ok(line) = &mut self.line else { return };
        let needed = line.len() + length;
        match simdutf8::basic::from_utf8(bytes) {
            _ if needed > MAX_BYTES => self.line = Err(ReadError::too_large()),
            Err(_) => self.line = Err(ReadError::not_valid("UTF-8")),
            Ok(text) => {
                if needed > line.capacity() {
                    let room = if ends_line { needed } else { room_for(needed, self.last_length) };
                    line.reserve_exact(recurring_capacity(room) - line.len());
                }
                line.push_str(text);
            }
        }
    }
}

/// A guess at the length of a line that is `so_far` long. Room that is never written costs no
/// memory, and growing does.
fn room_for(so_far: usize, last_length: usize) -> usize {
    let like_the_last = last_length + last_length / 8;
    if so_far <= like_the_last { like_the_last } else { so_far.saturating_mul(16).min(MAX_BYTES) }
}

/// The length of `bytes` without a character that the next read may complete.
fn whole_characters(bytes: &[u8]) -> usize {
    let tail = bytes.iter().rev().take(3).take_while(|byte| !byte.is_ascii());
    bytes.len() - tail.zip(1..).find(|&(&byte, _)| byte >= 0xc0).map_or(0, |(_, back)| back)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Trickle<'a>(&'a [u8], usize);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..self.1])
        }
    }

    #[test]
    fn lines_are_the_same_wherever_reads_end() {
        let input =
            ["é中😀a😀\n\n".as_bytes(), b"bad\xe4\xb8\n\xff\xff\xff\xffx\n", "末".as_bytes()]
                .concat();
        let bad = || Err(ReadError::not_valid("UTF-8"));
        let expected = [Ok("é中😀a😀".into()), Ok(String::new()), bad(), bad(), Ok("末".into())];
        for step in 1..=input.len() {
            let mut lines = Lines::new(Trickle(&input, step));
            let mut found = Vec::new();
            while lines.fill().unwrap() {
                found.extend(std::iter::from_fn(|| lines.next_ready()));
            }
            assert_eq!(found, expected, "{step} bytes a read");
        }
    }
}
