//! A plan as a Chat Completions body.

use ce_core::json::Writer;
use ce_core::{Role, Text};

use super::profile::deepseek_thinks;
use super::reasoning::{CONTENT, DETAILS, PART, PLAIN};
use crate::apis::openai;
use crate::apis::spelling::{write_text, write_tools};
use crate::media::{Kind, Media, Source};
use crate::names::made_id;
use crate::plan::{Block, Call, Entry, Plan, Words};
use crate::replay::Thought;
use crate::tools::Offered;

/// How many bytes at the start of a prompt tell it from another, for Mistral's cache key.
const KEYED_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    OpenAi,
    DeepSeek,
    Mistral,
}

impl Dialect {
    /// Where a thought goes: where it came from, if the dialect has more than one place.
    fn field_of(self, thought: &Thought) -> &'static str {
        let known = [PLAIN, DETAILS, PART].into_iter().find(|field| thought.field == *field);
        match self {
            Self::OpenAi => known.unwrap_or(CONTENT),
            Self::DeepSeek => CONTENT,
            Self::Mistral => PART,
        }
    }
}

pub(super) fn body(plan: &Plan<'_>, dialect: Dialect, writer: &mut Writer<'_>) {
    let demands_reasoning = dialect == Dialect::DeepSeek && deepseek_thinks(&plan.params);
    writer.key("messages").array(|writer| {
        for entry in &plan.entries {
            writer.object(|writer| {
                write_message(plan, entry, dialect, writer);
                if entry.role == Role::Assistant {
                    write_step(plan.blocks(entry), dialect, demands_reasoning, writer);
                    writer.members(entry.with.as_ref());
                }
            });
        }
    });
    write_tools(plan, writer, |writer| plan.tools.offered.iter().for_each(|it| tool(it, writer)));
    if dialect == Dialect::Mistral && plan.params.get("prompt_cache_key").is_none() {
        writer.field("prompt_cache_key", &cache_key(plan));
    }
    plan.params.write(&[], writer);
}

/// The same for all prompts that start alike, which are the ones that can share a cache.
fn cache_key(plan: &Plan<'_>) -> Text {
    let first = plan.entries.iter().take(1).flat_map(|entry| plan.blocks(entry));
    let texts = first.filter_map(Block::words).flat_map(Words::texts);
    let mut start = Vec::with_capacity(KEYED_BYTES);
    start.extend(texts.flat_map(|text| text.bytes()).take(KEYED_BYTES));
    made_id(&start, 0)
}

pub(super) fn tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("type", "function").key("function");
        writer.object(|writer| tool.write_fields("parameters", writer));
    });
}

fn write_message(plan: &Plan<'_>, entry: &Entry<'_>, dialect: Dialect, writer: &mut Writer<'_>) {
    let blocks = plan.blocks(entry);
    writer.field("role", entry.role.as_str()).optional("name", entry.name.as_ref());
    writer.optional("tool_call_id", entry.answers.as_ref().map(|answers| &*answers.id));

    let is_part = |block: &&Block<'_>| match block {
        Block::Text(..) | Block::Opaque(..) => true,
        Block::Media(_) => entry.role != Role::Assistant,
        Block::Thought(thought) => dialect.field_of(thought) == PART,
        Block::Call(_) => false,
    };
    let parts = || blocks.iter().filter(is_part);
    // Where there are markers, text is always a part, so that a marker's leaving changes nothing else.
    let needs_parts = plan.rules.profile.marks.is_some()
        || parts().any(|block| block.words().is_none())
        || entry.role == Role::User && blocks.len() > 1;
    writer.key("content");
    if parts().next().is_none() {
        let only_calls = blocks.iter().all(|block| block.call().is_some());
        writer.raw(if only_calls { "null" } else { r#""""# });
    } else if needs_parts {
        openai::write_parts(parts(), entry.marked, writer, |block, writer| {
            write_part(block, dialect, writer);
        });
    } else {
        write_text(blocks, writer);
    }
}

/// Writes what an assistant's message has beside its content.
fn write_step(
    blocks: &[Block<'_>],
    dialect: Dialect,
    demands_reasoning: bool,
    writer: &mut Writer<'_>,
) {
    for field in [CONTENT, PLAIN] {
        let thoughts = blocks.iter().filter_map(Block::thought);
        let mut thoughts = thoughts.filter(|it| dialect.field_of(it) == field).peekable();
        if thoughts.peek().is_some() || demands_reasoning && field == CONTENT {
            writer.key(field).joined(thoughts.map(|thought| &thought.text));
        }
    }
    let images = || blocks.iter().filter(|block| block.media().is_some());
    if images().next().is_some() {
        openai::write_parts(images(), false, writer.key("images"), |block, writer| {
            write_part(block, dialect, writer);
        });
    }
    let mut calls = blocks.iter().filter_map(Block::call).peekable();
    if calls.peek().is_some() {
        writer.key("tool_calls").array(|writer| calls.for_each(|call| write_call(call, writer)));
    }
}

fn write_call(call: &Call<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("id", &*call.id);
        if call.kind() == "custom" {
            writer.field("type", "custom").key("custom").object(|writer| {
                writer
                    .field("name", &*call.name)
                    .field("input", &openai::input_of(&call.arguments));
            });
        } else {
            writer.field("type", "function").key("function").object(|writer| {
                writer.field("name", &*call.name).field("arguments", &*call.arguments);
            });
        }
        if let Some(signature) = &call.signature {
            writer.key("extra_content").object(|writer| {
                writer
                    .key("google")
                    .object(|writer| _ = writer.field("thought_signature", signature));
            });
        }
    });
}

fn write_part(block: &Block<'_>, dialect: Dialect, writer: &mut Writer<'_>) {
    match block {
        Block::Text(words, _) => _ = writer.field("type", "text").field("text", words),
        Block::Media(media) => write_media(media, dialect, writer),
        Block::Thought(thought) => {
            writer.field("type", "thinking").key("thinking").array(|writer| {
                if let Some(text) = thought.text.non_empty() {
                    writer.object(|writer| _ = writer.field("type", "text").field("text", text));
                }
            });
            writer.optional("signature", thought.signature.non_empty());
        }
        Block::Opaque(opaque, _) => _ = writer.members(Some(&opaque.block)),
        Block::Call(_) => {}
    }
}

fn write_media(media: &Media, dialect: Dialect, writer: &mut Writer<'_>) {
    match (media.kind, dialect) {
        (Kind::Image, _) => writer.field("type", "image_url").key("image_url").object(|writer| {
            let is_known = |detail: &&str| dialect == Dialect::OpenAi || *detail != "original";
            writer.field("url", media).optional("detail", media.detail.filter(is_known));
        }),
        (Kind::Audio, Dialect::Mistral) => {
            writer.field("type", "input_audio").optional("input_audio", media.payload().as_ref())
        }
        (Kind::Audio, _) => {
            writer.field("type", "input_audio").key("input_audio").object(|writer| {
                writer.optional("data", media.payload().as_ref());
                writer.field("format", media.audio_format());
            })
        }
        (_, Dialect::Mistral) => writer.field("type", "document_url").field("document_url", media),
        _ => writer.field("type", "file").key("file").object(|writer| {
            match media.source {
                Source::Upload => writer.field("file_id", media),
                _ => writer.field("filename", &media.filename()).field("file_data", media),
            };
        }),
    };
}
