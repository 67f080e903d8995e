//! Tools that come and go during a run. The run, or operation, has a fixed set; each step has a
//! delta; and the two resolve to what that step offers.

mod delta;
mod resolve;

use ce_core::{Text, Tool, json};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use delta::{Activation, ActivationSource, StepSignals, StepToolDelta};
pub use resolve::{ResolvedToolSet, ToolResolver};

use crate::{GeneratedTools, Manifest, ManifestMap};

/// The tools that a run starts with.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperationToolSet {
    /// The plugins that are on.
    #[serde(deserialize_with = "json::or_default")]
    pub enabled_tool_ids: Vec<Text>,
    /// Their tools.
    #[serde(deserialize_with = "json::or_default")]
    pub tools: Vec<Tool>,
    /// Their manifests, and those of plugins that a mention may turn on.
    #[serde(deserialize_with = "json::or_default")]
    pub manifest_map: ManifestMap,
    /// Where each plugin comes from.
    #[serde(deserialize_with = "json::or_default")]
    pub source_map: IndexMap<Text, ToolSource>,
    /// Where each plugin runs.
    #[serde(deserialize_with = "json::or_default")]
    pub executor_map: IndexMap<Text, Executor>,
}

impl From<GeneratedTools> for OperationToolSet {
    fn from(generated: GeneratedTools) -> Self {
        let manifest_map: ManifestMap =
            generated.enabled_manifests.into_iter().map(Manifest::keyed).collect();
        let sources =
            manifest_map.iter().map(|(id, manifest)| (id.clone(), ToolSource::of(manifest, None)));
        Self {
            enabled_tool_ids: generated.enabled_tool_ids,
            tools: generated.tools.unwrap_or_default(),
            source_map: sources.collect(),
            manifest_map,
            executor_map: IndexMap::new(),
        }
    }
}

/// Where a plugin comes from, which tells the host how to run it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ToolSource {
    /// The host itself.
    Builtin,
    /// The user's device.
    Client,
    /// An MCP server.
    Mcp,
    /// A Composio integration.
    Composio,
    /// A LobeHub skill.
    LobehubSkill,
}

impl ToolSource {
    fn of(manifest: &Manifest, activated_by: Option<ActivationSource>) -> Self {
        match activated_by {
            _ if manifest.kind == "mcp" => Self::Mcp,
            Some(ActivationSource::Device) => Self::Client,
            _ => Self::Builtin,
        }
    }
}

/// Where a plugin's calls run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Executor {
    /// On the user's device.
    Client,
    /// On the server.
    Server,
}
