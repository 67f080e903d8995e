//! A plan as a Chat Completions body.

use ce_core::json::Writer;
use ce_core::{Role, Text};
use ce_models::{Family, ReasoningField};

use super::reasoning::{CONTENT, DETAILS, PART, PLAIN};
use crate::apis::openai;
use crate::apis::spelling::{write_cache_control, write_text, write_tools};
use crate::media::{Media, MediaKind, Source};
use crate::names::made_id;
use crate::plan::{Entry, Plan, PlannedBlock, PlannedCall, Words};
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

/// A dialect, and the plan that is written in it.
#[derive(Clone, Copy)]
struct Chat<'p, 'a> {
    dialect: Dialect,
    plan: &'p Plan<'a>,
}

pub(super) fn body(plan: &Plan<'_>, dialect: Dialect, writer: &mut Writer<'_>) {
    let chat = Chat { dialect, plan };
    writer.key("messages").array(|writer| {
        for message in plan.entries.chunk_by(|_, next| next.joins) {
            writer.object(|writer| chat.write_message(message, writer));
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
    let texts = first.filter_map(PlannedBlock::words).flat_map(Words::texts);
    let mut start = Vec::with_capacity(KEYED_BYTES);
    start.extend(texts.flat_map(|text| text.bytes()).take(KEYED_BYTES));
    made_id(&start, 0)
}

pub(super) fn tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("type", "function").key("function");
        writer.object(|writer| {
            tool.write_fields("parameters", writer);
            tool.write_strict(writer);
        });
    });
}

impl Chat<'_, '_> {
    /// Where a thought goes: where it came from, if the dialect has more than one place.
    fn field_of(self, thought: &Thought) -> &'static str {
        let known = [CONTENT, PLAIN, DETAILS, PART].into_iter().find(|it| thought.field == *it);
        let usual = self.plan.rules.model.reasoning_field.map_or(CONTENT, ReasoningField::as_str);
        match self.dialect {
            Dialect::OpenAi => known.unwrap_or(usual),
            Dialect::DeepSeek => CONTENT,
            Dialect::Mistral => PART,
        }
    }

    fn is_part(self, block: &PlannedBlock<'_>, role: Role) -> bool {
        match block {
            PlannedBlock::Text(..) | PlannedBlock::Opaque(..) => true,
            PlannedBlock::Media(_) => role != Role::Assistant,
            PlannedBlock::Thought(thought) => self.field_of(thought) == PART,
            PlannedBlock::Call(_) => false,
        }
    }

    /// Writes an entry and those that join it.
    fn write_message(self, entries: &[Entry<'_>], writer: &mut Writer<'_>) {
        let (plan, first) = (self.plan, &entries[0]);
        let blocks = plan.blocks(first);
        writer.field("role", first.role.as_str()).optional("name", first.name.as_ref());
        writer.optional("tool_call_id", first.answers.as_ref().map(|answers| &*answers.id));

        let all = || entries.iter().flat_map(|entry| plan.blocks(entry));
        let parts = || all().filter(|block| self.is_part(block, first.role));
        // Where there are markers, text is always a part, so that a marker's leaving changes nothing else.
        let needs_parts = plan.rules.profile.marks.is_some()
            || parts().any(|block| block.words().is_none())
            || first.role == Role::User && blocks.len() > 1 && !plan.rules.profile.turns.alternates;
        writer.key("content");
        if parts().next().is_none() {
            let only_calls = blocks.iter().all(|block| block.call().is_some());
            writer.raw(if only_calls { "null" } else { r#""""# });
        } else if needs_parts {
            writer.array(|writer| entries.iter().for_each(|it| self.write_parts(it, writer)));
        } else if entries.len() == 1 {
            write_text(blocks, writer);
        } else {
            static PARAGRAPH: Text = Text::from_static("\n\n");
            let each = all().filter_map(PlannedBlock::words).map(Words::texts);
            writer.joined(each.flat_map(|texts| std::iter::once(&PARAGRAPH).chain(texts)).skip(1));
        }
        if first.role == Role::Assistant {
            self.write_step(blocks, writer);
            writer.members(first.other_members.as_ref());
        }
    }

    fn write_parts(self, entry: &Entry<'_>, writer: &mut Writer<'_>) {
        let blocks = self.plan.blocks(entry).iter();
        let mut parts = blocks.filter(|block| self.is_part(block, entry.role)).peekable();
        while let Some(block) = parts.next() {
            writer.object(|writer| {
                write_part(block, self.dialect, writer);
                let mark = self.plan.mark_after(entry).filter(|_| parts.peek().is_none());
                match self.plan.rules.model.family {
                    Some(Family::Anthropic) => write_cache_control(mark, writer),
                    _ => openai::write_mark(mark.is_some(), writer),
                }
            });
        }
    }

    /// Writes what an assistant's message has beside its content.
    fn write_step(self, blocks: &[PlannedBlock<'_>], writer: &mut Writer<'_>) {
        let model = &self.plan.rules.model;
        let is_demanded = model.reasoning_beside_calls && self.plan.params.thinks.at_all;
        for field in [CONTENT, PLAIN] {
            let thoughts = blocks.iter().filter_map(PlannedBlock::thought);
            let mut thoughts = thoughts.filter(|it| self.field_of(it) == field).peekable();
            if thoughts.peek().is_some() {
                writer.key(field).joined(thoughts.map(|thought| &thought.text));
            } else if is_demanded && field == CONTENT {
                // Kimi takes an empty one for none.
                writer.field(field, if model.family == Some(Family::Kimi) { " " } else { "" });
            }
        }
        let mut images = blocks.iter().filter(|block| block.media().is_some()).peekable();
        if images.peek().is_some() {
            writer.key("images").array(|writer| {
                for image in images {
                    writer.object(|writer| write_part(image, self.dialect, writer));
                }
            });
        }
        let mut calls = blocks.iter().filter_map(PlannedBlock::call).peekable();
        if calls.peek().is_some() {
            writer
                .key("tool_calls")
                .array(|writer| calls.for_each(|call| write_call(call, writer)));
        }
    }
}

fn write_call(call: &PlannedCall<'_>, writer: &mut Writer<'_>) {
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

fn write_part(block: &PlannedBlock<'_>, dialect: Dialect, writer: &mut Writer<'_>) {
    match block {
        PlannedBlock::Text(words, _) => _ = writer.field("type", "text").field("text", words),
        PlannedBlock::Media(media) => write_media(media, dialect, writer),
        PlannedBlock::Thought(thought) => {
            writer.field("type", "thinking").key("thinking").array(|writer| {
                if let Some(text) = thought.text.non_empty() {
                    writer.object(|writer| _ = writer.field("type", "text").field("text", text));
                }
            });
            writer.optional("signature", thought.signature.non_empty());
        }
        PlannedBlock::Opaque(opaque, _) => _ = writer.members(Some(&opaque.block)),
        PlannedBlock::Call(_) => {}
    }
}

fn write_media(media: &Media, dialect: Dialect, writer: &mut Writer<'_>) {
    match (media.kind, dialect) {
        (MediaKind::Image, _) => {
            writer.field("type", "image_url").key("image_url").object(|writer| {
                let is_known = |detail: &&str| dialect == Dialect::OpenAi || *detail != "original";
                writer.field("url", media).optional("detail", media.detail.filter(is_known));
            })
        }
        (MediaKind::Audio, Dialect::Mistral) => {
            writer.field("type", "input_audio").optional("input_audio", media.payload().as_ref())
        }
        (MediaKind::Audio, _) => {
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
