//! Where cache markers go.

use ce_core::Role;

use super::{Entry, Origin, Plan};
use crate::Target;

/// How many blocks Anthropic searches from a marker, the marked one included.
const LOOK_BACK: usize = 20;

impl Plan<'_> {
    /// Marks at most three entries: the end of the system text, the end of what the next call will
    /// repeat, and the end of what the last call wrote.
    pub(super) fn place_marks(&mut self) {
        let leading = self.split_system().0.len();
        let newest = self.last_markable(self.entries.len());
        let previous = newest.and_then(|newest| self.previous_mark(newest));
        for at in [self.last_markable(leading), previous, newest].into_iter().flatten() {
            self.entries[at].marked = true;
        }
    }

    fn last_markable(&self, before: usize) -> Option<usize> {
        let takes_mark = |entry: &Entry<'_>| match (entry.role, self.rules.target) {
            (Role::Assistant, Target::OpenAiResponses) => false,
            (Role::Assistant, Target::OpenAiChat) => {
                self.blocks(entry).iter().any(|b| b.words().is_some())
            }
            _ => true,
        };
        let lasts = |entry: &Entry<'_>| matches!(entry.origin, Origin::History | Origin::Added);
        self.entries[..before].iter().rposition(|entry| lasts(entry) && takes_mark(entry))
    }

    /// Where the call that gave the newest assistant turn had its last marker, if it needs another.
    fn previous_mark(&self, newest: usize) -> Option<usize> {
        let is_reply = |e: &Entry<'_>| e.role == Role::Assistant && e.origin == Origin::History;
        let previous = self.last_markable(self.entries[..=newest].iter().rposition(is_reply)?)?;
        // A run of calls may count as one block; counting each costs only a spare marker.
        let since = self.entries[previous + 1..=newest].iter();
        let distance: usize =
            since.map(|e| if e.role == Role::Tool { 1 } else { e.blocks.len() }).sum();
        // OpenAI looks only where there are markers.
        (self.rules.target != Target::Anthropic || distance >= LOOK_BACK).then_some(previous)
    }
}
