//! OpenAI's Responses.

use ce_core::Role;
use ce_core::json::Writer;

use super::{has_media, write_openai_parts, write_text, write_tools};
use crate::media::{Kind, Source};
use crate::plan::{Block, Entry, Plan};
use crate::replay::Thought;
use crate::tools::Offered;

pub(super) fn write(plan: &Plan<'_>, writer: &mut Writer<'_>) {
    writer.field("model", &plan.rules.model_name);
    for (key, stateless) in [("store", "false"), ("include", r#"["reasoning.encrypted_content"]"#)]
    {
        if plan.params.get(key).is_none() {
            writer.key(key).raw(stateless);
        }
    }
    writer.key("input").array(|writer| {
        for entry in &plan.entries {
            if entry.role == Role::Assistant {
                plan.blocks(entry).iter().for_each(|block| write_output(block, writer));
            } else {
                writer.object(|writer| write_input(plan, entry, writer));
            }
        }
    });
    write_tools(plan, writer, |writer| {
        plan.tools.offered.iter().for_each(|tool| write_tool(tool, writer));
    });
}

pub(super) fn write_tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("type", "function");
        tool.write_fields("parameters", writer);
        writer.field("strict", &false);
    });
}

fn write_input(plan: &Plan<'_>, entry: &Entry<'_>, writer: &mut Writer<'_>) {
    match &entry.answers {
        Some(answers) => writer
            .field("type", "function_call_output")
            .field("call_id", &*answers.id)
            .key("output"),
        None => writer.field("role", entry.role.as_str()).key("content"),
    };
    let blocks = plan.blocks(entry);
    if plan.rules.has_marks() || has_media(blocks) || entry.role == Role::User && blocks.len() > 1 {
        write_openai_parts(blocks, entry.marked, writer, write_part);
    } else {
        write_text(blocks, writer);
    }
}

fn write_part(block: &Block<'_>, writer: &mut Writer<'_>) {
    let Block::Media(media, _) = block else {
        writer.field("type", "input_text").optional("text", block.words());
        return;
    };
    let media = &**media;
    match (media.kind, media.source) {
        (Kind::Image, _) => {
            writer.field("type", "input_image").field("detail", media.detail.unwrap_or("auto"));
            writer.field("image_url", media)
        }
        (Kind::Audio, _) => writer.field("type", "input_audio").field("audio_url", media),
        (_, Source::Upload) => writer.field("type", "input_file").field("file_id", media),
        (_, Source::Link) => writer.field("type", "input_file").field("file_url", media),
        _ => {
            writer.field("type", "input_file").field("filename", &media.filename());
            writer.field("file_data", media)
        }
    };
}

/// Messages and calls go without their ids, which would demand the reasoning that came with them.
fn write_output(block: &Block<'_>, writer: &mut Writer<'_>) {
    match block {
        Block::Text(words, phase) => writer.object(|writer| {
            writer
                .field("role", "assistant")
                .field("content", words)
                .optional("phase", phase.as_ref());
        }),
        Block::Call(call) => writer.object(|writer| {
            writer.field("type", "function_call").field("call_id", &*call.id);
            writer.field("name", &*call.name).field("arguments", &*call.arguments);
        }),
        Block::Thought(thought) => writer.object(|writer| write_reasoning(thought, writer)),
        Block::Media(..) | Block::Withheld => writer,
    };
}

fn write_reasoning(thought: &Thought, writer: &mut Writer<'_>) {
    writer.field("type", "reasoning").field("id", &thought.id).key("summary").array(|writer| {
        for text in &thought.summary {
            writer.object(|writer| _ = writer.field("type", "summary_text").field("text", text));
        }
    });
    writer.field("encrypted_content", &thought.signature);
}
