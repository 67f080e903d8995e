//! The cache markers that the caller gave, which ours must agree with.

use serde_json::Value;

use super::Params;
use crate::{CacheTtl, Target};

/// What a marker is called on a block, and as a block of its own.
const KEYS: [&str; 2] = ["cache_control", "cachePoint"];

/// The lifetimes of our markers. A longer one may not follow a shorter one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lifetimes {
    /// This marker comes before all the caller's.
    pub(crate) on_tools: CacheTtl,
    pub(crate) on_messages: CacheTtl,
}

impl Params {
    /// How many markers the caller gave, and the lifetimes that they leave ours. `has_system` says
    /// that the prompt's system text takes the place of the caller's.
    pub(crate) fn own_marks(&self, target: Target, has_system: bool) -> (usize, Lifetimes) {
        let tools = self.tools.iter().flatten().filter(|tool| tool.may_contain("cache"));
        let tools: Vec<Value> = tools.filter_map(|tool| tool.parse().ok()).collect();
        let system = self.given_system(target).filter(|_| !has_system).and_then(Value::as_array);
        let blocks = tools.iter().chain(system.into_iter().flatten());
        let on_blocks = blocks.flat_map(|block| KEYS.map(|key| &block[key]));
        let marks = on_blocks.chain(self.get("cache_control")).filter(|mark| !mark.is_null());
        let given: Vec<_> = marks
            .map(|mark| if mark["ttl"] == "1h" { CacheTtl::OneHour } else { CacheTtl::FiveMinutes })
            .collect();
        let [on_tools, on_messages] =
            [given.first(), given.last()].map(|it| *it.unwrap_or(&self.cache_ttl));
        (given.len(), Lifetimes { on_tools, on_messages })
    }
}
