//! A conversation's calls as tables, or as a chart.

use std::fmt::{self, Display, Formatter};

use ce_messages::explain::{CallReport, RunReport, Total};
use ce_messages::{Layout, Thrift};

use crate::html::{Shown, head, table};
use crate::sentences::dollars;
use crate::table::{Report, percent, share};

const TOTALS: [&str; 6] = ["layout", "thrift", ">tokens", ">cached", ">cost", ">relative"];
const CALLS: [&str; 5] = [">call", ">tokens", ">cached", ">cost", "miss"];

pub(crate) fn report(run: &RunReport) -> Report {
    let mut report = Report::default();
    report.heading(&headline(run));
    report.table(CALLS, run.calls.iter().zip(1..).map(call_row));
    if run.calls.iter().any(|call| call.miss.is_some()) {
        report.heading("Misses");
        report.table([">calls", "cause", "advice"], misses(run));
    }
    report.heading("These settings, and others");
    report.table(TOTALS, run.totals.iter().map(total_row));
    report
}

fn headline(run: &RunReport) -> String {
    let Some(Total { tokens, cached_tokens, cost, .. }) = run.totals.first() else {
        return String::new();
    };
    let cost = cost.map(|cost| format!(", {} for the prompts", dollars(cost))).unwrap_or_default();
    let plural = if run.calls.len() == 1 { "" } else { "s" };
    format!(
        "{} call{plural}: {tokens} tokens, {} cached{cost}",
        run.calls.len(),
        share(*cached_tokens, *tokens)
    )
}

fn call_row((call, number): (&CallReport, usize)) -> [String; 5] {
    let cost = call.cost.map(dollars).unwrap_or_default();
    let miss = call.miss.unwrap_or_default().to_owned();
    [
        number.to_string(),
        call.tokens.to_string(),
        share(call.cached_tokens, call.tokens),
        cost,
        miss,
    ]
}

fn total_row(total: &Total) -> [String; 6] {
    let layout = if total.layout == Layout::Cache { "cache" } else { "classic" };
    let thrift = match total.thrift {
        Thrift::Off => "off",
        Thrift::Lean => "lean",
        _ => "on",
    };
    let (cached, cost) =
        (share(total.cached_tokens, total.tokens), total.cost.map(dollars).unwrap_or_default());
    [
        layout.to_owned(),
        thrift.to_owned(),
        total.tokens.to_string(),
        cached,
        cost,
        format!("{:.2}", total.relative_cost),
    ]
}

/// How often each cause occurs, the commonest first.
fn misses(run: &RunReport) -> impl Iterator<Item = [String; 3]> {
    let mut causes: Vec<_> =
        run.calls.iter().filter_map(|call| call.miss.zip(call.advice)).collect();
    causes.sort_unstable();
    let mut counts: Vec<_> =
        causes.chunk_by(|a, b| a == b).map(|all| (all.len(), all[0])).collect();
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    counts
        .into_iter()
        .map(|(count, (cause, advice))| [count.to_string(), cause.to_owned(), advice.to_owned()])
}

pub(crate) struct Page<'a>(pub(crate) &'a RunReport);

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let run = self.0;
        head(&headline(run), out)?;
        chart(run, out)?;
        table("These settings, and others", TOTALS, run.totals.iter().map(total_row), out)?;
        if run.calls.iter().any(|call| call.miss.is_some()) {
            table("Misses", [">calls", "cause", "advice"], misses(run), out)?;
        }
        table("Calls", CALLS, run.calls.iter().zip(1..).map(call_row), out)?;
        writeln!(out, "</html>")
    }
}

/// A bar for each call, as high as its prompt is large.
fn chart(run: &RunReport, out: &mut Formatter<'_>) -> fmt::Result {
    let top = run.calls.iter().map(|call| call.tokens).max().unwrap_or(0);
    let limit = run.limit.map(|limit| format!(", of a limit of {limit}")).unwrap_or_default();
    write!(out, r#"<small>{top} tokens{limit}</small><div class="chart">"#)?;
    for (call, number) in run.calls.iter().zip(1..) {
        let [_, tokens, cached, cost, miss] = call_row((call, number));
        let class = if miss.is_empty() { "new" } else { "miss" };
        write!(
            out,
            r#"<div class="{class}" title="Call {number}: {tokens} tokens, {cached} cached {cost} {}" "#,
            Shown(&miss)
        )?;
        let (height, read) = (percent(call.tokens, top), percent(call.cached_tokens, call.tokens));
        writeln!(
            out,
            r#"style="height:{height:.2}%"><div class="read" style="height:{read:.2}%"></div></div>"#
        )?;
    }
    writeln!(out, r#"</div><p class="axis"><small>Call 1</small><span>"#)?;
    for (class, name) in
        [("read", "Read from the cache"), ("new", "New"), ("miss", "Written after a miss")]
    {
        writeln!(out, r#"<span class="swatch {class}"></span>{name}"#)?;
    }
    writeln!(out, "</span><small>Call {}</small></p>", run.calls.len())
}
