//! Deciding whether a plugin is on.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use ce_core::Text;
use serde_json::{Map, Value};

use crate::Manifest;

/// What an enable checker is asked about.
#[derive(Debug, Clone, Copy)]
pub struct Candidate<'a> {
    /// The plugin's id.
    pub plugin_id: &'a str,
    /// Its manifest.
    pub manifest: &'a Manifest,
    /// The request's model.
    pub model: &'a str,
    /// The request's provider.
    pub provider: &'a str,
    /// The request's context.
    pub context: &'a Map<String, Value>,
}

type PlatformFilter = dyn Fn(&Candidate<'_>) -> Option<bool> + Send + Sync;

/// An enable checker under which a plugin is off unless something turns it on.
///
/// An explicit activation decides first, then the platform filter, then the plugin's rule.
///
/// ```
/// use ce_tools::{EnableRules, Manifest, ToolsEngine, ToolsRequest};
///
/// let manifests = ["search", "shell"].map(|id| Manifest { identifier: id.into(), ..Manifest::default() });
/// let rules = EnableRules::default().rule("search", true);
/// let engine = ToolsEngine::new(manifests).enable_checker(move |plugin| rules.allows(plugin));
/// assert_eq!(engine.generate(&ToolsRequest::new(["search", "shell"])).enabled_tool_ids, ["search"]);
/// ```
#[derive(Clone, Default)]
pub struct EnableRules {
    allow_explicit_activation: bool,
    platform_filter: Option<Arc<PlatformFilter>>,
    rules: HashMap<Text, bool>,
}

impl EnableRules {
    /// Turns every plugin on for a request whose context has `"isExplicitActivation": true`.
    pub fn allow_explicit_activation(mut self) -> Self {
        self.allow_explicit_activation = true;
        self
    }

    /// Sets the filter that overrides the rules. It abstains by returning `None`.
    pub fn platform_filter(
        mut self,
        filter: impl Fn(&Candidate<'_>) -> Option<bool> + Send + Sync + 'static,
    ) -> Self {
        self.platform_filter = Some(Arc::new(filter));
        self
    }

    /// Turns one plugin on or off.
    pub fn rule(mut self, plugin_id: impl Into<Text>, enabled: bool) -> Self {
        self.rules.insert(plugin_id.into(), enabled);
        self
    }

    /// Whether the plugin is on.
    pub fn allows(&self, candidate: &Candidate<'_>) -> bool {
        let is_explicit = candidate.context.get("isExplicitActivation") == Some(&Value::Bool(true));
        (self.allow_explicit_activation && is_explicit)
            .then_some(true)
            .or_else(|| self.platform_filter.as_ref()?(candidate))
            .or_else(|| self.rules.get(candidate.plugin_id).copied())
            .unwrap_or(false)
    }
}

impl fmt::Debug for EnableRules {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("EnableRules").field("rules", &self.rules).finish_non_exhaustive()
    }
}
