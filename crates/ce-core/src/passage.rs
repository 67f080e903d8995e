//! Text as a list of segments that know where they came from.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::Text;

/// The origin of what came with the conversation.
pub const STORED: &str = "history";

/// What a segment is to the steps that follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SegmentKind {
    /// A message's own text. Its role says whether that is instruction or data.
    Stored,
    /// Tells the model what to do. Variables in it are filled.
    Instruction,
    /// The same, in an element's escaped text, where their values are escaped too.
    EscapedInstruction,
    /// Stays as written.
    Data,
    /// Opens the wrapper around injected context.
    WrapperStart,
    /// Closes the wrapper.
    WrapperEnd,
}

/// A run of text with one origin.
#[derive(Debug, Clone, PartialEq)]
pub struct Segment {
    /// The text, as it is sent.
    pub text: Text,
    /// The name of the step that put it there, or [`STORED`].
    pub origin: &'static str,
    /// Whether it is instruction, data or an end of the wrapper.
    pub kind: SegmentKind,
    /// Whether it can change from one call of a conversation to the next.
    pub volatile: bool,
    /// In the cache layout, which of the context's `blocks` it is part of, from 1. Else 0.
    pub block: u32,
    /// The elements that a variable's value must not close, outermost first. Set only where one may
    /// be filled.
    pub holders: Option<Arc<Vec<&'static str>>>,
}

impl Segment {
    /// A stable segment.
    #[inline]
    pub fn new(text: impl Into<Text>, kind: SegmentKind, origin: &'static str) -> Self {
        Self { text: text.into(), origin, kind, volatile: false, block: 0, holders: None }
    }

    /// A stable segment of data.
    pub fn data(text: impl Into<Text>, origin: &'static str) -> Self {
        Self::new(text, SegmentKind::Data, origin)
    }
}

/// One string of the prompt, kept in segments until it is written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Passage(SmallVec<[Segment; 1]>);

impl Passage {
    /// The segments, in order.
    #[inline]
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// The segments, to change in place.
    pub fn segments_mut(&mut self) -> &mut [Segment] {
        &mut self.0
    }

    /// The text of each segment.
    #[inline]
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &Text> + Clone {
        self.0.iter().map(|segment| &segment.text)
    }

    /// The whole text.
    pub fn to_str(&self) -> Cow<'_, str> {
        match self.segments() {
            [only] => Cow::Borrowed(&only.text),
            _ => Cow::Owned(self.texts().map(Text::as_str).collect()),
        }
    }

    /// The whole text, shared if it is one segment.
    pub fn to_text(&self) -> Text {
        match self.segments() {
            [only] => only.text.clone(),
            _ => self.to_str().into(),
        }
    }

    /// Whether there is no text.
    pub fn is_empty(&self) -> bool {
        self.texts().all(Text::is_empty)
    }

    /// Whether there is only whitespace.
    pub fn is_blank(&self) -> bool {
        self.texts().all(Text::is_blank)
    }

    /// Adds a segment at the end.
    #[inline]
    pub fn push(&mut self, segment: Segment) {
        if self.0.len() == 1 {
            // Text that has two segments nearly always gets more.
            self.0.reserve(3);
        }
        self.0.push(segment);
    }

    /// Inserts segments before the one at `index`, or at the end if there is none.
    pub fn insert(&mut self, index: usize, segments: impl IntoIterator<Item = Segment>) {
        self.0.insert_many(index.min(self.0.len()), segments);
    }

    /// Removes and returns the segments from `index` on.
    pub fn split_off(&mut self, index: usize) -> Self {
        self.0.drain(index.min(self.0.len())..).collect()
    }

    /// The index of the first segment of a kind.
    pub fn position(&self, kind: SegmentKind) -> Option<usize> {
        self.0.iter().position(|segment| segment.kind == kind)
    }
}

impl From<Segment> for Passage {
    #[inline]
    fn from(segment: Segment) -> Self {
        Self(SmallVec::from_buf([segment]))
    }
}

/// A message's own text.
impl From<Text> for Passage {
    #[inline]
    fn from(text: Text) -> Self {
        Segment::new(text, SegmentKind::Stored, STORED).into()
    }
}

impl From<Vec<Segment>> for Passage {
    fn from(segments: Vec<Segment>) -> Self {
        Self(segments.into())
    }
}

impl FromIterator<Segment> for Passage {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl Extend<Segment> for Passage {
    fn extend<I: IntoIterator<Item = Segment>>(&mut self, segments: I) {
        self.0.extend(segments);
    }
}

impl IntoIterator for Passage {
    type Item = Segment;
    type IntoIter = smallvec::IntoIter<[Segment; 1]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
