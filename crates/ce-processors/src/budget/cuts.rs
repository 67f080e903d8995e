//! The cuts, in the order that they are tried.

use std::ops::Range;

use ce_core::{Message, Role};

use super::Thrift;
use super::form::is_result;
use super::groups::{Group, Standing, is_kept};
use super::ledger::{Clip, Shortened};
use super::short_forms::Shown;
use super::walk::Walk;

/// The bytes that old text beside a call keeps, and old arguments.
const OLD_TEXT: usize = 300;
const OLD_ARGUMENTS: usize = 1_000;
/// A result of this many tokens says more than its stub would save.
const SHORT_RESULT: usize = 40;

const STEPS_DROPPED: &str = "[Earlier steps were removed to fit the context window.]";
const TURNS_DROPPED: &str =
    "[Earlier messages were removed to fit the context window. The first request was dealt with.]";

/// A name, and what it does to one group of the past.
type Cut = (&'static str, fn(&mut Walk<'_>, &Group));

/// Each goes through the past, oldest first, and the next is used only if it did not get halfway to
/// the goal. The newest step and injected data come after them all.
const CUTS: [Cut; 7] = [
    ("long messages", |walk, group| walk.clip_all(group.range.clone(), walk.largest, 0)),
    ("old forms", |walk, group| {
        for (at, form) in walk.old_forms(group) {
            walk.ledger.accept(at, form);
        }
    }),
    ("old arguments and uploads", |walk, group| walk.clip_old(group, OLD_ARGUMENTS)),
    ("old arguments and uploads", |walk, group| walk.clip_old(group, 0)),
    ("dropped steps", |walk, group| walk.drop_if(Standing::Step, group, STEPS_DROPPED)),
    ("dropped turns", |walk, group| walk.drop_if(Standing::Said, group, TURNS_DROPPED)),
    ("dropped steps", |walk, group| walk.drop_if(Standing::KeptStep, group, STEPS_DROPPED)),
];
const LONG_MESSAGES: usize = 0;
pub(super) const OLD_FORMS: usize = 1;
const TURNS: usize = 5;

/// How many groups of the past each cut has been through.
pub(super) type Progress = [usize; CUTS.len()];

impl Walk<'_> {
    /// Makes the first four kinds of cut, and clips the newest step. `by_injection` says that the
    /// history may fit by itself.
    pub(super) fn cut_if_over(&mut self, by_injection: bool) {
        let limit = self.limit();
        self.calls.peak = self.calls.peak.max(self.corrected(self.size()));
        self.calls.was_over |= self.size() > limit;
        // A call that cannot fit was never made, so nothing is lost for its sake.
        if self.size() <= limit || self.uncuttable() > limit {
            return;
        }
        self.move_edge();
        self.clip_hopeless_data(limit);
        if self.size() <= limit {
            return;
        }
        let newest = Self::loose(self.newest.as_ref());
        for (rank, (name, cut)) in CUTS.into_iter().enumerate() {
            let Aim { goal, enough } = self.aim(limit, by_injection);
            self.ledger.cut = name;
            while (self.size() > goal || rank == TURNS && self.is_inside_a_turn())
                && let Some(group) = self.past.get(self.progress[rank]).cloned()
            {
                self.progress[rank] += 1;
                if group.standing != Standing::Fixed {
                    cut(self, &group);
                }
            }
            if rank == LONG_MESSAGES && self.size() > enough {
                self.clip_all(newest.clone(), self.largest, 1);
            }
            if self.size() <= self.aim(limit, by_injection).enough {
                break;
            }
        }
        self.clip_newest(limit);
    }

    fn aim(&self, limit: usize, by_injection: bool) -> Aim {
        let (beside, newest) = (self.beside_the_history(), self.newest_tokens());
        // What the newest step will lose anyway is no reason to cut the past.
        let excess = if beside + newest > limit {
            newest.saturating_sub(self.newest_share(limit))
        } else {
            0
        };
        // If little can be cut at all, half of what can.
        let goal = (limit / 20 * 13).max(limit.midpoint((beside + newest - excess).min(limit)));
        // Until the history is over by itself, each call cuts as much, and so at the same place.
        let slack = if by_injection {
            self.size().saturating_sub(limit).min((limit - goal) / 2)
        } else {
            0
        };
        Aim { goal: goal + excess + slack, enough: limit.midpoint(goal + slack) + excess }
    }

    /// The size of all that only the last cuts reach, but for the newest step.
    fn beside_the_history(&self) -> usize {
        self.uncuttable() + self.data_tokens(&self.staying, self.wrapped_question())
    }

    /// The question, if its wrapper counts by now and may be cut.
    fn wrapped_question(&self) -> Option<usize> {
        Self::loose(self.question.as_ref()).next().filter(|_| self.late == 0)
    }

    /// Data that could not fit beside an empty history is clipped whatever else goes, so it is
    /// clipped first and leaves the history some room.
    fn clip_hopeless_data(&mut self, limit: usize) {
        let (staying, question) = (self.staying.clone(), self.wrapped_question());
        self.ledger.cut = "injected data";
        let room = limit.saturating_sub(self.fixed);
        if self.data_tokens(&staying, None) > room {
            self.share(&staying, None, room / 2);
        }
        let room = limit.saturating_sub(self.uncuttable());
        if self.data_tokens(&[], question) > room {
            self.share(&[], question, room / 2);
        }
    }

    fn newest_tokens(&self) -> usize {
        self.ledger.tokens(Self::loose(self.newest.as_ref()))
    }

    /// What a newest step that cannot fit may take. Data gives way to the start of it.
    fn newest_share(&self, limit: usize) -> usize {
        let room = limit.saturating_sub(self.beside_the_history());
        (room / 4 * 3).max(limit.saturating_sub(self.uncuttable()) / 4)
    }

    /// Whether part of a turn that has ended is dropped, and its question is not.
    fn is_inside_a_turn(&self) -> bool {
        let (done, rest) = self.past.split_at(self.progress[TURNS]);
        let has_ended = || {
            self.question
                .as_ref()
                .zip(rest.first())
                .is_some_and(|(now, next)| next.range.start < now.range.start)
        };
        done.last().is_some_and(|last| !last.is_question) && has_ended()
    }

    fn clip_all(&mut self, range: Range<usize>, allowed: usize, least_media: usize) {
        for at in range {
            for part in [Clip::Text, Clip::Arguments, Clip::Media(least_media)] {
                self.ledger.clip(at, part, allowed);
            }
        }
    }

    /// The old form of each message in a group, where that is shorter.
    pub(super) fn old_forms(&mut self, group: &Group) -> Vec<(usize, Shortened)> {
        let Self { ledger, shown, keep_tools, .. } = self;
        let (all, fitting) = (&ledger.messages[group.range.clone()], ledger.fitting);
        let is_step = matches!(group.standing, Standing::Step | Standing::KeptStep);
        let mut forms = Vec::new();
        for (offset, at) in group.range.clone().enumerate() {
            let message: &Message = &all[offset];
            let form = if group.standing == Standing::Superseded {
                ledger.trial_without(at)
            } else if is_result(message) {
                let is_long = ledger.text_tokens(at) > SHORT_RESULT
                    || message.content.parts().len() > 1
                    || message.content.passages().next().is_none();
                let stub = (is_long && !is_kept(all, offset, keep_tools))
                    .then(|| shown.stub(ledger.current(at), &ledger.handle(at), fitting.forms));
                stub.and_then(|stub| {
                    ledger.trial(at, |keep| (keep.stub, keep.media) = (Some(stub), 0))
                })
            } else if is_step || message.role == Role::Assistant {
                ledger.trial(at, |keep| {
                    (keep.reasoning, keep.media) = (false, 0);
                    keep.words = keep.words.min(if is_step { OLD_TEXT } else { usize::MAX });
                    if fitting.budget.thrift == Thrift::Lean {
                        keep.arguments = keep.arguments.min(OLD_ARGUMENTS);
                    }
                })
            } else {
                None
            };
            if is_step {
                shown
                    .add(form.as_ref().map_or(ledger.current(at), |it| &it.message), fitting.forms);
            }
            forms.extend(form.map(|form| (at, form)));
        }
        forms
    }

    fn clip_old(&mut self, group: &Group, bytes: usize) {
        let first = &self.ledger.messages[group.range.start];
        if !(first.calls.is_empty() && first.content.parts().is_empty()) {
            self.ledger.shorten(group.range.start, |keep| {
                (keep.arguments, keep.media) = (keep.arguments.min(bytes), 0)
            });
        }
    }

    fn drop_if(&mut self, standing: Standing, group: &Group, note: &'static str) {
        if let Some(gone) = self
            .ledger
            .trial_without(group.range.start)
            .filter(|_| group.standing == Standing::Superseded)
        {
            self.ledger.accept(group.range.start, gone);
        } else if group.standing == standing {
            let is_in_this_turn =
                self.question.as_ref().is_none_or(|it| it.range.start < group.range.start);
            self.ledger
                .drop_all(group.range.clone(), if is_in_this_turn { STEPS_DROPPED } else { note });
            self.shown = Shown::default();
        }
    }

    fn clip_newest(&mut self, limit: usize) {
        let (newest, tokens) = (Self::loose(self.newest.as_ref()), self.newest_tokens());
        let room = (limit + tokens).saturating_sub(self.size()).max(self.newest_share(limit));
        if tokens <= room {
            return;
        }
        self.ledger.cut = "the newest step";
        let old = self.ledger.trial(newest.start, |keep| keep.reasoning = false);
        if let Some(old) = old.filter(|old| self.ledger.saving(newest.start, old) > room / 2) {
            self.ledger.accept(newest.start, old);
        }
        self.share(&newest.collect::<Vec<_>>(), None, room);
    }

    /// Clips injected data. If even that is not enough, all goes that can. Unlike the others, these
    /// cuts last only while they are needed.
    pub(super) fn cut_what_stays(&mut self) {
        let (limit, staying) = (self.limit(), self.staying.clone());
        if self.size() <= limit {
            return;
        }
        let (newest, question) = (Self::loose(self.newest.as_ref()), self.wrapped_question());
        self.ledger.cut = "injected data";
        let others = self.size() - self.data_tokens(&staying, question);
        // In coarse steps, so that it is the same from one call to the next.
        let (room, unit) = (limit.saturating_sub(others), limit / 16 + 1);
        self.share(&staying, question, if room > 2 * unit { room - room % unit } else { room });

        self.ledger.cut = "the last resort";
        let all = [newest.clone()].into_iter().chain(staying.iter().rev().map(|&at| at..at + 1));
        let room = (limit + self.newest_tokens()).saturating_sub(self.size());
        self.share(&newest.collect::<Vec<_>>(), None, room);
        for range in all.filter(|range| !range.is_empty()) {
            if self.size() > limit {
                self.ledger.drop_all(range, STEPS_DROPPED);
            }
        }
        if self.size() > limit {
            self.ledger.drop_note();
        }
        if let Some(at) = question.filter(|_| self.size() > limit) {
            self.ledger.shorten(at, |keep| keep.wrapper = false);
        }
    }

    fn data_tokens(&self, messages: &[usize], question: Option<usize>) -> usize {
        let whole = messages.iter().map(|&at| self.ledger.tokens(at..at + 1));
        whole.chain(question.map(|at| self.ledger.wrapper_tokens(at))).sum()
    }

    /// Clips messages, and a question's wrapper, to one size: the largest that lets them fit `room`.
    fn share(&mut self, messages: &[usize], question: Option<usize>, room: usize) {
        let mut sizes: Vec<_> = messages.iter().map(|&at| self.data_tokens(&[at], None)).collect();
        sizes.push(self.data_tokens(&[], question));
        sizes.sort_unstable();
        // What a small one does not use of its share goes to the rest.
        let (mut left, mut each) = (room, 0);
        for (done, size) in sizes.iter().enumerate() {
            each = left / (sizes.len() - done);
            left -= each.min(*size);
        }
        while self.data_tokens(messages, question) > room {
            messages.iter().for_each(|&at| self.clip_all(at..at + 1, each, 0));
            question.into_iter().for_each(|at| self.ledger.clip(at, Clip::Data, each));
            if each == 0 {
                break;
            }
            each = each * 3 / 4;
        }
    }
}

/// Sizes of the prompt: where a cut stops, and where the next kind is not needed.
struct Aim {
    goal: usize,
    enough: usize,
}
