//! The name that a stub gives a message, and by which `recall` finds it.

use ce_core::{Message, Text};

pub(crate) fn recall_id(message: &Message) -> Text {
    let id = message.tool_call_id.or(&message.id);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte);
    match message.trace.index {
        _ if (1..=64).contains(&id.len()) && id.bytes().all(is_plain) => id.clone(),
        index => index.map(|index| format!("m{index}").into()).unwrap_or_default(),
    }
}
