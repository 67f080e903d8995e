//! Manifests: a plugin's functions and its instructions.

use ce_core::json::{self, ReadError};
use ce_core::{Json, Text, Tool};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{generate_name, normalize};

/// Manifests by identifier, in the order of insertion.
pub type ManifestMap = IndexMap<Text, Manifest>;

/// A plugin: some functions, and how to use them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", expecting = "a manifest")]
pub struct Manifest {
    /// The plugin's id, which leads the name of each of its tools.
    #[serde(deserialize_with = "json::scalar")]
    pub identifier: Text,
    /// Its functions.
    #[serde(deserialize_with = "json::or_default")]
    pub api: Vec<Api>,
    /// Display text.
    #[serde(deserialize_with = "json::or_default")]
    pub meta: Meta,
    /// Usage instructions for the model.
    pub system_role: Text,
    /// `builtin` (assumed when empty), `default`, `standalone`, `markdown` or `mcp`.
    #[serde(rename = "type")]
    pub kind: Text,
}

/// A manifest's display text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, expecting = "an object")]
pub struct Meta {
    /// The plugin's name for people.
    pub title: Text,
    /// What the plugin is for.
    pub description: Text,
}

/// One function of a manifest.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", from = "StoredApi")]
pub struct Api {
    /// Its name within the manifest. Any characters will do.
    pub name: Text,
    /// What it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<Text>,
    /// A JSON Schema of its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<Json>,
    /// Where it runs. Kept as stored for the host, and never sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<Json>,
    /// When a person must approve a call. Kept as stored for the host, and never sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub human_intervention: Option<Json>,
    /// How long a call may take. Kept as stored for the host, and never sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_timeout_ms: Option<Json>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", expecting = "an API")]
struct StoredApi {
    name: Text,
    description: Option<Text>,
    /// A JSON Schema of its arguments.
    parameters: Option<Json>,
    /// MCP's name for `parameters`.
    #[serde(alias = "input_schema")]
    input_schema: Option<Json>,
    url: Option<Json>,
    human_intervention: Option<Json>,
    default_timeout_ms: Option<Json>,
}

impl From<StoredApi> for Api {
    fn from(api: StoredApi) -> Self {
        let StoredApi { name, description, url, human_intervention, default_timeout_ms, .. } = api;
        let parameters = api.parameters.or(api.input_schema);
        Self { name, description, parameters, url, human_intervention, default_timeout_ms }
    }
}

impl Manifest {
    /// The manifest of an MCP server, from the JSON of its `tools/list` result or of the whole
    /// JSON-RPC response.
    pub fn from_mcp(identifier: impl Into<Text>, tools_list: &str) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        #[serde(expecting = "a `tools/list` result")]
        struct Listing {
            tools: Option<Vec<Tool>>,
            result: Option<Box<Listing>>,
        }

        let Listing { tools, result } = json::from_str(tools_list)?;
        let tools = tools.or_else(|| result?.tools);
        let tools = tools.ok_or_else(|| ReadError::new("tools", "expected a list of tools"))?;
        let api = tools.into_iter().map(Api::from).collect();
        Ok(Self { identifier: identifier.into(), api, kind: "mcp".into(), ..Self::default() })
    }

    /// One tool for each API, in order, with generated names and normalised parameters.
    pub fn tools(&self) -> impl Iterator<Item = Tool> {
        self.api.iter().map(|api| api.tool(self.tool_name(api)))
    }

    /// The name that the model calls `api` by.
    pub fn tool_name(&self, api: &Api) -> Text {
        generate_name(&self.identifier, &api.name, &self.kind)
    }

    /// The manifest as an entry of a [`ManifestMap`].
    pub(crate) fn keyed(self) -> (Text, Self) {
        (self.identifier.clone(), self)
    }
}

impl Api {
    pub(crate) fn tool(&self, name: Text) -> Tool {
        let (description, parameters) = (self.description.clone(), self.parameters.clone());
        normalize(Tool { name, description, parameters, rest: Vec::new() })
    }
}

impl From<Tool> for Api {
    fn from(Tool { name, description, parameters, .. }: Tool) -> Self {
        Self { name, description, parameters, ..Self::default() }
    }
}

/// Whether `value` has a string `identifier` and a non-empty array `api`. Nothing else is checked.
pub fn is_valid_manifest(value: &Value) -> bool {
    value["identifier"].is_string() && value["api"].as_array().is_some_and(|api| !api.is_empty())
}

/// Values sorted by [`is_valid_manifest`], each list in the original order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Validated {
    /// Those that pass.
    pub valid: Vec<Value>,
    /// Those that do not.
    pub invalid: Vec<Value>,
}

/// Sorts untrusted values into manifests and the rest.
pub fn validate_manifests(values: impl IntoIterator<Item = Value>) -> Validated {
    let (valid, invalid) = values.into_iter().partition(is_valid_manifest);
    Validated { valid, invalid }
}
