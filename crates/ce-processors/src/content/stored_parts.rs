//! Multimodal replies, which are stored as JSON text of parts.

use ce_core::{Content, Message, Part, Reasoning, Text, json};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    Image,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredPart {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(alias = "text", alias = "image")]
    value: Text,
    #[serde(default)]
    thought_signature: Text,
}

fn parse(text: &str) -> Option<Vec<StoredPart>> {
    json::from_str::<Vec<StoredPart>>(text).ok().filter(|parts| !parts.is_empty())
}

/// Turns content that is marked multimodal into parts, and says whether it did.
pub(crate) fn decode_stored_parts(message: &mut Message) -> bool {
    let is_marked = message.metadata.as_ref().is_some_and(|metadata| metadata.is_multimodal);
    let Content::Text(text) = &message.content else { return false };
    let Some(parts) = is_marked.then(|| parse(&text.to_str())).flatten() else { return false };
    let part = |StoredPart { kind, value, thought_signature: signature }| match kind {
        Kind::Text => Part::Text { text: value.into(), signature },
        Kind::Image => Part::Image { url: value, detail: "auto".into(), signature },
    };
    message.content = Content::Parts(parts.into_iter().map(part).collect());
    true
}

/// Turns multimodal reasoning into plain text, and says whether it did.
pub(super) fn flatten_reasoning(reasoning: &mut Reasoning) -> bool {
    let is_marked = reasoning.is_multimodal == Some(true);
    let Some(parts) = is_marked.then(|| parse(reasoning.text())).flatten() else { return false };
    let line = |part: &StoredPart| match part.kind {
        Kind::Text => part.value.to_string(),
        Kind::Image if part.value.starts_with("data:") => "[Image]".to_owned(),
        Kind::Image => format!("[Image: {}]", part.value),
    };
    reasoning.content = Some(parts.iter().map(line).collect::<Vec<_>>().join("\n").into());
    reasoning.is_multimodal = Some(false);
    true
}
