//! The tokens of a whole context, by message, by tool and by source.

use std::collections::BTreeMap;

use ce_core::{Message, Role, Text, Tool, json};
use serde::Serialize;

use crate::rounding::scale_up;
use crate::{BySource, Counter};

/// The usual allowance for a provider counting more than we do.
pub const DEFAULT_DRIFT: f64 = 1.25;

/// Where the tokens of a context go.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Accounting {
    /// The input's messages by index, then those that the engine made.
    pub messages: Vec<MessageTokens>,
    /// The tools, in order.
    pub tools: Vec<ToolTokens>,
    /// The sums over all messages and tools.
    pub by_source: BySource,
    /// The sum of all sources.
    pub raw_total: usize,
    /// The allowance that was applied.
    pub drift_multiplier: f64,
    /// The raw total times the multiplier, rounded up.
    pub adjusted_total: usize,
}

/// The tokens of one input message and all that it became.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MessageTokens {
    /// Its place in the input. Absent if the engine made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    /// The role of the first message in the row.
    pub role: Role,
    /// Its tokens. JSON leaves out the sources that are zero.
    #[serde(serialize_with = "BySource::serialize_non_zero")]
    pub by_source: BySource,
    /// Their sum.
    pub total: usize,
}

/// The tokens of one tool's definition.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ToolTokens {
    /// Its name, or `unknown`.
    pub name: Text,
    /// The tokens of its compact JSON, in OpenAI's form.
    pub total: usize,
}

/// Counts flat messages and the tools offered with them.
///
/// Messages with the same [`trace.index`](ce_core::Trace::index), such as those of a flattened
/// card, share a row. Those with none come last, a row each. If no message has one, positions
/// serve.
///
/// Media, per-message overhead and stored-only fields are not counted. Nor is what the pipeline has
/// yet to turn into text: the inside of a card, or an attachment block.
pub fn account(
    messages: &[Message],
    tools: &[Tool],
    counter: &dyn Counter,
    drift_multiplier: f64,
) -> Accounting {
    let messages = message_rows(messages, counter);
    let tools: Vec<_> = tools.iter().map(|tool| tool_row(tool, counter)).collect();
    let tool_definition = tools.iter().map(|tool| tool.total).sum();
    let mut by_source = BySource { tool_definition, ..BySource::default() };
    for row in &messages {
        by_source.add(&row.by_source);
    }
    let raw_total = by_source.total();
    let adjusted_total = scale_up(raw_total, drift_multiplier);
    Accounting { messages, tools, by_source, raw_total, drift_multiplier, adjusted_total }
}

fn message_rows(messages: &[Message], counter: &dyn Counter) -> Vec<MessageTokens> {
    let is_traced = messages.iter().any(|message| message.trace.index.is_some());
    let (mut stored, mut made) = (BTreeMap::new(), Vec::new());
    for (position, message) in messages.iter().enumerate() {
        let index = if is_traced {
            message.trace.index.map(|index| index as usize)
        } else {
            Some(position)
        };
        let empty =
            MessageTokens { index, role: message.role, by_source: BySource::default(), total: 0 };
        let row = match index {
            Some(index) => stored.entry(index).or_insert(empty),
            None => made.push_mut(empty),
        };
        row.by_source.add(&BySource::of_message(message, counter));
        row.total = row.by_source.total();
    }
    stored.into_values().chain(made).collect()
}

fn tool_row(tool: &Tool, counter: &dyn Counter) -> ToolTokens {
    // serde respells the tool, so that neither indentation nor `\u` escapes change its count. It
    // fails only on a schema at the very limit of nesting, or a number out of range.
    let sent = json::to_string(tool);
    let compact =
        serde_json::from_str::<serde_json::Value>(&sent).map_or(sent, |it| it.to_string());
    ToolTokens { name: tool.name.or(&"unknown".into()).clone(), total: counter.count(&compact) }
}
