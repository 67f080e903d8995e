//! What the budget has decided for each message, and carrying that out.

use ce_core::{Context, Fact, Message, RepairKind, Text};

use super::cut_kind::Cut;
use super::form::{Keep, is_result};
use crate::report::Report;

pub(super) enum Fate {
    Whole,
    Shortened(Box<Shortened>),
    /// It goes, and the note stands for it.
    Dropped,
    /// It goes with no note, as nothing of it is missed.
    Unmissed,
}

/// A message as it would be sent.
pub(super) struct Shortened {
    pub(super) message: Message,
    pub(super) keep: Keep,
}

impl Fate {
    pub(super) fn shortened(&self) -> Option<&Shortened> {
        if let Self::Shortened(shortened) = self { Some(shortened) } else { None }
    }

    pub(super) fn is_dropped(&self) -> bool {
        matches!(self, Self::Dropped | Self::Unmissed)
    }

    fn repair(&self, whole: &Message) -> Option<(RepairKind, &'static str)> {
        use RepairKind::{MessageClipped, MessageDropped, ResultClipped, ResultMasked};
        Some(match self.shortened().map(|it| &it.keep) {
            None if self.is_dropped() => (MessageDropped, "dropped a message to fit the window"),
            None => return None,
            Some(Keep { stub: Some(_), .. }) => (ResultMasked, "replaced an old result by a stub"),
            Some(_) if is_result(whole) => (ResultClipped, "kept only part of a long result"),
            Some(Keep { reasoning: false, .. }) => (MessageClipped, "gave a step its old form"),
            Some(_) => (MessageClipped, "kept only part of a long message"),
        })
    }
}

/// The one line that stands for all dropped messages. A later kind takes an earlier one's place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DropNote {
    Steps,
    Turns,
    NewestStep,
}

impl DropNote {
    pub(super) fn text(self) -> Text {
        Text::from_static(match self {
            Self::Steps => "[Earlier steps were removed to fit the context window.]",
            Self::Turns => {
                "[Earlier messages were removed to fit the context window. The first request was dealt with.]"
            }
            Self::NewestStep => {
                "[Your last step ran, but is too large for the context window. Make fewer calls at once.]"
            }
        })
    }
}

/// The tokens that each kind of cut has saved, in the order that they were first made.
#[derive(Default)]
pub(super) struct Savings(Vec<(&'static str, usize)>);

impl Savings {
    pub(super) fn add(&mut self, cut: Cut, tokens: usize) {
        match self.0.iter_mut().find(|(name, _)| *name == cut.name()) {
            Some((_, sum)) => *sum += tokens,
            None => self.0.push((cut.name(), tokens)),
        }
    }
}

pub(super) struct Outcome {
    /// One for each message.
    pub(super) fates: Vec<Fate>,
    pub(super) note: Option<Message>,
    pub(super) savings: Savings,
}

impl Outcome {
    /// Changes the messages, and reports each change. `edges` are the steps that thrift ends with.
    pub(super) fn apply(
        self,
        context: &mut Context<'_>,
        edges: [Option<usize>; 2],
        sizes: [(&'static str, usize); 2],
    ) {
        let Self { fates, mut note, savings: Savings(savings) } = self;
        let (mut clipped, mut masked, mut dropped) = (0, 0, 0);
        let mut fates = fates.into_iter().enumerate();
        context.messages.retain_mut(|message| {
            let Some((at, fate)) = fates.next() else { return true };
            if let Some((kind, detail)) = fate.repair(message) {
                match kind {
                    RepairKind::MessageDropped => dropped += 1,
                    RepairKind::ResultMasked => masked += 1,
                    _ => clipped += 1,
                }
                context.metadata.repairs.report(kind, &message.id, Text::from_static(detail));
            }
            match fate {
                Fate::Whole => {}
                Fate::Shortened(shortened) => *message = shortened.message,
                Fate::Dropped => return note.take().map(|note| *message = note).is_some(),
                Fate::Unmissed => return false,
            }
            message.trace.is_edge |= edges.contains(&Some(at));
            true
        });
        let counts = [("clipped", clipped), ("masked", masked), ("dropped", dropped)];
        context.metadata.set("budget", Fact::Counts([&sizes[..], &counts].concat()));
        if !savings.is_empty() {
            context.metadata.set("budgetSaved", Fact::Counts(savings));
        }
    }
}
