//! Other conversations that the user refers to with `<refer_topic id="…" name="…" />`.
//!
//! [`parse`] finds the references, [`resolve`] fills them from a [`TopicStore`] before the pipeline
//! runs, and [`block`] shows them to the model.

mod parse;
mod resolve;

use ce_core::Text;
use ce_core::json::{or_default, scalar};
use ce_slots::{Block, Tag};
use serde::{Deserialize, Serialize};

pub use parse::parse;
pub use resolve::{Lookup, Resolved, Topic, TopicStore, resolve, resolve_one};

/// A topic that the user refers to, and what is known of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TopicReference {
    /// The topic's id.
    #[serde(deserialize_with = "scalar")]
    pub topic_id: Text,
    /// Its title.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub topic_title: Text,
    /// Its summary, which is preferred to its messages.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub summary: Text,
    /// Its last messages, oldest first.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub recent_messages: Vec<RecentMessage>,
}

/// One of a topic's last messages.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RecentMessage {
    /// Who said it.
    pub role: Text,
    /// What was said.
    pub content: Text,
}

/// The topics that are loaded, then those that are not, for `Slot::LastUser`.
pub fn block(topics: &[TopicReference]) -> Option<Block> {
    if topics.is_empty() {
        return None;
    }
    let (pending, loaded): (Vec<_>, Vec<_>) =
        topics.iter().partition(|t| t.summary.is_empty() && t.recent_messages.is_empty());
    Some(
        Block::tagged("topic_reference_context", |block| {
            let hint = "Excerpts only; getTopicContext gives the full history";
            block.tag("referred_topics").attr("hint", hint).lines(|block| {
                for topic in loaded {
                    write_loaded(block, topic);
                }
                if !pending.is_empty() {
                    let hint = "Not loaded; fetch with getTopicContext";
                    block.tag("pending_topics").attr("hint", hint).lines(|block| {
                        for topic in pending {
                            open(block, topic).empty();
                        }
                    });
                }
            });
        })
        .for_turn(),
    )
}

fn open<'a>(block: &'a mut Block, topic: &TopicReference) -> Tag<'a> {
    block.tag("topic").attr("id", &topic.topic_id).optional("title", &topic.topic_title)
}

fn write_loaded(block: &mut Block, topic: &TopicReference) {
    if !topic.summary.is_empty() {
        return open(block, topic).attr("type", "summary").body(&topic.summary);
    }
    open(block, topic).attr("type", "recent_messages").lines(|block| {
        for (index, message) in topic.recent_messages.iter().enumerate() {
            let speaker = match message.role.as_str() {
                "user" => "User",
                "assistant" => "Assistant",
                other => other,
            };
            if index > 0 {
                block.newline();
            }
            block.line("**").escaped(speaker).markup("**: ").verbatim(&message.content);
        }
    });
}
