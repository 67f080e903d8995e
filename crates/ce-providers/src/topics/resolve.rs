//! Filling references from the application's store. It needs no particular async runtime.

use std::future::ready;

use ce_core::{BoxError, Content, Message, Role, Text};
use serde::{Deserialize, Serialize};

use super::{RecentMessage, TopicReference, parse};

const RECENT_MESSAGES: usize = 5;
const MESSAGE_LIMIT: usize = 300;

/// What a [`TopicStore`] returns: `Box::pin(async move { … })`.
pub type Lookup<'a, T> = ce_tools::Loading<'a, T>;

/// Where the application keeps its topics.
pub trait TopicStore: Send + Sync {
    /// The topic, if there is one with that id.
    fn topic<'a>(&'a self, id: &'a str) -> Lookup<'a, Option<Topic>>;

    /// The topic's messages, oldest first. They are asked for only if it has no summary.
    fn messages<'a>(&'a self, _id: &'a str) -> Lookup<'a, Vec<Message>> {
        Box::pin(ready(Ok(Vec::new())))
    }
}

/// A stored topic.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Topic {
    /// Its title.
    pub title: Text,
    /// Its summary.
    pub history_summary: Text,
}

/// The outcome of looking up one topic.
#[derive(Debug)]
pub struct Resolved {
    /// The reference, with whatever was found.
    pub reference: TopicReference,
    /// Why a lookup failed, if one did.
    pub error: Option<BoxError>,
}

/// Parses the messages and resolves each topic in turn. With no tags there is no result. A failed
/// lookup leaves its topic without content.
pub async fn resolve(messages: &[Message], store: &dyn TopicStore) -> Option<Vec<TopicReference>> {
    let mut references = Vec::new();
    for reference in parse(messages) {
        references.push(resolve_one(reference, store).await.reference);
    }
    (!references.is_empty()).then_some(references)
}

/// Gives a parsed reference its topic's title, and its summary or else its last messages.
pub async fn resolve_one(mut reference: TopicReference, store: &dyn TopicStore) -> Resolved {
    let error = fill(&mut reference, store).await.err();
    Resolved { reference, error }
}

async fn fill(reference: &mut TopicReference, store: &dyn TopicStore) -> Result<(), BoxError> {
    let topic = store.topic(&reference.topic_id).await?.unwrap_or_default();
    reference.topic_title = topic.title.or(&reference.topic_title).clone();
    reference.summary = topic.history_summary;
    if reference.summary.is_empty() {
        let messages = store.messages(&reference.topic_id).await?;
        reference.recent_messages =
            messages.iter().rev().filter_map(excerpt).take(RECENT_MESSAGES).collect();
        reference.recent_messages.reverse();
    }
    Ok(())
}

fn excerpt(message: &Message) -> Option<RecentMessage> {
    let Content::Text(passage) = &message.content else { return None };
    (matches!(message.role, Role::User | Role::Assistant) && !passage.is_blank()).then(|| {
        let text = passage.to_text().trimmed();
        let cut =
            text.char_indices().nth(MESSAGE_LIMIT).map(|(end, _)| format!("{}...", &text[..end]));
        let content = cut.map_or(text, Text::from);
        RecentMessage { role: message.role.as_str().into(), content }
    })
}
