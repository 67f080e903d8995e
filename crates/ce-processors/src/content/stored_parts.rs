//! Multimodal replies, which are stored as JSON text of parts.

use ce_core::{Content, Message, Part, Reasoning};

/// Turns content that is marked multimodal into parts, and says whether it did.
pub(crate) fn decode_stored_parts(message: &mut Message) -> bool {
    let is_marked = message.metadata.as_ref().is_some_and(|metadata| metadata.is_multimodal);
    let Content::Text(text) = &message.content else { return false };
    let Some(parts) = is_marked.then(|| Part::from_stored(&text.to_str())).flatten() else {
        return false;
    };
    message.content = Content::Parts(parts);
    true
}

/// Turns multimodal reasoning into plain text, and says whether it did.
pub(super) fn flatten_reasoning(reasoning: &mut Reasoning) -> bool {
    let is_marked = reasoning.is_multimodal == Some(true);
    let Some(parts) = is_marked.then(|| Part::from_stored(reasoning.text())).flatten() else {
        return false;
    };
    let line = |part: &Part| match part {
        Part::Image { url, .. } if url.starts_with("data:") => "[Image]".to_owned(),
        Part::Image { url, .. } => format!("[Image: {url}]"),
        text => text.passage().map(|text| text.to_str().into_owned()).unwrap_or_default(),
    };
    reasoning.content = Some(parts.iter().map(line).collect::<Vec<_>>().join("\n").into());
    reasoning.is_multimodal = Some(false);
    true
}
