//! The cuts, in the order that they are tried.

use std::ops::Range;

use super::groups::{Group, Standing};
use super::ledger::Clip;
use super::old_forms::OLD_ARGUMENTS;
use super::stubs::Shown;
use super::walk::Walk;

pub(super) const STEPS_DROPPED: &str = "[Earlier steps were removed to fit the context window.]";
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
    pub(super) fn wrapped_question(&self) -> Option<usize> {
        Self::loose(self.question.as_ref()).next().filter(|_| self.late == 0)
    }

    pub(super) fn newest_tokens(&self) -> usize {
        self.ledger.tokens(Self::loose(self.newest.as_ref()))
    }

    /// What a newest step that cannot fit may take. Data gives way to the start of it.
    pub(super) fn newest_share(&self, limit: usize) -> usize {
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

    pub(super) fn clip_all(&mut self, range: Range<usize>, allowed: usize, least_media: usize) {
        for at in range {
            for part in [Clip::Text, Clip::Arguments, Clip::Media(least_media)] {
                self.ledger.clip(at, part, allowed);
            }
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
}

/// Sizes of the prompt: where a cut stops, and where the next kind is not needed.
struct Aim {
    goal: usize,
    enough: usize,
}
