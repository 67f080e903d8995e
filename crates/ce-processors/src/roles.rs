//! Turning the product's own roles into ones that a model knows.

use ce_core::{
    Content, Context, Message, Passage, Place, RepairKind, Role, STORED, Segment, Text, Trace,
};
use ce_slots::Block;

use crate::calls::disown_result;
use crate::variables::placeholders;

/// The default template of [`convert_tasks`].
pub const TASK_TEMPLATE: &str = "[Task Result from {{agentName}}]\n\n\
    **Task Instruction:**\n{{instruction}}\n\n**Task Result:**\n{{content}}";

/// Makes each `task` an assistant message. One with an instruction is written with `template`, in
/// which `{{agentName}}`, `{{instruction}}` and `{{content}}` are filled once, literally.
pub fn convert_tasks(context: &mut Context<'_>, template: &str) {
    let step = context.step();
    let (converted, _) = convert(context, Role::Task, Role::Assistant, |task| {
        let content = task.content.to_text();
        let Some(metadata) = task.metadata.as_ref().filter(|m| !m.instruction.is_empty()) else {
            let is_absent = matches!(task.content, Content::Absent);
            return Some(if is_absent {
                content.into()
            } else {
                std::mem::take(&mut task.content)
            });
        };
        let name = metadata.agent_name.non_empty().cloned().unwrap_or("Sub Agent".into());
        let mut text = Passage::default();
        let mut copied = 0;
        for (range, key) in placeholders(template) {
            let value = match key {
                "agentName" => &name,
                "instruction" => &metadata.instruction,
                "content" => &content,
                _ => continue,
            };
            let before = Text::new(&template[copied..range.start]);
            text.extend([Segment::data(before, step), Segment::data(value, STORED)]);
            copied = range.end;
        }
        text.push(Segment::data(Text::new(&template[copied..]), step));
        Some(text.into())
    });
    context.metadata.set("taskMessagesProcessed", converted);
}

/// Makes each `verify` with text a user message, and drops the rest.
pub fn convert_verifications(context: &mut Context<'_>) {
    let step = context.step();
    let (converted, removed) = convert(context, Role::Verify, Role::User, |message| {
        let text = trimmed_string(message);
        (!text.is_empty()).then(|| tagged("delivery_check_feedback", &[], text, step))
    });
    context.metadata.set("verifyFeedbackSurfaced", converted);
    context.metadata.set("verifyMessagesRemoved", removed);
}

/// Makes each `taskCallback` with text a user message, and drops the rest.
pub fn convert_task_callbacks(context: &mut Context<'_>) {
    let step = context.step();
    let (converted, _) = convert(context, Role::TaskCallback, Role::User, |message| {
        let text = trimmed_string(message);
        let callback =
            message.metadata.as_ref().and_then(|m| m.task_callback.clone()).unwrap_or_default();
        let task = callback.identifier.non_empty().map_or("task", Text::as_str);
        let status = callback.reason.non_empty().map_or("done", Text::as_str);
        (!text.is_empty())
            .then(|| tagged("task_result", &[("task", task), ("status", status)], text, step))
    });
    context.metadata.set("taskCallbackMessagesSurfaced", converted);
}

/// Makes each `supervisor` that is not a card an assistant message.
pub fn restore_supervisors(context: &mut Context<'_>) {
    let keep = |message: &mut Message| Some(std::mem::take(&mut message.content));
    let (converted, _) = convert(context, Role::Supervisor, Role::Assistant, keep);
    context.metadata.set("supervisorRoleRestoreProcessed", converted);
}

/// Makes each `compressedGroup` a user message with its summary, followed by its pinned messages.
pub fn convert_summaries(context: &mut Context<'_>) {
    let step = context.step();
    let has_pinned = |m: &Message| m.role == Role::CompressedGroup && m.card.is_some();
    if context.messages.iter().any(has_pinned) {
        for mut message in std::mem::take(&mut context.messages) {
            let card = if has_pinned(&message) { message.card.take() } else { None };
            let trace = message.trace;
            context.messages.push(message);
            let pinned = card.into_iter().flat_map(|card| card.pinned);
            context.messages.extend(pinned.map(|pinned| unpin(pinned, trace)));
        }
    }
    let (converted, _) = convert(context, Role::CompressedGroup, Role::User, |message| {
        let summary = message.content.to_text();
        (!summary.is_blank()).then(|| tagged("compressed_history_summary", &[], summary, step))
    });
    context.metadata.set("compressedGroupRoleTransformProcessed", converted);
}

fn unpin(mut pinned: Message, summary: Trace) -> Message {
    pinned.role = match pinned.role {
        // Its call went into the summary, so as a result it would be dropped.
        Role::Tool => {
            disown_result(&mut pinned.content, |_| true);
            Role::Unknown
        }
        Role::AssistantGroup | Role::Supervisor | Role::Task => Role::Assistant,
        role => role,
    };
    // It is part of the summary, not the conversation's first turn.
    pinned.trace = Trace { stored_role: pinned.role, place: Place::Added, ..summary };
    pinned
}

/// Empty unless the content is a string.
fn trimmed_string(message: &Message) -> Text {
    match &message.content {
        Content::Text(passage) => passage.to_text().trimmed(),
        Content::Absent | Content::Parts(_) => Text::EMPTY,
    }
}

fn tagged(
    name: &'static str,
    attributes: &[(&'static str, &str)],
    text: Text,
    step: &'static str,
) -> Content {
    let mut block = Block::new();
    let tag = attributes.iter().fold(block.tag(name), |tag, (key, value)| tag.attr(key, value));
    tag.lines(|block| {
        block.newline().segment(Segment::data(text, STORED));
    });
    block.into_passage(step).into()
}

/// Gives each message of role `from` the role `to` and the content that `rewrite` returns, or
/// drops it. Returns how many were converted and how many dropped.
fn convert(
    context: &mut Context<'_>,
    from: Role,
    to: Role,
    mut rewrite: impl FnMut(&mut Message) -> Option<Content>,
) -> (usize, usize) {
    if !context.messages.iter().any(|message| message.role == from) {
        context.idle();
        return (0, 0);
    }
    let (mut converted, mut dropped) = (0, Vec::new());
    context.messages.retain_mut(|message| {
        if message.role != from {
            return true;
        }
        let Some(content) = rewrite(message) else {
            dropped.push(message.id.clone());
            return false;
        };
        (message.role, message.content) = (to, content);
        converted += 1;
        true
    });
    for id in &dropped {
        context.repair(
            RepairKind::EmptyMessage,
            id,
            format!("removed a {} with no text", from.as_str()),
        );
    }
    (converted, dropped.len())
}
