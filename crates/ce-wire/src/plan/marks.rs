//! Where cache markers go.

use ce_core::Role;

use super::{Entry, Plan, Provenance};
use crate::CacheTtl;
use crate::profile::MarkRules;

impl Plan<'_> {
    /// Gives out the markers that are allowed, in order of need. The caller's own come first.
    /// `tail_stays` says that the next call will send the tail again.
    pub(super) fn place_marks(&mut self, tail_stays: bool) {
        let Some(rules) = &self.rules.profile.marks else { return };
        let newest = self.last_markable(self.entries.len(), rules);
        let is_tail = |it: &Entry<'_>| {
            it.origin == Provenance::Tail && (rules.takes)(it.role, self.blocks(it))
        };
        let tail = self.entries.iter().rposition(is_tail).filter(|_| tail_stays);
        let edges = (0..self.entries.len()).filter(|&at| self.entries[at].is_edge);
        let edges: Vec<_> = edges.map(|at| self.last_markable(at + 1, rules)).collect();
        let system = self.last_markable(self.split_system().0.len(), rules);
        let previous = newest.and_then(|newest| self.previous_mark(newest, rules));

        let given;
        (given, self.lifetimes) =
            self.params.own_marks(self.rules.target, !self.split_system().0.is_empty());
        let mut left = rules.most.saturating_sub(given);
        for at in [tail, newest].into_iter().chain(edges).chain([system, previous]).flatten() {
            if left > 0 && !std::mem::replace(&mut self.entries[at].marked, true) {
                left -= 1;
            }
        }
        self.are_tools_marked = rules.on_tools && left > 0;
    }

    /// The lifetime of the marker at the end of an entry, if it has one.
    pub(crate) fn mark_after(&self, entry: &Entry<'_>) -> Option<CacheTtl> {
        entry.marked.then_some(self.lifetimes.on_messages)
    }

    /// The same after the prompt's tools.
    pub(crate) fn mark_after_tools(&self) -> Option<CacheTtl> {
        self.are_tools_marked.then_some(self.lifetimes.on_tools)
    }

    fn last_markable(&self, before: usize, rules: &MarkRules) -> Option<usize> {
        self.entries[..before].iter().rposition(|entry| {
            matches!(entry.origin, Provenance::History | Provenance::Added | Provenance::Settled)
                && (rules.takes)(entry.role, self.blocks(entry))
        })
    }

    /// Where the call that gave the newest assistant turn had its last marker, if it needs another.
    fn previous_mark(&self, newest: usize, rules: &MarkRules) -> Option<usize> {
        let is_reply = |e: &Entry<'_>| e.role == Role::Assistant && e.origin == Provenance::History;
        let reply = self.entries[..=newest].iter().rposition(is_reply)?;
        let previous = self.last_markable(reply, rules)?;
        // A run of calls may count as one block; counting each costs only a spare marker.
        let since = self.entries[previous + 1..=newest].iter();
        let distance: usize =
            since.map(|e| if e.role == Role::Tool { 1 } else { e.blocks.len() }).sum();
        (distance >= rules.look_back).then_some(previous)
    }
}
