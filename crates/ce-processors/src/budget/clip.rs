//! Shortening one tool result.

use std::ops::Range;

use ce_core::{Content, Kind, Message, Part, Passage, Role, STORED, Segment, Text};

/// How far a cut moves to land on a line break or outside a tag.
const REACH: usize = 120;

/// Whether the message is a result, also one that is sent as a user message.
pub(super) fn is_result(message: &Message) -> bool {
    message.role == Role::Tool || message.trace.stored_role == Role::Tool
}

/// The segments that are the result itself, without the tags around another agent's.
fn body(passage: &Passage, role: Role) -> Range<usize> {
    let segments = passage.segments();
    if role == Role::Tool {
        return 0..segments.len();
    }
    let is_own = |segment: &Segment| segment.kind == Kind::Stored;
    let start = segments.iter().position(is_own).unwrap_or(0);
    start..segments.iter().rposition(is_own).map_or(0, |last| last + 1)
}

/// A result's text, apart from the content around it.
pub(super) struct Body {
    text: Text,
    before: Passage,
    after: Passage,
    media: Option<Vec<Part>>,
}

impl Body {
    pub(super) fn of(message: &Message) -> Self {
        let Content::Text(passage) = &message.content else {
            let media = message.content.parts().iter().filter(|part| part.passage().is_none());
            let (before, after) = Default::default();
            return Self {
                text: message.content.text().into(),
                before,
                after,
                media: Some(media.cloned().collect()),
            };
        };
        let range = body(passage, message.role);
        let mut before = passage.clone();
        let after = before.split_off(range.end);
        Self { text: before.split_off(range.start).to_text(), before, after, media: None }
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    /// The content with `stub` in place of the text and the media.
    pub(super) fn masked(&self, stub: Segment) -> Content {
        self.around([stub]).into()
    }

    /// The content with about `keep` bytes of the text's head and tail, and a line between them.
    pub(super) fn clipped(&self, keep: usize, step: &'static str) -> Content {
        let text = self.text.as_str();
        let head = &text[..head_end(text, keep / 2)];
        let tail = &text[tail_start(text, text.len() - keep / 2)..];
        let missing = text[head.len()..text.len() - tail.len()].chars().count();
        let passage = self.around([
            Segment::new(self.text.slice(head), Kind::Stored, STORED),
            Segment::data(format!("\n[… {missing} characters omitted …]\n"), step),
            Segment::new(self.text.slice(tail), Kind::Stored, STORED),
        ]);
        match &self.media {
            Some(media) => std::iter::once(passage.into())
                .chain(media.iter().cloned())
                .collect::<Vec<_>>()
                .into(),
            None => passage.into(),
        }
    }

    fn around(&self, middle: impl IntoIterator<Item = Segment>) -> Passage {
        self.before.clone().into_iter().chain(middle).chain(self.after.clone()).collect()
    }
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
