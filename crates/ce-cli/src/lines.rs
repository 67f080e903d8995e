//! Splitting a stream into lines, without copying them and without ever waiting unannounced.

use std::io::{self, ErrorKind, Read};

use ce_messages::json::MAX_BYTES;

const READ_BYTES: usize = 256 << 10;

pub(crate) enum Line<'a> {
    Whole(&'a [u8]),
    /// A line over the limit, which is skipped rather than kept.
    TooLong,
}

pub(crate) struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    /// The bytes not handed out yet are `start..end`, and `start..searched` has no line break.
    start: usize,
    searched: usize,
    end: usize,
    skipping: bool,
    ended: bool,
}

impl<R: Read> Lines<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            end: 0,
            skipping: false,
            ended: false,
        }
    }

    /// The next line, if it has been read already.
    pub(crate) fn next_ready(&mut self) -> Option<Line<'_>> {
        let found = memchr::memchr(b'\n', &self.buffer[self.searched..self.end]);
        let unfinished = self.start < self.end || self.skipping;
        let Some(line_end) =
            found.map(|at| self.searched + at).or((self.ended && unfinished).then_some(self.end))
        else {
            self.searched = self.end;
            return None;
        };
        let line = &self.buffer[self.start..line_end];
        self.start = self.end.min(line_end + 1);
        self.searched = self.start;
        Some(if std::mem::take(&mut self.skipping) { Line::TooLong } else { Line::Whole(line) })
    }

    /// Waits for more input. Returns false once there is none and every line has been taken.
    pub(crate) fn fill(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        if self.end - self.start > MAX_BYTES {
            (self.skipping, self.start) = (true, self.end);
        }
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.searched = self.end;
        }
        let room = self.end..self.end + READ_BYTES;
        if self.buffer.len() < room.end {
            self.buffer.resize(room.end, 0);
        }
        match self.reader.read(&mut self.buffer[room]) {
            Ok(read) => (self.end, self.ended) = (self.end + read, read == 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(true)
    }
}
