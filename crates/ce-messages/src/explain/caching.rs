//! What a prompt's place in a provider's cache depends on, and what it costs.

use ce_core::{Date, Prompt};
use ce_models::{Prices, Tokens};
use ce_wire::{CachePolicy, CacheTtl, Section, Target};

use super::Circumstances;

/// The origin of a miss that the time between two calls caused.
pub const TIME: &str = "time";

#[derive(Debug, Clone)]
pub(super) struct Caching {
    policy: CachePolicy,
    now: Option<Date>,
    prices: Option<Prices>,
}

impl Caching {
    pub(super) fn new(given: &Circumstances, target: Option<Target>, prompt: &Prompt) -> Self {
        let settings = &given.settings;
        Self {
            policy: settings.cache_policy(target, prompt),
            now: given.now,
            prices: settings.model_entry().ok().and_then(|model| model.prices),
        }
    }

    /// What ends the cached prefix of an `earlier` call whatever the text, and where.
    pub(super) fn miss(&self, earlier: &Self) -> Option<(&'static str, Section)> {
        let gap = || (self.now?.instant()? - earlier.now?.instant()?).to_std().ok();
        let has_expired =
            gap().zip(earlier.policy.lifetime).is_some_and(|(gap, lifetime)| gap > lifetime);
        let changed =
            self.policy.keys.iter().zip(&earlier.policy.keys).find(|(now, then)| now != then);
        let changed = changed.map(|(key, _)| (key.name, key.from));
        changed
            .into_iter()
            .chain(has_expired.then_some((TIME, Section::Tools)))
            .min_by_key(|it| it.1)
    }

    /// In US dollars, a prompt of which so many tokens are read from the cache and the rest written.
    pub(super) fn cost(&self, cached: usize, total: usize) -> Option<f64> {
        let (cache_read, rest) = (cached as u64, total.saturating_sub(cached) as u64);
        let (cache_write, cache_write_1h) =
            if self.policy.ttl == CacheTtl::OneHour { (0, rest) } else { (rest, 0) };
        Some(self.prices?.cost(Tokens {
            cache_read,
            cache_write,
            cache_write_1h,
            ..Tokens::default()
        }))
    }
}
