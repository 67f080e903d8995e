//! `ce build`.

use std::process::ExitCode;

use anyhow::Result;
use ce_messages::Request;
use ce_messages::base::Metadata;
use ce_messages::json::Writer;

use crate::args::BuildArgs;
use crate::output::JsonLines;
use crate::setup::{Setup, plain};
use crate::{input, lines, output};

pub(crate) fn run(args: &BuildArgs) -> Result<ExitCode> {
    let setup = Setup::new(&args.request_args)?;
    if args.jsonl {
        return lines::answer_each(&args.input.file, |line, writer| {
            let mut request = input::parse(line, args.input.from).map_err(plain)?;
            setup.apply(&mut request);
            build(&setup, args, &mut request, writer).map(drop)
        });
    }
    let mut request = setup.read(&args.input.file, args.input.from)?;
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
