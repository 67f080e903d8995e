//! Whether a message has anything to send.

use ce_core::{Content, Message, Passage, Role};

/// Whether a flat message has something to send.
pub(crate) fn has_content(message: &Message) -> bool {
    match message.role {
        Role::Tool => true,
        Role::Assistant => !is_leftover(message),
        Role::System | Role::User => !message.content.is_empty(),
        _ => !message.content.is_blank(),
    }
}

/// Whether an assistant message or a card's step has nothing to send.
pub(crate) fn is_leftover(message: &Message) -> bool {
    let is_dots =
        |passage: &Passage| matches!(passage.segments(), [only] if only.text.trims_to("..."));
    message.calls.is_empty()
        && (message.content.is_blank()
            || matches!(&message.content, Content::Text(text) if is_dots(text)))
        && message.reasoning.as_ref().is_none_or(|reasoning| reasoning.is_blank())
        && message.attachments.is_none()
        && message.nested().next().is_none()
        && !has_provider_blocks(message)
}

/// Whether `metadata.replay` holds something that only its issuer can read, or a turn to resume.
fn has_provider_blocks(message: &Message) -> bool {
    message.replay().is_some_and(|replay| replay.has_opaque_block() || replay.can_resume())
}
