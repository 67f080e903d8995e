//! What each message costs, kept up to date as the budget shortens and drops them.

use std::cell::OnceCell;
use std::ops::Range;

use ce_core::{Context, Message, Passage, Place, Segment, Text};
use ce_slots::wrapper;

use super::BudgetSetup;
use super::clip::ClipNote;
use super::correction::scaled;
use super::cut_kind::Cut;
use super::form::Keep;
use super::outcome::{DropNote, Fate, Outcome, Savings, Shortened};
use crate::engine_tools::EngineTool;
use crate::recall_id::recall_id;

/// A message's fate, or one that it could have, and what it then costs.
pub(super) struct Entry {
    fate: Fate,
    /// With all that the target adds.
    size: usize,
    /// Every step after a question asks for its wrapper's tokens.
    wrapper: OnceCell<usize>,
}

impl Entry {
    fn new(fate: Fate, size: usize) -> Self {
        Self { fate, size, wrapper: OnceCell::new() }
    }

    /// The message as it would be sent, if it is shortened.
    pub(super) fn message(&self) -> Option<&Message> {
        self.fate.shortened().map(|it| &it.message)
    }
}

/// What can be clipped, each by itself.
#[derive(Clone, Copy)]
pub(super) enum Clip {
    Text,
    /// Only the inside of the wrapper.
    Data,
    Arguments,
    /// Down to this many.
    Media(usize),
}

pub(super) struct Ledger<'a> {
    /// The messages as they came.
    pub(super) messages: &'a [Message],
    pub(super) setup: &'a BudgetSetup<'a>,
    /// What the request costs with no message, and the tools' part of that.
    pub(super) base: usize,
    pub(super) tools: usize,
    pub(super) step: &'static str,
    /// Whether `recall` is offered.
    has_recall: bool,
    total: usize,
    entries: Vec<Entry>,
    /// What stands for the dropped messages, and its size.
    note: Option<(DropNote, usize)>,
    savings: Savings,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(context: &'a Context<'_>, setup: &'a BudgetSetup<'a>) -> Self {
        let BudgetSetup { counter, costs, .. } = *setup;
        let entry = |message| Entry::new(Fate::Whole, measure(message, setup));
        let entries: Vec<_> = context.messages.iter().map(entry).collect();
        let tools = context.tools.iter().map(|tool| costs.tool(tool, counter)).sum::<usize>();
        let base = tools + costs.request(!context.tools.is_empty(), counter);
        Self {
            messages: &context.messages,
            setup,
            base,
            tools,
            step: context.step(),
            has_recall: context
                .engine_tools
                .own
                .iter()
                .any(|name| name == EngineTool::Recall.name()),
            total: base + entries.iter().map(|entry| entry.size).sum::<usize>(),
            entries,
            note: None,
            savings: Savings::default(),
        }
    }

    /// The size of the whole prompt.
    pub(super) fn total(&self) -> usize {
        self.total
    }

    pub(super) fn tokens(&self, range: Range<usize>) -> usize {
        self.entries[range].iter().map(|entry| entry.size).sum()
    }

    pub(super) fn text_tokens(&self, at: usize) -> usize {
        if self.is_dropped(at) {
            0
        } else {
            self.setup.counter.count_content(&self.current(at).content)
        }
    }

    /// The tokens of a message's wrapper.
    pub(super) fn wrapper_tokens(&self, at: usize) -> usize {
        let count = |passage: &Passage| {
            let (words, rest) = passage.segments().split_at(wrapper::words_range(passage).end);
            let counter = self.setup.counter;
            let own = || counter.count_joined(&mut words.iter().map(|segment| &segment.text));
            if rest.is_empty() { 0 } else { counter.count_passage(passage).saturating_sub(own()) }
        };
        *self.entries[at]
            .wrapper
            .get_or_init(|| self.current(at).content.passages().map(count).sum())
    }

    /// A message as it would now be sent.
    pub(super) fn current(&self, at: usize) -> &Message {
        self.entries[at].message().unwrap_or(&self.messages[at])
    }

    pub(super) fn is_dropped(&self, at: usize) -> bool {
        self.entries[at].fate.is_dropped()
    }

    /// The message if it kept less, unless that saves nothing.
    pub(super) fn trial(&self, at: usize, lower: impl FnOnce(&mut Keep)) -> Option<Entry> {
        let entry = Some(&self.entries[at]).filter(|entry| !entry.fate.is_dropped())?;
        let mut keep = entry.fate.shortened().map_or(Keep::ALL, |it| it.keep.clone());
        lower(&mut keep);
        let clip_note = ClipNote { step: self.step, handle: &self.handle(at) };
        let message = keep.apply(&self.messages[at], self.setup.memo, clip_note);
        match measure(&message, self.setup) {
            size if size >= entry.size => None,
            0 => self.trial_without(at),
            size => Some(Entry::new(Fate::Shortened(Box::new(Shortened { message, keep })), size)),
        }
    }

    /// The same for a message that goes with no note, as nothing of it is missed.
    pub(super) fn trial_without(&self, at: usize) -> Option<Entry> {
        (!self.is_dropped(at)).then(|| Entry::new(Fate::Unmissed, 0))
    }

    /// How a note tells the model to get a message back, if it can.
    pub(super) fn handle(&self, at: usize) -> Text {
        let id = self.has_recall.then(|| recall_id(&self.messages[at])).filter(|id| !id.is_empty());
        id.map(|id| format!("; recall id {id}").into()).unwrap_or_default()
    }

    pub(super) fn saving(&self, at: usize, trial: &Entry) -> usize {
        self.entries[at].size.saturating_sub(trial.size)
    }

    pub(super) fn accept(&mut self, cut: Cut, at: usize, trial: Entry) {
        self.savings.add(cut, self.saving(at, &trial));
        self.total = self.total - self.entries[at].size + trial.size;
        self.entries[at] = trial;
    }

    pub(super) fn shorten(&mut self, cut: Cut, at: usize, lower: impl FnOnce(&mut Keep)) {
        if let Some(trial) = self.trial(at, lower) {
            self.accept(cut, at, trial);
        }
    }

    /// Brings one part of a message down to `allowed` tokens, or as near as it goes.
    pub(super) fn clip(&mut self, cut: Cut, at: usize, part: Clip, allowed: usize) {
        let mut kept = usize::MAX;
        while kept > 0 && self.entries[at].size > allowed {
            let (tokens, extent) = self.extent(at, part);
            if tokens <= allowed {
                break;
            }
            // Aiming a little low makes the second try the last, however uneven the text.
            kept = scaled(extent.min(kept), allowed * 15, tokens * 16).saturating_sub(1);
            self.shorten(cut, at, |keep| match part {
                Clip::Text => (keep.words, keep.data) = (keep.words.min(kept), keep.data.min(kept)),
                Clip::Data => keep.data = keep.data.min(kept),
                Clip::Arguments => keep.arguments = keep.arguments.min(kept),
                Clip::Media(least) => keep.media = keep.media.min(kept.max(least)),
            });
        }
    }

    /// A part's tokens, and its size in the unit that [`Keep`] has for it.
    fn extent(&self, at: usize, part: Clip) -> (usize, usize) {
        let (message, size) = (self.current(at), self.entries[at].size);
        let bytes = || message.content.passages().flat_map(Passage::texts).map(|it| it.len()).sum();
        let arguments = message.calls.iter().map(|call| &call.arguments);
        match part {
            Clip::Text => (self.text_tokens(at), bytes()),
            Clip::Data => (self.wrapper_tokens(at), bytes()),
            Clip::Arguments => (
                arguments.clone().map(|it| self.setup.counter.count_text(it)).sum(),
                arguments.map(|it| it.len()).max().unwrap_or(0),
            ),
            Clip::Media(_) => {
                match message.content.parts().iter().filter(|it| it.is_media()).count() {
                    0 => (0, 0),
                    count => (size.saturating_sub(self.text_tokens(at)), count),
                }
            }
        }
    }

    /// Drops messages, for which one line stands.
    pub(super) fn drop_all(&mut self, cut: Cut, range: Range<usize>, note: DropNote) {
        for at in range {
            if !self.is_dropped(at) {
                self.accept(cut, at, Entry::new(Fate::Dropped, 0));
            }
        }
        if self.note.is_none_or(|(old, _)| old < note) {
            let tokens = measure(&self.message_of(note), self.setup);
            self.drop_note();
            self.total += tokens;
            self.note = Some((note, tokens));
        }
    }

    pub(super) fn drop_note(&mut self) {
        self.total -= self.note.take().map_or(0, |(_, tokens)| tokens);
    }

    fn message_of(&self, note: DropNote) -> Message {
        Message::user(Segment::data(note.text(), self.step))
    }

    pub(super) fn close(self) -> Outcome {
        let note =
            self.note.map(|(note, _)| self.message_of(note).made_by(self.step, Place::Added));
        let fates = self.entries.into_iter().map(|entry| entry.fate).collect();
        Outcome { fates, note, savings: self.savings }
    }
}

fn measure(message: &Message, BudgetSetup { counter, costs, .. }: &BudgetSetup<'_>) -> usize {
    costs.whole(message, *counter)
}
