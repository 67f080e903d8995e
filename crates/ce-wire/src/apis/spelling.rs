//! Writing that more than one API does alike.

use ce_core::Text;
use ce_core::json::Writer;

use crate::plan::{Block, Plan, Words};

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
pub(super) fn write_text(blocks: &[Block<'_>], writer: &mut Writer<'_>) {
    static LINE_BREAK: Text = Text::from_static("\n");
    if let [Block::Text(only, _)] = blocks {
        writer.value(only);
        return;
    }
    let each = blocks.iter().filter_map(Block::words).map(Words::texts);
    writer.joined(each.flat_map(|texts| std::iter::once(&LINE_BREAK).chain(texts)).skip(1));
}

/// Whether a string cannot hold the blocks.
pub(super) fn has_more_than_text(blocks: &[Block<'_>]) -> bool {
    blocks.iter().any(|block| matches!(block, Block::Media(_) | Block::Opaque(..)))
}
