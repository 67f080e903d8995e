//! Reading parts, and telling them from rows of data that also have a `type`.

use std::fmt;

use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use smallvec::SmallVec;

use super::{FilePart, Part};
use crate::json::{Captured, Key, ReadError, capture};
use crate::{Json, Passage, Text};

/// What any part may have beside its payload.
const BESIDE: [&str; 9] = [
    "type",
    "signature",
    "googleThoughtSignature",
    "cache_control",
    "prompt_cache_breakpoint",
    "annotations",
    "citations",
    "logprobs",
    "_meta",
];

/// A list of parts.
#[derive(Default)]
pub(in crate::message) struct PartList {
    pub(in crate::message) parts: Vec<Part>,
    /// The items that are more than their part says, or no block at all, and their places.
    rows: Vec<(usize, Json)>,
}

impl PartList {
    /// What it is in a tool's result, if that is not `parts`. `whole` is the list as it is spelt.
    pub(in crate::message) fn in_result(&self, whole: impl FnOnce() -> Json) -> Option<Vec<Part>> {
        if self.rows.is_empty() {
            return None;
        }
        // Media must stay media, and only an importer can tell what a block of another type is.
        if !self.parts.iter().any(|part| has_source(part) || matches!(part, Part::Other(_))) {
            return Some(vec![Part::json(&whole())]);
        }
        let mut parts = self.parts.clone();
        for (at, row) in self.rows.iter().filter(|(_, row)| row.is_object()) {
            if !has_source(&parts[*at]) {
                parts[*at] = Part::Other(row.clone());
            }
        }
        Some(parts)
    }
}

fn has_source(part: &Part) -> bool {
    match part {
        Part::Image { url, .. } | Part::Video(url) | Part::Audio(url) => !url.is_empty(),
        Part::InputAudio { data, .. } => !data.is_empty(),
        Part::File(file) => !file.file_data.or(&file.file_id).is_empty(),
        Part::Text { .. } | Part::Thinking { .. } | Part::Other(_) => false,
    }
}

impl<'de> Deserialize<'de> for PartList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for PartList {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of parts")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Item { part, row }) = items.next_element()? {
            self.rows.extend(row.map(|row| (self.parts.len(), row)));
            self.parts.push(part);
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Part {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Item::deserialize(deserializer).map(|item| item.part)
    }
}

struct Item {
    part: Part,
    /// The item, if it lacks its type's payload or has a key that the part would lose.
    row: Option<Json>,
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of(Json::deserialize(deserializer)?).map_err(|error| Error::custom(error.nested()))
    }
}

impl Item {
    fn of(json: Json) -> Result<Self, ReadError> {
        if let Some(text) = json.as_text() {
            return Ok(Self { part: Passage::from(text).into(), row: Some(json) });
        }
        let members: Members = json.parse()?;
        let kind = members.text("type")?;
        let Some((part, payload, is_whole)) = members.part(&kind)? else {
            return Ok(Self { part: Part::Other(json), row: None });
        };
        let is_own = |key: &str| key == payload || BESIDE.contains(&key);
        let is_block = is_whole && members.has(payload) && members.keys().all(is_own);
        // MCP says there who the block is for, which no part of ours can.
        let annotations = members.get("annotations").filter(|it| it.first_byte() == b'{');
        let has_audience = annotations.is_some() && members.object("annotations")?.has("audience");
        let row = (!is_block).then(|| json.clone());
        Ok(Self { part: if has_audience { Part::Other(json) } else { part }, row })
    }
}

/// An object's members that are not `null`. Each is read only if the part's type has a use for it,
/// so nothing here recurses.
#[derive(Default)]
struct Members(SmallVec<[(Text, Captured); 4]>);

impl Members {
    /// The part, the key of its payload, and whether all of that was read. `None` for another type.
    fn part<'a>(&self, kind: &'a str) -> Result<Option<(Part, &'a str, bool)>, ReadError> {
        let signature = || {
            Ok::<_, ReadError>(
                self.text("signature")?.or(&self.text("googleThoughtSignature")?).clone(),
            )
        };
        let (part, is_whole) = match kind {
            "text" | "input_text" | "output_text" | "refusal" => {
                let text = self.text("text")?.or(&self.text("refusal")?).clone();
                let signature = signature()?;
                let has_text = self.has("text") || self.has("refusal") || !signature.is_empty();
                let payload = if self.has("text") { "text" } else { "refusal" };
                // Without its text, one that has other keys is a row of someone's data.
                let is_text = has_text || self.keys().all(|key| key == "type");
                return Ok(
                    is_text.then(|| (Part::Text { text: text.into(), signature }, payload, true))
                );
            }
            "image_url" => {
                let ([url, detail], is_whole) = self.link(kind)?;
                (Part::Image { url, detail, signature: signature()? }, is_whole)
            }
            "video_url" => self.link(kind).map(|([url, _], whole)| (Part::Video(url), whole))?,
            "audio_url" => self.link(kind).map(|([url, _], whole)| (Part::Audio(url), whole))?,
            "input_audio" if self.has(kind) => {
                let ([data, format], is_whole) = self.texts(kind, ["data", "format"])?;
                (Part::InputAudio { data, format }, is_whole)
            }
            "file" if self.has(kind) => {
                let ([filename, file_data, file_id], is_whole) =
                    self.texts(kind, ["filename", "file_data", "file_id"])?;
                (Part::File(FilePart { filename, file_data, file_id }), is_whole)
            }
            "thinking" => {
                let (thinking, is_whole) = self.thinking()?;
                (Part::Thinking { thinking, signature: signature()? }, is_whole)
            }
            _ => return Ok(None),
        };
        Ok(Some((part, kind, is_whole)))
    }

    /// Some clients give the URL itself in place of the object.
    fn link(&self, key: &str) -> Result<([Text; 2], bool), ReadError> {
        match self.get(key).map(Captured::first_byte) {
            Some(b'"') => Ok(([self.text(key)?, Text::EMPTY], true)),
            _ => self.texts(key, ["url", "detail"]),
        }
    }

    /// A string, or Mistral's list of text parts.
    fn thinking(&self) -> Result<(Text, bool), ReadError> {
        if self.get("thinking").is_none_or(|it| it.first_byte() != b'[') {
            return Ok((self.text("thinking")?, true));
        }
        let text =
            |item: &Json| item.as_text().or_else(|| item.parse::<Self>().ok()?.text("text").ok());
        let items: Vec<Json> = self.read("thinking")?;
        let texts: Vec<_> = items.iter().filter_map(text).filter(|it| !it.is_empty()).collect();
        Ok((texts.join("\n").into(), false))
    }

    /// The strings of the object under `key`, and whether it has nothing else.
    fn texts<const N: usize>(
        &self,
        key: &str,
        keys: [&str; N],
    ) -> Result<([Text; N], bool), ReadError> {
        let (object, mut texts) = (self.object(key)?, [Text::EMPTY; N]);
        for (text, inner) in texts.iter_mut().zip(keys) {
            *text = object.text(inner).map_err(|error| within(key, &error))?;
        }
        Ok((texts, object.keys().all(|key| keys.contains(&key))))
    }

    fn text(&self, key: &str) -> Result<Text, ReadError> {
        match self.get(key) {
            Some(value) if value.first_byte() == b'"' => Ok(value.clone().into_text()),
            _ => self.read(key),
        }
    }

    fn object(&self, key: &str) -> Result<Self, ReadError> {
        self.read(key)
    }

    fn read<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T, ReadError> {
        let Some(value) = self.get(key) else { return Ok(T::default()) };
        value.clone().into_json().parse().map_err(|error| within(key, &error))
    }

    fn get(&self, key: &str) -> Option<&Captured> {
        self.0.iter().rfind(|(known, _)| known == key).map(|(_, value)| value)
    }

    fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }
}

fn within(key: &str, error: &ReadError) -> ReadError {
    ReadError::within(key, &error.nested())
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Part", &[], Self::default())
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object of a content part")
    }

    /// Only the `[]` that stands for an empty object gets here.
    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<Self, A::Error> {
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), Unread(value))) = map.next_entry()? {
            self.0.extend((value.first_byte() != b'n').then_some((key, value)));
        }
        Ok(self)
    }
}

struct Unread(Captured);

impl<'de> Deserialize<'de> for Unread {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        capture(deserializer, |value| Ok(Self(value)))
    }
}

/// Whether a part is Anthropic's `redacted_thinking`, bare or as an import keeps it.
pub(super) fn is_redacted_thinking(json: &Json) -> bool {
    const TYPE: &str = "redacted_thinking";
    let is = |members: &Members, kind: &str| members.text("type").is_ok_and(|it| it == kind);
    json.may_contain(TYPE)
        && json.parse().is_ok_and(|part: Members| {
            is(&part, TYPE)
                || is(&part, "opaque") && part.object("block").is_ok_and(|it| is(&it, TYPE))
        })
}
