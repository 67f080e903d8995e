//! `ce tokens`.

use anyhow::Result;
use ce_messages::TokenReport;
use ce_messages::tokens::{AttachmentTokens, Estimator};

use crate::args::TokensArgs;
use crate::output;
use crate::setup::{Setup, plain};
use ce_report::{Report, share};

pub(crate) fn run(args: &TokensArgs) -> Result<()> {
    let setup = Setup::new(&args.request_args)?;
    let counter = setup.counter.as_deref().unwrap_or(&Estimator);
    let counts = setup
        .engine
        .count_tokens(&setup.read(&args.input.file, args.input.from)?, counter)
        .map_err(plain)?;
    if args.json {
        output::print_json(&counts)
    } else {
        output::print_styled(table(&counts).styled())
    }
}

fn table(counts: &TokenReport) -> Report {
    let TokenReport { accounting, threshold, needs_compression, attachments, .. } = counts;
    let mut report = Report::default();
    report.heading("Tokens by source");
    let sources =
        accounting.by_source.entries().into_iter().chain([("total", accounting.raw_total)]);
    let row = |(source, tokens): (&str, usize)| {
        [source.to_owned(), tokens.to_string(), share(tokens, accounting.raw_total)]
    };
    report.table(["source", ">tokens", ">share"], sources.map(row));

    if *attachments != AttachmentTokens::default() {
        let AttachmentTokens { text_tokens, image_tokens, video_tokens, audio_tokens } =
            *attachments;
        let buckets = [
            ("text", text_tokens),
            ("images", image_tokens),
            ("video", video_tokens),
            ("audio", audio_tokens),
        ];
        report.heading("Attachments, estimated apart");
        report.table(
            ["kind", ">tokens"],
            buckets.into_iter().map(|(kind, n)| [kind.to_owned(), n.to_string()]),
        );
    }

    report.heading(if *needs_compression {
        "Compression is needed"
    } else {
        "No compression is needed"
    });
    let (adjusted, drift) = (accounting.adjusted_total, accounting.drift_multiplier);
    report.line(format_args!(
        "  {adjusted} tokens with a margin of ×{drift}, against a threshold of {threshold}"
    ));
    report
}
