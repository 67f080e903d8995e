//! The group of agents that the current one speaks in.

use ce_core::Text;
use ce_core::json::{Key, or_default, scalar};
use ce_slots::Block;
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use crate::markup::Markup;

/// A group chat of several agents.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AgentGroup {
    /// The agents, by id.
    #[serde(deserialize_with = "agent_map")]
    #[cfg_attr(
        feature = "schema",
        schemars(
            with = "Option<std::collections::BTreeMap<String, Option<Agent>>>",
            skip_serializing
        )
    )]
    pub agent_map: IndexMap<Text, Agent>,
    /// The agent that is about to answer.
    #[serde(deserialize_with = "scalar")]
    pub current_agent_id: Text,
    /// Its name.
    pub current_agent_name: Text,
    /// Its role: `supervisor` or `participant`.
    pub current_agent_role: Text,
    /// The group's name.
    pub group_title: Text,
    /// What the group is for.
    pub system_prompt: Text,
    /// The members to list. Even an empty list makes the conversation a group's.
    pub members: Option<Vec<Member>>,
}

/// An agent that may have spoken in the group.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Agent {
    /// Its name.
    pub name: Text,
    /// `supervisor` or `participant`.
    pub role: Text,
}

/// A member of the group.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    /// The agent's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub name: Text,
    /// `supervisor` or `participant`.
    pub role: Text,
}

fn agent_map<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<IndexMap<Text, Agent>, D::Error> {
    let agents: IndexMap<Key, Option<Agent>> = or_default(deserializer)?;
    Ok(agents.into_iter().filter_map(|(Key(id), agent)| Some((id, agent?))).collect())
}

/// Who the current agent is and who else is there, for `Slot::BeforeFirstUser`.
pub fn block(group: &AgentGroup) -> Option<Block> {
    if group.agent_map.is_empty() && group.current_agent_id.is_empty() && group.members.is_none() {
        return None;
    }
    Some(Block::tagged("group_context", |block| {
        block.line("You are ").escaped(&group.current_agent_name);
        block.markup(", a ").escaped(&group.current_agent_role);
        block.markup(" in the group \"").escaped(&group.group_title);
        block.markup("\". Your id, for internal use: ").escaped(&group.current_agent_id);
        block.newline().tag("group_description").lines(|block| {
            block.markup("Its purpose:").newline().newline().instruction(&group.system_prompt);
        });
        block.newline().tag("group_participants").lines(|block| {
            block.markup("Its members:").newline();
            for member in group.members.iter().flatten() {
                let is_you = group.current_agent_id.non_empty() == Some(&member.id);
                let tag = block.indented(2, "member").attr("name", &member.name);
                tag.attr("id", &member.id)
                    .optional("you", if is_you { "true" } else { "" })
                    .empty();
            }
        });
        block.newline().prose("identity_rules", "Call agents by name. Never show their ids.");
    }))
}
