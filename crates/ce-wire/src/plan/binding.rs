//! Bound thinking: signatures that hold only while all before them is unchanged.
//!
//! A digest covers the tools and the blocks as they are sent, less thinking and cache markers. Each
//! is parsed and written again first, so that the spelling of stored JSON does not count. Stored
//! replays hold these digests: changing what is hashed drops their thinking.

use std::ops::Range;

use ce_core::Text;
use ce_core::json::Writer;
use md5::{Digest, Md5};
use serde_json::Value;

use super::{Block, Entry, Plan};
use crate::body::anthropic;

/// A turn that had signed thinking.
pub(super) struct Link {
    /// The turn's blocks. Empty if its thinking is lost.
    pub(super) blocks: Range<usize>,
    pub(super) prefix: Text,
    pub(super) is_bound: bool,
    pub(super) message_id: Text,
}

struct Hasher {
    md5: Md5,
    scratch: Vec<u8>,
}

impl Hasher {
    fn new(plan: &Plan<'_>) -> Self {
        let mut hasher = Self { md5: Md5::new(), scratch: Vec::new() };
        for tool in &plan.tools.offered {
            hasher.add("tool", |writer| anthropic::write_tool(tool, None, writer));
        }
        for key in ["tools", "system"] {
            if let Some(given) = plan.params.get(key) {
                hasher.add(key, |writer| _ = writer.value(given));
            }
        }
        hasher
    }

    fn add_entry(&mut self, plan: &Plan<'_>, entry: &Entry<'_>) {
        self.add(entry.role.as_str(), |writer| {
            writer.array(|writer| anthropic::write_blocks(plan, entry, None, false, writer));
        });
    }

    fn add(&mut self, label: &str, write: impl FnOnce(&mut Writer<'_>)) {
        self.scratch.clear();
        write(&mut Writer::new(&mut self.scratch));
        self.md5.update(label);
        match serde_json::from_slice::<Value>(&self.scratch) {
            Ok(value) => self.md5.update(value.to_string()),
            Err(_) => self.md5.update(&self.scratch),
        }
    }

    fn digest(&self) -> Text {
        format!("{:032x}", u128::from_be_bytes(self.md5.clone().finalize().into())).into()
    }
}

impl Plan<'_> {
    /// The digest that the thinking in a reply to this plan is bound to.
    pub(crate) fn digest(&self) -> Text {
        let mut hasher = Hasher::new(self);
        self.entries.iter().for_each(|entry| hasher.add_entry(self, entry));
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
        let mut hasher = None;
        let mut entries = self.entries.iter();
        let holds = |link: &Link| {
            if link.blocks.is_empty() || link.prefix.is_empty() {
                return !(link.blocks.is_empty() || link.is_bound);
            }
            let hasher = hasher.get_or_insert_with(|| Hasher::new(self));
            while let [entry, rest @ ..] = entries.as_slice()
                && entry.blocks != link.blocks
            {
                hasher.add_entry(self, entry);
                entries = rest.iter();
            }
            hasher.digest() == link.prefix
        };
        self.links.iter().map(holds).collect()
    }
}
