//! The settings of an agent that is being edited.

use ce_core::Text;
use ce_core::json::or_default;
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;
pub use crate::settings::OfficialTool;
use crate::settings::{self, section};

const INSTRUCTION: &str = "Settings of the agent being edited. togglePlugin switches a tool; \
    installPlugin adds one.";
const SYSTEM_ROLE_LIMIT: usize = 10_000;

/// The agent that is being edited.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AgentBuilderContext {
    /// How it is shown.
    #[serde(deserialize_with = "or_default")]
    pub meta: AgentMeta,
    /// How it behaves.
    #[serde(deserialize_with = "or_default")]
    pub config: AgentConfig,
    /// The tools that it can be given.
    #[serde(deserialize_with = "or_default")]
    pub official_tools: Vec<OfficialTool>,
}

/// How an agent is shown.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AgentMeta {
    /// Its name.
    pub title: Text,
    /// What it does.
    pub description: Text,
    /// An emoji or a URL.
    pub avatar: Text,
    /// The colour behind the avatar.
    pub background_color: Text,
    /// Its tags.
    #[serde(deserialize_with = "or_default")]
    pub tags: Vec<Text>,
}

/// How an agent behaves.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AgentConfig {
    /// Its model.
    pub model: Text,
    /// That model's provider.
    pub provider: Text,
    /// The ids of its enabled tools.
    #[serde(deserialize_with = "or_default")]
    pub plugins: Vec<Text>,
    /// Its greeting.
    pub opening_message: Text,
    /// The questions that it suggests.
    #[serde(deserialize_with = "or_default")]
    pub opening_questions: Vec<Text>,
    /// Its persona. The first 10,000 UTF-16 units are shown.
    pub system_role: Text,
}

/// The agent's settings, for `Slot::BeforeFirstUser`. They are volatile.
pub fn block(builder: &AgentBuilderContext) -> Option<Block> {
    let AgentBuilderContext { meta, config, official_tools } = builder;
    let block = settings::sections("current_agent_context", INSTRUCTION, |block| {
        section(block, "agent_meta", |block| {
            block.field(2, "title", &meta.title);
            block.field(2, "description", &meta.description);
            block.field(2, "avatar", &meta.avatar);
            block.field(2, "backgroundColor", &meta.background_color);
            settings::comma_list(block, "tags", &meta.tags);
        });
        section(block, "agent_config", |block| {
            settings::model(block, &config.provider, &config.model);
            settings::comma_list(block, "enabled_plugins", &config.plugins);
            block.field(2, "openingMessage", &config.opening_message);
            settings::opening_questions(block, None, &config.opening_questions);
            settings::preview(block, "systemRole", &config.system_role, SYSTEM_ROLE_LIMIT);
        });
        settings::official_tools(block, official_tools);
    });
    block.map(Block::volatile)
}
