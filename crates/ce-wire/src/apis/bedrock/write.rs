//! A plan as a Converse body.

use ce_core::json::Writer;
use ce_core::{Role, Text};
use ce_models::Family;
use foldhash::HashSet;

use super::formats;
use super::profile::CHOICE;
use crate::CacheTtl;
use crate::apis::spelling::write_tools;
use crate::media::{Media, MediaKind};
use crate::names::first_free;
use crate::plan::{Entry, Plan, PlannedBlock, Words};
use crate::replay::Thought;
use crate::tools::Offered;

/// Leaves room for a number within the 200 characters that a document's name may have.
const MAX_NAME: usize = 180;

/// The names that documents have been given, which must all differ.
type Names = HashSet<Text>;

pub(super) fn body(plan: &Plan<'_>, writer: &mut Writer<'_>) {
    let mut names = Names::default();
    let mut write_all = |entries: &[Entry<'_>], writer: &mut Writer<'_>| {
        writer.array(|writer| {
            for entry in entries {
                blocks(plan, entry, Some(&mut names), writer);
                write_mark(plan, plan.mark_after(entry), writer);
            }
        });
    };
    let (system, conversation) = plan.split_system();
    if !system.is_empty() {
        write_all(system, writer.key("system"));
    }
    let is_reply = |entry: &Entry<'_>| entry.role == Role::Assistant;
    writer.key("messages").array(|writer| {
        for turn in conversation.chunk_by(|a, b| is_reply(a) == is_reply(b)) {
            let role = if is_reply(&turn[0]) { "assistant" } else { "user" };
            writer.object(|writer| write_all(turn, writer.field("role", role).key("content")));
        }
    });
    if !(plan.tools.offered.is_empty() && plan.tools.as_given.is_empty()) {
        writer.key("toolConfig").object(|writer| {
            write_tools(plan, writer, |writer| {
                plan.tools.offered.iter().for_each(|offered| tool(offered, writer));
                write_mark(plan, plan.mark_after_tools(), writer);
            });
            writer.optional("toolChoice", plan.params.get(CHOICE));
        });
    }
    plan.params.write(&["toolConfig"], writer);
}

pub(super) fn tool(tool: &Offered<'_>, writer: &mut Writer<'_>) {
    keyed("toolSpec", writer, |writer| {
        writer.field("name", tool.name()).optional("description", tool.description());
        writer.key("inputSchema").object(|writer| _ = writer.optional("json", tool.schema()));
        tool.write_strict(writer);
    });
}

/// Writes an entry as items of a `content` list. Without `names` it is for a digest, which leaves
/// out thinking.
pub(super) fn blocks(
    plan: &Plan<'_>,
    entry: &Entry<'_>,
    names: Option<&mut Names>,
    writer: &mut Writer<'_>,
) {
    let (with_thoughts, mut no_names) = (names.is_some(), Names::default());
    let names = names.unwrap_or(&mut no_names);
    let mut write_each = |writer: &mut Writer<'_>| {
        for block in plan.blocks(entry).iter().filter(|it| with_thoughts || it.thought().is_none())
        {
            write_block(block, names, writer);
        }
    };
    let Some(answers) = &entry.answers else { return write_each(writer) };
    keyed("toolResult", writer, |writer| {
        writer.field("toolUseId", &*answers.id).key("content").array(write_each);
        let is_flagged = answers.is_error && plan.rules.profile.calls.error_flag;
        writer.optional("status", is_flagged.then_some("error"));
    });
}

/// Writes an object of one key, whose value is an object too.
fn keyed(key: &'static str, writer: &mut Writer<'_>, fill: impl FnOnce(&mut Writer<'_>)) {
    writer.object(|writer| _ = writer.key(key).object(|writer| fill(writer)));
}

fn write_block(block: &PlannedBlock<'_>, names: &mut Names, writer: &mut Writer<'_>) {
    let write_text = |words: &Words<'_>, writer: &mut Writer<'_>| {
        writer.object(|writer| _ = writer.field("text", words));
    };
    match block {
        PlannedBlock::Text(words, Some(span)) if !span.citations.is_empty() => {
            keyed("citationsContent", writer, |writer| {
                writer.key("content").array(|writer| write_text(words, writer));
                writer.field("citations", &span.citations);
            });
        }
        PlannedBlock::Text(words, _) => write_text(words, writer),
        PlannedBlock::Media(media) => write_media(media, names, writer),
        PlannedBlock::Thought(thought) => {
            keyed("reasoningContent", writer, |it| write_thought(thought, it));
        }
        PlannedBlock::Call(call) => keyed("toolUse", writer, |writer| {
            writer.field("toolUseId", &*call.id).field("name", &*call.name);
            writer.key("input").raw(&call.arguments);
        }),
        PlannedBlock::Opaque(opaque, _) => _ = writer.value(&opaque.block),
    }
}

fn write_thought(thought: &Thought, writer: &mut Writer<'_>) {
    if thought.redacted {
        writer.field("redactedContent", &thought.signature);
    } else {
        writer.key("reasoningText").object(|writer| {
            writer.field("text", &thought.text).field("signature", &thought.signature);
        });
    }
}

fn write_media(media: &Media, names: &mut Names, writer: &mut Writer<'_>) {
    let Some((key, format)) = formats::spelling(media) else { return };
    keyed(key, writer, |writer| {
        writer.field("format", format);
        if media.kind == MediaKind::File {
            writer.field("name", &document_name(&media.filename, names));
        }
        writer
            .key("source")
            .object(|writer| _ = writer.optional("bytes", media.payload().as_ref()));
    });
}

/// A name has only letters, digits, `-()[]` and single spaces.
fn document_name(filename: &str, names: &mut Names) -> Text {
    let words = filename.split(|c: char| !(c.is_ascii_alphanumeric() || "-()[]".contains(c)));
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    name.truncate(MAX_NAME);
    let name = Some(name.trim_end()).filter(|name| !name.is_empty()).unwrap_or("document");
    let numbered = |number| match number {
        0 => Text::new(name),
        _ => format!("{name} ({})", number + 1).into(),
    };
    first_free(names.len(), numbered, |name| names.insert(name.clone()))
}

fn write_mark(plan: &Plan<'_>, mark: Option<CacheTtl>, writer: &mut Writer<'_>) {
    let Some(ttl) = mark else { return };
    let lasts = ttl == CacheTtl::OneHour && plan.rules.model.family == Some(Family::Anthropic);
    keyed("cachePoint", writer, |writer| {
        writer.field("type", "default").optional("ttl", lasts.then_some("1h"));
    });
}
