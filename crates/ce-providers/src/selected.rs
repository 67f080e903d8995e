//! The skills and tools that the user picked for this turn.

use std::collections::HashSet;

use ce_core::json::{or_default, scalar};
use ce_core::{Message, Text};
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;

const ACTION_TAG: &str = "action-tag";

/// A skill or a tool that the user picked.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Selected {
    /// Its id.
    pub identifier: Text,
    /// Its display name.
    pub name: Text,
    /// Its instructions.
    pub content: Text,
}

struct Category {
    /// Both the item's element and the editor's `actionCategory`.
    item: &'static str,
    list: &'static str,
    outer: &'static str,
    prose: &'static str,
}

const SKILLS: Category = Category {
    item: "skill",
    list: "selected_skills",
    outer: "selected_skill_context",
    prose: "The user picked these for this request. They are loaded: do not call activateSkill.",
};

const TOOLS: Category = Category {
    item: "tool",
    list: "selected_tools",
    outer: "selected_tool_context",
    prose: "The user picked these. Use them without waiting to be told.",
};

/// The picked skills, for `Slot::LastUser`. One that is tagged in an earlier message is left out,
/// since the application saved its block into that message.
pub fn skills(selected: &[Selected], messages: &[Message]) -> Option<Block> {
    block(&SKILLS, selected, messages)
}

/// The picked tools, likewise.
pub fn tools(selected: &[Selected], messages: &[Message]) -> Option<Block> {
    block(&TOOLS, selected, messages)
}

fn block(category: &Category, selected: &[Selected], messages: &[Message]) -> Option<Block> {
    if selected.is_empty() {
        return None;
    }
    let current = messages.iter().rposition(Message::is_from_user).unwrap_or(messages.len());
    let tagged = tagged_in(&messages[..current], category.item);
    let items = selected.iter().filter(|item| !tagged.contains(item.identifier.as_str()));
    items.clone().next()?;
    Some(
        Block::tagged(category.outer, |block| {
            block.line(category.prose).list(0, category.list, None, items, |block, item| {
                let tag = block.indented(2, category.item).attr("identifier", &item.identifier);
                let tag = tag.attr("name", &item.name);
                if item.content.is_empty() {
                    return tag.empty();
                }
                tag.lines(|block| {
                    block.newline().instruction(&item.content);
                });
            });
        })
        .for_turn(),
    )
}

#[derive(Deserialize)]
struct EditorData {
    root: Node,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    #[serde(rename = "type", deserialize_with = "scalar")]
    kind: Text,
    #[serde(deserialize_with = "scalar")]
    action_category: Text,
    #[serde(deserialize_with = "scalar")]
    action_type: Text,
    #[serde(deserialize_with = "or_default")]
    children: Vec<Option<Node>>,
}

/// The identifiers that the messages' action tags name. Editor data that cannot be read names none.
fn tagged_in(messages: &[Message], category: &str) -> HashSet<String> {
    let mut nodes: Vec<Node> = messages
        .iter()
        .filter_map(|message| message.editor_data.as_ref())
        .filter(|data| data.may_contain(ACTION_TAG))
        .filter_map(|data| Some(data.parse::<EditorData>().ok()?.root))
        .collect();
    let mut tagged = HashSet::new();
    while let Some(node) = nodes.pop() {
        if node.kind == ACTION_TAG && node.action_category == category {
            tagged.insert(node.action_type.to_string());
        }
        nodes.extend(node.children.into_iter().flatten());
    }
    tagged
}
