//! The skill itself.

use ce_core::{Text, json};
use serde::{Deserialize, Serialize};

/// Instructions for one kind of task. Until it is activated, the model sees only its name and
/// description.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", expecting = "a skill")]
pub struct Skill {
    /// The id that pins and activations refer to.
    #[serde(deserialize_with = "json::scalar")]
    pub identifier: Text,
    /// The name that the model sees.
    pub name: Text,
    /// When to use it.
    pub description: Text,
    /// The instructions. Empty until they are loaded.
    pub content: Text,
    /// Whether the instructions go into the prompt.
    #[serde(deserialize_with = "json::or_default")]
    pub activated: bool,
    /// Where its file is.
    pub location: Text,
    /// `builtin`, `device`, `project` or `user`.
    pub source: Text,
}
