//! What a call costs.

use serde::{Deserialize, Serialize};

/// The tokens of one call, each counted once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tokens {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    /// Input read from the cache.
    pub cache_read: u64,
    /// Input written to the cache for its default lifetime, at Anthropic five minutes.
    pub cache_write: u64,
    /// Input written to the cache for an hour.
    pub cache_write_1h: u64,
    /// Output, with reasoning.
    pub output: u64,
}

/// List prices, in US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Prices {
    /// Uncached input.
    pub input: f64,
    /// Output.
    pub output: f64,
    /// Cache reads. `None` is as `input`.
    pub cache_read: Option<f64>,
    /// Cache writes. `None` is as `input`.
    pub cache_write: Option<f64>,
    /// Cache writes for an hour. `None` is as `cache_write`.
    pub cache_write_1h: Option<f64>,
    /// The prices of longer prompts.
    #[serde(default)]
    pub tiers: Tiers,
}

/// The prices of a whole call whose prompt is long. They read as those of [`Prices`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Tier {
    /// It holds for a prompt of more tokens than this, cached ones included.
    pub above: u32,
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub cache_write_1h: Option<f64>,
}

/// Up to three tiers, held in place so that a model is `Copy`. In JSON, a list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Tier>", into = "Vec<Tier>")]
pub struct Tiers([Option<Tier>; Self::MOST]);

impl Prices {
    /// The cost of a call in US dollars.
    #[allow(clippy::cast_precision_loss)] // Exact up to 2^53 tokens.
    pub fn cost(&self, tokens: Tokens) -> f64 {
        let Tokens { input, cache_read, cache_write, cache_write_1h, output } = tokens;
        let prompt =
            [cache_read, cache_write, cache_write_1h].into_iter().fold(input, u64::saturating_add);
        let passed = self.tiers.iter().filter(|tier| prompt > tier.above.into());
        let tier = passed.max_by_key(|tier| tier.above).unwrap_or(self.base());
        let counts = [input, output, cache_read, cache_write, cache_write_1h];
        counts.into_iter().zip(tier.rates()).map(|(n, rate)| n as f64 * rate).sum::<f64>() / 1e6
    }

    pub(crate) fn from_tiers(mut tiers: impl Iterator<Item = Tier>) -> Option<Self> {
        let Tier { input, output, cache_read, cache_write, cache_write_1h, .. } = tiers.next()?;
        let tiers = Tiers(std::array::from_fn(|_| tiers.next()));
        Some(Self { input, output, cache_read, cache_write, cache_write_1h, tiers })
    }

    pub(crate) fn has_negative(&self) -> bool {
        self.tiers.iter().chain([self.base()]).flat_map(Tier::rates).any(|rate| rate < 0.0)
    }

    fn base(&self) -> Tier {
        let Self { input, output, cache_read, cache_write, cache_write_1h, .. } = *self;
        Tier { above: 0, input, output, cache_read, cache_write, cache_write_1h }
    }
}

impl Tier {
    fn rates(self) -> [f64; 5] {
        let read = self.cache_read.unwrap_or(self.input);
        let write = self.cache_write.unwrap_or(self.input);
        [self.input, self.output, read, write, self.cache_write_1h.unwrap_or(write)]
    }
}

impl Tiers {
    pub(crate) const MOST: usize = 3;

    /// The tiers in order.
    pub fn iter(&self) -> impl Iterator<Item = Tier> {
        self.0.iter().flatten().copied()
    }
}

impl TryFrom<Vec<Tier>> for Tiers {
    type Error = String;

    fn try_from(tiers: Vec<Tier>) -> Result<Self, String> {
        if tiers.len() > Self::MOST {
            return Err(format!("at most {} tiers", Self::MOST));
        }
        Ok(Self(std::array::from_fn(|index| tiers.get(index).copied())))
    }
}

impl From<Tiers> for Vec<Tier> {
    fn from(tiers: Tiers) -> Self {
        tiers.iter().collect()
    }
}
