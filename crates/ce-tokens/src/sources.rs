//! The six sources of tokens, and what one message adds to each.

use ce_core::{Content, Message, Part, Role, Text, ToolCall};
use serde::{Serialize, Serializer};

use crate::Counter;
use crate::rounding::scale_up;

/// Tokens by where they come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BySource {
    /// The text of messages, or the output tokens that the provider reported for them.
    pub content: usize,
    /// The id, name, arguments and type of each call.
    pub tool_calls: usize,
    /// The signature of each call.
    pub thought_signature: usize,
    /// The text of reasoning.
    pub reasoning: usize,
    /// The id by which a result names its call.
    pub tool_call_id: usize,
    /// The tools offered, as JSON.
    pub tool_definition: usize,
}

impl BySource {
    /// Each source's name in JSON, and its tokens.
    pub fn entries(&self) -> [(&'static str, usize); 6] {
        [
            ("content", self.content),
            ("toolCalls", self.tool_calls),
            ("thoughtSignature", self.thought_signature),
            ("reasoning", self.reasoning),
            ("toolCallId", self.tool_call_id),
            ("toolDefinition", self.tool_definition),
        ]
    }

    /// The sum of all six.
    pub fn total(&self) -> usize {
        self.entries().iter().fold(0, |total, &(_, tokens)| total.saturating_add(tokens))
    }

    /// Saturates, since reported usage is input and can be any number.
    pub(crate) fn add(&mut self, other: &Self) {
        self.content = self.content.saturating_add(other.content);
        self.tool_calls += other.tool_calls;
        self.thought_signature += other.thought_signature;
        self.reasoning += other.reasoning;
        self.tool_call_id += other.tool_call_id;
        self.tool_definition += other.tool_definition;
    }

    pub(crate) fn serialize_non_zero<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.entries().into_iter().filter(|&(_, tokens)| tokens > 0))
    }

    pub(crate) fn of_message(message: &Message, counter: &dyn Counter) -> Self {
        let count = |text: &Text| text.non_empty().map_or(0, |text| counter.count(text));
        let id_only = Self { tool_call_id: count(&message.tool_call_id), ..Self::default() };
        if let Some(content) = reported_output(message) {
            return Self { content, ..id_only };
        }
        let calls: &[ToolCall] = if message.role == Role::Assistant { &message.calls } else { &[] };
        let call_fields =
            calls.iter().flat_map(|call| [&call.id, &call.api_name, &call.arguments, &call.kind]);
        Self {
            content: content_tokens(message, counter),
            tool_calls: call_fields.map(count).sum(),
            thought_signature: calls.iter().map(|call| count(&call.thought_signature)).sum(),
            reasoning: message.reasoning.as_ref().map_or(0, |reasoning| {
                let text = reasoning.text();
                let parts = reasoning.is_multimodal.filter(|&is_multimodal| is_multimodal);
                parts
                    .and_then(|_| stored_parts_tokens(text, counter))
                    .unwrap_or_else(|| count(text))
            }),
            ..id_only
        }
    }
}

/// What the provider billed for an assistant's step, which covers its text, calls and reasoning.
fn reported_output(message: &Message) -> Option<usize> {
    let tokens = message.metadata.as_ref()?.usage?.total_output_tokens?;
    (message.role == Role::Assistant && tokens > 0.0).then(|| scale_up(1, tokens))
}

fn content_tokens(message: &Message, counter: &dyn Counter) -> usize {
    if let Content::Text(passage) = &message.content
        && message.role == Role::Assistant
        && message.metadata.as_ref().is_some_and(|metadata| metadata.is_multimodal)
        && let Some(tokens) = stored_parts_tokens(&passage.to_str(), counter)
    {
        return tokens;
    }
    let passages = message.content.passages().filter(|passage| !passage.is_empty());
    passages.map(|passage| counter.count(&passage.to_str())).sum()
}

/// A model's mix of text and images is stored as a string of JSON, base64 included. This gives the
/// tokens of its text, or nothing if `stored` is not such a list.
fn stored_parts_tokens(stored: &str, counter: &dyn Counter) -> Option<usize> {
    let parts = Part::from_stored(stored)?;
    Some(parts.iter().filter_map(Part::passage).map(|text| counter.count(&text.to_str())).sum())
}
