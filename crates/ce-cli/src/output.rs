//! Standard output and standard error.

use std::fmt;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use ce_messages::json::Writer;
use ce_report::harmless;

use crate::line_separators::Escaping;

/// The reader of our output has gone, which is no error of ours.
#[derive(Debug)]
pub(crate) struct Closed;

impl fmt::Display for Closed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("standard output was closed")
    }
}

impl std::error::Error for Closed {}

/// Prints lines of JSON in blocks, so that neither a long line nor many short ones cost much.
pub(crate) struct JsonLines {
    pending: Vec<u8>,
    stream: Box<dyn Write + Send>,
}

impl JsonLines {
    pub(crate) fn new() -> Result<Self> {
        // `Stdout` would search all that we write for line breaks.
        #[cfg(unix)]
        let stream = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
        #[cfg(unix)]
        let stream = std::fs::File::from(stream.context("standard output")?);
        #[cfg(not(unix))]
        let stream = io::stdout();
        Ok(Self { pending: Vec::with_capacity(256 << 10), stream: Box::new(Escaping(stream)) })
    }

    /// Adds the line that `write` writes, unless that fails. The outer error is the stream's.
    pub(crate) fn push<T>(
        &mut self,
        write: impl FnOnce(&mut Writer<'_>) -> Result<T>,
    ) -> Result<Result<T>> {
        let mut writer = Writer::with_sink(&mut self.pending, &mut self.stream);
        let outcome = write(&mut writer);
        checked(writer.finish())?;
        self.pending.extend(outcome.is_ok().then_some(b'\n'));
        Ok(outcome)
    }

    /// Adds the line that `write` writes.
    pub(crate) fn print(&mut self, write: impl FnOnce(&mut Writer<'_>)) -> Result<()> {
        self.push(|writer| {
            write(writer);
            Ok(())
        })?
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        write_to(&mut self.stream, &self.pending)?;
        self.pending.clear();
        Ok(())
    }
}

fn write_to(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    checked(stream.write_all(bytes).and_then(|()| stream.flush()))
}

fn checked(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("standard output"),
    }
}

pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    write_to(io::stdout().lock(), bytes.as_ref())
}

/// Prints text with its colours on a terminal that wants them, and without them anywhere else.
pub(crate) fn print_styled(text: &str) -> Result<()> {
    write_to(anstream::stdout().lock(), text.as_bytes())
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(ce_messages::json::serialize(value)? + "\n")
}

/// Writes a message to standard error.
pub(crate) fn say(message: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "ce: {}", harmless(message));
}
