//! Which tools a request offers.

use ce_core::json::or_default;
use ce_core::{Context, Layout, RepairKind, Text};
use ce_tools::Manifest;
use foldhash::fast::RandomState;
use foldhash::{HashSet, HashSetExt};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Request;

/// The manifests that an agent has, and which of them are on.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ToolsConfig {
    /// The identifiers of the enabled manifests. Absent: all of them.
    pub tools: Option<Vec<Text>>,
    /// The manifests to choose from.
    #[serde(deserialize_with = "or_default")]
    pub manifests: Vec<Manifest>,
    /// Tools that are off, and whose past calls are removed.
    #[serde(deserialize_with = "or_default")]
    pub disabled_tool_identifiers: Vec<Text>,
}

impl ToolsConfig {
    /// The enabled manifests, in the order of `tools`. Of two with one identifier, the later counts.
    pub fn enabled(&self) -> Vec<&Manifest> {
        let by_id = self.manifests.iter().map(|manifest| (manifest.identifier.as_str(), manifest));
        let mut by_id: IndexMap<_, _, RandomState> = by_id.collect();
        let disabled: HashSet<&str> =
            self.disabled_tool_identifiers.iter().map(Text::as_str).collect();
        by_id.retain(|id, _| !disabled.contains(id));
        match &self.tools {
            Some(ids) => ids.iter().filter_map(|id| by_id.swap_remove(id.as_str())).collect(),
            None => by_id.into_values().collect(),
        }
    }
}

impl Request {
    /// The cache layout keeps its tools to the end of a run, since they open the cached prefix.
    pub(crate) fn offers_tools(&self, layout: Layout) -> bool {
        self.capabilities.calls_functions() && !(self.force_finish && layout == Layout::Classic)
    }
}

/// Fills the context's tools: the manifests', then the request's own.
pub(crate) fn offer_tools(context: &mut Context<'_>, request: &Request) {
    let has_none = request.tools.is_empty() && request.tools_config.manifests.is_empty();
    report_missing(context, &request.tools_config);
    if has_none || !request.offers_tools(context.layout) {
        return context.idle();
    }
    let mut identifiers = HashSet::with_capacity(request.tools_config.manifests.len());
    for Manifest { identifier, .. } in &request.tools_config.manifests {
        if !identifiers.insert(identifier) {
            let detail = format!("kept the last manifest with the identifier {identifier}");
            context.repair(RepairKind::RepeatedTool, &Text::EMPTY, detail);
        }
    }
    let manifests = request.tools_config.enabled();
    let count =
        manifests.iter().map(|manifest| manifest.api.len()).sum::<usize>() + request.tools.len();
    let mut names = HashSet::with_capacity(count);
    context.tools.reserve(count);
    let own = request.tools.iter().cloned().map(ce_tools::normalize);
    for tool in manifests.into_iter().flat_map(Manifest::tools).chain(own) {
        if tool.name.is_empty() || names.insert(tool.name.clone()) {
            context.tools.push(tool);
        } else {
            context.repair(
                RepairKind::RepeatedTool,
                &Text::EMPTY,
                format!("kept the first tool named {}", tool.name),
            );
        }
    }
    if context.layout == Layout::Cache {
        context.tools.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

fn report_missing(context: &mut Context<'_>, config: &ToolsConfig) {
    let Some(enabled) = config.tools.as_ref().filter(|ids| !ids.is_empty()) else { return };
    let known = config.manifests.iter().map(|manifest| &manifest.identifier);
    let mut seen: HashSet<&Text> = known.chain(&config.disabled_tool_identifiers).collect();
    for id in enabled.iter().filter(|id| seen.insert(id)) {
        let detail = format!("the tool `{id}` is enabled, but no manifest has that identifier");
        context.repair(RepairKind::ToolDropped, &Text::EMPTY, detail);
    }
}
