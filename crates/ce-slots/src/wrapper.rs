//! The wrapper that sets injected context apart from the user's own words.
//!
//! Its ends are segments of their own kinds, so adding a block searches no text. Only a wrapper
//! that an application saved into a stored message is ever looked for.

use std::ops::Range;

use ce_core::{Content, Passage, STORED, Segment, SegmentKind, Text};

use crate::append::{SEPARATOR, last_passage};

/// The origin of the wrapper's own text.
pub const ORIGIN: &str = "wrapper";

const START: &str = "<!-- SYSTEM CONTEXT (NOT PART OF USER QUERY) -->";
const END: &str = "<!-- END SYSTEM CONTEXT -->";
const OPENING: &str = "<!-- SYSTEM CONTEXT (NOT PART OF USER QUERY) -->\n\
    <context.instruction>Added by the system. The user's words come first; use this only as needed.\n\
    </context.instruction>\n";

/// Adds a block to the content's one wrapper, which is made if there is none.
pub fn add(content: &mut Content, block: Passage) {
    let Some(first) = block.segments().first() else { return };
    let (origin, volatile) = (first.origin, first.volatile);
    let own = |text: &'static str, kind, origin| Segment {
        volatile,
        ..Segment::new(Text::from_static(text), kind, origin)
    };
    let Some(passage) = last_passage(content) else { return };
    load_saved(passage);
    let end =
        passage.segments().iter().rposition(|segment| segment.kind == SegmentKind::WrapperEnd);
    let end = end.unwrap_or_else(|| {
        let separator = if passage.is_empty() { "" } else { SEPARATOR };
        passage.extend([
            own(separator, SegmentKind::WrapperStart, ORIGIN),
            own(OPENING, SegmentKind::Data, ORIGIN),
            own(END, SegmentKind::WrapperEnd, ORIGIN),
        ]);
        passage.segments().len() - 1
    });
    passage.insert(end, block.into_iter().chain([own("\n", SegmentKind::Data, origin)]));
}

/// The segments before the wrapper: all of them, if there is none.
pub fn words_range(passage: &Passage) -> Range<usize> {
    0..passage.position(SegmentKind::WrapperStart).unwrap_or(passage.segments().len())
}

/// The segments between the wrapper's opening and its end, if there are any.
pub fn data_range(passage: &Passage) -> Option<Range<usize>> {
    // The separator and the opening are a segment each.
    let range = passage.position(SegmentKind::WrapperStart)? + 2
        ..passage.position(SegmentKind::WrapperEnd)?;
    (!range.is_empty()).then_some(range)
}

/// Lets `edit` change the text before the wrapper, which stays after it.
pub fn edit_words(passage: &mut Passage, edit: impl FnOnce(&mut Passage)) {
    load_saved(passage);
    let mut wrapper = passage.split_off(words_range(passage).end);
    let was_empty = passage.is_empty();
    edit(passage);
    if let Some(separator) = wrapper.segments_mut().first_mut()
        && was_empty != passage.is_empty()
    {
        separator.text = if was_empty { SEPARATOR.into() } else { Text::EMPTY };
    }
    passage.extend(wrapper);
}

/// If stored text ends in a whole wrapper, splits it into the words and that wrapper.
pub fn load_saved(passage: &mut Passage) {
    let Some(Segment { text, kind: SegmentKind::Stored, .. }) = passage.segments().last() else {
        return;
    };
    if !text.may_contain(END) {
        return;
    }
    let Some(inner) = text.trim_end().strip_suffix(END) else { return };
    let Some(start) = inner.rfind(START).filter(|&start| !inner[start..].contains(END)) else {
        return;
    };
    let words = text[..start].trim_end();
    let (opening, data) = inner[start..].split_at(START.len());
    let pieces = [
        (words, SegmentKind::Stored),
        (&text[words.len()..start], SegmentKind::WrapperStart),
        (opening, SegmentKind::Data),
        (data, SegmentKind::Data),
        (&text[inner.len()..], SegmentKind::WrapperEnd),
    ]
    .map(|(piece, kind)| Segment::new(text.slice(piece), kind, STORED));
    passage.split_off(passage.segments().len() - 1);
    passage.extend(pieces);
}
