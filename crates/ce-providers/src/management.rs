//! What an agent needs to create, change and call other agents.

use ce_core::json::{or_default, scalar};
use ce_core::{Context, Text};
use ce_slots::{Block, Slot, place_all};
use serde::{Deserialize, Serialize};

use crate::markup::Markup;
use crate::settings::{self, label, section};

const ABOUT_YOU: &str = "current_agent is you: use its id with updateAgent, getAgentDetail, \
    installPlugin and the like, and never callAgent yourself.";
const ABOUT_CHOICES: &str =
    "When creating or updating agents, choose models and plugins from these, by exact id.";
const ABOUT_AGENTS: &str = "available_agents are the user's other agents. You may delegate to a \
    clear match with callAgent (activate that tool first if need be); otherwise try searchAgent.";
const ABOUT_MENTIONS: &str = "<instruction>The user addressed these agents. Hand the request \
    over with lobe-agent-management____callAgent; do not answer it yourself.</instruction>";

const PLUGIN_KINDS: [(&str, &str); 4] = [
    ("builtin", "builtin_plugins"),
    ("composio", "composio_plugins"),
    ("lobehub-skill", "lobehub_skill_plugins"),
    ("custom", "custom_plugins"),
];

/// The agents, models and plugins that the user has.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AgentManagementContext {
    /// The agent that is about to answer.
    pub current_agent: Option<AgentSummary>,
    /// The models, by provider.
    #[serde(deserialize_with = "or_default")]
    pub available_providers: Vec<Provider>,
    /// The other agents, most recently updated first.
    #[serde(deserialize_with = "or_default")]
    pub available_agents: Vec<AgentSummary>,
    /// Whether there are more agents than those.
    #[serde(deserialize_with = "or_default")]
    pub available_agents_has_more: bool,
    /// The plugins.
    #[serde(deserialize_with = "or_default")]
    pub available_plugins: Vec<AvailablePlugin>,
    /// The agents that the user addressed in this turn.
    #[serde(deserialize_with = "or_default")]
    pub mentioned_agents: Vec<MentionedAgent>,
}

/// One of the user's agents.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AgentSummary {
    /// Its id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub title: Text,
    /// What it does.
    pub description: Text,
}

/// A provider of models.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Provider {
    /// Its id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its display name.
    pub name: Text,
    /// Its models.
    #[serde(deserialize_with = "or_default")]
    pub models: Vec<AvailableModel>,
}

/// A model that an agent can be given.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(rename = "Model"))]
pub struct AvailableModel {
    /// Its id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its display name.
    pub name: Text,
    /// What it is good for.
    pub description: Text,
    /// What it can do.
    #[serde(deserialize_with = "or_default")]
    pub abilities: Abilities,
}

/// What a model can do.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "independent flags, as they are stored")]
pub struct Abilities {
    /// Call tools.
    #[serde(deserialize_with = "or_default")]
    pub function_call: bool,
    /// See images.
    #[serde(deserialize_with = "or_default")]
    pub vision: bool,
    /// Read files.
    #[serde(deserialize_with = "or_default")]
    pub files: bool,
    /// Reason before it answers.
    #[serde(deserialize_with = "or_default")]
    pub reasoning: bool,
}

/// A plugin that an agent can be given.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AvailablePlugin {
    /// Its id.
    pub identifier: Text,
    /// Its display name.
    pub name: Text,
    /// What it does.
    pub description: Text,
    /// `builtin`, `composio`, `lobehub-skill` or `custom`. Any other is not listed.
    #[serde(rename = "type")]
    pub kind: Text,
}

/// An agent that the user addressed.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct MentionedAgent {
    /// Its id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub name: Text,
}

/// Adds the catalogue before the first user message, and any mentions after the last.
pub fn inject(context: &mut Context<'_>, management: Option<&AgentManagementContext>) {
    let Some(management) = management else { return context.idle() };
    let blocks = [
        (Slot::BeforeFirstUser, catalogue(management)),
        (Slot::AfterLastUser, mentions(&management.mentioned_agents)),
    ];
    place_all(context, blocks);
}

fn catalogue(management: &AgentManagementContext) -> Option<Block> {
    let AgentManagementContext { current_agent, available_agents: agents, .. } = management;
    let providers = management.available_providers.iter().filter(|p| !p.models.is_empty());
    let plugins = &management.available_plugins;
    let has_plugins =
        plugins.iter().any(|it| PLUGIN_KINDS.iter().any(|(kind, _)| it.kind == *kind));
    let parts = [
        current_agent.is_some().then_some(ABOUT_YOU),
        (providers.clone().next().is_some() || has_plugins).then_some(ABOUT_CHOICES),
        (!agents.is_empty()).then_some(ABOUT_AGENTS),
    ];
    let instruction = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    settings::sections("agent_management_context", &instruction, |block| {
        if let Some(agent) = current_agent {
            let tag = block.tag("current_agent").attr("id", &agent.id);
            tag.optional("title", &agent.title).empty();
        }
        block.list(0, "available_models", None, providers, write_provider);
        section(block, "available_agents", |block| {
            write_agents(block, agents, management.available_agents_has_more);
        });
        section(block, "available_plugins", |block| write_plugins(block, plugins));
    })
}

fn write_provider(block: &mut Block, provider: &Provider) {
    let tag = block.indented(4, "provider").attr("id", &provider.id).attr("name", &provider.name);
    tag.lines(|block| {
        for model in &provider.models {
            let Abilities { function_call, vision, files, reasoning } = model.abilities;
            let abilities = [
                ("functionCall", function_call),
                ("vision", vision),
                ("files", files),
                ("reasoning", reasoning),
            ];
            let mut tag = block.indented(6, "model").attr("id", &model.id);
            for (ability, _) in abilities.into_iter().filter(|&(_, able)| able) {
                tag = tag.number(ability, true);
            }
            label(tag, &model.name, &model.description);
        }
    });
}

fn write_agents(block: &mut Block, agents: &[AgentSummary], has_more: bool) {
    if has_more && !agents.is_empty() {
        block.indented(2, "note").inline(|block| {
            block.markup("Only the ").display(agents.len()).markup(" most recently updated. ");
            block.markup("Find more with searchAgent, source \"user\" and a keyword.");
        });
    }
    for agent in agents {
        label(block.indented(4, "agent").attr("id", &agent.id), &agent.title, &agent.description);
    }
}

fn write_plugins(block: &mut Block, plugins: &[AvailablePlugin]) {
    for (kind, element) in PLUGIN_KINDS {
        let plugins = plugins.iter().filter(|plugin| plugin.kind == kind);
        block.list(2, element, None, plugins, |block, plugin| {
            let tag = block.indented(4, "plugin").attr("id", &plugin.identifier);
            label(tag, &plugin.name, &plugin.description);
        });
    }
}

fn mentions(agents: &[MentionedAgent]) -> Option<Block> {
    (!agents.is_empty()).then(|| {
        Block::tagged("mentioned_agents", |block| {
            block.escape_quotes().line(ABOUT_MENTIONS);
            for agent in agents {
                block.indented(2, "agent").attr("id", &agent.id).attr("name", &agent.name).empty();
            }
        })
    })
}
