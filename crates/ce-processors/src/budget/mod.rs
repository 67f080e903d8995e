//! Making a prompt fit a context window, and lose the least useful things first.

mod arguments;
mod calls;
mod clip;
mod compaction;
mod correction;
mod cut_kind;
mod cuts;
mod edge;
mod form;
mod groups;
mod last_cuts;
mod ledger;
mod names;
mod old_forms;
mod outcome;
mod rent;
mod stubs;
mod summary;
mod thrift;
mod walk;

use ce_core::json::{or_default, whole, whole_or_zero};
use ce_core::{Context, CountTokens, TargetCosts, Text};
use serde::{Deserialize, Serialize};

use crate::TextMemo;
pub use compaction::Compaction;
pub use summary::apply_summary;
pub use thrift::Thrift;

const DEFAULT_RESERVE: usize = 4096;

/// How large a prompt may be.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", expecting = "a budget")]
pub struct Budget {
    /// The window, in tokens. Default, or at 0, the model's.
    #[serde(deserialize_with = "whole_or_zero", alias = "context_window")]
    pub context_window: usize,
    /// The tokens kept free for the reply. Default the output limit in `params`, else 4,096 or a
    /// quarter of the window, whichever is less.
    #[serde(deserialize_with = "whole", alias = "reserve_output")]
    pub reserve_output: Option<usize>,
    /// The size past which a tool result is clipped. Default a quarter of the limit.
    #[serde(deserialize_with = "whole", alias = "max_tool_result_tokens")]
    pub max_tool_result_tokens: Option<usize>,
    /// Identifiers of the tools whose results get no old form, and are dropped last.
    #[serde(deserialize_with = "or_default", alias = "keep_tools")]
    pub keep_tools: Vec<Text>,
    /// An encoding such as `o200k_base`, to count with and add no margin. Default the model's own.
    pub tokenizer: Text,
    /// Whether old steps are shortened before the window is full, when that pays.
    #[serde(deserialize_with = "or_default")]
    pub thrift: Thrift,
    /// Whether the model is offered `recall`, which gives back what was cut. Default false,
    /// and in a conversation true.
    pub recall: Option<bool>,
}

impl Budget {
    /// A budget with every default but the window.
    pub fn new(context_window: usize) -> Self {
        Self { context_window, ..Self::default() }
    }

    /// The tokens of a window that are kept free for the reply, given the request's output limit.
    pub fn reserve(&self, window: usize, output_limit: Option<usize>) -> usize {
        self.reserve_output.or(output_limit).unwrap_or(DEFAULT_RESERVE.min(window / 4))
    }
}

/// What may not be cut is larger than the limit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "what cannot be cut takes {tokens} tokens, over the limit of {limit} that the window has beside the reply; \
     the largest part is {largest}, with {largest_tokens}"
)]
pub struct OverBudget {
    /// The window less the reserve.
    pub limit: usize,
    /// The size of the system text, the tools, the pinned messages and the current question.
    pub tokens: usize,
    /// Which part is the largest.
    pub largest: String,
    /// Its size.
    pub largest_tokens: usize,
}

/// A budget, and all that applying it takes.
#[derive(Clone, Copy)]
pub struct BudgetSetup<'a> {
    /// The budget. Its window, reserve and tokenizer have gone into the fields below.
    pub budget: &'a Budget,
    /// The most tokens that the prompt may have.
    pub limit: usize,
    /// The rest of the window.
    pub reserve: usize,
    /// When to ask for a summary, if the context has `rows`.
    pub compaction: Option<Compaction>,
    /// The model, whose earlier bills correct the count.
    pub model: &'a Text,
    /// What counts text.
    pub counter: &'a dyn CountTokens,
    /// What the target adds.
    pub costs: &'a dyn TargetCosts,
    /// The stubs and clipped arguments that earlier builds made.
    pub memo: &'a TextMemo,
}

/// Cuts flat, paired messages until all that is sent fits the limit. After an error, the context
/// has the prompt that did not fit.
///
/// Cuts depend only on the history before them, so they stay put while it grows.
pub fn fit_budget(context: &mut Context<'_>, setup: &BudgetSetup<'_>) -> Result<(), OverBudget> {
    let mut walk = walk::Walk::new(ledger::Ledger::new(context, setup));
    let groups = groups::groups(&context.messages, &walk.keep_tools);
    let outcome = walk.replay(&groups);
    let rows = context.rows.as_ref().filter(|_| outcome.is_ok());
    if let Some(asking) = rows.and_then(|rows| walk.asking(rows, &groups)) {
        asking.apply(context);
        return fit_budget(context, &BudgetSetup { compaction: None, ..*setup });
    }
    let (counted, tokens) = (walk.ledger.total(), walk.corrected(walk.size()));
    let (edges, cuts) = (walk.edges(), walk.ledger.close());
    cuts.apply(context, edges, [("limit", setup.limit), ("tokens", tokens)]);
    context.notes.size =
        Some(ce_core::PromptSize { model: setup.model.clone(), counted, billed: 0 });
    outcome
}
