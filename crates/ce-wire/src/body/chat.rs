//! Chat Completions, in the dialects of OpenAI, DeepSeek and Mistral.

use ce_core::json::Writer;
use ce_core::{Role, Text};

use super::{has_media, write_openai_parts, write_text, write_tools};
use crate::Target;
use crate::media::{Kind, Media, Source};
use crate::model::Quirk;
use crate::names::made_id;
use crate::plan::{Block, Call, Entry, Plan, Words};
use crate::tools::Offered;

/// How many bytes at the start of a prompt tell it from another, for Mistral's cache key.
const KEYED_BYTES: usize = 128;

pub(super) fn write(plan: &Plan<'_>, writer: &mut Writer<'_>) {
    writer.field("model", &plan.rules.model_name).key("messages").array(|writer| {
        for entry in &plan.entries {
            writer.object(|writer| write_message(plan, entry, writer));
        }
    });
    write_tools(plan, writer, |writer| {
        plan.tools.offered.iter().for_each(|tool| write_tool(tool, writer));
    });
    let lacks = |key| plan.params.get(key).is_none();
    match plan.rules.target {
        Target::OpenAiChat if plan.rules.model.has(Quirk::ToolsNeedNoEffort) => {
            let needed = !plan.tools.is_empty() && lacks("reasoning_effort");
            writer.optional("reasoning_effort", needed.then_some("none"));
        }
        Target::Mistral if lacks("prompt_cache_key") => {
            writer.field("prompt_cache_key", &cache_key(plan));
        }
        _ => {}
    }
}

/// The same for all prompts that start alike, which are the ones that can share a cache.
fn cache_key(plan: &Plan<'_>) -> Text {
    let first = plan.entries.iter().take(1).flat_map(|entry| plan.blocks(entry));
    let texts = first.filter_map(Block::words).flat_map(Words::texts);
    let mut start = Vec::with_capacity(KEYED_BYTES);
    start.extend(texts.flat_map(|text| text.bytes()).take(KEYED_BYTES));
    made_id(&start, 0)
}

pub(super) fn write_tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("type", "function").key("function");
        writer.object(|writer| tool.write_fields("parameters", writer));
    });
}

fn write_message(plan: &Plan<'_>, entry: &Entry<'_>, writer: &mut Writer<'_>) {
    let target = plan.rules.target;
    let blocks = plan.blocks(entry);
    writer.field("role", entry.role.as_str()).optional("name", entry.name.as_ref());
    writer.optional("tool_call_id", entry.answers.as_ref().map(|answers| &*answers.id));

    // Where there are markers, text is always a part, so that a marker's leaving changes nothing else.
    let needs_parts = plan.rules.has_marks()
        || has_media(blocks)
        || entry.role == Role::User && blocks.len() > 1
        || target == Target::Mistral && blocks.iter().any(|block| block.thought().is_some());
    writer.key("content");
    if blocks.iter().all(|block| block.call().is_some()) {
        writer.raw("null");
    } else if needs_parts {
        write_openai_parts(blocks, entry.marked, writer, |block, writer| {
            write_part(block, target, writer);
        });
    } else {
        write_text(blocks, writer);
    }
    if entry.role != Role::Assistant {
        return;
    }
    if target == Target::DeepSeek {
        let mut thoughts = blocks.iter().filter_map(Block::thought).peekable();
        if thoughts.peek().is_some() || plan.params.thinks_by_default() {
            writer.key("reasoning_content").joined(thoughts.map(|thought| &thought.text));
        }
    }
    let mut calls = blocks.iter().filter_map(Block::call).peekable();
    if calls.peek().is_some() {
        writer.key("tool_calls").array(|writer| calls.for_each(|call| write_call(call, writer)));
    }
}

fn write_call(call: &Call<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("id", &*call.id).field("type", "function").key("function").object(|writer| {
            writer.field("name", &*call.name).field("arguments", &*call.arguments);
        });
    });
}

fn write_part(block: &Block<'_>, target: Target, writer: &mut Writer<'_>) {
    match block {
        Block::Text(words, _) => {
            writer.field("type", "text").field("text", words);
        }
        Block::Media(media, _) => write_media(media, target, writer),
        Block::Thought(thought) => {
            writer.field("type", "thinking").key("thinking").array(|writer| {
                if let Some(text) = thought.text.non_empty() {
                    writer.object(|writer| _ = writer.field("type", "text").field("text", text));
                }
            });
            writer.optional("signature", thought.signature.non_empty());
        }
        Block::Call(_) | Block::Withheld => {}
    }
}

fn write_media(media: &Media, target: Target, writer: &mut Writer<'_>) {
    match (media.kind, target) {
        (Kind::Image, _) => writer.field("type", "image_url").key("image_url").object(|writer| {
            let is_known = |detail: &&str| target == Target::OpenAiChat || *detail != "original";
            writer.field("url", media).optional("detail", media.detail.filter(is_known));
        }),
        (Kind::Audio, Target::Mistral) => {
            writer.field("type", "input_audio").optional("input_audio", media.payload().as_ref())
        }
        (Kind::Audio, _) => {
            writer.field("type", "input_audio").key("input_audio").object(|writer| {
                writer
                    .optional("data", media.payload().as_ref())
                    .field("format", media.audio_format());
            })
        }
        (_, Target::Mistral) => writer.field("type", "document_url").field("document_url", media),
        _ => writer.field("type", "file").key("file").object(|writer| {
            match media.source {
                Source::Upload => writer.field("file_id", media),
                _ => writer.field("filename", &media.filename()).field("file_data", media),
            };
        }),
    };
}
