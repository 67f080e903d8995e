//! A model's stored reasoning.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::json::{WriteJson, Writer, capture, serialize_written};
use crate::{Json, Text};

/// A model's reasoning. It reads from an object or a bare string.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reasoning {
    /// The text.
    pub content: Option<Text>,
    /// The provider's signature or encrypted block. May be empty.
    pub signature: Text,
    /// Whether `content` is JSON text of parts.
    pub is_multimodal: Option<bool>,
    /// Any other keys, such as `duration`, which pass through.
    pub rest: Vec<(String, Json)>,
}

impl Reasoning {
    /// Unsigned reasoning.
    pub fn new(content: impl Into<Text>) -> Self {
        Self { content: Some(content.into()), ..Self::default() }
    }

    /// The text, or the empty one.
    pub fn text(&self) -> &Text {
        static EMPTY: Text = Text::EMPTY;
        self.content.as_ref().unwrap_or(&EMPTY)
    }

    /// Whether there is neither text nor a signature.
    pub fn is_blank(&self) -> bool {
        self.signature.is_empty() && self.text().is_blank()
    }
}

impl WriteJson for Reasoning {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            writer
                .optional("content", self.content.as_ref())
                .optional("signature", self.signature.non_empty())
                .optional("isMultimodal", self.is_multimodal.as_ref());
            for (key, value) in &self.rest {
                writer.escaped_key(key).value(value);
            }
        });
    }
}

impl Serialize for Reasoning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_written(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Reasoning {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        capture(deserializer, |value| match value.first_byte() {
            b'"' => Ok(Self::new(value.into_text())),
            _ => value.parse().map(|Object(reasoning)| reasoning),
        })
    }
}

struct Object(Reasoning);

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ReasoningVisitor).map(Self)
    }
}

struct ReasoningVisitor;

impl<'de> Visitor<'de> for ReasoningVisitor {
    type Value = Reasoning;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or a string")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Reasoning, A::Error> {
        let mut reasoning = Reasoning::default();
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "content" => reasoning.content = map.next_value()?,
                "signature" => reasoning.signature = map.next_value()?,
                "isMultimodal" => reasoning.is_multimodal = map.next_value()?,
                _ => reasoning.rest.push((key, map.next_value()?)),
            }
        }
        Ok(reasoning)
    }
}

/// A model's reasoning. Other keys pass through.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[schemars(untagged, rename = "Reasoning", rename_all_fields = "camelCase")]
#[expect(dead_code, reason = "only describes the JSON")]
enum Spelling {
    Text(String),
    Object { content: Option<String>, signature: Option<String>, is_multimodal: Option<bool> },
}

crate::schema_like!(Reasoning, Spelling);
