//! The settings of a group that is being edited.

use ce_core::Text;
use ce_core::json::{or_default, scalar};
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::agent_builder::OfficialTool;
use crate::markup::Markup;
use crate::settings::{self, section};

const INSTRUCTION: &str = "Settings of the group being edited. Use inviteAgent and removeAgent \
    for members, updatePrompt for the prompt, updateGroupConfig for the opening message and \
    questions.";
const SYSTEM_PROMPT_LIMIT: usize = 500;

/// The group that is being edited.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct GroupAgentBuilderContext {
    /// Its id.
    #[serde(deserialize_with = "scalar")]
    pub group_id: Text,
    /// Its name.
    pub group_title: Text,
    /// How it behaves.
    #[serde(deserialize_with = "or_default")]
    pub config: GroupConfig,
    /// How its supervisor behaves.
    #[serde(deserialize_with = "or_default")]
    pub supervisor_config: SupervisorConfig,
    /// Its agents.
    #[serde(deserialize_with = "or_default")]
    pub members: Vec<GroupMember>,
    /// The tools that it can be given.
    #[serde(deserialize_with = "or_default")]
    pub official_tools: Vec<OfficialTool>,
}

/// How a group behaves.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct GroupConfig {
    /// The kind of group.
    pub scene: Text,
    /// Whether a supervisor leads it.
    pub enable_supervisor: Option<bool>,
    /// What it is for. The first 500 UTF-16 units are shown.
    pub system_prompt: Text,
    /// Its greeting.
    pub opening_message: Text,
    /// The questions that it suggests.
    #[serde(deserialize_with = "or_default")]
    pub opening_questions: Vec<Text>,
}

/// How a group's supervisor behaves.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SupervisorConfig {
    /// The supervisor's model.
    pub model: Text,
    /// Who serves that model.
    pub provider: Text,
    /// The ids of the supervisor's tools.
    #[serde(deserialize_with = "or_default")]
    pub plugins: Vec<Text>,
}

/// An agent in the group.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct GroupMember {
    /// Its id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub title: Text,
    /// What it does.
    pub description: Text,
    /// Whether it leads the group.
    #[serde(deserialize_with = "or_default")]
    pub is_supervisor: bool,
}

/// The group's settings, for `Slot::BeforeFirstUser`. They are volatile.
pub fn block(builder: &GroupAgentBuilderContext) -> Option<Block> {
    let GroupAgentBuilderContext { config, supervisor_config: supervisor, .. } = builder;
    let block = settings::sections("current_group_context", INSTRUCTION, |block| {
        section(block, "group_meta", |block| {
            block.field(2, "id", &builder.group_id);
            block.field(2, "title", &builder.group_title);
        });
        section(block, "group_config", |block| {
            block.field(2, "scene", &config.scene);
            if let Some(enabled) = config.enable_supervisor {
                block.field(2, "enableSupervisor", &enabled.to_string());
            }
            settings::preview(block, "systemPrompt", &config.system_prompt, SYSTEM_PROMPT_LIMIT);
            block.field(2, "openingMessage", &config.opening_message);
            settings::opening_questions(block, Some("count"), &config.opening_questions);
        });
        section(block, "supervisor_agent_config", |block| {
            settings::model(block, &supervisor.provider, &supervisor.model);
            settings::comma_list(block, "enabled_skills", &supervisor.plugins);
        });
        block.list(0, "group_members", Some("count"), &builder.members, |block, member| {
            let role = if member.is_supervisor { "supervisor" } else { "participant" };
            let tag = block.indented(4, "member").attr("id", &member.id).attr("role", role);
            settings::label(tag, &member.title, &member.description);
        });
        settings::official_tools(block, &builder.official_tools);
    });
    block.map(Block::volatile)
}
