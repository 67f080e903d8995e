//! How to use the enabled tools, and which others are installed.

use ce_core::json::or_default;
use ce_core::{Layout, Text};
use ce_slots::Block;
use ce_tools::Manifest;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;

const NO_DESCRIPTION: Text = Text::from_static("no description");

/// Tools that the model may turn on.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ToolDiscoveryConfig {
    /// Those that are installed and not enabled.
    #[serde(deserialize_with = "or_default")]
    pub available_tools: Vec<AvailableTool>,
}

/// A tool that is installed and not enabled.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AvailableTool {
    /// What to activate it by.
    pub identifier: Text,
    /// Its display name.
    pub name: Text,
    /// What it does.
    pub description: Text,
}

/// The instructions of the `enabled` manifests, for `Slot::System`. The cache layout sorts them by
/// name, so that the order in which they arrive does not matter.
pub fn instructions<'a>(
    enabled: impl IntoIterator<Item = &'a Manifest>,
    layout: Layout,
) -> Option<Block> {
    let qualifies = |tool: &&Manifest| !(tool.api.is_empty() && tool.system_role.is_empty());
    let mut tools: Vec<_> = enabled.into_iter().filter(qualifies).collect();
    if tools.is_empty() {
        return None;
    }
    if layout == Layout::Cache {
        tools.sort_by_key(|&tool| {
            (name(tool), &tool.identifier, &tool.system_role, &tool.meta.description)
        });
    }
    let mut block = Block::new();
    block.tag("tools").attr("description", "Your tools").lines(|block| {
        for tool in tools {
            write_tool(block, tool);
        }
    });
    Some(block)
}

fn name(tool: &Manifest) -> &Text {
    tool.meta.title.or(&tool.identifier)
}

fn write_tool(block: &mut Block, tool: &Manifest) {
    let tag = block.tag("tool").attr("name", name(tool));
    if tool.system_role.is_empty() {
        return tag.inline(|block| block.description(tool.meta.description.or(&NO_DESCRIPTION)));
    }
    tag.lines(|block| {
        block.tag("tool.instructions").inline(|block| {
            block.instruction(&tool.system_role);
        });
    });
}

/// The tools that can be turned on, for `Slot::BeforeFirstUser`.
pub fn discovery(config: &ToolDiscoveryConfig) -> Option<Block> {
    if config.available_tools.is_empty() {
        return None;
    }
    let mut block = Block::new();
    let hint = "Installed but off; turn on with activateTools";
    block.tag("available_tools").attr("description", hint).lines(|block| {
        for tool in &config.available_tools {
            let tag = block.indented(2, "tool").attr("identifier", &tool.identifier);
            tag.attr("name", &tool.name).text(&tool.description);
        }
    });
    Some(block)
}
