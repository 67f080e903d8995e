//! The format of `metadata.replay`.
//!
//! Callers keep these for years. Fields may be added; any other change needs a new `v`, and the
//! old ones must still be read. Version 2 has more kinds of item than version 1, and is else the same.

use std::ops::Not;

use ce_core::{Json, Notes, StoredReplay, Text};
use serde::{Deserialize, Serialize};

use crate::Target;
use crate::media::Media;
use crate::object::Object;

const VERSION: u32 = 2;

/// What a reply had that a stored message has no other place for.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Replay {
    #[serde(deserialize_with = "ce_core::json::whole")]
    v: u32,
    target: Text,
    /// The model that was asked, if the reply named another.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) model: Text,
    /// The digest of the prompt that bound thinking answered.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) prefix: Text,
    /// The reply in its order. Empty if `reasoning`, the content and the calls say it all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) items: Vec<Item>,
    /// The field of a chat message that the reasoning came in.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) field: Text,
    /// Other members of the message, which go back with it.
    #[serde(rename = "with", skip_serializing_if = "Option::is_none")]
    pub(crate) other_members: Option<Json>,
    /// Members of the reply that no request has a place for, such as a search's sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) kept: Option<Json>,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) paused: bool,
    /// Settings for the request that goes on with this turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) resume: Option<Json>,
    /// What the build left for later ones, which read it with [`StoredReplay::notes`].
    #[serde(skip_deserializing, skip_serializing_if = "Notes::is_empty")]
    pub(crate) notes: Notes,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Item {
    Thought(Thought),
    Text(TextBlock),
    /// The message's next call.
    Call,
    /// The same, where there is more to say of it.
    Called(Called),
    /// The message's next media part, with the other members of the block that it came in.
    Media(Option<Json>),
    Opaque(Opaque),
}

/// One block of reasoning.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Thought {
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) text: Text,
    /// A signature, or the encrypted reasoning.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) signature: Text,
    /// Whether there is only encrypted data, which is in `signature`.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) redacted: bool,
    /// OpenAI's item id.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) id: Text,
    /// OpenAI's summaries, in place of `text`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) summary: Vec<Text>,
    /// The block's other members.
    #[serde(rename = "with", skip_serializing_if = "Option::is_none")]
    pub(crate) other_members: Option<Json>,
    /// The replay's `field`.
    #[serde(skip)]
    pub(crate) field: Text,
    /// Whether the very model that is now asked wrote it, through the same API.
    #[serde(skip)]
    pub(crate) is_from_this_model: bool,
}

/// A block of text, as a range of the UTF-8 bytes of the message's content.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct TextBlock {
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub(crate) start: usize,
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub(crate) end: usize,
    /// Gemini's signature.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) signature: Text,
    /// OpenAI's `phase`.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) phase: Text,
    /// In the issuer's own form.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) citations: Vec<Json>,
}

/// A call that is not of a plain function, or whose block has other members.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Called {
    pub(crate) id: Text,
    /// The block's type, such as `shell_call`. Empty for a function.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub(crate) kind: Text,
    #[serde(rename = "with", skip_serializing_if = "Option::is_none")]
    pub(crate) other_members: Option<Json>,
}

/// A block that only its issuer can read, such as a search that it ran.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
pub(crate) struct Opaque {
    pub(crate) block: Json,
    /// The id that a later message must answer, or this block cannot go back.
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub(crate) asks: Text,
    /// The id that this answers in an earlier message, without which it cannot go back.
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub(crate) answers: Text,
    /// The media in it, for costs and limits.
    #[serde(skip)]
    pub(crate) media: Option<Box<Media>>,
}

impl Replay {
    pub(crate) fn new(target: Target) -> Self {
        Self { v: VERSION, target: target.name().into(), ..Self::default() }
    }

    /// The replay and its issuer, unless it is damaged or from a later version.
    pub(crate) fn read(stored: &StoredReplay) -> Option<(Target, Self)> {
        let parse = |json: &Json| {
            let replay = json.parse::<Self>().ok().filter(|it| (1..=VERSION).contains(&it.v))?;
            Some((replay.target.parse::<Target>().ok()?, replay))
        };
        stored.parsed(parse).cloned().unwrap_or_else(|| parse(stored.json()))
    }

    /// Leaves what the calls need, and a provider's summary, which stands for all before it.
    pub(crate) fn make_old(&mut self) {
        self.other_members = None;
        self.items.retain_mut(|item| match item {
            Item::Thought(_) | Item::Media(_) => false,
            Item::Opaque(opaque) => Object::of(&opaque.block).kind() == "compaction",
            Item::Text(span) => {
                (span.signature, span.citations) = Default::default();
                true
            }
            Item::Call | Item::Called(_) => true,
        });
    }

    /// A replay of the same issuer, with nothing but the notes that `write` makes.
    pub(crate) fn only_notes(self, write: impl FnOnce(&mut Notes)) -> Self {
        let mut replay = Self { v: VERSION, target: self.target, ..Self::default() };
        write(&mut replay.notes);
        replay
    }

    pub(crate) fn stored(&self) -> StoredReplay {
        Json::written(|writer| _ = writer.serialized(self)).into()
    }
}

impl Thought {
    pub(crate) fn new(text: &Text, signature: &Text) -> Self {
        Self { text: text.clone(), signature: signature.clone(), ..Self::default() }
    }

    pub(crate) fn redacted(data: Text) -> Self {
        Self { signature: data, redacted: true, ..Self::default() }
    }

    pub(crate) fn is_signed(&self) -> bool {
        !self.signature.is_empty()
    }

    /// What there is to read, in paragraphs.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.text).chain(&self.summary).filter(|text| !text.is_empty())
    }
}

impl TextBlock {
    pub(crate) fn signed(signature: Text) -> Self {
        Self { signature, ..Self::default() }
    }

    /// Whether the text is all that there is to it.
    pub(crate) fn is_plain(&self) -> bool {
        self.signature.is_empty() && self.phase.is_empty() && self.citations.is_empty()
    }
}

impl Opaque {
    pub(crate) fn new(block: Json) -> Self {
        Self { block, asks: Text::EMPTY, answers: Text::EMPTY, media: None }
    }
}
