//! When a conversation has grown enough to be summarised.

use serde::{Deserialize, Serialize};

use crate::DEFAULT_DRIFT;
use crate::rounding::{scale_down, scale_up};

/// The size past which a conversation should be compressed.
///
/// It reads from `{maxWindowToken?, thresholdRatio?, driftMultiplier?}`.
///
/// ```
/// use ce_tokens::Threshold;
///
/// assert!(!Threshold::default().check(51_200).needs_compression);
/// assert!(Threshold::default().check(51_201).needs_compression);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "Options")]
pub struct Threshold {
    /// The model's context window. Default 128,000.
    pub max_window_tokens: usize,
    /// The share of the window that may be used. Default 0.5.
    pub ratio: f64,
    /// What a count is multiplied by before it is compared. Default [`DEFAULT_DRIFT`].
    pub drift_multiplier: f64,
}

/// The verdict of a [`Threshold`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CompressionCheck {
    /// The window times the ratio, rounded down.
    pub threshold: usize,
    /// The count, before drift.
    pub current_token_count: usize,
    /// Whether the count, after drift, is over the threshold.
    pub needs_compression: bool,
}

impl Threshold {
    /// Judges a count, such as an [`Accounting::raw_total`](crate::Accounting::raw_total).
    pub fn check(&self, raw_total: usize) -> CompressionCheck {
        let threshold = scale_down(self.max_window_tokens, self.ratio);
        CompressionCheck {
            threshold,
            current_token_count: raw_total,
            needs_compression: scale_up(raw_total, self.drift_multiplier) > threshold,
        }
    }
}

impl Default for Threshold {
    fn default() -> Self {
        Options::default().into()
    }
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(default, rename_all = "camelCase", expecting = "threshold options")]
struct Options {
    /// The model's context window. Default 128,000.
    #[serde(deserialize_with = "ce_core::json::whole")]
    max_window_token: Option<usize>,
    /// The share of the window that may be used. Default 0.5.
    threshold_ratio: Option<f64>,
    /// What a count is multiplied by before it is compared. Default 1.25.
    drift_multiplier: Option<f64>,
}

impl From<Options> for Threshold {
    fn from(options: Options) -> Self {
        Self {
            max_window_tokens: options.max_window_token.unwrap_or(128_000),
            ratio: options.threshold_ratio.unwrap_or(0.5),
            drift_multiplier: options.drift_multiplier.unwrap_or(DEFAULT_DRIFT),
        }
    }
}
