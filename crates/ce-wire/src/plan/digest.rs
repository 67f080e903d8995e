//! The digest of the start of a prompt, which bound thinking is checked against.
//!
//! It covers the tools and the blocks as they are sent, less thinking and cache markers, each as
//! `serde_json` would write it, so that the spelling of stored JSON does not count. Stored replays
//! hold these digests: changing what is hashed drops their thinking.

use ce_core::Text;
use ce_core::json::Writer;
use md5::{Digest, Md5};
use memchr::memmem;
use serde_json::Value;
use twox_hash::XxHash3_128;

use super::{Entry, Plan};
use crate::body::anthropic;

const XXH3: &str = "xxh3:";

#[derive(Clone, Copy)]
pub(super) enum Algorithm {
    /// Only checked, for stored digests: it takes longer than all the rest of a build.
    Md5,
    Xxh3,
}

impl Algorithm {
    pub(super) fn of(digest: &str) -> Self {
        if digest.starts_with(XXH3) { Self::Xxh3 } else { Self::Md5 }
    }
}

enum State {
    Md5(Md5),
    Xxh3(Box<XxHash3_128>),
}

impl State {
    fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Md5(md5) => md5.update(bytes),
            Self::Xxh3(xxh3) => xxh3.write(bytes),
        }
    }
}

pub(super) struct Hasher<'p, 'a> {
    plan: &'p Plan<'a>,
    /// The entries that are not hashed yet.
    rest: &'p [Entry<'a>],
    state: State,
    scratch: Vec<u8>,
}

impl<'p, 'a> Hasher<'p, 'a> {
    /// A hasher that has taken in all that comes before the plan's entries.
    pub(super) fn new(plan: &'p Plan<'a>, algorithm: Algorithm) -> Self {
        let state = match algorithm {
            Algorithm::Md5 => State::Md5(Md5::new()),
            Algorithm::Xxh3 => State::Xxh3(Box::default()),
        };
        let mut hasher = Self { plan, rest: &plan.entries, state, scratch: Vec::new() };
        for tool in &plan.tools.offered {
            hasher.add("tool", true, |writer| anthropic::write_tool(tool, None, writer));
        }
        for key in ["tools", "system"] {
            if let Some(given) = plan.params.get(key) {
                hasher.add(key, true, |writer| _ = writer.value(given));
            }
        }
        hasher
    }

    pub(super) fn add_while(&mut self, goes_on: impl Fn(&Entry<'_>) -> bool) {
        let plan = self.plan;
        while let Some((entry, rest)) = self.rest.split_first().filter(|(entry, _)| goes_on(entry))
        {
            let has_arguments = plan.blocks(entry).iter().any(|block| block.call().is_some());
            self.add(entry.role.as_str(), has_arguments, |writer| {
                writer.array(|writer| anthropic::write_blocks(plan, entry, None, false, writer));
            });
            self.rest = rest;
        }
    }

    pub(super) fn digest(&self) -> Text {
        match &self.state {
            State::Md5(md5) => {
                format!("{:032x}", u128::from_be_bytes(md5.clone().finalize().into()))
            }
            State::Xxh3(xxh3) => format!("{XXH3}{:032x}", xxh3.finish_128()),
        }
        .into()
    }

    /// Only JSON that passes through raw, and two escapes, can be spelt in more than one way.
    fn add(&mut self, label: &str, has_raw_json: bool, write: impl FnOnce(&mut Writer<'_>)) {
        self.scratch.clear();
        write(&mut Writer::new(&mut self.scratch));
        let has = |escape| memmem::find(&self.scratch, escape).is_some();
        if (has_raw_json || has(b"\\u") || has(b"\\/"))
            && let Ok(value) = serde_json::from_slice::<Value>(&self.scratch)
        {
            self.scratch.clear();
            Writer::new(&mut self.scratch).value(&value);
        }
        self.state.update(label.as_bytes());
        self.state.update(&self.scratch);
    }
}
