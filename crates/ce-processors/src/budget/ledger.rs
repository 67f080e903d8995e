//! What each message costs, kept up to date as the budget shortens and drops them.

use std::ops::Range;

use ce_core::{Context, Fact, Kind, Message, Passage, Place, RepairKind, Segment, Text};

use super::Fitting;
use super::clip::Noting;
use super::correction::scaled;
use super::form::{Keep, is_result};
use crate::engine_tools::EngineTool;
use crate::recall_id::recall_id;
use crate::report::Report;

/// A message as it would be sent.
pub(super) struct Shortened {
    pub(super) message: Message,
    keep: Keep,
    /// With all that the target adds.
    size: usize,
}

struct Entry {
    /// With all that the target adds.
    size: usize,
    shortened: Option<Box<Shortened>>,
    is_dropped: bool,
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
    pub(super) fitting: &'a Fitting<'a>,
    /// What the request costs with no message, and the tools' part of that.
    pub(super) base: usize,
    pub(super) tools: usize,
    /// The name of the cut that is being made.
    pub(super) cut: &'static str,
    pub(super) step: &'static str,
    /// Whether `recall` is offered.
    has_recall: bool,
    total: usize,
    cuts: Cuts,
}

/// What is to be done to the messages.
pub(super) struct Cuts {
    entries: Vec<Entry>,
    /// What stands for the dropped messages, and its size.
    note: Option<(Message, usize)>,
    saved: Vec<(&'static str, usize)>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(context: &'a Context<'_>, fitting: &'a Fitting<'a>) -> Self {
        let Fitting { counter, costs, .. } = *fitting;
        let entry =
            |message| Entry { size: measure(message, fitting), shortened: None, is_dropped: false };
        let entries: Vec<_> = context.messages.iter().map(entry).collect();
        let tools = context.tools.iter().map(|tool| costs.tool(tool, counter)).sum::<usize>();
        let base = tools + costs.request(!context.tools.is_empty(), counter);
        Self {
            messages: &context.messages,
            fitting,
            base,
            tools,
            cut: "",
            step: context.step(),
            has_recall: context
                .engine_tools
                .own
                .iter()
                .any(|name| name == EngineTool::Recall.name()),
            total: base + entries.iter().map(|entry| entry.size).sum::<usize>(),
            cuts: Cuts { entries, note: None, saved: Vec::new() },
        }
    }

    /// The size of the whole prompt.
    pub(super) fn total(&self) -> usize {
        self.total
    }

    pub(super) fn tokens(&self, range: Range<usize>) -> usize {
        self.cuts.entries[range].iter().map(|entry| entry.size).sum()
    }

    pub(super) fn text_tokens(&self, at: usize) -> usize {
        if self.is_dropped(at) {
            0
        } else {
            self.fitting.counter.count_content(&self.current(at).content)
        }
    }

    /// The tokens of a message's wrapper.
    pub(super) fn wrapper_tokens(&self, at: usize) -> usize {
        let count = |passage: &Passage| {
            let words = &passage.segments()[..passage.position(Kind::WrapperStart)?];
            let counter = self.fitting.counter;
            let own = counter.count_joined(&mut words.iter().map(|segment| &segment.text));
            Some(counter.count_passage(passage).saturating_sub(own))
        };
        self.current(at).content.passages().filter_map(count).sum()
    }

    /// A message as it would now be sent.
    pub(super) fn current(&self, at: usize) -> &Message {
        self.cuts.entries[at].shortened.as_ref().map_or(&self.messages[at], |it| &it.message)
    }

    pub(super) fn is_dropped(&self, at: usize) -> bool {
        self.cuts.entries[at].is_dropped
    }

    /// The message if it kept less, unless that saves nothing.
    pub(super) fn trial(&self, at: usize, lower: impl FnOnce(&mut Keep)) -> Option<Shortened> {
        let entry = Some(&self.cuts.entries[at]).filter(|entry| !entry.is_dropped)?;
        let mut keep = entry.shortened.as_ref().map_or(Keep::ALL, |it| it.keep.clone());
        lower(&mut keep);
        let noting = Noting { step: self.step, handle: &self.handle(at) };
        let message = keep.apply(&self.messages[at], self.fitting.memo, noting);
        let size = measure(&message, self.fitting);
        (size < entry.size).then_some(Shortened { message, keep, size })
    }

    /// The same for a message that goes with no note, as nothing of it is missed.
    pub(super) fn trial_without(&self, at: usize) -> Option<Shortened> {
        (!self.is_dropped(at)).then(|| Shortened {
            message: Message::default(),
            keep: Keep::ALL,
            size: 0,
        })
    }

    /// How a note tells the model to get a message back, if it can.
    pub(super) fn handle(&self, at: usize) -> Text {
        let id = self.has_recall.then(|| recall_id(&self.messages[at])).filter(|id| !id.is_empty());
        id.map(|id| format!("; recall id {id}").into()).unwrap_or_default()
    }

    pub(super) fn saving(&self, at: usize, shortened: &Shortened) -> usize {
        self.cuts.entries[at].size.saturating_sub(shortened.size)
    }

    pub(super) fn accept(&mut self, at: usize, shortened: Shortened) {
        self.resize(at, shortened.size);
        self.cuts.entries[at].is_dropped = shortened.size == 0;
        self.cuts.entries[at].shortened = Some(Box::new(shortened));
    }

    pub(super) fn shorten(&mut self, at: usize, lower: impl FnOnce(&mut Keep)) {
        if let Some(shortened) = self.trial(at, lower) {
            self.accept(at, shortened);
        }
    }

    /// Brings one part of a message down to `allowed` tokens, or as near as it goes.
    pub(super) fn clip(&mut self, at: usize, part: Clip, allowed: usize) {
        let mut kept = usize::MAX;
        while kept > 0 && self.cuts.entries[at].size > allowed {
            let (tokens, extent) = self.extent(at, part);
            if tokens <= allowed {
                break;
            }
            // Aiming a little low makes the second try the last, however uneven the text.
            kept = scaled(extent.min(kept), allowed * 15, tokens * 16).saturating_sub(1);
            self.shorten(at, |keep| match part {
                Clip::Text => (keep.words, keep.data) = (keep.words.min(kept), keep.data.min(kept)),
                Clip::Data => keep.data = keep.data.min(kept),
                Clip::Arguments => keep.arguments = keep.arguments.min(kept),
                Clip::Media(least) => keep.media = keep.media.min(kept.max(least)),
            });
        }
    }

    /// A part's tokens, and its size in the unit that [`Keep`] has for it.
    fn extent(&self, at: usize, part: Clip) -> (usize, usize) {
        let (message, size) = (self.current(at), self.cuts.entries[at].size);
        let bytes = || message.content.passages().flat_map(Passage::texts).map(|it| it.len()).sum();
        let arguments = message.calls.iter().map(|call| &call.arguments);
        match part {
            Clip::Text => (self.text_tokens(at), bytes()),
            Clip::Data => (self.wrapper_tokens(at), bytes()),
            Clip::Arguments => (
                arguments.clone().map(|it| self.fitting.counter.count_text(it)).sum(),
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

    /// Drops messages, for which one line stands: the latest `note` that was given.
    pub(super) fn drop_all(&mut self, range: Range<usize>, note: &'static str) {
        for at in range {
            self.resize(at, 0);
            self.cuts.entries[at].is_dropped = true;
        }
        if self.cuts.note.as_ref().is_none_or(|(old, _)| old.content.text().len() < note.len()) {
            let note = Message::user(Segment::data(Text::from_static(note), self.step));
            let tokens = measure(&note, self.fitting);
            self.drop_note();
            self.total += tokens;
            self.cuts.note = Some((note.made_by(self.step, Place::Added), tokens));
        }
    }

    pub(super) fn drop_note(&mut self) {
        self.total -= self.cuts.note.take().map_or(0, |(_, tokens)| tokens);
    }

    fn resize(&mut self, at: usize, size: usize) {
        let old = std::mem::replace(&mut self.cuts.entries[at].size, size);
        self.total = self.total - old + size;
        let (saved, tokens) = (&mut self.cuts.saved, old.saturating_sub(size));
        match saved.iter_mut().find(|(cut, _)| *cut == self.cut) {
            Some((_, sum)) => *sum += tokens,
            None => saved.push((self.cut, tokens)),
        }
    }

    pub(super) fn close(self) -> Cuts {
        self.cuts
    }
}

fn measure(message: &Message, Fitting { counter, costs, .. }: &Fitting<'_>) -> usize {
    costs.whole(message, *counter)
}

impl Cuts {
    /// Changes the messages, and reports each change. `edges` are the steps that thrift ends with.
    pub(super) fn apply(
        mut self,
        context: &mut Context<'_>,
        edges: [Option<usize>; 2],
        sizes: [(&'static str, usize); 2],
    ) {
        let mut counts = [("clipped", 0), ("masked", 0), ("dropped", 0)];
        let mut entries = self.entries.into_iter().enumerate();
        context.messages.retain_mut(|message| {
            let Some((at, entry)) = entries.next() else { return true };
            if let Some((count, kind, detail)) = entry.repair(message) {
                counts[count].1 += 1;
                context.metadata.repairs.report(kind, &message.id, Text::from_static(detail));
            }
            if entry.is_dropped {
                // Not where an old copy of a block was, which may be long before what is missed.
                let is_silent = entry.shortened.is_some_and(|it| it.size == 0);
                return self
                    .note
                    .take_if(|_| !is_silent)
                    .map(|(note, _)| *message = note)
                    .is_some();
            }
            if let Some(shortened) = entry.shortened {
                *message = shortened.message;
            }
            message.trace.is_edge |= edges.contains(&Some(at));
            true
        });
        context.metadata.set("budget", Fact::Counts([&sizes[..], &counts].concat()));
        if !self.saved.is_empty() {
            context.metadata.set("budgetSaved", Fact::Counts(self.saved));
        }
    }
}

impl Entry {
    /// Which count it adds to, and how it is reported.
    fn repair(&self, whole: &Message) -> Option<(usize, RepairKind, &'static str)> {
        use RepairKind::{MessageClipped, MessageDropped, ResultClipped, ResultMasked};
        Some(match self.shortened.as_ref().map(|it| &it.keep) {
            _ if self.is_dropped => (2, MessageDropped, "dropped a message to fit the window"),
            None => return None,
            Some(Keep { stub: Some(_), .. }) => {
                (1, ResultMasked, "replaced an old result by a stub")
            }
            Some(_) if is_result(whole) => (0, ResultClipped, "kept only part of a long result"),
            Some(Keep { reasoning: false, .. }) => (0, MessageClipped, "gave a step its old form"),
            Some(_) => (0, MessageClipped, "kept only part of a long message"),
        })
    }
}
