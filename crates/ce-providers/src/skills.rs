//! The skills that are loaded, and the list of those that can be.

use ce_core::Layout;
use ce_core::json::or_default;
use ce_skills::Skill;
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::{Markup, unless_blank};

/// The agent's skills.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SkillsConfig {
    /// Those that it may use, activated or not.
    #[serde(deserialize_with = "or_default")]
    pub enabled_skills: Vec<Skill>,
    /// Whether the engine offers and answers `activateSkill`, unless the request has such a tool.
    /// Default false, and in a conversation true.
    pub offer_tool: Option<bool>,
}

/// The content of each activated skill, then a list of the others, for `Slot::System`.
/// The cache layout sorts them by name.
pub fn block(config: &SkillsConfig, layout: Layout) -> Option<Block> {
    let mut skills: Vec<_> = config.enabled_skills.iter().collect();
    if layout == Layout::Cache {
        skills.sort_by_key(|skill| (&skill.name, &skill.identifier));
    }
    let skills = skills.iter().copied();
    let mut block = Block::new();
    for skill in skills.clone().filter(|skill| skill.activated && !skill.content.is_empty()) {
        block.newline().newline().instruction(&skill.content);
    }
    let mut listed = skills.filter(|skill| !skill.activated);
    if listed.clone().next().is_some() {
        block.newline().list(0, "available_skills", None, listed.clone(), |block, skill| {
            let tag = block.indented(2, "skill").attr("name", &skill.name);
            let tag = tag.optional("source", &skill.source).optional("location", &skill.location);
            tag.inline(|block| block.description(&skill.description));
        });
        block.newline().line("Load a skill with activateSkill when needed.");
        if listed.any(|skill| skill.source == "project" || skill.source == "device") {
            block.line("Load a project or device skill with readFile on its location instead.");
        }
    }
    unless_blank(block)
}
