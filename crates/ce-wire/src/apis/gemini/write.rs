//! A plan as a `generateContent` body.

use ce_core::Role;
use ce_core::json::Writer;

use crate::apis::spelling::{has_more_than_text, write_text, write_tools};
use crate::media::Media;
use crate::plan::{Answers, Entry, Plan, PlannedBlock};
use crate::tools::Offered;

pub(super) fn body(plan: &Plan<'_>, writer: &mut Writer<'_>) {
    let (system, conversation) = plan.split_system();
    if !system.is_empty() {
        writer.key("systemInstruction").object(|writer| write_parts(plan, system, writer));
    }
    writer.key("contents").array(|writer| {
        // Results have a role of their own here, which keeps later text out of their turn.
        for turn in conversation.chunk_by(|a, b| a.role == b.role) {
            let role = if turn[0].role == Role::Assistant { "model" } else { "user" };
            writer.object(|writer| write_parts(plan, turn, writer.field("role", role)));
        }
    });
    write_tools(plan, writer, |writer| {
        writer.object(|writer| {
            writer.key("functionDeclarations").array(|writer| {
                plan.tools.offered.iter().for_each(|offered| tool(offered, writer));
            });
        });
    });
    plan.params.write(&[], writer);
}

pub(super) fn tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| tool.write_fields("parametersJsonSchema", writer));
}

fn write_parts(plan: &Plan<'_>, entries: &[Entry<'_>], writer: &mut Writer<'_>) {
    writer.key("parts").array(|writer| {
        for entry in entries {
            let blocks = plan.blocks(entry);
            match &entry.answers {
                Some(answers) => _ = writer.object(|writer| write_result(answers, blocks, writer)),
                None => blocks.iter().for_each(|block| write_part(block, writer)),
            }
        }
    });
}

fn write_result(answers: &Answers<'_>, blocks: &[PlannedBlock<'_>], writer: &mut Writer<'_>) {
    writer.key("functionResponse").object(|writer| {
        writer.field("id", &*answers.id).field("name", &*answers.name).key("response");
        let key = if answers.is_error { "error" } else { "output" };
        writer.object(|writer| write_text(blocks, writer.key(key)));
        if has_more_than_text(blocks) {
            let media = blocks.iter().filter(|block| block.words().is_none());
            writer.key("parts").array(|writer| media.for_each(|block| write_part(block, writer)));
        }
    });
}

fn write_part(block: &PlannedBlock<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        let signature = match block {
            PlannedBlock::Text(words, span) => {
                writer.field("text", words);
                span.as_ref().and_then(|span| span.signature.non_empty())
            }
            PlannedBlock::Media(media) => {
                write_media(media, writer);
                media.signature.as_ref()
            }
            PlannedBlock::Thought(thought) => {
                writer.field("text", &thought.text).field("thought", &true);
                Some(&thought.signature)
            }
            PlannedBlock::Call(call) => {
                writer.key("functionCall").object(|writer| {
                    writer.field("id", &*call.id).field("name", &*call.name);
                    writer.key("args").raw(&call.arguments);
                });
                call.signature.as_ref()
            }
            PlannedBlock::Opaque(opaque, _) => {
                writer.members(Some(&opaque.block));
                None
            }
        };
        writer.optional("thoughtSignature", signature);
    });
}

fn write_media(media: &Media, writer: &mut Writer<'_>) {
    let payload = media.payload();
    let (outer, inner, value) = match &payload {
        Some(data) => ("inlineData", "data", data),
        None => ("fileData", "fileUri", &media.stored),
    };
    writer
        .key(outer)
        .object(|writer| _ = writer.field("mimeType", &media.mime).field(inner, value));
    writer.members(media.other_members.as_ref());
}
