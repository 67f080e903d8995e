//! The skills of a run.

use std::fmt;
use std::sync::Arc;

use ce_core::{Text, json};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Skill;

type EnableChecker = dyn Fn(&Skill) -> bool + Send + Sync;

/// Holds the installed skills, and picks those that a run can use.
#[derive(Clone, Default)]
pub struct SkillEngine {
    skills: IndexMap<Text, Skill>,
    enable_checker: Option<Arc<EnableChecker>>,
}

impl SkillEngine {
    /// An engine in which every skill is usable. A repeated identifier replaces the earlier skill
    /// in place.
    pub fn new(skills: impl IntoIterator<Item = Skill>) -> Self {
        let skills = skills.into_iter().map(|skill| (skill.identifier.clone(), skill)).collect();
        Self { skills, enable_checker: None }
    }

    /// Sets the test of whether a skill is usable.
    pub fn enable_checker(
        mut self,
        checker: impl Fn(&Skill) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.enable_checker = Some(Arc::new(checker));
        self
    }

    /// Every usable skill, whether or not the agent's `plugin_ids` pin it.
    pub fn generate(&self, plugin_ids: &[Text]) -> OperationSkillSet {
        let is_usable =
            |skill: &&Skill| self.enable_checker.as_ref().is_none_or(|allows| allows(skill));
        let skills = self.skills.values().filter(is_usable).cloned().collect();
        OperationSkillSet { enabled_plugin_ids: plugin_ids.to_vec(), skills }
    }
}

impl fmt::Debug for SkillEngine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SkillEngine")
            .field("skills", &self.skills.keys())
            .finish_non_exhaustive()
    }
}

/// The skills that a run starts with.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperationSkillSet {
    /// The agent's plugins. A skill named here is pinned: active from the start.
    #[serde(deserialize_with = "json::or_default")]
    pub enabled_plugin_ids: Vec<Text>,
    /// The usable skills.
    #[serde(deserialize_with = "json::or_default")]
    pub skills: Vec<Skill>,
}
