//! Building a block of tagged text.

use std::fmt::{Display, Write};
use std::sync::Arc;

use ce_core::{Passage, Segment, SegmentKind, Text};
use smallvec::SmallVec;

use crate::escape::{Entities, escape, guard, guarded, push_escaped};

/// The origin of a segment until its block is placed.
const UNPLACED: &str = "";
const MAX_NAME_CHARS: usize = 64;

/// Text to inject, built line by line. Long bodies are shared, not copied.
///
/// ```
/// let mut block = ce_slots::Block::new();
/// block.tag("notes").number("count", 1).lines(|block| {
///     block.indented(2, "note").optional("title", "").text("a < b");
///     block.newline().verbatim(&"<b>kept</b> </notes>".into());
/// });
/// assert_eq!(
///     block.into_passage("Notes").to_str(),
///     "<notes count=\"1\">\n  <note>a &lt; b</note>\n<b>kept</b> &lt;/notes>\n</notes>"
/// );
/// ```
#[derive(Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Block {
    segments: Passage,
    /// Markup and escaped text since the last segment.
    pending: String,
    holders: SmallVec<[&'static str; 4]>,
    started: bool,
    escape_quotes: bool,
    volatile: bool,
    pub(crate) name: Text,
    pub(crate) is_state: bool,
    pub(crate) is_for_turn: bool,
}

impl Block {
    /// An empty, stable block.
    pub fn new() -> Self {
        Self::default()
    }

    /// A block that goes on from finished text, which ends its line.
    #[inline]
    pub fn after(text: Passage) -> Self {
        Self { segments: text, ..Self::default() }
    }

    /// A block of one element whose lines `fill` writes.
    pub fn tagged(name: &'static str, fill: impl FnOnce(&mut Self)) -> Self {
        let mut block = Self::new();
        block.tag(name).lines(fill);
        block
    }

    /// A block of data in an element whose name is input. A character that a name cannot have is
    /// written as `_`.
    pub fn of_element(name: &str, data: &Text) -> Self {
        let allowed = |c: char| if c.is_alphanumeric() || "-.".contains(c) { c } else { '_' };
        let name: String = name.chars().take(MAX_NAME_CHARS).map(allowed).collect();
        let mut block = Self::new();
        block.markup("<").markup(&name).markup(">\n").verbatim(&guard(data, &[&name]));
        block.line("</").markup(&name).markup(">");
        block
    }

    /// A block of instructions alone.
    pub fn of_instruction(text: &Text) -> Self {
        let mut block = Self::new();
        block.instruction(text);
        block
    }

    /// Says that the block can change from one call of a conversation to the next, so the cache
    /// layout sends it in the tail.
    pub fn volatile(mut self) -> Self {
        self.volatile = true;
        self
    }

    /// Says that the block is the conversation's own state, such as a todo list. The cache layout
    /// may then store its text with a reply, and keep an old copy in the prompt.
    pub fn state(mut self) -> Self {
        self.is_state = true;
        self
    }

    /// Says that the block belongs to the current turn, so the cache layout sends it after the
    /// question.
    pub fn for_turn(mut self) -> Self {
        self.is_for_turn = true;
        self.volatile()
    }

    /// Tells the block from others of the same step, which are else known by their order.
    pub fn named(mut self, name: impl Into<Text>) -> Self {
        self.name = name.into();
        self
    }

    /// Whether the block can change from one call to the next.
    pub fn is_volatile(&self) -> bool {
        self.volatile
    }

    /// Whether there is only whitespace.
    pub fn is_blank(&self) -> bool {
        self.pending.trim().is_empty() && self.segments.is_blank()
    }

    /// From here on, escapes `"` and `'` wherever `<` is escaped.
    pub fn escape_quotes(&mut self) -> &mut Self {
        self.escape_quotes = true;
        self
    }

    /// Starts a line, unless nothing has been written. Twice, it leaves a blank line.
    pub fn newline(&mut self) -> &mut Self {
        if self.started { self.markup("\n") } else { self }
    }

    /// Writes trusted text, such as our own prose, on a new line.
    pub fn line(&mut self, trusted: &str) -> &mut Self {
        self.newline().markup(trusted)
    }

    /// Writes trusted text where the line stands. Never give it input.
    #[inline]
    pub fn markup(&mut self, trusted: &str) -> &mut Self {
        if self.pending.capacity() == 0 {
            self.pending.reserve(256);
        }
        self.started = true;
        self.pending.push_str(trusted);
        self
    }

    /// Writes a number or a date where the line stands. Never give it input.
    pub fn display(&mut self, trusted: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self.markup("").pending, "{trusted}");
        self
    }

    /// Writes input where the line stands, with `&`, `<` and `>` escaped.
    pub fn escaped(&mut self, text: &str) -> &mut Self {
        self.push_escaped(text, Entities::Element)
    }

    /// Writes data where the line stands, as it is but for what [`guard`](crate::guard)
    /// escapes.
    pub fn verbatim(&mut self, text: &Text) -> &mut Self {
        self.segment(Segment::data(text, UNPLACED))
    }

    /// Like [`verbatim`](Self::verbatim), for instructions, whose variables are filled later.
    pub fn instruction(&mut self, text: &Text) -> &mut Self {
        self.segment(Segment::new(text, SegmentKind::Instruction, UNPLACED))
    }

    /// Like [`escaped`](Self::escaped), for instructions, whose variables are filled later.
    pub fn escaped_instruction(&mut self, text: &str) -> &mut Self {
        self.segment(Segment::new(escape(text), SegmentKind::EscapedInstruction, UNPLACED))
    }

    /// Like [`verbatim`](Self::verbatim), for a segment that keeps its origin and kind.
    pub fn segment(&mut self, mut segment: Segment) -> &mut Self {
        self.started = true;
        if !segment.text.is_empty() {
            self.flush();
            if let Some(text) = guarded(&segment.text, &self.holders) {
                segment.text = text;
            }
            if segment.kind != SegmentKind::Data && segment.text.may_contain("{{") {
                segment.holders = Some(Arc::new(self.holders.to_vec()));
            }
            self.segments.push(segment);
        }
        self
    }

    /// Opens an element on a new line.
    #[inline]
    pub fn tag(&mut self, name: &'static str) -> Tag<'_> {
        self.indented(0, name)
    }

    /// Opens an element on a new line, after `indent` spaces.
    #[inline]
    pub fn indented(&mut self, indent: usize, name: &'static str) -> Tag<'_> {
        let before = (self.pending.len(), self.started);
        self.newline().pad(indent).markup("<").markup(name);
        Tag { block: self, name, indent, before }
    }

    /// Lets `fill` write, and says whether it did.
    pub fn grows_by(&mut self, fill: impl FnOnce(&mut Self)) -> bool {
        let length = |block: &Self| (block.segments.segments().len(), block.pending.len());
        let before = length(self);
        fill(self);
        length(self) != before
    }

    /// The finished text, all of whose new segments come from `origin`.
    pub fn into_passage(mut self, origin: &'static str) -> Passage {
        self.flush();
        for segment in self.segments.segments_mut() {
            segment.volatile |= self.volatile;
            if segment.origin == UNPLACED {
                segment.origin = origin;
            }
        }
        self.segments
    }

    fn pad(&mut self, indent: usize) -> &mut Self {
        for _ in 0..indent {
            self.markup(" ");
        }
        self
    }

    fn push_escaped(&mut self, text: &str, entities: Entities) -> &mut Self {
        let entities = if self.escape_quotes { Entities::All } else { entities };
        push_escaped(&mut self.markup("").pending, text, entities);
        self
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            self.segments.push(Segment::data(Text::new(&self.pending), UNPLACED));
            self.pending.clear();
        }
    }
}

/// An element whose opening tag is being written.
#[must_use = "end the element with `empty`, `text`, `inline` or `lines`"]
pub struct Tag<'a> {
    block: &'a mut Block,
    name: &'static str,
    indent: usize,
    /// The block's `pending` length and `started` before the element.
    before: (usize, bool),
}

impl Tag<'_> {
    /// Adds an attribute.
    #[inline]
    pub fn attr(self, name: &'static str, value: &str) -> Self {
        self.block.markup(" ").markup(name).markup("=\"");
        self.block.push_escaped(value, Entities::Attribute).markup("\"");
        self
    }

    /// Adds an attribute unless its value is empty.
    pub fn optional(self, name: &'static str, value: &str) -> Self {
        if value.is_empty() { self } else { self.attr(name, value) }
    }

    /// Adds an attribute that is a number, a flag or a date. Never give it input.
    pub fn number(self, name: &'static str, trusted: impl Display) -> Self {
        self.block.markup(" ").markup(name).markup("=\"").display(trusted).markup("\"");
        self
    }

    /// Ends the element as `<name />`.
    #[inline]
    pub fn empty(self) {
        self.block.markup(" />");
    }

    /// Ends the element with escaped text inside, on the same line.
    pub fn text(self, text: &str) {
        self.inline(|block| {
            block.escaped(text);
        });
    }

    /// Ends the element with what `fill` writes inside, adding no line break.
    pub fn inline(self, fill: impl FnOnce(&mut Block)) {
        self.block.markup(">").holders.push(self.name);
        fill(self.block);
        self.block.holders.pop();
        self.block.markup("</").markup(self.name).markup(">");
    }

    /// Ends the element with the lines that `fill` writes, and the closing tag on its own line.
    pub fn lines(self, fill: impl FnOnce(&mut Block)) {
        let indent = self.indent;
        self.inline(|block| {
            fill(block);
            block.newline().pad(indent);
        });
    }

    /// Like [`lines`](Self::lines), but leaves the element out if `fill` writes nothing.
    pub fn lines_unless_empty(self, fill: impl FnOnce(&mut Block)) {
        let Self { block, name, indent, before } = self;
        let mut has_lines = false;
        Tag { block, name, indent, before }.lines(|block| has_lines = block.grows_by(fill));
        if !has_lines {
            block.pending.truncate(before.0);
            block.started = before.1;
        }
    }

    /// Ends the element with data on the lines between its tags.
    pub fn body(self, data: &Text) {
        self.lines(|block| {
            block.newline().verbatim(data);
        });
    }
}
