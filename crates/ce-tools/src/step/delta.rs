//! What changes at one step.

use std::collections::HashSet;

use ce_core::{BoxError, Text, json};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::OperationToolSet;
use crate::{Manifest, ManifestLoader};

/// The deactivated id that stands for every plugin.
pub(super) const ALL: &str = "*";

/// A plugin turned on during a run.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Activation {
    /// The plugin's id.
    pub id: Text,
    /// Its manifest. Without one the activation has no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<Manifest>,
    /// What turned it on.
    pub source: ActivationSource,
    /// The step at which it was accumulated.
    #[serde(default, deserialize_with = "ce_core::json::whole")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activated_at_step: Option<u32>,
}

impl Activation {
    /// An activation for the current step.
    pub fn new(id: impl Into<Text>, manifest: Option<Manifest>, source: ActivationSource) -> Self {
        Self { id: id.into(), manifest, source, activated_at_step: None }
    }
}

/// What turned a plugin on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ActivationSource {
    /// The host's list of active tools.
    ActiveTools,
    /// The user mentioned it.
    Mention,
    /// A device came online.
    Device,
    /// The model asked for it.
    Discovery,
}

/// What has happened since the last step.
#[derive(Debug, Clone, Default)]
pub struct StepSignals {
    /// The device that is online, if any.
    pub active_device_id: Text,
    /// The plugin through which the model uses that device.
    pub local_system_manifest: Option<Manifest>,
    /// The plugins that the user mentioned.
    pub mentioned_tool_ids: Vec<Text>,
    /// Whether the step limit has been reached.
    pub force_finish: bool,
}

/// The plugins that one step turns on and off.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StepToolDelta {
    /// Those turned on.
    #[serde(deserialize_with = "json::or_default")]
    pub activated_tools: Vec<Activation>,
    /// Those turned off. `*` stands for all.
    #[serde(deserialize_with = "json::or_default", skip_serializing_if = "Vec::is_empty")]
    pub deactivated_tool_ids: Vec<Text>,
}

impl StepToolDelta {
    /// The delta that `signals` call for. A plugin that `operation` enables is not activated again.
    pub fn new(operation: &OperationToolSet, signals: &StepSignals) -> Self {
        let device =
            signals.active_device_id.non_empty().and(signals.local_system_manifest.as_ref());
        let device = device.map(|local| (&local.identifier, Some(local), ActivationSource::Device));
        let mentions = signals.mentioned_tool_ids.iter();
        let mentions =
            mentions.map(|id| (id, operation.manifest_map.get(id), ActivationSource::Mention));
        let enabled: HashSet<&Text> = operation.enabled_tool_ids.iter().collect();
        let activated_tools = (device.into_iter().chain(mentions))
            .filter(|(id, ..)| !enabled.contains(id))
            .map(|(id, manifest, source)| Activation::new(id, manifest.cloned(), source))
            .collect();
        let deactivated_tool_ids = signals.force_finish.then(|| ALL.into()).into_iter().collect();
        Self { activated_tools, deactivated_tool_ids }
    }

    /// Gives each activation that lacks a manifest the one that `loader` has, in one request.
    pub async fn load_manifests(&mut self, loader: &dyn ManifestLoader) -> Result<(), BoxError> {
        let lacking = self.activated_tools.iter_mut().filter(|tool| tool.manifest.is_none());
        let lacking: Vec<&mut Activation> = lacking.collect();
        let ids: IndexSet<Text> = lacking.iter().map(|tool| tool.id.clone()).collect();
        if !ids.is_empty() {
            let found = loader.load_many(&Vec::from_iter(ids)).await?;
            for tool in lacking {
                tool.manifest = found.get(&tool.id).cloned();
            }
        }
        Ok(())
    }

    /// The activations stamped with their step, to add to those that later steps resolve with.
    pub fn accumulate(self, step: u32) -> impl Iterator<Item = Activation> {
        let stamp = move |tool| Activation { activated_at_step: Some(step), ..tool };
        self.activated_tools.into_iter().map(stamp)
    }
}
