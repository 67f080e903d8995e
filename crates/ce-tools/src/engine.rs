//! Choosing the tools of a run.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use ce_core::{Text, Tool, json};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::naming::Naming;
use crate::{Api, Candidate, Manifest, ManifestMap};

/// The tools that a run asks for.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolsRequest {
    /// The plugins wanted. They come before the defaults, and are never excluded.
    #[serde(deserialize_with = "json::or_default")]
    pub tool_ids: Vec<Text>,
    /// The model, for the checkers.
    pub model: Text,
    /// Its provider, for the checkers.
    pub provider: Text,
    /// Anything else that the enable checker should know.
    #[serde(deserialize_with = "json::or_default")]
    pub context: Map<String, Value>,
    /// Whether to leave out all the defaults.
    #[serde(deserialize_with = "json::or_default")]
    pub skip_default_tools: bool,
    /// Defaults to leave out.
    #[serde(deserialize_with = "json::or_default")]
    pub exclude_default_tool_ids: Vec<Text>,
}

impl ToolsRequest {
    /// A request for these plugins and the defaults.
    pub fn new(tool_ids: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        Self { tool_ids: tool_ids.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// What a request gets. Every list is in the order of the request, then of the defaults.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GeneratedTools {
    /// The tools to send. Never empty, since some providers refuse an empty list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<Tool>>,
    /// The manifests that they came from.
    pub enabled_manifests: Vec<Manifest>,
    /// Those manifests' ids.
    pub enabled_tool_ids: Vec<Text>,
    /// The plugins left out.
    pub filtered_tools: Vec<FilteredTool>,
}

/// A plugin that was asked for and left out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FilteredTool {
    /// Its id.
    pub id: Text,
    /// Why.
    pub reason: FilterReason,
}

/// Why a plugin was left out: the first of these that applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FilterReason {
    /// No manifest has its id.
    NotFound,
    /// The model cannot call functions.
    Incompatible,
    /// The enable checker said no.
    Disabled,
}

type FunctionCallChecker = dyn Fn(&str, &str) -> bool + Send + Sync;
type EnableChecker = dyn Fn(&Candidate<'_>) -> bool + Send + Sync;

/// Holds the installed manifests, and turns a request for some of them into tools.
#[derive(Clone, Default)]
pub struct ToolsEngine {
    manifests: ManifestMap,
    default_tool_ids: Vec<Text>,
    function_call_checker: Option<Arc<FunctionCallChecker>>,
    enable_checker: Option<Arc<EnableChecker>>,
    naming: Naming,
}

impl ToolsEngine {
    /// An engine with no defaults, whose checkers say yes. A repeated identifier replaces the
    /// earlier manifest in place.
    pub fn new(manifests: impl IntoIterator<Item = Manifest>) -> Self {
        let mut engine = Self::default();
        engine.replace_all(manifests);
        engine
    }

    /// Sets the plugins that every request gets unless it opts out.
    pub fn default_tool_ids(mut self, ids: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        self.default_tool_ids = ids.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the test of whether a model, given with its provider, can call functions.
    pub fn function_call_checker(
        mut self,
        checker: impl Fn(&str, &str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.function_call_checker = Some(Arc::new(checker));
        self
    }

    /// Sets the test of whether a plugin is on. [`EnableRules`](crate::EnableRules) is one.
    pub fn enable_checker(
        mut self,
        checker: impl Fn(&Candidate<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.enable_checker = Some(Arc::new(checker));
        self
    }

    /// Replaces [`Manifest::tool_name`] as the source of tool names.
    pub fn name_generator(
        mut self,
        generator: impl Fn(&Manifest, &Api) -> Text + Send + Sync + 'static,
    ) -> Self {
        self.naming = Naming(Arc::new(generator));
        self
    }

    /// The tools for `request`, with the reason for each plugin that is left out.
    pub fn generate(&self, request: &ToolsRequest) -> GeneratedTools {
        let checker = self.function_call_checker.as_ref();
        let can_call = checker.is_none_or(|can_call| can_call(&request.model, &request.provider));
        let mut generated = GeneratedTools::default();
        let mut tools = Vec::new();
        for id in self.candidates(request) {
            match self.admit(id, request, can_call) {
                Ok(manifest) => {
                    tools.extend(self.naming.tools(manifest));
                    generated.enabled_manifests.push(manifest.clone());
                    generated.enabled_tool_ids.push(id.clone());
                }
                Err(reason) => {
                    generated.filtered_tools.push(FilteredTool { id: id.clone(), reason });
                }
            }
        }
        GeneratedTools { tools: (!tools.is_empty()).then_some(tools), ..generated }
    }

    /// Just the tools for `request`, if there are any.
    pub fn tools(&self, request: &ToolsRequest) -> Option<Vec<Tool>> {
        self.generate(request).tools
    }

    fn candidates<'a>(&'a self, request: &'a ToolsRequest) -> IndexSet<&'a Text> {
        let excluded: HashSet<&Text> = request.exclude_default_tool_ids.iter().collect();
        let is_wanted = |id: &&Text| !request.skip_default_tools && !excluded.contains(id);
        request.tool_ids.iter().chain(self.default_tool_ids.iter().filter(is_wanted)).collect()
    }

    fn admit(
        &self,
        plugin_id: &str,
        ToolsRequest { model, provider, context, .. }: &ToolsRequest,
        can_call: bool,
    ) -> Result<&Manifest, FilterReason> {
        let manifest = self.get(plugin_id).ok_or(FilterReason::NotFound)?;
        if !can_call {
            return Err(FilterReason::Incompatible);
        }
        let candidate = Candidate { plugin_id, manifest, model, provider, context };
        let is_enabled = self.enable_checker.as_ref().is_none_or(|allows| allows(&candidate));
        is_enabled.then_some(manifest).ok_or(FilterReason::Disabled)
    }

    /// All the manifests.
    pub fn manifests(&self) -> &ManifestMap {
        &self.manifests
    }

    /// The manifests of `ids` and then of the defaults, whatever the checkers would say.
    pub fn manifests_with_defaults(&self, ids: &[Text]) -> Vec<&Manifest> {
        let request = ToolsRequest::new(ids);
        self.candidates(&request).into_iter().filter_map(|id| self.get(id)).collect()
    }

    /// One manifest.
    pub fn get(&self, id: &str) -> Option<&Manifest> {
        self.manifests.get(id)
    }

    /// Adds a manifest. If one has its identifier, that is replaced in place and returned.
    pub fn insert(&mut self, manifest: Manifest) -> Option<Manifest> {
        self.manifests.insert(manifest.identifier.clone(), manifest)
    }

    /// Removes a manifest, keeping the others in order.
    pub fn remove(&mut self, id: &str) -> Option<Manifest> {
        self.manifests.shift_remove(id)
    }

    /// Replaces all the manifests.
    pub fn replace_all(&mut self, manifests: impl IntoIterator<Item = Manifest>) {
        self.manifests = manifests.into_iter().map(Manifest::keyed).collect();
    }
}

impl fmt::Debug for ToolsEngine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ToolsEngine")
            .field("manifests", &self.manifests.keys())
            .field("default_tool_ids", &self.default_tool_ids)
            .finish_non_exhaustive()
    }
}
