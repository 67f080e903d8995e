//! A plan as a Responses body.

use ce_core::json::{self, Writer};
use ce_core::{Json, Role, Text};

use super::profile::ANSWERS;
use super::{CLIENT_CALLS, CUSTOM_CALL, PATCH_CALL, SHELL_CALL};
use crate::apis::openai;
use crate::apis::spelling::{has_more_than_text, write_text, write_tools};
use crate::arguments;
use crate::media::{MediaKind, Source};
use crate::object::{Object, items_of};
use crate::plan::{Answers, Entry, Plan, PlannedBlock, PlannedCall, Words};
use crate::replay::{TextBlock, Thought};
use crate::tools::Offered;

pub(super) fn body(plan: &Plan<'_>, writer: &mut Writer<'_>) {
    // An imported body keeps the API's own default, which is to store.
    let is_stateless = plan.params.imported_from != Some(plan.rules.target);
    for (key, value, is_due) in
        [("store", "false", is_stateless), ("include", r#"["reasoning.encrypted_content"]"#, true)]
    {
        if is_due && plan.params.get(key).is_none() {
            writer.key(key).raw(value);
        }
    }
    writer.key("input").array(|writer| {
        for entry in &plan.entries {
            let blocks = plan.blocks(entry);
            let is_item =
                |block: &&PlannedBlock<'_>| entry.role == Role::Assistant || is_answer(block);
            blocks.iter().filter(is_item).for_each(|block| write_item(block, writer));
            if entry.answers.is_some() || !blocks.iter().all(|block| is_item(&block)) {
                writer.object(|writer| write_input(plan, entry, writer));
            }
        }
    });
    write_tools(plan, writer, |writer| plan.tools.offered.iter().for_each(|it| tool(it, writer)));
    plan.params.write(&[], writer);
}

pub(super) fn tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("type", "function");
        tool.write_fields("parameters", writer);
        writer.field("strict", &tool.is_strict);
    });
}

/// An answer to what a reply waits for is an item, whoever gives it.
fn is_answer(block: &PlannedBlock<'_>) -> bool {
    let kind = block.opaque().map(|opaque| Object::of(&opaque.block).kind());
    kind.is_some_and(|kind| ANSWERS.iter().any(|(known, _)| kind == *known))
}

fn write_input(plan: &Plan<'_>, entry: &Entry<'_>, writer: &mut Writer<'_>) {
    let blocks = plan.blocks(entry);
    let needs_parts = plan.rules.profile.marks.is_some()
        || has_more_than_text(blocks)
        || entry.role == Role::User && blocks.len() > 1;
    let write_content = |writer: &mut Writer<'_>| {
        if needs_parts {
            let mut parts = blocks.iter().filter(|block| !is_answer(block)).peekable();
            writer.array(|writer| {
                while let Some(block) = parts.next() {
                    writer.object(|writer| {
                        write_part(block, writer);
                        openai::write_mark(entry.marked && parts.peek().is_none(), writer);
                    });
                }
            });
        } else {
            write_text(blocks, writer);
        }
    };
    let Some(answers) = &entry.answers else {
        return write_content(writer.field("role", entry.role.as_str()).key("content"));
    };
    let kind = answers.called.as_ref().and_then(|called| called.kind.non_empty());
    writer.key("type").joined([kind.unwrap_or(&"function_call".into()), &"_output".into()]);
    writer.field("call_id", &*answers.id);
    if let Some(other_members) =
        answers.called.as_ref().and_then(|called| called.other_members.as_ref())
    {
        writer.optional("caller", Object::of(other_members).get("caller"));
    }
    match kind.map(Text::as_str) {
        None | Some(CUSTOM_CALL) => write_content(writer.key("output")),
        Some(SHELL_CALL) => write_shell_output(answers, blocks, writer.key("output")),
        Some(kind) => {
            let status = if answers.is_error { "failed" } else { "completed" };
            writer.optional("status", (kind == PATCH_CALL).then_some(status));
            write_text(blocks, writer.key("output"));
        }
    }
}

/// A result whose whole text is the list that the API wants, or one item of it, goes as it is.
fn write_shell_output(answers: &Answers<'_>, blocks: &[PlannedBlock<'_>], writer: &mut Writer<'_>) {
    // An error's first block is our own word for that.
    let own = blocks.iter().skip(answers.is_error.into());
    let text = own.filter_map(PlannedBlock::words).flat_map(Words::texts);
    let given = json::from_str::<Json>(text.map(Text::as_str).collect::<String>());
    let is_run =
        |run: &Json| ["stdout", "stderr", "outcome"].iter().all(|key| Object::of(run).has(key));
    let runs = given.as_ref().map(items_of).unwrap_or_default();
    if !runs.is_empty() && runs.iter().all(is_run) {
        writer.value(&runs);
        return;
    }
    let (used, unused) = if answers.is_error { ("stderr", "stdout") } else { ("stdout", "stderr") };
    writer.array(|writer| {
        writer.object(|writer| {
            write_text(blocks, writer.key(used));
            writer.field(unused, "").key("outcome").object(|writer| {
                writer.field("type", "exit").field("exit_code", &usize::from(answers.is_error));
            });
        });
    });
}

fn write_part(block: &PlannedBlock<'_>, writer: &mut Writer<'_>) {
    if let Some(opaque) = block.opaque() {
        writer.members(Some(&opaque.block));
        return;
    }
    let Some(media) = block.media() else {
        writer.field("type", "input_text").optional("text", block.words());
        return;
    };
    match (media.kind, media.source) {
        (MediaKind::Image, _) => {
            writer.field("type", "input_image").field("detail", media.detail.unwrap_or("auto"));
            writer.field("image_url", media)
        }
        (MediaKind::Audio, _) => writer.field("type", "input_audio").field("audio_url", media),
        (_, Source::Upload) => writer.field("type", "input_file").field("file_id", media),
        (_, Source::Link) => writer.field("type", "input_file").field("file_url", media),
        _ => {
            writer.field("type", "input_file").field("filename", &media.filename());
            writer.field("file_data", media)
        }
    };
}

/// Messages and calls go without their ids, which would demand the reasoning that came with them.
fn write_item(block: &PlannedBlock<'_>, writer: &mut Writer<'_>) {
    writer.object(|writer| match block {
        PlannedBlock::Text(words, span) => write_message(words, span.as_deref(), writer),
        PlannedBlock::Call(call) => write_call(call, writer),
        PlannedBlock::Thought(thought) => write_reasoning(thought, writer),
        PlannedBlock::Media(media) => {
            writer
                .members(media.other_members.as_ref())
                .optional("result", media.payload().as_ref());
        }
        PlannedBlock::Opaque(opaque, _) => _ = writer.members(Some(&opaque.block)),
    });
    if let PlannedBlock::Opaque(_, Some(answer)) = block {
        writer.value(answer);
    }
}

fn write_message(words: &Words<'_>, span: Option<&TextBlock>, writer: &mut Writer<'_>) {
    // OpenAI needs no type, but llama.cpp does.
    writer.field("type", "message").field("role", "assistant").key("content");
    match span.filter(|span| !span.citations.is_empty()) {
        Some(span) => writer.array(|writer| {
            writer.object(|writer| {
                writer.field("type", "output_text").field("text", words);
                writer.field("annotations", &span.citations);
            });
        }),
        None => writer.value(words),
    };
    writer.optional("phase", span.and_then(|span| span.phase.non_empty()));
}

fn write_call(call: &PlannedCall<'_>, writer: &mut Writer<'_>) {
    let kind = Some(call.kind()).filter(|kind| !kind.is_empty()).unwrap_or("function_call");
    writer.field("type", kind).field("call_id", &*call.id).members(call.other_members());
    match CLIENT_CALLS.iter().find(|(known, ..)| *known == kind) {
        Some((.., key)) => writer.key(key).raw(&arguments::as_object(&call.arguments).0),
        None if kind == CUSTOM_CALL => {
            writer.field("name", &*call.name).field("input", &openai::input_of(&call.arguments))
        }
        None => writer.field("name", &*call.name).field("arguments", &*call.arguments),
    };
}

fn write_reasoning(thought: &Thought, writer: &mut Writer<'_>) {
    let write_texts = |kind: &str, texts: &[Text], writer: &mut Writer<'_>| {
        writer.array(|writer| {
            for text in texts {
                writer.object(|writer| _ = writer.field("type", kind).field("text", text));
            }
        });
    };
    writer.field("type", "reasoning").field("id", &thought.id);
    write_texts("summary_text", &thought.summary, writer.key("summary"));
    if !thought.text.is_empty() {
        write_texts("reasoning_text", std::slice::from_ref(&thought.text), writer.key("content"));
    }
    writer.optional("encrypted_content", thought.signature.non_empty());
    writer.members(thought.other_members.as_ref());
}
