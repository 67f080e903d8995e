//! Local files that were read when the user sent a message.

use ce_core::{Attachments, Context, Json, Message, Snapshot, ToolCall};

use crate::exchange::exchange;

/// After each user message, adds a call and its result for each of the message's snapshots.
pub fn inject(context: &mut Context<'_>) {
    let count: usize = context.messages.iter().map(|message| snapshots(message).len()).sum();
    if count == 0 {
        return context.idle();
    }
    let step = context.step();
    let mut messages = Vec::with_capacity(context.messages.len() + 2 * count);
    for message in std::mem::take(&mut context.messages) {
        let added: Vec<_> = snapshots(&message).iter().flat_map(|s| replay(step, s)).collect();
        messages.push(message);
        messages.extend(added);
    }
    context.messages = messages;
    ce_slots::count_injected(context, count);
}

fn snapshots(message: &Message) -> &[Snapshot] {
    match &message.metadata {
        Some(metadata) if message.is_from_user() => &metadata.local_system_tool_snapshots,
        _ => &[],
    }
}

fn replay(step: &'static str, snapshot: &Snapshot) -> [Message; 2] {
    let arguments = snapshot.arguments.as_ref().map_or("{}".into(), Json::readable);
    let call = ToolCall {
        identifier: snapshot.identifier.clone(),
        ..ToolCall::new(&snapshot.tool_call_id, &snapshot.api_name, arguments)
    };
    let [asking, mut answer] = exchange(step, call, snapshot.content.clone());
    answer.plugin = asking.calls.first().map(|call| Box::new(call.plugin()));
    answer.error.clone_from(&snapshot.error);
    if !snapshot.state.is_empty() {
        let images = snapshot.state.images.clone();
        answer.attachments = Some(Box::new(Attachments { images, ..Attachments::default() }));
    }
    [asking, answer]
}
