//! A message as the budget sends it, which depends only on the stored one and on what it may keep.

use std::ops::Range;

use ce_core::{Content, Form, Message, Part, Passage, Role, STORED, Segment, SegmentKind, Text};
use ce_slots::wrapper;

use super::arguments;
use super::clip::{ClipNote, clip, spliced};
use crate::TextMemo;

/// What a message may keep. A cut only ever lowers these.
#[derive(Clone)]
pub(super) struct Keep {
    /// Bytes of its own text.
    pub(super) words: usize,
    /// Bytes of the data in its wrapper.
    pub(super) data: usize,
    /// The wrapper itself. Without it, the message's own text stays whole.
    pub(super) wrapper: bool,
    /// Bytes of each call's arguments.
    pub(super) arguments: usize,
    /// Images and other media.
    pub(super) media: usize,
    /// Reasoning, and what a provider's own tools did.
    pub(super) reasoning: bool,
    /// What stands for all of a result.
    pub(super) stub: Option<Text>,
}

impl Keep {
    pub(super) const ALL: Self = Self {
        words: usize::MAX,
        data: usize::MAX,
        wrapper: true,
        arguments: usize::MAX,
        media: usize::MAX,
        reasoning: true,
        stub: None,
    };

    pub(super) fn apply(
        &self,
        whole: &Message,
        memo: &TextMemo,
        clip_note: ClipNote<'_>,
    ) -> Message {
        let mut message = whole.clone();
        message.trace.form = if self.reasoning { Form::Clipped } else { Form::Old };
        if !self.wrapper {
            for text in message.content.passages_mut() {
                text.split_off(wrapper::words_range(text).end);
            }
        } else if let Some(text) = self.text(whole, clip_note) {
            set_text(&mut message.content, text);
        }
        if let Content::Parts(parts) = &mut message.content {
            self.remove_parts(parts, clip_note.step);
            if let [Part::Text { text, .. }] = &mut parts[..] {
                message.content = std::mem::take(text).into();
            }
        }
        for call in &mut message.calls {
            call.arguments = arguments::clipped(&call.arguments, self.arguments, memo);
            if !self.reasoning {
                call.thought_signature = Text::EMPTY;
            }
        }
        message.reasoning.take_if(|_| !self.reasoning);
        message
    }

    /// All of its text as one passage, if that changes.
    fn text(&self, message: &Message, clip_note: ClipNote<'_>) -> Option<Passage> {
        let mut text = joined(&message.content);
        let words = words(&text, message);
        if let Some(stub) = &self.stub {
            return Some(spliced(&text, words, [Segment::data(stub, clip_note.step)]));
        }
        let lost_data = wrapper::data_range(&text)
            .is_some_and(|data| clip(&mut text, data, self.data, clip_note));
        (clip(&mut text, words, self.words, clip_note) || lost_data).then_some(text)
    }

    fn remove_parts(&self, parts: &mut Vec<Part>, step: &'static str) {
        let mut media = 0;
        parts.retain(|part| {
            media += usize::from(part.is_media());
            match part {
                Part::Text { .. } => true,
                _ if part.is_media() => media <= self.media,
                _ => self.reasoning,
            }
        });
        if media > self.media && self.stub.is_none() {
            let note =
                format!("[{} of {media} attachments removed to save space.]", media - self.media);
            parts.push(Passage::from(Segment::data(note, step)).into());
        }
    }
}

/// Whether the message is a result, also one that is sent as a user message.
pub(super) fn is_result(message: &Message) -> bool {
    message.role == Role::Tool || message.trace.stored_role == Role::Tool
}

/// The segments before the wrapper, or those inside the tags around another agent's result.
fn words(text: &Passage, message: &Message) -> Range<usize> {
    let (segments, is_own) =
        (text.segments(), |segment: &Segment| segment.kind == SegmentKind::Stored);
    if message.role == Role::Tool || !is_result(message) {
        return wrapper::words_range(text);
    }
    let start = segments.iter().position(is_own).unwrap_or(0);
    start..segments.iter().rposition(is_own).map_or(0, |last| last + 1)
}

fn joined(content: &Content) -> Passage {
    let mut passages = content.passages();
    let mut text = passages.next().cloned().unwrap_or_default();
    for next in passages {
        text.push(Segment::new(Text::from_static("\n"), SegmentKind::Stored, STORED));
        text.extend(next.clone());
    }
    text
}

/// Puts `text` where the first text was, and removes the others.
fn set_text(content: &mut Content, text: Passage) {
    let Content::Parts(parts) = content else { return *content = text.into() };
    let at = parts.iter().position(|part| part.passage().is_some()).unwrap_or(0);
    parts.retain(|part| part.passage().is_none());
    parts.insert(at, text.into());
}
