//! Where cache markers go.

use ce_core::Role;

use super::{Entry, Origin, Plan};
use crate::CacheTtl;
use crate::profile::MarkRules;

impl Plan<'_> {
    /// Marks at most three entries: the end of the system text, the end of what the next call will
    /// repeat, and the end of what the last call wrote.
    pub(super) fn place_marks(&mut self) {
        let Some(rules) = &self.rules.profile.marks else { return };
        let leading = self.split_system().0.len();
        let newest = self.last_markable(self.entries.len(), rules);
        let previous = newest.and_then(|newest| self.previous_mark(newest, rules));
        for at in [self.last_markable(leading, rules), previous, newest].into_iter().flatten() {
            self.entries[at].marked = true;
        }
    }

    /// The lifetime of the marker at the end of an entry, if it has one.
    pub(crate) fn mark_after(&self, entry: &Entry<'_>) -> Option<CacheTtl> {
        entry.marked.then_some(self.params.cache_ttl)
    }

    /// The same after the prompt's tools. Four are allowed, and the caller's own take this one's place.
    pub(crate) fn mark_after_tools(&self) -> Option<CacheTtl> {
        let is_taken = self.rules.profile.marks.as_ref().is_some_and(|rules| rules.on_tools);
        (is_taken && !self.params.has_own_mark).then_some(self.params.cache_ttl)
    }

    fn last_markable(&self, before: usize, rules: &MarkRules) -> Option<usize> {
        self.entries[..before].iter().rposition(|entry| {
            matches!(entry.origin, Origin::History | Origin::Added)
                && (rules.takes)(entry.role, self.blocks(entry))
        })
    }

    /// Where the call that gave the newest assistant turn had its last marker, if it needs another.
    fn previous_mark(&self, newest: usize, rules: &MarkRules) -> Option<usize> {
        let is_reply = |e: &Entry<'_>| e.role == Role::Assistant && e.origin == Origin::History;
        let reply = self.entries[..=newest].iter().rposition(is_reply)?;
        let previous = self.last_markable(reply, rules)?;
        // A run of calls may count as one block; counting each costs only a spare marker.
        let since = self.entries[previous + 1..=newest].iter();
        let distance: usize =
            since.map(|e| if e.role == Role::Tool { 1 } else { e.blocks.len() }).sum();
        (distance >= rules.look_back).then_some(previous)
    }
}
