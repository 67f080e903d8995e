//! Adding text at the end of a message.

use ce_core::{Content, Passage, Segment, Text};

pub(crate) const SEPARATOR: &str = "\n\n";

/// Adds text after the content's last text, with a blank line between them.
pub(crate) fn append(content: &mut Content, text: Passage) {
    let Some((passage, first)) = last_passage(content).zip(text.segments().first()) else { return };
    if passage.is_empty() {
        *passage = text;
    } else {
        passage.push(Segment {
            volatile: first.volatile,
            ..Segment::data(Text::from_static(SEPARATOR), first.origin)
        });
        passage.extend(text);
    }
}

/// The string or the last text part, made if there is none.
pub(crate) fn last_passage(content: &mut Content) -> Option<&mut Passage> {
    if content.passages().next().is_none() {
        match content {
            Content::Parts(parts) => parts.push(Passage::default().into()),
            _ => *content = Passage::default().into(),
        }
    }
    content.passages_mut().next_back()
}
