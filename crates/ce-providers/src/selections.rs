//! What the user had selected when sending a message. Both blocks are for `EveryUser`.

use ce_core::{ContextSelection, LineRange, Message};
use ce_slots::{Block, Tag};

use crate::markup::Markup;

/// The text, code and parts of pages that go with a message.
pub fn context(message: &Message) -> Option<Block> {
    let selections = &message.metadata.as_ref()?.context_selections;
    // The outer element is the wrapper's; the inner one has the count.
    block("user_context_selections", "user_context_selections", selections, write_selection)
}

/// The page editor's older form of the same. It only makes sense while that editor is on.
pub fn page(message: &Message) -> Option<Block> {
    let selections = &message.metadata.as_ref()?.page_selections;
    block("user_page_selections", "user_selections", selections, |block, selection| {
        let range = LineRange { start_line: selection.start_line, end_line: selection.end_line };
        with_lines(block.tag("selection"), range).body(selection.xml.or(&selection.content));
    })
}

fn block<T>(
    outer: &'static str,
    inner: &'static str,
    selections: &[T],
    write: impl FnMut(&mut Block, &T),
) -> Option<Block> {
    (!selections.is_empty()).then(|| {
        Block::tagged(outer, |block| block.list(0, inner, Some("count"), selections, write))
    })
}

fn write_selection(block: &mut Block, selection: &ContextSelection) {
    let tag = block.tag("context_selection").attr("source", &selection.source);
    let tag = tag.optional("title", &selection.title);
    let (tag, body) = match selection.source.as_str() {
        "page" => (tag.attr("pageId", &selection.page_id), selection.xml.or(&selection.content)),
        "code" => {
            let tag = tag.attr("filePath", &selection.file_path);
            let tag = tag.optional("language", &selection.language);
            let tag = tag.optional("side", &selection.side);
            (tag.optional("workingDirectory", &selection.working_directory), &selection.content)
        }
        _ => (tag, &selection.content),
    };
    with_lines(tag, selection.line_range.unwrap_or_default()).body(body);
}

fn with_lines(tag: Tag<'_>, range: LineRange) -> Tag<'_> {
    let Some(start) = range.start_line else { return tag };
    tag.number("lines", format_args!("{start}-{}", range.end_line.unwrap_or(start)))
}
