//! A plan as a Messages body.

use ce_core::Role;
use ce_core::json::Writer;

use crate::CacheTtl;
use crate::apis::spelling::{has_more_than_text, write_cache_control, write_text, write_tools};
use crate::media::{Media, MediaKind};
use crate::object::Object;
use crate::plan::{Answers, Entry, Plan, PlannedBlock, Provenance};
use crate::tools::Offered;

pub(super) fn body(plan: &Plan<'_>, writer: &mut Writer<'_>) {
    let write_all = |entries: &[Entry<'_>], writer: &mut Writer<'_>| {
        writer.array(|writer| {
            for entry in entries {
                blocks(plan, entry, plan.mark_after(entry), true, writer);
            }
        });
    };
    write_tools(plan, writer, |writer| {
        for (index, offered) in plan.tools.offered.iter().enumerate() {
            let is_last = index + 1 == plan.tools.offered.len();
            tool(offered, plan.mark_after_tools().filter(|_| is_last), writer);
        }
    });
    let (system, conversation) = plan.split_system();
    if !system.is_empty() {
        write_all(system, writer.key("system"));
    }
    // The tail is a message of its own, so that the messages before it start the next call.
    let role = |entry: &Entry<'_>| if entry.role == Role::Tool { Role::User } else { entry.role };
    let side = |entry: &Entry<'_>| {
        (role(entry), matches!(entry.origin, Provenance::Tail | Provenance::Settled))
    };
    writer.key("messages").array(|writer| {
        let together = |a: &Entry<'_>, b: &Entry<'_>| side(a) == side(b);
        for turn in conversation.chunk_by(together) {
            let role = role(&turn[0]).as_str();
            writer.object(|writer| write_all(turn, writer.field("role", role).key("content")));
        }
    });
    plan.params.write(&[], writer);
}

pub(super) fn tool(tool: &Offered<'_>, mark: Option<CacheTtl>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        tool.write_fields("input_schema", writer);
        tool.write_strict(writer);
        write_cache_control(mark, writer);
    });
}

/// Writes an entry as items of a `content` list.
pub(super) fn blocks(
    plan: &Plan<'_>,
    entry: &Entry<'_>,
    mark: Option<CacheTtl>,
    with_thoughts: bool,
    writer: &mut Writer<'_>,
) {
    let blocks = plan.blocks(entry);
    if let Some(answers) = &entry.answers {
        writer.object(|writer| {
            write_result(answers, blocks, writer);
            write_cache_control(mark, writer);
        });
        return;
    }
    for (index, block) in blocks.iter().enumerate() {
        if with_thoughts || block.thought().is_none() {
            writer.object(|writer| {
                write_block(block, writer);
                write_cache_control(mark.filter(|_| index + 1 == blocks.len()), writer);
            });
        }
    }
}

fn write_result(answers: &Answers<'_>, blocks: &[PlannedBlock<'_>], writer: &mut Writer<'_>) {
    writer.field("type", "tool_result").field("tool_use_id", &*answers.id).key("content");
    if has_more_than_text(blocks) {
        writer.array(|writer| {
            for block in blocks {
                writer.object(|writer| write_block(block, writer));
            }
        });
    } else {
        write_text(blocks, writer);
    }
    writer.optional("is_error", answers.is_error.then_some(&true));
    if let Some(other_members) =
        answers.called.as_ref().and_then(|called| called.other_members.as_ref())
    {
        writer.optional("toolset_name", Object::of(other_members).get("toolset_name"));
    }
}

fn write_block(block: &PlannedBlock<'_>, writer: &mut Writer<'_>) {
    match block {
        PlannedBlock::Text(words, span) => {
            let citations = span.as_ref().map(|span| &span.citations).filter(|it| !it.is_empty());
            writer.field("type", "text").field("text", words).optional("citations", citations)
        }
        PlannedBlock::Media(media) => {
            writer.field("type", if media.kind == MediaKind::Image { "image" } else { "document" });
            writer.key("source").object(|writer| write_source(media, writer));
            writer.optional("title", media.filename.non_empty().filter(|_| media.is_text()))
        }
        PlannedBlock::Thought(thought) if thought.redacted => {
            writer.field("type", "redacted_thinking").field("data", &thought.signature)
        }
        PlannedBlock::Thought(thought) => {
            writer.field("type", "thinking").field("thinking", &thought.text);
            writer.field("signature", &thought.signature)
        }
        PlannedBlock::Call(call) => {
            writer.field("type", "tool_use").field("id", &*call.id).field("name", &*call.name);
            writer.key("input").raw(&call.arguments).members(call.other_members())
        }
        PlannedBlock::Opaque(opaque, _) => writer.members(Some(&opaque.block)),
    };
}

fn write_source(media: &Media, writer: &mut Writer<'_>) {
    if let Some(text) = media.text() {
        writer.field("type", "text").field("media_type", "text/plain").field("data", &text);
        return;
    }
    match media.payload() {
        Some(data) => {
            writer.field("type", "base64").field("media_type", &media.mime).field("data", &data)
        }
        None => writer.field("type", "url").field("url", media),
    };
}
