//! Telling the model how the user reacted to its answers.

use std::mem::take;

use ce_core::{Content, Context, Passage, Role, Segment, Text};
use ce_slots::guard;

/// Puts the emojis that the user gave to assistant messages in front of the next user message.
pub fn surface_reactions(context: &mut Context<'_>) {
    let step = context.step();
    let mut waiting: Vec<Text> = Vec::new();
    let mut inserted = 0;
    for message in &mut context.messages {
        if message.role == Role::Assistant {
            let reactions = message.metadata.iter().flat_map(|metadata| &metadata.reactions);
            waiting.extend(reactions.filter_map(|reaction| reaction.emoji.non_empty().cloned()));
        } else if !waiting.is_empty() && message.role == Role::User && message.trace.index.is_some()
        {
            inserted += waiting.len();
            let note = format!("[User Feedback Emoji: {}]\n\n", take(&mut waiting).join(" "));
            prepend(&mut message.content, Segment::data(guard(&note.into(), &[]), step));
        }
    }
    context.metadata.set("reactionFeedbackProcessed", inserted);
    if inserted == 0 {
        context.idle();
    }
}

fn prepend(content: &mut Content, note: Segment) {
    if let Some(first) = content.passages_mut().next() {
        return first.insert(0, [note]);
    }
    match content {
        Content::Parts(parts) => parts.insert(0, Passage::from(note).into()),
        _ => *content = note.into(),
    }
}
