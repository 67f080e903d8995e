//! What the builder and management blocks share. In them all text is fully escaped, and an element
//! with no children is left out.

use ce_core::Text;
use ce_core::json::or_default;
use ce_slots::{Block, Tag};
use serde::{Deserialize, Serialize};

use crate::markup::Markup;
use crate::units;

/// A tool that an agent or a group can be given.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct OfficialTool {
    /// Its id.
    pub identifier: Text,
    /// Its display name.
    pub name: Text,
    /// `builtin`, `composio` or `lobehub-skill`. Any other is not listed.
    #[serde(rename = "type")]
    pub kind: Text,
    /// What it does.
    pub description: Text,
    /// Whether it is on.
    #[serde(deserialize_with = "or_default")]
    pub enabled: bool,
    /// Whether it is installed. A `builtin` one always is.
    #[serde(deserialize_with = "or_default")]
    pub installed: bool,
}

/// A block of an instruction and the sections that `fill` writes, unless there are none.
pub(crate) fn sections(
    name: &'static str,
    instruction: &str,
    fill: impl FnOnce(&mut Block),
) -> Option<Block> {
    let mut has_sections = false;
    let block = Block::tagged(name, |block| {
        block.tag("instruction").text(instruction);
        has_sections = block.escape_quotes().grows_by(fill);
    });
    has_sections.then_some(block)
}

pub(crate) fn section(block: &mut Block, name: &'static str, fill: impl FnOnce(&mut Block)) {
    block.tag(name).lines_unless_empty(fill);
}

/// Ends an element with a name and, if there is one, a description.
pub(crate) fn label(tag: Tag<'_>, name: &str, description: &str) {
    tag.inline(|block| {
        block.escaped(name);
        if !description.is_empty() {
            block.markup(" - ").escaped(description);
        }
    });
}

pub(crate) fn comma_list(block: &mut Block, name: &'static str, items: &[Text]) {
    block.field(2, name, &items.join(", "));
}

pub(crate) fn model(block: &mut Block, provider: &Text, model: &Text) {
    if !model.is_empty() {
        block.indented(2, "model").attr("provider", provider.or(&"unknown".into())).text(model);
    }
}

/// The first `limit` units of a prompt, with its whole length.
pub(crate) fn preview(block: &mut Block, name: &'static str, prompt: &str, limit: usize) {
    if !prompt.is_empty() {
        let start = units::prefix(prompt, limit);
        block.indented(2, name).number("length", units::length(prompt)).inline(|block| {
            block.escaped(start).markup(if start.len() < prompt.len() { "..." } else { "" });
        });
    }
}

pub(crate) fn opening_questions(block: &mut Block, count: Option<&'static str>, all: &[Text]) {
    block.list(2, "openingQuestions", count, all, |block, question| {
        block.indented(4, "question").text(question);
    });
}

pub(crate) fn official_tools(block: &mut Block, tools: &[OfficialTool]) {
    const KINDS: [(&str, &str); 3] = [
        ("builtin", "builtin_tools"),
        ("composio", "composio_tools"),
        ("lobehub-skill", "lobehub_skill_tools"),
    ];
    section(block, "available_official_tools", |block| {
        for (kind, element) in KINDS {
            let tools = tools.iter().filter(|tool| tool.kind == kind);
            block.list(2, element, None, tools, |block, tool| {
                let mut tag = block.indented(4, "tool").attr("id", &tool.identifier);
                if kind != "builtin" {
                    tag = tag.number("installed", tool.installed);
                }
                label(tag.number("enabled", tool.enabled), &tool.name, &tool.description);
            });
        }
    });
}
