//! An explanation as one web page. It has no script, and its policy allows none.

use std::fmt::{self, Display, Formatter};

use ce_messages::explain::{Diff, Explanation, FRAMING, PromptSegment};

use crate::harmless::is_control;
use crate::sentences::{describe, headline, location, preview};
use crate::table::{percent, share};

const PREVIEW_CHARS: usize = 120;

pub(crate) struct Page<'a>(pub(crate) &'a Explanation);

/// Users' text, which stays text.
pub(crate) struct Shown<'a>(pub(crate) &'a str);

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let is_hidden = |c: char| is_control(c) && !matches!(c, '\n' | '\t');
        for piece in self.0.split_inclusive(is_hidden) {
            let text = piece.trim_end_matches(is_hidden);
            write!(
                out,
                "{}{}",
                html_escape::encode_safe(text),
                piece[text.len()..].escape_default()
            )?;
        }
        Ok(())
    }
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let page = Sections { explanation: self.0, origins: self.0.by_origin() };
        head(&headline(self.0), out)?;
        page.bar(out)?;
        page.legend(out)?;
        if let Some(diff) = &self.0.diff {
            page.cache(diff, out)?;
        }
        page.cuts(out)?;
        page.repairs(out)?;
        page.messages(out)?;
        writeln!(out, "</html>")
    }
}

/// The start of a page. `title` is trusted.
pub(crate) fn head(title: &str, out: &mut Formatter<'_>) -> fmt::Result {
    writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
    writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    let policy = "default-src 'none'; style-src 'unsafe-inline'";
    writeln!(out, r#"<meta http-equiv="Content-Security-Policy" content="{policy}">"#)?;
    writeln!(out, "<title>ce explain</title>\n<style>\n{}</style>", include_str!("page.css"))?;
    writeln!(out, "<h1>{title}</h1>")
}

/// A heading that starts with `>` is that of a column of numbers.
pub(crate) fn table<const N: usize>(
    title: &str,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut Formatter<'_>,
) -> fmt::Result {
    let class = |heading: &str| if heading.starts_with('>') { r#" class="number""# } else { "" };
    write!(out, "<h2>{title}</h2><table><tr>")?;
    for heading in headings {
        write!(out, "<th{}>{}", class(heading), heading.trim_start_matches('>'))?;
    }
    for row in rows {
        write!(out, "\n<tr>")?;
        for (cell, heading) in row.iter().zip(headings) {
            write!(out, "<td{}>{}", class(heading), Shown(cell))?;
        }
    }
    writeln!(out, "</table>")
}

struct Sections<'a> {
    explanation: &'a Explanation,
    origins: Vec<(&'static str, usize)>,
}

impl Sections<'_> {
    /// Steps of the golden angle keep neighbours in the legend far apart.
    fn hue(&self, origin: &str) -> usize {
        (210 + 137 * self.origins.iter().position(|(known, _)| *known == origin).unwrap_or(0)) % 360
    }

    fn bar(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Explanation { segments, counted_tokens, framing_tokens, limit, diff, .. } =
            self.explanation;
        let window = limit.unwrap_or(0).max(*counted_tokens);
        write!(out, r#"<div class="bar">"#)?;
        for run in segments.chunk_by(|a, b| a.origin == b.origin) {
            let tokens = tokens(run);
            let (origin, width) = (run[0].origin, percent(tokens, window));
            write!(
                out,
                r##"<a href="#{}" title="{}: {tokens} tokens" "##,
                anchor(&run[0]),
                Shown(origin)
            )?;
            write!(out, r#"style="width:{width:.3}%;--hue:{}"></a>"#, self.hue(origin))?;
        }
        let (width, hue) = (percent(*framing_tokens, window), self.hue(FRAMING));
        write!(out, r#"<a title="{FRAMING}: {framing_tokens} tokens" "#)?;
        writeln!(out, r#"style="width:{width:.3}%;--hue:{hue}"></a></div>"#)?;
        if let Some(diff) = diff {
            writeln!(
                out,
                r#"<div class="prefix" style="width:{:.3}%"></div>"#,
                percent(diff.shared_tokens, window)
            )?;
            writeln!(
                out,
                r#"<small class="cached">Cached prefix: {} tokens</small>"#,
                diff.shared_tokens
            )?;
        }
        Ok(())
    }

    fn legend(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            r#"<h2>Origins</h2><table><tr><th>Origin<th class="number">Tokens<th class="number">Share"#
        )?;
        for &(origin, tokens) in &self.origins {
            write!(
                out,
                r#"<tr><td><span class="swatch" style="--hue:{}"></span>{}"#,
                self.hue(origin),
                Shown(origin)
            )?;
            let share = share(tokens, self.explanation.counted_tokens);
            writeln!(out, r#"<td class="number">{tokens}<td class="number">{share}"#)?;
        }
        writeln!(out, "</table>")
    }

    fn cuts(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.explanation.cuts.is_empty() {
            return Ok(());
        }
        let rows = self
            .explanation
            .cuts
            .iter()
            .map(|cut| [cut.name.to_owned(), cut.saved_tokens.to_string()]);
        table("What the budget saved", ["Cut", ">Tokens"], rows, out)
    }

    fn cache(&self, diff: &Diff, out: &mut Formatter<'_>) -> fmt::Result {
        let [figures, ending] = describe(diff, &self.explanation.segments);
        writeln!(out, "<h2>Cache</h2><p>{figures} {}</p>", Shown(&ending))?;
        if diff.origin.is_some() {
            let before = Shown(&diff.before);
            writeln!(
                out,
                "<small>Was</small><pre>…{before}<del>{}</del></pre>",
                Shown(&diff.previous)
            )?;
            writeln!(
                out,
                "<small>Now</small><pre>…{before}<ins>{}</ins></pre>",
                Shown(&diff.current)
            )?;
        }
        writeln!(out, "<p>{}</p>", Shown(diff.advice))
    }

    fn repairs(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let repairs = &self.explanation.repairs;
        if repairs.is_empty() {
            return Ok(());
        }
        let open = if repairs.len() <= 10 { " open" } else { "" };
        writeln!(
            out,
            "<h2>Repairs</h2><details{open}><summary>{} in all</summary><table>",
            repairs.len()
        )?;
        for repair in repairs {
            writeln!(
                out,
                "<tr><td>{}<td>{}<td>{}",
                Shown(repair.kind.as_str()),
                Shown(&repair.message_id),
                Shown(&repair.detail)
            )?;
        }
        writeln!(out, "</table></details>")
    }

    fn messages(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "<h2>Prompt</h2>")?;
        let end = self.explanation.diff.as_ref().map(|diff| (diff.segment, diff.offset));
        let mut next = 0;
        for message in self.explanation.segments.chunk_by(|a, b| a.message == b.message) {
            let indices = next..next + message.len();
            next = indices.end;
            let open = if end.is_some_and(|(at, _)| indices.contains(&at)) { " open" } else { "" };
            let cached = if end.is_some_and(|(at, _)| indices.end <= at) {
                r#"<small class="cached">cached</small> "#
            } else {
                ""
            };
            let first = &message[0];
            write!(
                out,
                r#"<details id="{}"{open}><summary><b>{}</b>"#,
                anchor(first),
                location(first)
            )?;
            write!(out, r#"<span class="number">{}</span>{cached}"#, tokens(message))?;
            writeln!(
                out,
                r#"<span class="preview">{}</span></summary>"#,
                Shown(&preview(&first.text, PREVIEW_CHARS))
            )?;
            for (segment, index) in message.iter().zip(indices) {
                self.segment(
                    segment,
                    end.filter(|&(at, _)| at == index).map(|(_, offset)| offset),
                    out,
                )?;
            }
            writeln!(out, "</details>")?;
        }
        Ok(())
    }

    fn segment(
        &self,
        segment: &PromptSegment,
        prefix_end: Option<usize>,
        out: &mut Formatter<'_>,
    ) -> fmt::Result {
        let PromptSegment { origin, kind, tokens, text, .. } = segment;
        write!(out, "<small>{} · {} · {tokens} tokens</small>", Shown(origin), kind.as_str())?;
        // A browser drops the line break that opens a `pre`, so the text's own one is kept.
        writeln!(out, r#"<pre style="--hue:{}">"#, self.hue(origin))?;
        match prefix_end.and_then(|offset| text.split_at_checked(offset)) {
            Some((shared, rest)) => {
                writeln!(out, "{}<mark>cache ends</mark>{}</pre>", Shown(shared), Shown(rest))
            }
            None => writeln!(out, "{}</pre>", Shown(text)),
        }
    }
}

fn tokens(segments: &[PromptSegment]) -> usize {
    segments.iter().map(|segment| segment.tokens).sum()
}

fn anchor(segment: &PromptSegment) -> String {
    segment.message.map_or("tools".to_owned(), |index| format!("m{index}"))
}
