//! The stored message that a reply's blocks make.

use ce_core::{Content, Message, MessageMetadata, Part, Passage, Reasoning, Text, ToolCall};
use foldhash::{HashMap, HashSet};

use super::draft::PARAGRAPH;
use super::piece::{Body, Gathered, Piece, Written};
use crate::replay::{Item, Replay, TextBlock, Thought};

/// An assistant's turn, sorted into what a message has fields for and the order of it all.
#[derive(Default)]
pub(super) struct Assembled {
    text: Gathered,
    /// Whether the newest span has only whitespace.
    ends_blank: bool,
    media: Vec<Part>,
    /// Each with its arguments.
    pub(super) calls: Vec<(Written, Text)>,
    items: Vec<Item>,
}

impl Assembled {
    pub(super) fn new(pieces: Vec<Piece>) -> Self {
        let mut turn = Self::default();
        for Piece { body, text, is_apart } in pieces {
            let item = match body {
                Body::Text(span) => turn.add_text(span, &text.to_text(), is_apart),
                Body::Thought(mut thought) => {
                    if thought.texts().next().is_none() {
                        thought.text = text.to_text();
                    }
                    (thought != Thought::default()).then_some(Item::Thought(thought))
                }
                Body::Call(call) => {
                    let is_plain =
                        call.called.kind.is_empty() && call.called.other_members.is_none();
                    let item =
                        if is_plain { Item::Call } else { Item::Called(call.called.clone()) };
                    turn.calls.push((call, text.to_text()));
                    Some(item)
                }
                Body::Media(part, other_members) => {
                    turn.media.push(part);
                    Some(Item::Media(other_members))
                }
                Body::Opaque(opaque) => Some(Item::Opaque(opaque)),
                Body::Nothing => None,
            };
            turn.items.extend(item);
        }
        turn
    }

    /// Neighbours join unless citations keep them apart. Blank text joins anyway, or it is refused.
    fn add_text(&mut self, mut span: TextBlock, text: &Text, is_apart: bool) -> Option<Item> {
        if text.is_empty() && span.signature.is_empty() && (is_apart || span.citations.is_empty()) {
            return None;
        }
        if is_apart && !(self.text.is_empty() || text.is_empty()) {
            self.text.push(&PARAGRAPH);
        }
        span.start = self.text.as_str().len();
        self.text.push(text);
        span.end = self.text.as_str().len();
        let (is_blank, is_uncited) = (text.is_blank(), span.citations.is_empty());
        match self.items.last_mut() {
            Some(Item::Text(last))
                if !is_apart
                    && last.signature.is_empty()
                    && (is_blank || self.ends_blank || is_uncited && last.citations.is_empty()) =>
            {
                (last.end, last.signature) = (span.end, span.signature);
                last.citations.append(&mut span.citations);
                self.ends_blank &= is_blank;
                None
            }
            _ => {
                self.ends_blank = is_blank;
                Some(Item::Text(span))
            }
        }
    }

    /// Two halves in one message cannot be parted, so only those that reach out of it keep their
    /// ids. `open` is what earlier messages asked, and afterwards what this one does too.
    pub(super) fn pair_opaque_blocks(&mut self, open: &mut HashSet<Text>) {
        let mut asking = HashMap::<Text, &mut Text>::default();
        for item in &mut self.items {
            let Item::Opaque(opaque) = item else { continue };
            if let Some(asks) = asking.remove(&opaque.answers) {
                *asks = Text::EMPTY;
            }
            if !open.remove(&opaque.answers) {
                opaque.answers = Text::EMPTY;
            }
            if !opaque.asks.is_empty() {
                asking.insert(opaque.asks.clone(), &mut opaque.asks);
            }
        }
        open.extend(asking.into_keys());
    }

    pub(super) fn text(&self) -> Text {
        self.text.to_text()
    }

    pub(super) fn thoughts(&self) -> impl Iterator<Item = &Thought> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Thought(thought) = item { Some(thought) } else { None })
    }

    pub(super) fn has_opaque_blocks(&self) -> bool {
        self.items.iter().any(|item| matches!(item, Item::Opaque(_)))
    }

    /// All the reasoning as text. A signature is kept beside it only if it signs just that.
    fn reasoning(&self) -> Option<Reasoning> {
        let texts: Vec<&str> = self.thoughts().flat_map(Thought::texts).map(Text::as_str).collect();
        let mut reasoning = Reasoning::new(texts.join(&PARAGRAPH));
        if let [only] = self.thoughts().collect::<Vec<_>>()[..]
            && !only.redacted
        {
            reasoning.signature = only.signature.clone();
        }
        (!reasoning.is_blank()).then_some(reasoning)
    }

    /// Whether the message alone gives the reply back: at most a thought, then text, then calls.
    /// Where any part can be signed, a message's `reasoning.signature` is taken for a part's.
    pub(super) fn is_plain(&self, signs_parts: bool) -> bool {
        let mut rest = self.items.as_slice();
        if let [Item::Thought(thought), after @ ..] = rest
            && *thought == Thought::new(&thought.text, &thought.signature)
            && !(signs_parts && thought.is_signed())
        {
            rest = after;
        }
        if let [Item::Text(span), after @ ..] = rest
            && span.is_plain()
        {
            rest = after;
        }
        rest.iter().all(|item| *item == Item::Call)
    }

    pub(super) fn into_message(
        self,
        mut replay: Replay,
        calls: Vec<ToolCall>,
        signs_parts: bool,
    ) -> Message {
        let reasoning = self.reasoning().map(Box::new);
        let mut content = Content::from(Passage::from(self.text()));
        if !self.is_plain(signs_parts) {
            replay.items = self.items;
        }
        if !self.media.is_empty() {
            content = content.into_parts().into_iter().chain(self.media).collect::<Vec<_>>().into();
        }
        let mut metadata = Box::<MessageMetadata>::default();
        metadata.replay = Some(replay.stored());
        Message { calls, reasoning, metadata: Some(metadata), ..Message::assistant(content) }
    }
}
