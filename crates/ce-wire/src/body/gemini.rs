//! Google's `generateContent`.

use ce_core::Role;
use ce_core::json::Writer;

use super::{has_media, write_text, write_tools};
use crate::media::Media;
use crate::plan::{Answers, Block, Entry, Plan};
use crate::tools::Offered;

pub(super) fn write(plan: &Plan<'_>, writer: &mut Writer<'_>) {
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
                plan.tools.offered.iter().for_each(|tool| write_tool(tool, writer));
            });
        });
    });
}

pub(super) fn write_tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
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

fn write_result(answers: &Answers<'_>, blocks: &[Block<'_>], writer: &mut Writer<'_>) {
    writer.key("functionResponse").object(|writer| {
        writer.field("id", &*answers.id).field("name", &*answers.name).key("response");
        let key = if answers.is_error { "error" } else { "output" };
        writer.object(|writer| write_text(blocks, writer.key(key)));
        if has_media(blocks) {
            let media = blocks.iter().filter(|block| block.words().is_none());
            writer.key("parts").array(|writer| media.for_each(|block| write_part(block, writer)));
        }
    });
}

fn write_part(block: &Block<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        let signature = match block {
            Block::Text(words, signature) => {
                writer.field("text", words);
                signature.as_ref()
            }
            Block::Media(media, signature) => {
                write_media(media, writer);
                signature.as_ref()
            }
            Block::Thought(thought) => {
                writer.field("text", &thought.text).field("thought", &true);
                Some(&thought.signature)
            }
            Block::Call(call) => {
                writer.key("functionCall").object(|writer| {
                    writer.field("id", &*call.id).field("name", &*call.name);
                    writer.key("args").raw(&call.arguments);
                });
                call.signature.as_ref()
            }
            Block::Withheld => None,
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
}
