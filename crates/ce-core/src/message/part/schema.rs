//! A part as the JSON Schema describes it.

use schemars::JsonSchema;

use super::{FilePart, Part};
use crate::{Content, Json, Text};

/// A content part. `type` says which of the other fields it has.
#[derive(Default, JsonSchema)]
#[schemars(default, rename = "Part")]
struct Fields {
    #[schemars(rename = "type")]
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
    #[schemars(rename = "googleThoughtSignature")]
    google_signature: Text,
}

#[derive(Default, JsonSchema)]
#[schemars(default)]
struct InputAudio {
    data: Text,
    format: Text,
}

#[derive(Default, JsonSchema)]
#[schemars(default)]
struct Link {
    url: Text,
    detail: Text,
}

crate::schema_like!(Part, Fields);
