//! What is remembered about the user.

use ce_core::json::{or_default, scalar};
use ce_core::{Date, Text};
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;

const INSTRUCTION: &str = "<instruction>Remembered from earlier conversations. Use it for \
    continuity and to personalise.</instruction>";

/// The memory feature.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct UserMemory {
    /// Whether it is on.
    #[serde(deserialize_with = "or_default")]
    pub enabled: bool,
    /// What was retrieved.
    #[serde(deserialize_with = "or_default")]
    pub memories: Memories,
}

/// The memories that were retrieved for this call.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Memories {
    /// The user in outline.
    #[serde(deserialize_with = "or_default")]
    pub persona: Persona,
    /// Who the user is.
    #[serde(deserialize_with = "or_default")]
    pub identities: Vec<Identity>,
    /// What the user is involved in.
    #[serde(deserialize_with = "or_default")]
    pub contexts: Vec<Situation>,
    /// What the user has learnt.
    #[serde(deserialize_with = "or_default")]
    pub experiences: Vec<Experience>,
    /// What the user likes.
    #[serde(deserialize_with = "or_default")]
    pub preferences: Vec<Preference>,
}

/// The user in outline.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Persona {
    /// In one line.
    pub tagline: Text,
    /// At length.
    pub narrative: Text,
}

/// One side of who the user is.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Identity {
    /// The memory's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Which side, such as `professional`.
    #[serde(rename = "type")]
    pub kind: Text,
    /// The user's role there.
    pub role: Text,
    /// The detail.
    pub description: Text,
    /// When it was learnt.
    pub captured_at: Option<Date>,
}

/// Something that the user is involved in.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Situation {
    /// The memory's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub title: Text,
    /// The detail.
    pub description: Text,
}

/// Something that the user has learnt.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Experience {
    /// The memory's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// What happened.
    pub situation: Text,
    /// The lesson.
    pub key_learning: Text,
}

/// Something that the user likes done.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Preference {
    /// The memory's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// What to do about it.
    pub conclusion_directives: Text,
}

/// The memories that have content, for `Slot::BeforeFirstUser`.
pub fn block(memory: &UserMemory) -> Option<Block> {
    let memories = memory.enabled.then_some(&memory.memories)?;
    let mut has_items = false;
    let block = Block::tagged("user_memory", |block| {
        has_items = block.line(INSTRUCTION).grows_by(|block| write_items(block, memories));
    });
    has_items.then_some(block)
}

fn any_set<const N: usize>(fields: [&Text; N]) -> bool {
    fields.iter().any(|field| !field.is_empty())
}

fn write_items(block: &mut Block, memories: &Memories) {
    let Memories { persona, identities, contexts, experiences, preferences } = memories;
    let count = Some("count");
    if any_set([&persona.tagline, &persona.narrative]) {
        block.tag("persona").optional("tagline", &persona.tagline).lines(|block| {
            block.newline().escaped(&persona.narrative);
        });
    }

    let items = identities.iter().filter(|i| any_set([&i.id, &i.kind, &i.role, &i.description]));
    block.list(0, "identities", count, items, |block, item| {
        let tag = block.indented(2, "identity").optional("type", &item.kind);
        let mut tag = tag.optional("role", &item.role).optional("id", &item.id);
        if let Some(instant) = item.captured_at.and_then(Date::instant) {
            tag = tag.number("capturedAt", instant.date_naive());
        }
        tag.text(&item.description);
    });

    let items = contexts.iter().filter(|c| any_set([&c.id, &c.title, &c.description]));
    block.list(0, "contexts", count, items, |block, item| {
        let tag = block.indented(2, "context").attr("id", &item.id);
        tag.attr("title", &item.title).text(&item.description);
    });

    let items = experiences.iter().filter(|e| any_set([&e.id, &e.situation, &e.key_learning]));
    block.list(0, "experiences", count, items, |block, item| {
        block.indented(2, "experience").attr("id", &item.id).lines(|block| {
            block.indented(4, "situation").text(&item.situation);
            block.indented(4, "key_learning").text(&item.key_learning);
        });
    });

    let items = preferences.iter().filter(|item| !item.conclusion_directives.is_empty());
    block.list(0, "preferences", count, items, |block, item| {
        block.indented(2, "preference").attr("id", &item.id).text(&item.conclusion_directives);
    });
}
