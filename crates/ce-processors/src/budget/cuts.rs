//! The cuts, in the order that they are tried.

use std::ops::Range;

use super::cut_kind::Cut;
use super::groups::{Group, Standing};
use super::ledger::Clip;
use super::old_forms::OLD_ARGUMENTS;
use super::outcome::DropNote;
use super::stubs::Shown;
use super::walk::Walk;

/// What a cut does to one group of the past.
type Make = fn(&mut Walk<'_>, Cut, &Group);

/// Each goes through the past, oldest first, and the next is used only if it did not get halfway to
/// the goal. The newest step and injected data come after them all.
const CUTS: [(Cut, Make); 7] = [
    (Cut::LongMessages, |walk, cut, group| {
        walk.clip_all(cut, group.range.clone(), walk.largest, 0);
    }),
    (Cut::OldForms, |walk, cut, group| {
        for (at, form) in walk.old_forms(group) {
            walk.ledger.accept(cut, at, form);
        }
    }),
    (Cut::OldArguments, |walk, cut, group| walk.clip_old(cut, group, OLD_ARGUMENTS)),
    (Cut::AllArguments, |walk, cut, group| walk.clip_old(cut, group, 0)),
    (Cut::Steps, |walk, cut, group| walk.drop_if(cut, Standing::Step, group)),
    (Cut::Turns, |walk, cut, group| walk.drop_if(cut, Standing::Said, group)),
    (Cut::KeptSteps, |walk, cut, group| walk.drop_if(cut, Standing::KeptStep, group)),
];

impl Walk<'_> {
    /// Cuts the past, and then clips the newest step. `by_injection` says that the history may fit
    /// by itself.
    pub(super) fn cut_if_over(&mut self, by_injection: bool) {
        let limit = self.limit();
        self.calls.see(self.corrected(self.size()), self.size() > limit);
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
        for (cut, make) in CUTS {
            let Aim { goal, enough } = self.aim(limit, by_injection);
            while (self.size() > goal || cut == Cut::Turns && self.is_inside_a_turn())
                && let Some(group) = self.past.get(self.progress[cut]).cloned()
            {
                self.progress[cut] += 1;
                if group.standing != Standing::Fixed {
                    make(self, cut, &group);
                }
            }
            if cut == Cut::LongMessages && self.size() > enough {
                self.clip_all(cut, newest.clone(), self.largest, 1);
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
        let (done, rest) = self.past.split_at(self.progress[Cut::Turns]);
        let has_ended = || {
            self.question
                .as_ref()
                .zip(rest.first())
                .is_some_and(|(now, next)| next.range.start < now.range.start)
        };
        done.last().is_some_and(|last| !last.is_question) && has_ended()
    }

    pub(super) fn clip_all(
        &mut self,
        cut: Cut,
        range: Range<usize>,
        allowed: usize,
        least_media: usize,
    ) {
        for at in range {
            for part in [Clip::Text, Clip::Arguments, Clip::Media(least_media)] {
                self.ledger.clip(cut, at, part, allowed);
            }
        }
    }

    fn drop_if(&mut self, cut: Cut, standing: Standing, group: &Group) {
        let start = group.range.start;
        if let Some(gone) =
            self.ledger.trial_without(start).filter(|_| group.standing == Standing::Superseded)
        {
            self.ledger.accept(cut, start, gone);
        } else if group.standing == standing {
            let has_ended = self.question.as_ref().is_some_and(|it| it.range.start >= start);
            let note =
                if cut == Cut::Turns && has_ended { DropNote::Turns } else { DropNote::Steps };
            self.ledger.drop_all(cut, group.range.clone(), note);
            self.shown = Shown::default();
        }
    }
}

/// Sizes of the prompt: where a cut stops, and where the next kind is not needed.
struct Aim {
    goal: usize,
    enough: usize,
}
