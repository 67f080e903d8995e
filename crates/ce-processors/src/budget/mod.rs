//! Making a prompt fit a context window: clip, then mask, then drop.

mod clip;
mod ledger;
mod walk;

use ce_core::json::or_default;
use ce_core::{Context, CountTokens, TargetCosts, Text};
use serde::{Deserialize, Serialize};

use ledger::Ledger;

const DEFAULT_RESERVE: usize = 4096;

/// How large a prompt may be.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", expecting = "a budget")]
pub struct Budget {
    /// The model's window, in tokens.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub context_window: usize,
    /// The tokens kept free for the reply. Default the output limit in `params`, else 4,096 or a
    /// quarter of the window, whichever is less.
    #[serde(default, deserialize_with = "ce_core::json::whole")]
    pub reserve_output: Option<usize>,
    /// The size past which a tool result is clipped. Default a quarter of the limit.
    #[serde(default, deserialize_with = "ce_core::json::whole")]
    pub max_tool_result_tokens: Option<usize>,
    /// Identifiers of the tools whose results are never masked.
    #[serde(default, deserialize_with = "or_default")]
    pub keep_tools: Vec<Text>,
    /// `o200k_base` or `cl100k_base`. By default an OpenAI model's own, and for any other model
    /// `o200k_base` with a margin.
    #[serde(default)]
    pub tokenizer: Text,
}

impl Budget {
    /// A budget with every default.
    pub fn new(context_window: usize) -> Self {
        Self { context_window, ..Self::default() }
    }

    /// The tokens kept free for the reply, given the request's output limit.
    pub fn reserve(&self, output_limit: Option<usize>) -> usize {
        self.reserve_output.or(output_limit).unwrap_or(DEFAULT_RESERVE.min(self.context_window / 4))
    }
}

/// What may not be cut is larger than the limit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "what cannot be cut takes {tokens} tokens, over the limit of {limit}; \
     the largest part is {largest}, with {largest_tokens}"
)]
pub struct OverBudget {
    /// The window less the reserve.
    pub limit: usize,
    /// The size of the prompt after every cut.
    pub tokens: usize,
    /// Which part is the largest.
    pub largest: String,
    /// Its size.
    pub largest_tokens: usize,
}

/// Cuts flat, paired messages until all that is sent fits the window less `reserve`.
///
/// Cuts depend only on the history before them, so they stay put while it grows.
pub fn fit_budget(
    context: &mut Context<'_>,
    budget: &Budget,
    reserve: usize,
    counter: &dyn CountTokens,
    costs: &dyn TargetCosts,
) -> Result<(), OverBudget> {
    let limit = budget.context_window.saturating_sub(reserve);
    let mut ledger = Ledger::new(context, counter, costs);
    let largest_result = budget.max_tool_result_tokens.unwrap_or(limit / 4);
    for at in 0..ledger.len() {
        ledger.clip(at, largest_result);
    }
    if ledger.total() > limit {
        let newest = walk::cut(&mut ledger, limit, &budget.keep_tools);
        clip_to_fit(&mut ledger, newest, limit);
    }
    ledger.close(limit)
}

/// Clips the results in `range` to one size: the largest that brings the prompt under the limit.
fn clip_to_fit(ledger: &mut Ledger<'_, '_>, range: std::ops::Range<usize>, limit: usize) {
    let mut results: Vec<_> =
        range.filter_map(|at| Some((ledger.result_tokens(at)?, at))).collect();
    results.sort_unstable();
    // From the smallest up, so that what one does not use of its share goes to the rest.
    let mut remaining: usize = results.iter().map(|(tokens, _)| tokens).sum();
    for (done, &(tokens, at)) in results.iter().enumerate() {
        let room = limit.saturating_sub(ledger.total().saturating_sub(remaining));
        ledger.clip(at, room / (results.len() - done));
        remaining -= tokens;
    }
}
