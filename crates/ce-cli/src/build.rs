//! `ce build`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use ce_messages::Request;
use ce_messages::base::Metadata;
use ce_messages::json::Writer;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::args::BuildArgs;
use crate::lines::Lines;
use crate::output::JsonLines;
use crate::setup::{Setup, plain};
use crate::{input, output};

pub(crate) fn run(args: &BuildArgs) -> Result<ExitCode> {
    let setup = Setup::new(&args.request_args)?;
    if args.jsonl {
        return build_lines(&setup, args);
    }
    let mut request = setup.read(&args.file)?;
    let mut out = JsonLines::new()?;
    let metadata = out.push(|writer| build(&setup, args, &mut request, writer))??;
    out.flush()?;
    if args.to.is_some() && !args.report {
        output::say(&summary(&metadata));
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes one value, or on failure nothing.
fn build(
    setup: &Setup<'_>,
    args: &BuildArgs,
    request: &mut Request,
    writer: &mut Writer<'_>,
) -> Result<Metadata> {
    match args.to {
        Some(target) if args.report => setup.engine.render(request, target).map(|rendered| {
            writer.value(&rendered);
            rendered.metadata
        }),
        target => setup.engine.drain_to(request, target, writer).map(|built| built.metadata),
    }
    .map_err(plain)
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
    let mut out = JsonLines::new()?;
    let mut status = ExitCode::SUCCESS;
    let mut number = 0_usize;
    while lines.fill().with_context(|| input::name(&args.file))? {
        while let Some(line) = lines.next_ready() {
            number += 1;
            if line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()) {
                continue;
            }
            let built = out.push(|writer| {
                let mut request = Request::from_json(line?)?;
                setup.apply(&mut request);
                build(setup, args, &mut request, writer).map(drop)
            })?;
            if let Err(error) = built {
                out.push(|writer| {
                    write_error(&error.to_string(), number, writer);
                    Ok(())
                })??;
                status = ExitCode::FAILURE;
            }
        }
        // The next read may wait, and the caller may be waiting for these answers.
        out.flush()?;
    }
    Ok(status)
}

fn write_error(message: &str, line: usize, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.key("error").object(|writer| {
            writer.field("message", message).field("line", &line);
        });
    });
}
