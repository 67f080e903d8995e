//! Where the prefix that two prompts share ends, and what ended it.

use std::fmt::Write;

use ce_core::{CountTokens, Layout, RepairKind, Role, STORED, Text};
use ce_slots::wrapper;
use ce_wire::Section;
use foldhash::HashSet;
use serde::Serialize;

use super::{Explanation, PromptSegment, PromptSegmentKind, TIME, TOOLS};
use crate::{budget, pipeline};

/// How much text is quoted on each side of the first difference.
const CONTEXT_BYTES: usize = 60;

/// How a prompt differs from an earlier one, as a prefix cache sees it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    /// The tokens of the shared prefix.
    pub shared_tokens: usize,
    /// The tokens of all the segments.
    pub total_tokens: usize,
    /// The tokens after the prefix that the earlier prompt had too, and that are billed again.
    pub rebilled_tokens: usize,
    /// What that costs more than reading them from the cache, in US dollars, if prices are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// Whether some of the earlier prompt is not read from the cache.
    pub is_miss: bool,
    /// The origin of what ended the prefix, or else the setting that did, or [`TIME`]. Absent if the
    /// prompts are the same.
    pub origin: Option<&'static str>,
    /// The index of the segment in which the prefix ends: past the last if all of it is shared.
    pub segment: usize,
    /// How many bytes of that segment's text are shared.
    pub offset: usize,
    /// The last of the shared text.
    pub before: String,
    /// What the earlier prompt had next.
    pub previous: String,
    /// What this prompt has next.
    pub current: String,
    /// What would avoid the miss, or why nothing need.
    pub advice: &'static str,
}

/// A prompt as one text, so that it does not matter where segments are cut.
struct Stream<'a> {
    segments: &'a [PromptSegment],
    text: String,
    /// Where each segment's own text starts, after any heading, and ends.
    spans: Vec<(usize, usize)>,
}

impl<'a> Stream<'a> {
    fn new(segments: &'a [PromptSegment]) -> Self {
        let (mut text, mut spans) = (String::new(), Vec::new());
        let mut previous: Option<&PromptSegment> = None;
        for segment in segments {
            if let Some(role) =
                segment.role.filter(|_| previous.is_none_or(|p| p.message != segment.message))
            {
                // Writing to a string cannot fail.
                let _ = write!(text, "\n‹{}› ", role.as_str());
            } else if segment.kind != PromptSegmentKind::Text
                || previous.is_some_and(|p| p.kind != PromptSegmentKind::Text)
            {
                text.push('\n');
            }
            let start = text.len();
            text.push_str(segment.identity.or(&segment.text));
            spans.push((start, text.len()));
            previous = Some(segment);
        }
        Self { segments, text, spans }
    }

    /// Where the last segment before a section ends.
    fn start_of(&self, section: Section) -> usize {
        let is_before = |segment: &&PromptSegment| match segment.role {
            None => Section::Tools < section,
            Some(role) => role == Role::System && Section::System < section,
        };
        let count = self.segments.iter().take_while(is_before).count();
        self.spans[..count].last().map_or(0, |&(_, end)| end)
    }

    fn index_at(&self, at: usize) -> usize {
        self.spans.partition_point(|&(_, end)| end <= at)
    }

    /// The segment to blame for the byte at `at`. A wrapper is there for the block inside it.
    fn cause_at(&self, at: usize) -> Option<&'a PromptSegment> {
        let rest = &self.segments[self.index_at(at)..];
        let inside = rest
            .get(1)
            .filter(|next| rest[0].origin == wrapper::ORIGIN && next.message == rest[0].message);
        inside.or(rest.first())
    }

    fn after(&self, at: usize) -> String {
        self.text[at..self.text.floor_char_boundary(at + CONTEXT_BYTES)].to_owned()
    }
}

pub(super) fn compare(
    earlier: &Explanation,
    later: &Explanation,
    counter: &dyn CountTokens,
) -> Diff {
    let (old, new) = (Stream::new(&earlier.segments), Stream::new(&later.segments));
    let same = old.text.bytes().zip(new.text.bytes()).take_while(|(a, b)| a == b).count();
    let differs = new.text.floor_char_boundary(same);
    let outside =
        later.caching.miss(&earlier.caching).map(|(name, from)| (name, new.start_of(from)));
    let outside = outside.filter(|&(_, at)| at <= differs);
    let at = outside.map_or(differs, |(_, at)| at);

    let index = new.index_at(at);
    let (shared, rest) = later.segments.split_at(index);
    let broken = rest.first().filter(|segment| segment.identity.is_empty());
    let offset = broken.map_or(0, |_| at.saturating_sub(new.spans[index].0));
    let partly =
        broken.map_or(0, |s| counter.count_text(&s.text.slice(&s.text[..offset])).min(s.tokens));
    let sent_before: HashSet<&Text> =
        earlier.segments[old.index_at(at)..].iter().map(|s| s.identity.or(&s.text)).collect();
    let resent = rest.iter().filter(|s| sent_before.contains(s.identity.or(&s.text)));

    // Where only one side was injected, its coming or going is what changed.
    let (was, is) = (old.cause_at(at), new.cause_at(at));
    let is_injected =
        |segment: &&PromptSegment| ![STORED, wrapper::ORIGIN].contains(&segment.origin);
    let is_tool = |segment: &&PromptSegment| segment.origin == TOOLS;
    let cause =
        was.filter(is_tool).or(is.filter(is_injected)).or(was.filter(is_injected)).or(is).or(was);
    let rebilled_tokens = resent.map(|segment| segment.tokens).sum();
    let cost = |cached| later.caching.cost(cached, later.counted_tokens);
    Diff {
        shared_tokens: shared.iter().map(|segment| segment.tokens).sum::<usize>() + partly,
        cost: cost(0).zip(cost(rebilled_tokens)).map(|(missed, read)| missed - read),
        is_miss: was.is_some(),
        total_tokens: later.segments.iter().map(|segment| segment.tokens).sum(),
        rebilled_tokens,
        origin: outside.map(|(name, _)| name).or(cause.map(|segment| segment.origin)),
        segment: index,
        offset,
        before: new.text[new.text.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at]
            .to_owned(),
        previous: old.after(at),
        current: new.after(at),
        advice: match outside {
            Some((TIME, _)) => {
                r#"The cache had expired. On Claude, "cacheTtl": "1h" keeps it longer."#
            }
            Some(("model", _)) => "Each model has a cache of its own.",
            Some(_) => {
                "The cache depends on this setting. Keep it the same through a conversation."
            }
            None => advise(cause.filter(|_| was.is_some()), later),
        },
    }
}

fn advise(cause: Option<&PromptSegment>, later: &Explanation) -> &'static str {
    let Some(cause) = cause else {
        return "Nothing was lost: the whole earlier prompt begins this one.";
    };
    let was_cut = |kind| later.repairs.iter().any(|repair| repair.kind == kind);
    match (cause.origin, later.layout) {
        (_, Layout::Cache) if cause.volatile => {
            "This block changed or went, so its old copy did. Only small state, in a history with our replies, keeps one."
        }
        (_, Layout::Classic) if cause.volatile => {
            r#"This block changes as the conversation runs. Set "layout": "cache" to send it last."#
        }
        (TOOLS, Layout::Classic) => {
            r#"Offer the same tools on every call. "layout": "cache" fixes their order."#
        }
        (TOOLS, Layout::Cache) => "Offer the same tools on every call: they open the prompt.",
        (pipeline::DATE, _) => {
            r#"The date line changes once a day. "enableSystemDate": false leaves it out."#
        }
        (pipeline::SUMMARIES, _) => "A summary took the place of older messages, as it should.",
        (budget::STEP, _) => {
            "The budget made a cut, which now stays put. A larger window cuts less often."
        }
        (STORED, Layout::Classic) if was_cut(RepairKind::HistoryTruncated) => {
            r#"The history limit slides on every turn. Set "layout": "cache" to move it in steps."#
        }
        (STORED, Layout::Cache) if was_cut(RepairKind::HistoryTruncated) => {
            "The history window may have moved a step. A larger historyCount moves less often."
        }
        (STORED, _) => {
            "A stored message changed or went, or a variable in it did. Only append to the history."
        }
        _ => {
            "This step's input changed, or a variable in it did. Keep it the same through a conversation."
        }
    }
}
