//! Correcting our count by what the provider last billed.
//!
//! A bill does not say whether we missed a fixed amount or a share of the text. So a higher one is
//! taken in whichever way gives more, and a lower one only counts for the text that it was for.

use ce_core::PromptSize;

/// The most that a count is multiplied by, whatever a stored bill says.
const MOST: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Correction {
    counted: usize,
    billed: usize,
    /// Our count of what has come since that prompt.
    pub(super) since: usize,
}

impl Correction {
    /// A bill under half of our count is from a server that cut the prompt in silence.
    pub(super) fn new(size: &PromptSize) -> Option<Self> {
        let PromptSize { counted, billed, .. } = *size;
        (counted > 0 && billed >= counted.div_ceil(2)).then_some(Self { counted, billed, since: 0 })
    }

    /// The provider's count of a prompt, given ours.
    pub(super) fn apply(self, size: usize) -> usize {
        let Self { counted, billed, since } = self;
        if billed > counted {
            let higher = size.saturating_add(billed - counted).max(scaled(size, billed, counted));
            higher.min(size.saturating_mul(MOST))
        } else {
            let known = size.saturating_sub(since).min(counted);
            size - known + scaled(known, billed, counted)
        }
    }

    /// The most that we may count of a prompt that must fit `limit`.
    pub(super) fn allowed(self, limit: usize) -> usize {
        let Self { counted, billed, since } = self;
        let by_share = |size| scaled(size, counted, billed).saturating_sub(1);
        match billed.cmp(&counted) {
            std::cmp::Ordering::Greater => {
                limit.saturating_sub(billed - counted).min(by_share(limit)).max(limit / MOST)
            }
            std::cmp::Ordering::Less if since < limit => limit
                .saturating_add(counted - billed)
                .min(since.saturating_add(by_share(limit - since))),
            _ => limit,
        }
    }
}

/// `size` times a fraction, rounded up.
pub(super) fn scaled(size: usize, above: usize, below: usize) -> usize {
    let product = size as u128 * above as u128;
    usize::try_from(product.div_ceil(below.max(1) as u128)).unwrap_or(usize::MAX)
}
