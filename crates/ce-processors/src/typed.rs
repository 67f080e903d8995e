//! Keeping what a user typed from posing as ours.

use ce_core::{Content, Context, Message, Passage, Role};

/// Escapes the wrapper's markers in users' messages, unless the context trusts their text. It must
/// run before any block is added to one.
pub fn guard_user_text(context: &mut Context<'_>) {
    if context.trust_user_text {
        return context.idle();
    }
    guard(&mut context.messages);
}

fn guard(messages: &mut [Message]) {
    for message in messages {
        // A message of an unknown role is sent as the user's.
        if matches!(message.role, Role::User | Role::Unknown) {
            guard_content(&mut message.content);
        }
        message.card.iter_mut().flat_map(|card| card.lists_mut()).for_each(|list| guard(list));
    }
}

fn guard_content(content: &mut Content) {
    for segment in content.passages_mut().flat_map(Passage::segments_mut) {
        if segment.text.may_contain("<!--") {
            segment.text = ce_slots::guard(&segment.text, &[]);
        }
    }
}
