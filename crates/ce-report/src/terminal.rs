//! An explanation as tables.

use anstyle::AnsiColor;
use ce_messages::explain::{Cut, Diff, Explanation};

use crate::harmless;
use crate::sentences::{describe, headline, location, preview};
use crate::table::{Report, share, styled};

const PREVIEW_CHARS: usize = 44;

pub(crate) fn report(explanation: &Explanation) -> Report {
    let total = explanation.counted_tokens;
    let mut report = Report::default();

    report.heading("Segments");
    let rows = explanation.segments.iter().map(|segment| {
        let (origin, kind) = (segment.origin.to_owned(), segment.kind.as_str().to_owned());
        let text = preview(&segment.text, PREVIEW_CHARS);
        [
            location(segment),
            origin,
            kind,
            segment.tokens.to_string(),
            share(segment.tokens, total),
            text,
        ]
    });
    report.table(["message", "origin", "kind", ">tokens", ">share", "text"], rows);

    report.heading(&headline(explanation));
    let row = |(origin, tokens): (&str, usize)| {
        [origin.to_owned(), tokens.to_string(), share(tokens, total)]
    };
    report.table(["origin", ">tokens", ">share"], explanation.by_origin().into_iter().map(row));

    if !explanation.cuts.is_empty() {
        report.heading("What the budget saved");
        let row = |cut: &Cut| [cut.name.to_owned(), cut.saved_tokens.to_string()];
        report.table(["cut", ">tokens"], explanation.cuts.iter().map(row));
    }

    report.heading(if explanation.repairs.is_empty() { "No repairs" } else { "Repairs" });
    for repair in &explanation.repairs {
        let id = repair
            .message_id
            .non_empty()
            .map(|id| format!(" {}", harmless(id)))
            .unwrap_or_default();
        let kind = styled(AnsiColor::Yellow.on_default(), repair.kind.as_str());
        report.line(format_args!("  {kind}{id}: {}", harmless(&repair.detail)));
    }

    report.heading("Steps that had work to do");
    let busy = explanation.durations.iter().filter(|(_, time)| !time.is_zero());
    report.table(
        ["step", ">ms"],
        busy.map(|(name, time)| [(*name).to_owned(), format!("{:.3}", time.as_secs_f64() * 1e3)]),
    );

    if let Some(diff) = &explanation.diff {
        write_diff(&mut report, diff, explanation);
    }
    report
}

fn write_diff(report: &mut Report, diff: &Diff, explanation: &Explanation) {
    report.heading("Cache");
    for sentence in describe(diff, &explanation.segments) {
        report.line(format_args!("  {sentence}"));
    }
    if diff.origin.is_some() {
        let sides =
            [("was", &diff.previous, AnsiColor::Red), ("now", &diff.current, AnsiColor::Green)];
        for (label, text, colour) in sides {
            let text = styled(colour.on_default(), &harmless(text));
            report.line(format_args!("    {label}: …{}▸{text}", harmless(&diff.before)));
        }
    }
    report.line(format_args!("  {}", diff.advice));
}
