//! The short `system` blocks: persona, evaluation prompt, model, summary and force finish.

use ce_core::Text;
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::{block_of, unless_blank};

/// The setting of an evaluation run.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct EvalContext {
    /// Instructions about the environment.
    pub env_prompt: Text,
}

/// The agent's persona, for `Slot::System`.
pub fn role(system_role: &Text) -> Option<Block> {
    (!system_role.is_blank()).then(|| Block::of_instruction(system_role))
}

/// The evaluation prompt, for `Slot::System`.
pub fn eval(eval: &EvalContext) -> Option<Block> {
    role(&eval.env_prompt)
}

/// The model's name and knowledge cutoff, for `Slot::System`.
pub fn model_info(model: &Text, display_name: &Text, knowledge_cutoff: &Text) -> Option<Block> {
    let mut block = Block::new();
    if !display_name.is_blank() {
        let (name, model) = (display_name.trimmed(), model.trimmed());
        block.line("Current model: ").verbatim(&name);
        if !model.is_empty() && model != name {
            block.markup(" (").verbatim(&model).markup(")");
        }
    }
    if !knowledge_cutoff.is_blank() {
        block.line("Model knowledge cutoff: ").verbatim(&knowledge_cutoff.trimmed());
    }
    unless_blank(block)
}

/// The summary of earlier history, for `Slot::System`.
pub fn history_summary(summary: &Text) -> Option<Block> {
    let summary = summary.non_empty()?;
    Some(Block::tagged("chat_history_summary", |block| {
        block.line("<docstring>The earlier conversation, summarised.</docstring>");
        block.tag("summary").inline(|block| {
            block.verbatim(summary);
        });
    }))
}

/// The order to stop once the step limit is reached, for `Slot::SystemAtEnd`.
pub fn force_finish(limit_reached: bool) -> Option<Block> {
    limit_reached.then(|| {
        block_of(|block| {
            block.line("Step limit reached. Sum up and give your final answer. Call no tools.");
        })
    })
}
