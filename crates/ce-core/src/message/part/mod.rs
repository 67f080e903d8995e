//! One item of a list of content parts.

mod read;
#[cfg(feature = "schema")]
mod schema;

use serde::{Deserialize, Serialize};

use crate::json::{WriteJson, Writer};
use crate::{Json, Passage, Text};
pub(super) use read::PartList;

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

    /// Whether it is reasoning, readable or redacted.
    pub fn is_reasoning(&self) -> bool {
        match self {
            Self::Thinking { .. } => true,
            Self::Other(json) => read::is_redacted_thinking(json),
            _ => false,
        }
    }

    /// Whether it is neither text nor reasoning.
    pub fn is_media(&self) -> bool {
        self.passage().is_none() && !self.is_reasoning()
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
