//! Shortening text to its two ends.

use std::ops::Range;

use ce_core::{Passage, Segment, Text};

/// How far a cut moves to land on a line break or outside a tag.
const REACH: usize = 120;
/// About the bytes of a note, below which a cut saves nothing.
const NOTE_BYTES: usize = 40;

/// What a note is made with.
#[derive(Clone, Copy)]
pub(super) struct ClipNote<'a> {
    pub(super) step: &'static str,
    /// How to get the whole message back. May be empty.
    pub(super) handle: &'a str,
}

/// What to leave out so that about `keep` bytes stay, unless that saves nothing.
pub(super) fn middle(text: &str, keep: usize) -> Option<Range<usize>> {
    (text.len() > keep.saturating_add(NOTE_BYTES))
        .then(|| head_end(text, keep / 2)..tail_start(text, text.len() - keep / 2))
}

/// Keeps about `keep` bytes of some segments, with a line wherever some are missing. Gives whether
/// it did. Long segments are clipped each by itself, so that short ones and their tags stay.
pub(super) fn clip(
    passage: &mut Passage,
    range: Range<usize>,
    keep: usize,
    clip_note: ClipNote<'_>,
) -> bool {
    if keep == usize::MAX {
        return false;
    }
    let segments = &passage.segments()[range.clone()];
    let each = fair_share(segments.iter().map(|it| it.text.len()).collect(), keep);
    let (length, keep) = if each >= REACH { (1, each) } else { (segments.len().max(1), keep) };
    let (mut kept, mut offset, mut is_clipped) = (Vec::new(), 0, false);
    for run in segments.chunks(length) {
        let text = match run {
            [only] => only.text.clone(),
            _ => run.iter().map(|it| it.text.as_str()).collect::<String>().into(),
        };
        if let Some(gap) = middle(&text, keep) {
            let note = clip_note.note(
                text[gap.clone()].chars().count(),
                offset + text[..gap.start].chars().count(),
            );
            let note = Segment { block: run[0].block, ..note };
            kept.extend(
                bytes(run, 0..gap.start).chain([note]).chain(bytes(run, gap.end..text.len())),
            );
            is_clipped = true;
        } else {
            kept.extend_from_slice(run);
        }
        offset += if clip_note.handle.is_empty() { 0 } else { text.chars().count() };
    }
    if is_clipped {
        *passage = spliced(passage, range, kept);
    }
    is_clipped
}

impl ClipNote<'_> {
    fn note(self, missing: usize, offset: usize) -> Segment {
        let way_back =
            (!self.handle.is_empty()).then(|| format!("{}, offset {offset}", self.handle));
        Segment::data(
            format!("\n[… {missing} characters omitted{} …]\n", way_back.unwrap_or_default()),
            self.step,
        )
    }
}

/// The most that each may have if all are to fit `room`. What a small one leaves goes to the rest.
pub(super) fn fair_share(mut sizes: Vec<usize>, room: usize) -> usize {
    sizes.sort_unstable();
    let (mut left, mut each) = (room, 0);
    for (done, size) in sizes.iter().enumerate() {
        each = left / (sizes.len() - done);
        left -= each.min(*size);
    }
    each
}

/// The passage with other segments in place of some.
pub(super) fn spliced(
    passage: &Passage,
    range: Range<usize>,
    others: impl IntoIterator<Item = Segment>,
) -> Passage {
    let (before, after) = (&passage.segments()[..range.start], &passage.segments()[range.end..]);
    before.iter().cloned().chain(others).chain(after.iter().cloned()).collect()
}

/// A range of the segments' joined text, each piece with its own origin.
fn bytes(segments: &[Segment], range: Range<usize>) -> impl Iterator<Item = Segment> {
    let mut end = 0;
    segments.iter().filter_map(move |segment| {
        let start = end;
        end += segment.text.len();
        let (from, to) = (range.start.max(start), range.end.min(end));
        let piece: Text =
            (from < to).then(|| segment.text.slice(&segment.text[from - start..to - start]))?;
        Some(Segment { text: piece, ..segment.clone() })
    })
}

fn head_end(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    let from = text.ceil_char_boundary(at - REACH.min(at / 2));
    let near = text.get(from..at).unwrap_or_default();
    let open_tag = || near.rfind(['<', '>']).filter(|&found| near[found..].starts_with('<'));
    near.rfind('\n').or_else(open_tag).map_or(at, |found| from + found)
}

fn tail_start(text: &str, at: usize) -> usize {
    let at = text.ceil_char_boundary(at);
    let near = &text[at..text.floor_char_boundary(at + REACH.min((text.len() - at) / 2))];
    let closed_tag = || near.find(['<', '>']).filter(|&found| near[found..].starts_with('>'));
    near.find('\n').or_else(closed_tag).map_or(at, |found| at + found + 1)
}
