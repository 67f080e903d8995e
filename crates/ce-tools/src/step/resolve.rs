//! The tools of one step.

use std::collections::HashSet;
use std::sync::Arc;

use ce_core::{Text, Tool};
use indexmap::IndexMap;
use serde::Serialize;

use super::delta::ALL;
use super::{Activation, Executor, OperationToolSet, StepToolDelta, ToolSource};
use crate::naming::Naming;
use crate::{Api, Manifest, ManifestMap};

/// What one step offers, and what it needs to run the calls that come back.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedToolSet {
    /// The plugins that are on.
    pub enabled_tool_ids: Vec<Text>,
    /// The tools to send.
    pub tools: Vec<Tool>,
    /// The manifests to describe in the prompt, with only the APIs that are offered.
    pub prompt_manifest_map: ManifestMap,
    /// The manifests to resolve calls with. Deactivated ones stay, since a call may come late.
    pub manifest_map: ManifestMap,
    /// Where each plugin comes from.
    pub source_map: IndexMap<Text, ToolSource>,
    /// Where each plugin runs.
    pub executor_map: IndexMap<Text, Executor>,
}

/// Works out each step's tools.
#[derive(Debug, Clone, Default)]
pub struct ToolResolver {
    naming: Naming,
}

impl ToolResolver {
    /// Replaces [`Manifest::tool_name`]. It must be the generator that named the operation's tools.
    pub fn name_generator(
        mut self,
        generator: impl Fn(&Manifest, &Api) -> Text + Send + Sync + 'static,
    ) -> Self {
        self.naming = Naming(Arc::new(generator));
        self
    }

    /// The operation's tools, plus the `accumulated` activations and the delta's, less the delta's
    /// deactivations. `allowed_tool_names`, even an empty list, then leaves only the tools it
    /// names.
    pub fn resolve(
        &self,
        operation: &OperationToolSet,
        delta: &StepToolDelta,
        accumulated: &[Activation],
        allowed_tool_names: Option<&[Text]>,
    ) -> ResolvedToolSet {
        let mut set = enabled_part(operation);
        for activation in accumulated.iter().chain(&delta.activated_tools) {
            self.activate(&mut set, activation);
        }
        if delta.deactivated_tool_ids.iter().any(|id| id == ALL) {
            return ResolvedToolSet { enabled_tool_ids: Vec::new(), tools: Vec::new(), ..set };
        }
        set.prompt_manifest_map = set.manifest_map.clone();
        self.deactivate(&mut set, &delta.deactivated_tool_ids.iter().cloned().collect());
        if let Some(allowed) = allowed_tool_names {
            self.keep_allowed(&mut set, &allowed.iter().collect());
        }
        keep_first(&mut set.tools, |tool| &tool.name);
        keep_first(&mut set.enabled_tool_ids, |id| id);
        set
    }

    fn activate(&self, set: &mut ResolvedToolSet, activation: &Activation) {
        let Activation { id, manifest: Some(manifest), source, .. } = activation else { return };
        if set.manifest_map.contains_key(id) {
            return;
        }
        set.manifest_map.insert(id.clone(), manifest.clone());
        set.tools.extend(self.naming.tools(manifest));
        set.enabled_tool_ids.push(id.clone());
        set.source_map.entry(id.clone()).or_insert_with(|| ToolSource::of(manifest, Some(*source)));
    }

    fn deactivate(&self, set: &mut ResolvedToolSet, ids: &HashSet<Text>) {
        let names: HashSet<Text> = (ids.iter().filter_map(|id| set.manifest_map.get(id)))
            .flat_map(|manifest| manifest.api.iter().map(|api| self.naming.name(manifest, api)))
            .collect();
        set.tools.retain(|tool| !names.contains(&tool.name));
        set.withdraw(ids);
    }

    fn keep_allowed(&self, set: &mut ResolvedToolSet, allowed: &HashSet<&Text>) {
        set.tools.retain(|tool| allowed.contains(&tool.name));
        let mut emptied = HashSet::new();
        for (id, manifest) in &mut set.prompt_manifest_map {
            let is_allowed = |api: &&Api| allowed.contains(&self.naming.name(manifest, api));
            let kept: Vec<Api> = manifest.api.iter().filter(is_allowed).cloned().collect();
            if kept.is_empty() {
                emptied.insert(id.clone());
            }
            if kept.len() < manifest.api.len() {
                // The instructions may tell the model to call what it no longer has.
                manifest.system_role = Text::EMPTY;
                manifest.api = kept;
            }
        }
        set.withdraw(&emptied);
    }
}

impl ResolvedToolSet {
    fn withdraw(&mut self, ids: &HashSet<Text>) {
        self.enabled_tool_ids.retain(|id| !ids.contains(id));
        self.prompt_manifest_map.retain(|id, _| !ids.contains(id));
    }
}

/// A copy without the manifests of plugins that are off, whose instructions must not reach the
/// prompt.
fn enabled_part(operation: &OperationToolSet) -> ResolvedToolSet {
    let enabled: HashSet<&Text> = operation.enabled_tool_ids.iter().collect();
    let manifests = operation.manifest_map.iter().filter(|(id, _)| enabled.contains(id));
    ResolvedToolSet {
        enabled_tool_ids: operation.enabled_tool_ids.clone(),
        tools: operation.tools.clone(),
        prompt_manifest_map: ManifestMap::new(),
        manifest_map: manifests.map(|(id, manifest)| (id.clone(), manifest.clone())).collect(),
        source_map: operation.source_map.clone(),
        executor_map: operation.executor_map.clone(),
    }
}

/// A provider's own tools may have no name, and are no repeats of each other.
fn keep_first<T>(items: &mut Vec<T>, key: impl Fn(&T) -> &Text) {
    let mut seen = HashSet::new();
    items.retain(|item| key(item).is_empty() || seen.insert(key(item).clone()));
}
