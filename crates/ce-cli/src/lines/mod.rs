//! `--jsonl`: a line of output for each line of input.

mod split;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Error, Result};
use ce_messages::json::Writer;
use ce_messages::wire::ReplyError;

use crate::input;
use crate::output::JsonLines;
use crate::setup::Plain;
use split::Lines;

/// Lets `answer` write one value for each line, or on failure nothing.
pub(crate) fn answer_each(
    file: &Path,
    mut answer: impl FnMut(String, &mut Writer<'_>) -> Result<()>,
) -> Result<ExitCode> {
    let mut lines = Lines::new(input::decoded(file)?);
    let mut out = JsonLines::new()?;
    let mut status = ExitCode::SUCCESS;
    let mut number = 0_usize;
    while lines.fill().with_context(|| input::name(file))? {
        while let Some(line) = lines.next_ready() {
            number += 1;
            if line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()) {
                continue;
            }
            if let Err(error) = out.push(|writer| answer(line?, writer))? {
                out.print(|writer| write_error(&error, number, writer))?;
                status = ExitCode::FAILURE;
            }
        }
        // The next read may wait, and the caller may be waiting for these answers.
        out.flush()?;
    }
    Ok(status)
}

fn write_error(error: &Error, line: usize, writer: &mut Writer<'_>) {
    let (kind, (tokens, limit)) = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Plain(error)), _) => (error.kind(), error.figures()),
        (_, Some(error @ ReplyError::Overflow { tokens, limit, .. })) => {
            (error.kind(), (*tokens, *limit))
        }
        (_, of_reply) => (of_reply.map_or("other", ReplyError::kind), (None, None)),
    };
    writer.object(|writer| {
        writer.key("error").object(|writer| {
            writer.field("message", &error.to_string()).field("line", &line).field("kind", kind);
            for (key, figure) in [("tokens", tokens), ("limit", limit)] {
                writer.optional(key, figure.and_then(|it| usize::try_from(it).ok()).as_ref());
            }
        });
    });
}
