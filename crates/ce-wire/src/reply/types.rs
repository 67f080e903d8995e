//! What reading a reply gives.

use ce_core::json::{WriteJson, Writer, serialize_written};
use ce_core::{Json, Message, Repair, Text};
use ce_models::{Prices, Tokens};
use serde::ser::Error;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// A model's answer.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reply {
    /// The answer, to show.
    pub text: Text,
    /// The reasoning, to show.
    pub reasoning: Text,
    /// What to append to the stored history: the assistant's message, then an error result for
    /// each rejected call.
    pub messages: Vec<Message>,
    /// The calls to run. Append a result for each.
    pub calls: Vec<Call>,
    /// The calls that must not run, which `messages` already answers.
    pub rejected: Vec<Rejected>,
    /// Whether the turn is over. If not, append `messages` and the results of `calls`, and call again.
    pub done: bool,
    /// Why the model stopped.
    pub finish_reason: FinishReason,
    /// The same in the provider's own words. May be empty.
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub detail: Text,
    /// What was billed.
    pub usage: Usage,
    /// What was left out or needs attention.
    pub repairs: Vec<Repair>,
}

/// A piece of a reply, for showing it as it arrives. Only the finished [`Reply`] says what may run.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// More of the answer.
    Text {
        /// The new text.
        text: Text,
    },
    /// More of the reasoning.
    Reasoning {
        /// The new text.
        text: Text,
    },
    /// The start of a call.
    #[non_exhaustive]
    Call {
        /// The id that it will have in the reply.
        id: Text,
        /// The manifest that has the function. May be empty.
        identifier: Text,
        /// The function's own name.
        api_name: Text,
    },
    /// More of a call's arguments, as the model writes them.
    Arguments {
        /// The call's id.
        id: Text,
        /// The new JSON text.
        text: Text,
    },
}

impl WriteJson for Event {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            match self {
                Self::Text { text } => writer.field("type", "text").field("text", text),
                Self::Reasoning { text } => writer.field("type", "reasoning").field("text", text),
                Self::Call { id, identifier, api_name } => {
                    writer.field("type", "call").field("id", id);
                    writer.optional("identifier", identifier.non_empty()).field("apiName", api_name)
                }
                Self::Arguments { id, text } => {
                    writer.field("type", "arguments").field("id", id).field("text", text)
                }
            };
        });
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_written(self, serializer)
    }
}

/// A call of a tool that was offered, with whole arguments.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", try_from = "SavedCall")]
#[non_exhaustive]
pub struct Call {
    /// The id that its result must carry.
    pub id: Text,
    /// The manifest that has the function. Empty for a tool that goes by `api_name` alone.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub identifier: Text,
    /// The function's own name.
    pub api_name: Text,
    /// The arguments, under the names that the tool gave them.
    #[serde(skip)]
    pub arguments: Map<String, Value>,
    /// The same as JSON text, in which a number too long for 64 bits keeps its digits.
    #[serde(rename = "arguments", serialize_with = "with_every_digit")]
    pub arguments_json: Json,
    /// Whether the arguments were misspelt and have been mended.
    pub repaired: bool,
}

fn with_every_digit<S: Serializer>(json: &Json, serializer: S) -> Result<S::Ok, S::Error> {
    RawValue::from_string(json.compact().into_owned())
        .map_err(S::Error::custom)?
        .serialize(serializer)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a call")]
struct SavedCall {
    id: Text,
    #[serde(default)]
    identifier: Text,
    api_name: Text,
    arguments: Json,
    repaired: bool,
}

impl TryFrom<SavedCall> for Call {
    type Error = serde_json::Error;

    fn try_from(saved: SavedCall) -> Result<Self, Self::Error> {
        let SavedCall { id, identifier, api_name, arguments: arguments_json, repaired } = saved;
        let arguments = serde_json::from_str(arguments_json.as_str())?;
        Ok(Self { id, identifier, api_name, arguments, arguments_json, repaired })
    }
}

/// A call that must not run.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Rejected {
    /// The call's id.
    pub id: Text,
    /// The function's name, with any rewriting for the target undone.
    pub name: Text,
    /// Why it must not run.
    pub reason: Rejection,
}

/// Why a call must not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    /// No known tool has the name.
    UnknownTool,
    /// The tool is known, but this request did not let the model call it.
    NotOffered,
    /// The arguments, or the reply, were cut off.
    Truncated,
    /// The arguments are not one object with every required key, or the provider says so.
    InvalidArguments,
}

/// Why a model stopped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FinishReason {
    /// It finished its answer.
    Stop,
    /// It waits for the results of its calls.
    ToolCalls,
    /// It ran out of tokens.
    Length,
    /// It, or the provider's filter, declined.
    Refusal,
    /// The provider paused the turn. Call again to go on.
    Paused,
    /// The stream ended early.
    Interrupted,
    /// Anything else. See the reply's `detail`.
    #[default]
    Other,
}

/// The tokens that were billed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// The prompt, with what was read from and written to the cache.
    pub input_tokens: u64,
    /// The part of the prompt that was read from the cache.
    pub cached_tokens: u64,
    /// The part of the prompt that was written to the cache.
    pub cache_write_tokens: u64,
    /// The reply, reasoning included.
    pub output_tokens: u64,
    /// The part of the reply that was reasoning, if the provider says.
    pub reasoning_tokens: u64,
    /// In US dollars: what a gateway says that it charged, or else the tokens at the model's prices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

impl Usage {
    /// The tokens at these prices, of which `for_an_hour` were written to the cache for that long.
    pub(super) fn priced(&self, prices: &Prices, for_an_hour: u64) -> f64 {
        let cache_write_1h = for_an_hour.min(self.cache_write_tokens);
        let cached = self.cached_tokens.saturating_add(self.cache_write_tokens);
        let cost = prices.cost(Tokens {
            input: self.input_tokens.saturating_sub(cached),
            cache_read: self.cached_tokens,
            cache_write: self.cache_write_tokens - cache_write_1h,
            cache_write_1h,
            output: self.output_tokens,
        });
        (cost * 1e12).round() / 1e12
    }

    /// Adds up a provider's counts, of which any may be absent.
    pub(crate) fn sum(counts: impl IntoIterator<Item = Option<u64>>) -> u64 {
        counts.into_iter().flatten().fold(0, u64::saturating_add)
    }
}
