//! `ce build`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use ce_messages::Request;
use ce_messages::base::Metadata;
use ce_messages::json::{ReadError, Writer};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::args::BuildArgs;
use crate::lines::{Line, Lines};
use crate::setup::{Setup, plain};
use crate::{input, output};

pub(crate) fn run(args: &BuildArgs) -> Result<ExitCode> {
    let setup = Setup::new(&args.request_args)?;
    if args.jsonl {
        return build_lines(&setup, args);
    }
    let json = input::read(&args.file)?;
    let mut out = Vec::with_capacity(room_for(json.len()));
    let metadata = build(&setup, args, &mut setup.parse(json, &args.file)?, &mut out)?;
    output::print(out)?;
    if args.to.is_some() && !args.report {
        output::say(&summary(&metadata));
    }
    Ok(ExitCode::SUCCESS)
}

/// About the most that a request prints. Room that is never written costs no memory, and growing does.
fn room_for(request_bytes: usize) -> usize {
    request_bytes + request_bytes / 4 + (8 << 10)
}

/// Appends one line to `out`, or on failure nothing.
fn build(
    setup: &Setup<'_>,
    args: &BuildArgs,
    request: &mut Request,
    out: &mut Vec<u8>,
) -> Result<Metadata> {
    let metadata = match args.to {
        Some(target) if args.report => setup.engine.render(request, target).map(|rendered| {
            Writer::new(out).value(&rendered);
            rendered.metadata
        }),
        target => setup.engine.drain_into(request, target, out).map(|built| built.metadata),
    }
    .map_err(plain)?;
    out.push(b'\n');
    Ok(metadata)
}

fn summary(metadata: &Metadata) -> String {
    let cuts = ["budget.clipped", "budget.masked", "budget.dropped"];
    let cuts: usize = cuts.into_iter().filter_map(|path| metadata.count(path)).sum();
    let counted =
        |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let hint = if metadata.repairs.is_empty() { "" } else { " (--report lists them)" };
    format!(
        "{}, {}{hint}",
        counted(metadata.repairs.len().saturating_sub(cuts), "repair"),
        counted(cuts, "cut")
    )
}

fn build_lines(setup: &Setup<'_>, args: &BuildArgs) -> Result<ExitCode> {
    let (reader, _) = input::open(&args.file)?;
    let mut lines = Lines::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader),
    );
    let mut out = Vec::new();
    let mut status = ExitCode::SUCCESS;
    let mut number = 0_usize;
    while lines.fill().with_context(|| input::name(&args.file))? {
        while let Some(line) = lines.next_ready() {
            number += 1;
            let request = match line {
                Line::Whole(bytes) if bytes.trim_ascii().is_empty() => continue,
                Line::Whole(bytes) => {
                    out.reserve(room_for(bytes.len()));
                    Request::from_slice(bytes)
                }
                Line::TooLong => Err(ReadError::too_large()),
            };
            let built = request.map_err(anyhow::Error::from).and_then(|mut request| {
                setup.apply(&mut request);
                build(setup, args, &mut request, &mut out)
            });
            if let Err(error) = built {
                write_error(&error.to_string(), number, &mut out);
                status = ExitCode::FAILURE;
            }
        }
        // The next read may wait, and the caller may be waiting for these answers.
        if !out.is_empty() {
            output::print(&out)?;
            out.clear();
        }
    }
    Ok(status)
}

fn write_error(message: &str, line: usize, out: &mut Vec<u8>) {
    Writer::new(out).object(|writer| {
        writer.key("error").object(|writer| {
            writer.field("message", message).field("line", &line);
        });
    });
    out.push(b'\n');
}
