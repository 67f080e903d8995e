//! What more than one API spells alike.

use ce_core::Text;
use ce_core::json::Writer;
use serde_json::Value;

use crate::CacheTtl;
use crate::params::Format;
use crate::plan::{Plan, PlannedBlock, Words};

/// What Google says to write for a signature that a call lacks.
pub(super) const UNSIGNED_CALL: &str = "skip_thought_signature_validator";

/// Writes `tools`, if there are any: what `write_functions` writes, then those that go as given.
pub(super) fn write_tools(
    plan: &Plan<'_>,
    writer: &mut Writer<'_>,
    write_functions: impl FnOnce(&mut Writer<'_>),
) {
    let tools = &plan.tools;
    if tools.offered.is_empty() && tools.as_given.is_empty() {
        return;
    }
    writer.key("tools").array(|writer| {
        if !tools.offered.is_empty() {
            write_functions(writer);
        }
        for tool in &tools.as_given {
            writer.value(tool);
        }
    });
}

/// Writes the text among `blocks` as one string, a line apart.
pub(super) fn write_text(blocks: &[PlannedBlock<'_>], writer: &mut Writer<'_>) {
    static LINE_BREAK: Text = Text::from_static("\n");
    if let [PlannedBlock::Text(only, _)] = blocks {
        writer.value(only);
        return;
    }
    let each = blocks.iter().filter_map(PlannedBlock::words).map(Words::texts);
    writer.joined(each.flat_map(|texts| std::iter::once(&LINE_BREAK).chain(texts)).skip(1));
}

/// Whether a string cannot hold the blocks.
pub(super) fn has_more_than_text(blocks: &[PlannedBlock<'_>]) -> bool {
    blocks.iter().any(|block| matches!(block, PlannedBlock::Media(_) | PlannedBlock::Opaque(..)))
}

/// A format as OpenAI's two APIs and Anthropic's spell it.
pub(super) fn read_format(value: &Value) -> Option<Format> {
    match value["type"].as_str()? {
        "text" => Some(Format::Text),
        "json_object" => Some(Format::Json),
        "json_schema" => {
            let described = value.get("json_schema").unwrap_or(value);
            Format::described(described, described["schema"].clone())
        }
        _ => None,
    }
}

/// Writes Anthropic's cache marker.
pub(super) fn write_cache_control(mark: Option<CacheTtl>, writer: &mut Writer<'_>) {
    if let Some(ttl) = mark {
        writer.key("cache_control").raw(match ttl {
            CacheTtl::FiveMinutes => r#"{"type":"ephemeral"}"#,
            CacheTtl::OneHour => r#"{"type":"ephemeral","ttl":"1h"}"#,
        });
    }
}
