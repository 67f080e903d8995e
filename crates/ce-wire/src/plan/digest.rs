//! The digest of the start of a prompt, which bound thinking is checked against.
//!
//! It covers the tools and the blocks as they are sent, less thinking and cache markers, each as
//! `serde_json` would write it, so that the spelling of stored JSON does not count. Stored replays
//! hold these digests: changing what is hashed drops their thinking.

use std::sync::LazyLock;

use ce_core::Text;
use ce_core::json::Writer;
use memchr::memmem::Finder;
use twox_hash::XxHash3_128;

use super::respell::respell;
use super::{Plan, PlannedBlock};
use crate::profile::WriteEntry;

pub(super) struct Hasher<'p, 'a> {
    plan: &'p Plan<'a>,
    write: WriteEntry,
    /// How many entries are hashed. Absent until the tools are.
    hashed: Option<usize>,
    state: XxHash3_128,
    written: Vec<u8>,
    respelt: Vec<u8>,
}

impl<'p, 'a> Hasher<'p, 'a> {
    pub(super) fn new(plan: &'p Plan<'a>, write: WriteEntry) -> Self {
        let (written, respelt) = (Vec::with_capacity(1 << 13), Vec::new());
        Self { plan, write, hashed: None, state: XxHash3_128::default(), written, respelt }
    }

    /// The digest of all that comes before an entry. Each call must ask for no less than the last.
    pub(super) fn digest_before(&mut self, end: usize) -> Text {
        let (plan, write) = (self.plan, self.write);
        if self.hashed.is_none() {
            self.add_start();
        }
        let start = self.hashed.replace(end).unwrap_or(0);
        for entry in plan.entries.get(start..end).unwrap_or_default() {
            let is_raw = |block: &PlannedBlock<'_>| match block {
                PlannedBlock::Text(_, span) => span.is_some(),
                other => other.call().is_some() || other.opaque().is_some(),
            };
            self.add(entry.role.as_str(), plan.blocks(entry).iter().any(is_raw), |writer| {
                writer.array(|writer| write(plan, entry, writer));
            });
        }
        format!("xxh3:{:032x}", self.state.finish_128()).into()
    }

    fn add_start(&mut self) {
        let plan = self.plan;
        for tool in &plan.tools.offered {
            self.add("tool", true, |writer| (plan.rules.target.api().write_tool)(tool, writer));
        }
        if !plan.tools.as_given.is_empty() || plan.params.tools.is_some() {
            self.add("tools", true, |writer| _ = writer.value(&plan.tools.as_given));
        }
        if let Some(given) = plan.params.get("system") {
            self.add("system", true, |writer| _ = writer.value(given));
        }
    }

    /// Only JSON that passes through raw, and two escapes, can be spelt in more than one way.
    fn add(&mut self, label: &str, has_raw_json: bool, write: impl FnOnce(&mut Writer<'_>)) {
        static ESCAPES: LazyLock<[Finder<'static>; 2]> =
            LazyLock::new(|| ["\\u", "\\/"].map(Finder::new));
        self.written.clear();
        write(&mut Writer::new(&mut self.written));
        self.state.write(label.as_bytes());
        if has_raw_json || ESCAPES.iter().any(|escape| escape.find(&self.written).is_some()) {
            respell(&self.written, &mut self.respelt);
            self.state.write(&self.respelt);
        } else {
            self.state.write(&self.written);
        }
    }
}
