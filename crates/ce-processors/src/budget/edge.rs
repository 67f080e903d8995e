//! Giving old forms before the window is full, when that pays.
//!
//! Leaving old steps whole costs a little on every call, and shortening them rewrites the cache
//! once. So the *edge* before which steps are old moves when the first has added up to the second.

use super::Thrift;
use super::cut_kind::Cut;
use super::groups::Standing;
use super::walk::Walk;

/// How many of the newest steps stay whole.
const FRESH_STEPS: usize = 5;
/// Keeps the search for them short in a history of only questions.
const LOOK_BACK: usize = 64;

impl Walk<'_> {
    /// Called after each group, with its size and whether the model is called next.
    pub(super) fn be_thrifty(&mut self, is_call: bool, tokens: usize) {
        if self.ledger.setup.budget.thrift == Thrift::Off {
            return;
        }
        if is_call {
            self.prepare_forms(tokens);
            if self.rent.pay() {
                self.move_edge();
            }
        }
        self.rent.add_cached(tokens);
    }

    fn prepare_forms(&mut self, uncached: usize) {
        let steps = self
            .past
            .iter()
            .enumerate()
            .rev()
            .take(LOOK_BACK)
            .filter(|(_, group)| group.is_reply());
        let fresh = FRESH_STEPS - usize::from(self.newest.is_some());
        let end = steps.map(|(index, _)| index + 1).nth(fresh).unwrap_or(0);
        for index in self.rent.reach().max(self.progress[Cut::OldForms])..end {
            let group = self.past[index].clone();
            // A copy before the edge would take more of the cache with it than it saves.
            let is_behind =
                group.standing == Standing::Superseded && Some(group.range.start) < self.edge();
            let forms = if group.standing == Standing::Fixed || is_behind {
                Vec::new()
            } else {
                self.old_forms(&group)
            };
            let saving = forms.iter().map(|(at, form)| self.ledger.saving(*at, form)).sum();
            self.rent.add_forms(index + 1, forms, saving, |first| {
                let reached = self.newest.iter().chain(&self.question).map(|it| it.range.end).max();
                self.ledger.tokens(first..reached.unwrap_or(first)).saturating_sub(uncached)
            });
        }
    }

    pub(super) fn move_edge(&mut self) {
        let moved_from = self.edge();
        self.progress[Cut::OldForms] = self.progress[Cut::OldForms].max(self.rent.reach());
        for (at, form) in self.rent.reset(moved_from) {
            self.ledger.accept(Cut::Thrift, at, form);
        }
    }

    /// The first message of the last old step.
    fn edge(&self) -> Option<usize> {
        let old = self.past[..self.progress[Cut::OldForms]]
            .iter()
            .rev()
            .take(LOOK_BACK)
            .find(|it| it.is_reply());
        old.map(|group| group.range.start).filter(|&at| !self.ledger.is_dropped(at))
    }

    /// Where cache markers go: at the edge, and where the cache has it if it has just moved.
    pub(super) fn edges(&self) -> [Option<usize>; 2] {
        let is_on = self.ledger.setup.budget.thrift != Thrift::Off;
        [self.rent.moved_from(), self.edge()].map(|edge| edge.filter(|_| is_on))
    }
}
