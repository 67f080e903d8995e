//! The cost of each message, kept up to date as the budget changes them.

use std::mem::{replace, take};

use ce_core::{
    Content, Context, CountTokens, Message, Passage, Place, RepairKind, Segment, TargetCosts, Text,
};

use super::OverBudget;
use super::clip::{Body, is_result};

const STUB: &str = "[Old result removed to save space.]";
const NOTE: &str = "[Earlier messages were removed to fit the context window.]";

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Whole,
    Clipped,
    Masked,
    Dropped,
}

struct Entry {
    /// Its text parts.
    text: usize,
    /// All that the target sends for it.
    total: usize,
    state: State,
}

pub(super) struct Ledger<'a, 'c> {
    context: &'a mut Context<'c>,
    counter: &'a dyn CountTokens,
    costs: &'a dyn TargetCosts,
    entries: Vec<Entry>,
    /// The text of each clipped result as it was, so that a second clip says what is really missing.
    originals: foldhash::HashMap<usize, Body>,
    tools: usize,
    total: usize,
    /// The line that stands for dropped messages, once there are any.
    note: Option<Message>,
}

impl<'a, 'c> Ledger<'a, 'c> {
    pub(super) fn new(
        context: &'a mut Context<'c>,
        counter: &'a dyn CountTokens,
        costs: &'a dyn TargetCosts,
    ) -> Self {
        let entries: Vec<_> =
            context.messages.iter().map(|m| measure(m, State::Whole, counter, costs)).collect();
        let tools = context.tools.iter().map(|tool| costs.tool(tool, counter)).sum();
        let total =
            costs.request(counter) + tools + entries.iter().map(|entry| entry.total).sum::<usize>();
        Self {
            context,
            counter,
            costs,
            entries,
            originals: foldhash::HashMap::default(),
            tools,
            total,
            note: None,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn messages(&self) -> &[Message] {
        &self.context.messages
    }

    /// The size of the whole prompt.
    pub(super) fn total(&self) -> usize {
        self.total
    }

    pub(super) fn tokens(&self, at: usize) -> usize {
        self.entries[at].total
    }

    /// How much of a message may be different in the next call.
    pub(super) fn volatile_tokens(&self, at: usize) -> usize {
        let message = &self.messages()[at];
        if message.trace.place == Place::Tail {
            return self.tokens(at);
        }
        let passages =
            message.content.passages().filter(|p| p.segments().iter().any(|s| s.volatile));
        let volatile = passages.map(|passage| {
            let mut stable = passage.segments().iter().filter(|s| !s.volatile).map(|s| &s.text);
            self.counter
                .count_passage(passage)
                .saturating_sub(self.counter.count_joined(&mut stable))
        });
        volatile.sum()
    }

    /// The size of a result's text.
    pub(super) fn result_tokens(&self, at: usize) -> Option<usize> {
        is_result(&self.messages()[at]).then_some(self.entries[at].text)
    }

    /// Shortens a result's text to `allowed` tokens, or to the line alone if even that is more.
    pub(super) fn clip(&mut self, at: usize, allowed: usize) {
        let Some(mut tokens) = self.result_tokens(at).filter(|&tokens| tokens > allowed) else {
            return;
        };
        let message = &self.context.messages[at];
        let body = self.originals.remove(&at).unwrap_or_else(|| Body::of(message));
        let mut keep = body
            .len()
            .min(message.content.passages().flat_map(Passage::texts).map(|t| t.len()).sum());
        let mut content = Content::Absent;
        while tokens > allowed && keep > 0 {
            // Aiming a little low makes the second try the last, however uneven the text.
            keep = usize::try_from(keep as u128 * allowed as u128 * 15 / (tokens as u128 * 16))
                .unwrap_or(0);
            content = body.clipped(keep, self.context.step());
            tokens = text_tokens(&content, self.counter);
        }
        if tokens < self.entries[at].text {
            self.replace_if_smaller(at, content, State::Clipped);
        }
        self.originals.insert(at, body);
    }

    /// Puts a stub in place of a result, if that is shorter.
    pub(super) fn mask(&mut self, at: usize) {
        if self.entries[at].state != State::Dropped {
            let content = Body::of(&self.messages()[at])
                .masked(Segment::data(Text::from_static(STUB), self.context.step()));
            self.replace_if_smaller(at, content, State::Masked);
        }
    }

    pub(super) fn drop_message(&mut self, at: usize) {
        self.total -= take(&mut self.entries[at].total);
        self.entries[at].state = State::Dropped;
        if self.note.is_none() {
            let step = self.context.step();
            let note = Message::user(Segment::data(Text::from_static(NOTE), step))
                .made_by(step, Place::Added);
            self.total += measure(&note, State::Whole, self.counter, self.costs).total;
            self.note = Some(note);
        }
    }

    fn replace_if_smaller(&mut self, at: usize, content: Content, state: State) {
        let message = &mut self.context.messages[at];
        let old = replace(&mut message.content, content);
        let entry = measure(message, state, self.counter, self.costs);
        if entry.total < self.entries[at].total {
            self.total -= self.entries[at].total - entry.total;
            self.entries[at] = entry;
        } else {
            message.content = old;
        }
    }

    /// Removes the dropped messages and reports every cut, or says why the prompt does not fit.
    pub(super) fn close(mut self, limit: usize) -> Result<(), OverBudget> {
        if self.total > limit {
            return Err(self.over_budget(limit));
        }
        let (mut clipped, mut masked, mut dropped) = (0, 0, 0);
        for (at, entry) in self.entries.iter().enumerate() {
            let (count, kind, detail) = match entry.state {
                State::Whole => continue,
                State::Clipped => (
                    &mut clipped,
                    RepairKind::ResultClipped,
                    "kept only the head and tail of a long result",
                ),
                State::Masked => (
                    &mut masked,
                    RepairKind::ResultMasked,
                    "replaced an old result by a stub, to fit the window",
                ),
                State::Dropped => (
                    &mut dropped,
                    RepairKind::MessageDropped,
                    "dropped an old message to fit the window",
                ),
            };
            *count += 1;
            let id = self.context.messages[at].id.clone();
            self.context.repair(kind, &id, detail);
        }
        let mut entries = self.entries.iter();
        self.context.messages.retain_mut(|message| {
            entries.next().is_none_or(|entry| entry.state != State::Dropped)
                || self.note.take().map(|note| *message = note).is_some()
        });
        let counts = [
            ("limit", limit),
            ("tokens", self.total),
            ("clipped", clipped),
            ("masked", masked),
            ("dropped", dropped),
        ];
        self.context.metadata.set("budget", counts);
        Ok(())
    }

    fn over_budget(&self, limit: usize) -> OverBudget {
        let largest = (0..self.len())
            .max_by_key(|&at| self.tokens(at))
            .filter(|&at| self.tokens(at) >= self.tools);
        let (largest, largest_tokens) = match largest {
            Some(at) => (describe(&self.messages()[at]), self.tokens(at)),
            None => ("the tool definitions".to_owned(), self.tools),
        };
        OverBudget { limit, tokens: self.total, largest, largest_tokens }
    }
}

fn text_tokens(content: &Content, counter: &dyn CountTokens) -> usize {
    content.passages().map(|passage| counter.count_passage(passage)).sum()
}

fn measure(
    message: &Message,
    state: State,
    counter: &dyn CountTokens,
    costs: &dyn TargetCosts,
) -> Entry {
    let text = text_tokens(&message.content, counter);
    Entry { text, total: text + costs.message(message, counter), state }
}

fn describe(message: &Message) -> String {
    let role = message.role.as_str();
    match (message.trace.index, message.id.non_empty()) {
        (Some(index), Some(id)) => format!("the {role} message {id:?} at messages[{index}]"),
        (Some(index), None) => format!("the {role} message at messages[{index}]"),
        (None, _) => format!("the injected {role} message that {} began", message.trace.origin),
    }
}
