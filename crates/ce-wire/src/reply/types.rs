//! What reading a reply takes and gives.

use ce_core::{Json, Message, Prompt, Text};
use ce_tools::Manifest;
use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Settings;

/// The request that a reply answers.
#[derive(Debug, Clone, Copy)]
pub struct Asked<'a> {
    /// The prompt that was rendered. Its tools are the ones that were offered.
    pub prompt: &'a Prompt,
    /// The settings that it was rendered with.
    pub settings: &'a Settings,
    /// Every known manifest, offered or not.
    pub manifests: &'a [Manifest],
}

/// A model's answer.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// What to append to the stored history: the assistant's message, then an error result for
    /// each rejected call.
    pub messages: Vec<Message>,
    /// The calls to run. Append a result for each.
    pub calls: Vec<Call>,
    /// The calls that must not run, which `messages` already answers.
    pub rejected: Vec<Rejected>,
    /// Why the model stopped.
    pub finish_reason: FinishReason,
    /// What was billed.
    pub usage: Usage,
}

/// A call of a tool that was offered, with whole arguments.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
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

/// A call that must not run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Rejected {
    /// The call's id.
    pub id: Text,
    /// The function's name, with any rewriting for the target undone.
    pub name: Text,
    /// Why it must not run.
    pub reason: Rejection,
}

/// Why a call must not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    /// No known tool has the name.
    UnknownTool,
    /// The tool is known, but this request did not let the model call it.
    NotOffered,
    /// The arguments were cut off.
    Truncated,
    /// The arguments are not one object with every required key.
    InvalidArguments,
}

/// Why a model stopped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FinishReason {
    /// It finished its answer.
    Stop,
    /// It waits for the results of its calls.
    ToolCalls,
    /// It ran out of tokens.
    Length,
    /// Anything else, such as a content filter.
    #[default]
    Other,
}

/// The tokens that were billed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// The prompt, cached tokens included.
    pub input_tokens: u64,
    /// The part of the prompt that was read from the cache.
    pub cached_tokens: u64,
    /// The reply, reasoning included.
    pub output_tokens: u64,
}

impl Usage {
    /// Adds up a provider's counts, of which any may be absent.
    pub(super) fn of(input: &[Option<u64>], cached: Option<u64>, output: &[Option<u64>]) -> Self {
        let sum =
            |counts: &[Option<u64>]| counts.iter().flatten().copied().fold(0, u64::saturating_add);
        Self {
            input_tokens: sum(input),
            cached_tokens: cached.unwrap_or(0),
            output_tokens: sum(output),
        }
    }
}
