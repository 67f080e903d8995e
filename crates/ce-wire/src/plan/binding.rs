//! Bound thinking: signatures that hold only while all before them is unchanged.

use ce_core::{RepairKind, Text};
use foldhash::HashMap;

use super::Plan;
use super::digest::Hasher;

/// A turn that had signed thinking.
pub(super) struct Link {
    /// Where the turn's blocks start. Absent if its thinking is lost.
    pub(super) start: Option<usize>,
    pub(super) prefix: Text,
    pub(super) is_bound: bool,
    pub(super) message_id: Text,
}

impl Plan<'_> {
    /// Keeps the newest unbroken run of turns whose signatures hold. Thinking may be missing from
    /// the start or the end, but not from the middle. The same pass over the prompt gives its digest.
    pub(super) fn settle_bound_thoughts(&mut self, wants_digest: bool) {
        let Some(write) = self.rules.profile.reasoning.binding else { return };
        let binds = self.rules.model.bound_thinking;
        if !(binds && wants_digest || self.links.iter().any(|link| link.is_bound)) {
            return;
        }
        let links = std::mem::take(&mut self.links);
        let starts = self.entries.iter().map(|entry| entry.blocks.start);
        let by_start: HashMap<usize, usize> =
            if links.is_empty() { HashMap::default() } else { starts.zip(0..).collect() };
        let entry_of = |link: &Link| by_start.get(&link.start?).copied();

        let mut hasher = Hasher::new(self, write);
        let holds = |link: &Link| match entry_of(link) {
            Some(entry) if !link.prefix.is_empty() => hasher.digest_before(entry) == link.prefix,
            entry => entry.is_some() && !link.is_bound,
        };
        let holds: Vec<bool> = links.iter().map(holds).collect();
        if binds {
            self.digest = hasher.digest_before(self.entries.len());
        }

        let end = holds.iter().rposition(|&holds| holds).map_or(0, |last| last + 1);
        let start = holds[..end].iter().rposition(|&holds| !holds).map_or(0, |broken| broken + 1);
        for (index, link) in links.iter().enumerate() {
            if let Some(entry) = entry_of(link).filter(|_| !(start..end).contains(&index)) {
                self.remove_blocks(entry, |_, block| block.thought().is_some());
                let detail = Text::from_static(if link.prefix.is_empty() && link.is_bound {
                    "the thinking is bound to its prompt, and only a reply that we read says which"
                } else {
                    "the thinking is bound to a prompt that has changed"
                });
                self.report(RepairKind::ReasoningDropped, &link.message_id, detail);
            }
        }
    }
}
