//! What is read of a stored message's `metadata`.

use serde::{Deserialize, Serialize};

use super::{Content, StoredReplay, ToolError, ToolState};
use crate::json::{or_default, scalar};
use crate::{Json, Text};

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What is read of a stored message's `metadata`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct MessageMetadata {
    /// Whether the message starts a council in a flat history.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub agent_council: bool,
    /// Whether the message starts a comparison in a flat history.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub compare: bool,
    /// Whether an assistant's content is JSON text of parts.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub is_multimodal: bool,
    /// The user's reactions to an assistant message.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub reactions: Vec<Reaction>,
    /// What a `task` was asked to do.
    #[serde(skip_serializing_if = "is_default")]
    pub instruction: Text,
    /// Which task a `taskCallback` reports on.
    #[serde(skip_serializing_if = "is_default")]
    pub task_callback: Option<TaskCallback>,
    /// What the provider billed. The row's own `usage` takes its place.
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Option<StoredUsage>,
    /// What the user selected when sending the message.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub context_selections: Vec<ContextSelection>,
    /// The older form of the same, from the page editor.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub page_selections: Vec<PageSelection>,
    /// Files that were read when the user sent the message.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub local_system_tool_snapshots: Vec<Snapshot>,
    /// What a target needs to have its reasoning back. Callers store it untouched.
    #[serde(skip_serializing_if = "is_default")]
    pub replay: Option<StoredReplay>,
    /// The name shown for a `task`: the row's `agentName`, else its `meta.avatar`.
    #[serde(skip)]
    pub agent_name: Text,
}

/// A reaction to an assistant message.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Reaction {
    /// The emoji.
    pub emoji: Text,
}

/// Which task reports back, and why.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TaskCallback {
    /// The task. Default `task`.
    pub identifier: Text,
    /// `done` (the default), `error` or `interrupted`.
    pub reason: Text,
}

/// What a provider billed for a step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct StoredUsage {
    /// Output tokens, reasoning included.
    #[serde(deserialize_with = "crate::json::whole")]
    pub total_output_tokens: Option<f64>,
}

/// Text, code or part of a page that the user selected.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ContextSelection {
    /// `text`, `page` or `code`.
    pub source: Text,
    /// The selected text.
    pub content: Text,
    /// A label.
    pub title: Text,
    /// The selected lines.
    pub line_range: Option<LineRange>,
    /// For a page, its id.
    #[serde(deserialize_with = "scalar")]
    pub page_id: Text,
    /// For a page, the selection as XML.
    pub xml: Text,
    /// For code, the file.
    pub file_path: Text,
    /// For code, its language.
    pub language: Text,
    /// For code, the folder that `filePath` is relative to.
    pub working_directory: Text,
    /// For code in a diff: `additions`, `context` or `deletions`.
    pub side: Text,
}

/// A range of lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct LineRange {
    /// The first line.
    #[serde(deserialize_with = "crate::json::whole")]
    pub start_line: Option<i64>,
    /// The last line. Default the first.
    #[serde(deserialize_with = "crate::json::whole")]
    pub end_line: Option<i64>,
}

/// A selection in the page editor.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PageSelection {
    /// The selected text.
    pub content: Text,
    /// The same as XML.
    pub xml: Text,
    /// The first line.
    #[serde(deserialize_with = "crate::json::whole")]
    pub start_line: Option<i64>,
    /// The last line. Default the first.
    #[serde(deserialize_with = "crate::json::whole")]
    pub end_line: Option<i64>,
}

/// A local file or folder as it was when the user sent a message.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Snapshot {
    /// The id of the call that stands for the read.
    #[serde(deserialize_with = "scalar")]
    pub tool_call_id: Text,
    /// The tool that read it.
    pub identifier: Text,
    /// That tool's function.
    pub api_name: Text,
    /// The function's arguments, as an object.
    pub arguments: Option<Json>,
    /// What was read.
    #[serde(deserialize_with = "Content::read_result")]
    pub content: Content,
    /// How the read failed.
    #[serde(deserialize_with = "ToolError::read")]
    pub error: Option<ToolError>,
    /// The images that it gave.
    pub state: ToolState,
}
