//! What a message says.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::part::PartList;
use super::{Part, Role};
use crate::json::{Captured, ReadError, WriteJson, Writer, capture, serialize_written, unexpected};
use crate::{Json, Passage, Segment, Text};

/// A message's content, in the form that it was given in.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    /// Absent or `null`.
    #[default]
    Absent,
    /// A string.
    Text(Passage),
    /// A list of parts.
    Parts(Vec<Part>),
}

impl Content {
    /// What a tool gave: a string, a list of blocks, or any other JSON, which is kept whole. Rows
    /// that only look like blocks lose no key.
    pub fn of_output(json: &Json) -> Self {
        if let Some(text) = json.as_text().or(json.is_null().then_some(Text::EMPTY)) {
            return text.into();
        }
        match json.is_list().then(|| json.parse::<PartList>()) {
            Some(Ok(list)) if !list.parts.is_empty() => {
                list.in_result(|| json.clone()).unwrap_or(list.parts).into()
            }
            _ => Self::whole(json),
        }
    }

    fn whole(json: &Json) -> Self {
        vec![Part::json(json)].into()
    }

    /// The string, or each text part.
    pub fn passages(&self) -> impl DoubleEndedIterator<Item = &Passage> {
        let text = if let Self::Text(passage) = self { Some(passage) } else { None };
        text.into_iter().chain(self.parts().iter().filter_map(Part::passage))
    }

    /// The string, or each text part, to change in place.
    pub fn passages_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Passage> {
        let (text, parts) = match self {
            Self::Absent => (None, &mut [][..]),
            Self::Text(passage) => (Some(passage), &mut [][..]),
            Self::Parts(parts) => (None, &mut parts[..]),
        };
        text.into_iter().chain(parts.iter_mut().filter_map(Part::passage_mut))
    }

    /// The parts, if the content is a list.
    #[inline]
    pub fn parts(&self) -> &[Part] {
        if let Self::Parts(parts) = self { parts } else { &[] }
    }

    /// The content as a list. An empty string gives no part.
    pub fn into_parts(self) -> Vec<Part> {
        match self {
            Self::Text(passage) if !passage.is_empty() => vec![passage.into()],
            Self::Absent | Self::Text(_) => Vec::new(),
            Self::Parts(parts) => parts,
        }
    }

    /// The string, or the text parts joined by line breaks.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(passage) => passage.to_str(),
            _ => self.passages().map(Passage::to_str).collect::<Vec<_>>().join("\n").into(),
        }
    }

    /// Like [`text`](Self::text), shared where it can be.
    pub fn to_text(&self) -> Text {
        match self {
            Self::Text(passage) => passage.to_text(),
            _ => self.text().into(),
        }
    }

    /// Whether there is neither text nor any other part.
    pub fn is_empty(&self) -> bool {
        !self.has_other_parts() && self.passages().all(Passage::is_empty)
    }

    /// Whether there is only whitespace.
    pub fn is_blank(&self) -> bool {
        !self.has_other_parts() && self.passages().all(Passage::is_blank)
    }

    fn has_other_parts(&self) -> bool {
        self.parts().iter().any(|part| part.passage().is_none())
    }
}

macro_rules! content_from {
    ($($source:ty => $through:ty),*) => {$(
        impl From<$source> for Content {
            #[inline]
            fn from(text: $source) -> Self {
                Self::Text(<$through>::from(text).into())
            }
        }
    )*};
}

content_from!(&str => Text, &String => Text, String => Text, Text => Text, Segment => Segment);

impl From<Passage> for Content {
    fn from(passage: Passage) -> Self {
        Self::Text(passage)
    }
}

impl From<Vec<Part>> for Content {
    fn from(parts: Vec<Part>) -> Self {
        Self::Parts(parts)
    }
}

impl WriteJson for Content {
    fn write_json(&self, writer: &mut Writer<'_>) {
        match self {
            Self::Absent => writer.raw("null"),
            Self::Text(passage) => writer.value(passage),
            Self::Parts(parts) => writer.value(parts),
        };
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_written(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Content {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        capture(deserializer, Self::of)
    }
}

impl Content {
    #[inline]
    pub(super) fn of<E: de::Error>(value: Captured) -> Result<Self, E> {
        match value.first_byte() {
            b'"' => Ok(value.into_text().into()),
            b'n' => Ok(Self::Absent),
            b'[' => value.parse().map(Self::Parts),
            other => Err(E::invalid_type(unexpected(other), &"a string or a list of parts")),
        }
    }

    /// The same for a row whose role is not known yet, since a result may be any JSON.
    #[inline]
    pub(super) fn of_any<E: de::Error>(value: Captured) -> Result<(Self, Option<ByRole>), E> {
        let read = match value.first_byte() {
            b'"' => return Ok((value.into_text().into(), None)),
            b'[' => value.parse().map(|list: PartList| {
                let in_result = list.in_result(|| value.clone().into_json());
                (list.parts.into(), in_result.map(ByRole::InResult))
            }),
            _ => Self::of::<E>(value.clone()).map(|content| (content, None)),
        };
        Ok(match read {
            Ok(read) => read,
            Err(error) => {
                (Self::whole(&value.parse()?), Some(ByRole::ResultOnly(error.to_string())))
            }
        })
    }

    /// For `#[serde(deserialize_with)]`: reads a result.
    pub(super) fn read_result<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Self, D::Error> {
        Ok(match capture(deserializer, Self::of_any)? {
            (_, Some(ByRole::InResult(parts))) => parts.into(),
            (content, _) => content,
        })
    }
}

/// Content that reads one way in a result, and another in any other message.
pub(super) enum ByRole {
    /// Only a result may be so. This is the error for the others.
    ResultOnly(String),
    /// What a list with rows of data is in a result.
    InResult(Vec<Part>),
}

impl ByRole {
    pub(super) fn apply(self, role: Role, content: &mut Content) -> Result<(), ReadError> {
        match (self, role == Role::Tool) {
            (Self::ResultOnly(error), false) => return Err(ReadError::within("content", &error)),
            (Self::InResult(parts), true) => *content = parts.into(),
            _ => {}
        }
        Ok(())
    }
}

/// A string or a list of parts.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[schemars(untagged, rename = "Content")]
#[expect(dead_code, reason = "only describes the JSON")]
enum Spelling {
    Text(Option<String>),
    Parts(Vec<Part>),
}

crate::schema_like!(Content, Spelling);
