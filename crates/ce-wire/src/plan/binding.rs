//! Bound thinking: signatures that hold only while all before them is unchanged.

use std::ops::Range;

use ce_core::Text;

use super::digest::{Algorithm, Hasher};
use super::{Block, Plan};

/// A turn that had signed thinking.
pub(super) struct Link {
    /// The turn's blocks. Empty if its thinking is lost.
    pub(super) blocks: Range<usize>,
    pub(super) prefix: Text,
    pub(super) is_bound: bool,
    pub(super) message_id: Text,
}

impl Plan<'_> {
    /// The digest that the thinking in a reply to this plan is bound to.
    pub(crate) fn digest(&self) -> Text {
        let mut hasher = Hasher::new(self, Algorithm::Xxh3);
        hasher.add_while(|_| true);
        hasher.digest()
    }

    /// Keeps the newest unbroken run of turns whose signatures hold. Thinking may be missing from
    /// the start or the end, but not from the middle.
    pub(super) fn withhold_unbound_thoughts(&mut self) {
        if !self.links.iter().any(|link| link.is_bound) {
            return;
        }
        let holds = self.which_links_hold();
        let end = holds.iter().rposition(|&holds| holds).map_or(0, |last| last + 1);
        let start = holds[..end].iter().rposition(|&holds| !holds).map_or(0, |broken| broken + 1);
        for (index, link) in std::mem::take(&mut self.links).into_iter().enumerate() {
            if (start..end).contains(&index) || link.blocks.is_empty() {
                continue;
            }
            let thoughts = self.blocks[link.blocks].iter_mut().filter(|b| b.thought().is_some());
            thoughts.for_each(|block| *block = Block::Withheld);
            let detail = "the thinking is bound to a prompt that has changed";
            self.report("reasoning_dropped", &link.message_id, detail);
        }
    }

    fn which_links_hold(&self) -> Vec<bool> {
        let mut hashers = [None, None];
        let holds = |link: &Link| {
            if link.blocks.is_empty() || link.prefix.is_empty() {
                return !(link.blocks.is_empty() || link.is_bound);
            }
            let algorithm = Algorithm::of(&link.prefix);
            let hasher =
                hashers[algorithm as usize].get_or_insert_with(|| Hasher::new(self, algorithm));
            hasher.add_while(|entry| entry.blocks != link.blocks);
            hasher.digest() == link.prefix
        };
        self.links.iter().map(holds).collect()
    }
}
