//! The sentences that tables and pages share.

use ce_messages::explain::{Diff, Explanation, PromptSegment};

use crate::{harmless, share};

pub(crate) fn headline(explanation: &Explanation) -> String {
    let messages =
        explanation.segments.last().and_then(|last| last.message).map_or(0, |last| last + 1);
    let total = explanation.total_tokens;
    let of_limit =
        explanation.limit.map(|limit| format!(", {} of the limit of {limit}", share(total, limit)));
    let counted = explanation.counted_tokens;
    let corrected =
        (counted != total).then(|| format!(" ({counted} before the last bill corrected it)"));
    format!(
        "{total} tokens{} in {messages} message{}{}",
        corrected.unwrap_or_default(),
        if messages == 1 { "" } else { "s" },
        of_limit.unwrap_or_default()
    )
}

pub(crate) fn dollars(cost: f64) -> String {
    format!("${cost:.4}")
}

/// Which message a segment is in.
pub(crate) fn location(segment: &PromptSegment) -> String {
    match segment.message.zip(segment.role) {
        Some((index, role)) => format!("{index} {}", role.as_str()),
        None => "tools".to_owned(),
    }
}

/// The figures of a comparison, and where its prefix ends.
pub(crate) fn describe(diff: &Diff, segments: &[PromptSegment]) -> [String; 2] {
    let Diff { shared_tokens: shared, total_tokens: total, rebilled_tokens: again, .. } = *diff;
    let figures = format!(
        "{shared} of {total} tokens ({}) are shared. {} are billed in full, {again} of them sent before{}.",
        share(shared, total),
        total - shared,
        diff.cost
            .filter(|_| again > 0)
            .map(|cost| format!(", for {} more", dollars(cost)))
            .unwrap_or_default()
    );
    let ending = match (diff.origin, segments.get(diff.segment)) {
        (None, _) => "The two prompts are the same.".to_owned(),
        (Some(origin), None) => format!("The earlier prompt went on with {origin}."),
        (Some(origin), Some(segment)) => {
            let place = segment
                .message
                .map_or("the tools".to_owned(), |_| format!("message {}", location(segment)));
            let id = segment.message_id.non_empty().map(|id| format!(" ({})", harmless(id)));
            format!("The prefix ends in {place}{}, because of {origin}.", id.unwrap_or_default())
        }
    };
    [figures, ending]
}

/// The start of a text, on one line.
pub(crate) fn preview(text: &str, chars: usize) -> String {
    let mut flat =
        text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let start: String = flat.by_ref().take(chars).collect();
    harmless(&start) + if flat.next().is_some() { "…" } else { "" }
}
