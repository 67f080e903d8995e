//! One item of a list of content parts.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::json::{Key, WriteJson, Writer, capture};
use crate::{Content, Json, Passage, Text};

/// One item of a list of content parts.
#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    /// Text.
    Text {
        /// The text.
        text: Passage,
        /// Gemini's signature for the part. May be empty.
        signature: Text,
    },
    /// An image.
    Image {
        /// A link or a `data:` URL.
        url: Text,
        /// `auto`, `low` or `high`. May be empty.
        detail: Text,
        /// Gemini's signature for the part. May be empty.
        signature: Text,
    },
    /// A video, by link or `data:` URL.
    Video(Text),
    /// Audio, by link or `data:` URL.
    Audio(Text),
    /// OpenAI's `input_audio`.
    InputAudio {
        /// The bytes in base64.
        data: Text,
        /// Such as `wav` or `mp3`.
        format: Text,
    },
    /// OpenAI's `file`.
    File(FilePart),
    /// Signed reasoning.
    Thinking {
        /// The reasoning.
        thinking: Text,
        /// The provider's signature.
        signature: Text,
    },
    /// A part of any other type, as it was given.
    Other(Json),
}

/// The inside of OpenAI's `file` part.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct FilePart {
    /// The file's name.
    pub filename: Text,
    /// A `data:` URL.
    pub file_data: Text,
    /// The id of an upload to OpenAI.
    pub file_id: Text,
}

impl Part {
    /// An image with automatic detail.
    pub fn image(url: impl Into<Text>) -> Self {
        Self::Image { url: url.into(), detail: "auto".into(), signature: Text::EMPTY }
    }

    /// A result that is any JSON value, such as an MCP result: `{type: "json", value}`.
    pub fn json(value: &Json) -> Self {
        Self::Other(Json::written(|writer| {
            writer.object(|writer| _ = writer.field("type", "json").field("value", value));
        }))
    }

    /// The parts of a multimodal reply, which is stored as JSON text: a non-empty array of
    /// `{type: "text", text}` and `{type: "image", image}`. Any other text gives nothing.
    pub fn from_stored(stored: &str) -> Option<Vec<Self>> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Stored {
            r#type: Text,
            text: Text,
            image: Text,
            thought_signature: Text,
        }

        let stored: Vec<Stored> = crate::json::from_str(stored).ok()?;
        let parts =
            stored.into_iter().map(|part| match (part.r#type.as_str(), part.thought_signature) {
                ("text", signature) => Some(Self::Text { text: part.text.into(), signature }),
                ("image", signature) => {
                    Some(Self::Image { url: part.image, detail: "auto".into(), signature })
                }
                _ => None,
            });
        parts.collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())
    }

    /// The text of a text part.
    pub fn passage(&self) -> Option<&Passage> {
        if let Self::Text { text, .. } = self { Some(text) } else { None }
    }

    /// The text of a text part, to change in place.
    pub fn passage_mut(&mut self) -> Option<&mut Passage> {
        if let Self::Text { text, .. } = self { Some(text) } else { None }
    }
}

impl From<Passage> for Part {
    fn from(text: Passage) -> Self {
        Self::Text { text, signature: Text::EMPTY }
    }
}

impl WriteJson for Part {
    fn write_json(&self, writer: &mut Writer<'_>) {
        // Most parts hold an object of their non-empty fields under their type's name.
        let mut nested =
            |kind: &'static str, fields: &[(&'static str, &Text)], signature: &Text| {
                writer.object(|writer| {
                    writer.field("type", kind).key(kind).object(|writer| {
                        for (key, value) in fields {
                            writer.optional(key, value.non_empty());
                        }
                    });
                    writer.optional("googleThoughtSignature", signature.non_empty());
                });
            };
        let unsigned = &Text::EMPTY;
        match self {
            Self::Image { url, detail, signature } => {
                nested("image_url", &[("detail", detail), ("url", url)], signature);
            }
            Self::Video(url) => nested("video_url", &[("url", url)], unsigned),
            Self::Audio(url) => nested("audio_url", &[("url", url)], unsigned),
            Self::InputAudio { data, format } => {
                nested("input_audio", &[("data", data), ("format", format)], unsigned);
            }
            Self::File(FilePart { filename, file_data, file_id }) => {
                let fields =
                    [("filename", filename), ("file_data", file_data), ("file_id", file_id)];
                nested("file", &fields, unsigned);
            }
            Self::Text { text, signature } => {
                writer.object(|writer| {
                    writer.field("type", "text").field("text", text);
                    writer.optional("googleThoughtSignature", signature.non_empty());
                });
            }
            Self::Thinking { thinking, signature } => {
                writer.object(|writer| {
                    writer.field("type", "thinking").field("thinking", thinking);
                    writer.field("signature", signature);
                });
            }
            Self::Other(json) => json.write_json(writer),
        }
    }
}

/// A content part. `type` says which of the other fields it has.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Part"))]
#[serde(default, expecting = "a content part")]
struct Fields {
    #[serde(rename = "type")]
    kind: Text,
    text: Option<Text>,
    refusal: Option<Text>,
    image_url: Link,
    video_url: Link,
    audio_url: Link,
    input_audio: Option<InputAudio>,
    file: Option<FilePart>,
    thinking: Content,
    signature: Text,
    annotations: Option<Json>,
    #[serde(rename = "googleThoughtSignature")]
    google_signature: Text,
}

#[derive(Deserialize)]
struct Typed {
    r#type: Text,
}

const KNOWN_TYPES: [&str; 10] = [
    "text",
    "input_text",
    "output_text",
    "refusal",
    "image_url",
    "video_url",
    "audio_url",
    "input_audio",
    "file",
    "thinking",
];

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
struct InputAudio {
    data: Text,
    format: Text,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, remote = "Self")]
struct Link {
    url: Text,
    detail: Text,
}

/// Some clients give the URL itself in place of the object.
impl<'de> Deserialize<'de> for Link {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Object(#[serde(with = "Link")] Link);

        capture(deserializer, |value| match value.first_byte() {
            b'"' => Ok(Self { url: value.into_text(), detail: Text::EMPTY }),
            b'n' => Ok(Self::default()),
            _ => value.parse().map(|Object(link)| link),
        })
    }
}

impl<'de> Deserialize<'de> for Part {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        if json.as_str().starts_with('"') {
            let text: Text = json.parse().map_err(de::Error::custom)?;
            return Ok(Passage::from(text).into());
        }
        let fields: Fields = match json.parse() {
            Ok(fields) => fields,
            // A part of another type may use our fields' names for anything.
            Err(_)
                if json
                    .parse()
                    .is_ok_and(|Typed { r#type }| !KNOWN_TYPES.contains(&r#type.as_str())) =>
            {
                return Ok(Self::Other(json));
            }
            Err(error) => return Err(de::Error::custom(error.nested())),
        };
        let text = fields.text.into_iter().chain(fields.refusal).reduce(|a, b| a.or(&b).clone());
        let signature = fields.signature.or(&fields.google_signature).clone();
        Ok(match (fields.kind.as_str(), fields.input_audio, fields.file) {
            // MCP says there who the text is for.
            _ if fields
                .annotations
                .is_some_and(|it| it.is_object() && it.may_contain("audience")) =>
            {
                Self::Other(json)
            }
            // Without its text, one that has other keys is a row of someone's data.
            ("text" | "input_text" | "output_text" | "refusal", ..)
                if text.is_some() || !signature.is_empty() || !has_data(&json) =>
            {
                Self::Text { text: text.unwrap_or_default().into(), signature }
            }
            ("image_url", ..) => {
                let Link { url, detail } = fields.image_url;
                Self::Image { url, detail, signature }
            }
            ("video_url", ..) => Self::Video(fields.video_url.url),
            ("audio_url", ..) => Self::Audio(fields.audio_url.url),
            ("input_audio", Some(InputAudio { data, format }), _) => {
                Self::InputAudio { data, format }
            }
            ("file", _, Some(file)) => Self::File(file),
            ("thinking", ..) => Self::Thinking { thinking: fields.thinking.to_text(), signature },
            _ => Self::Other(json),
        })
    }
}

fn has_data(part: &Json) -> bool {
    let members = part.parse::<BTreeMap<Key, Option<IgnoredAny>>>().unwrap_or_default();
    members.values().flatten().count() > 1
}

crate::schema_like!(Part, Fields);
