//! Tool calls and their results.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Content, MediaUpload};
use crate::json::{capture, or_default, scalar};
use crate::{EngineTools, Json, Text};

/// A call that a model made. It reads from an item of `tools` or of `tool_calls`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "StoredCall", rename_all = "camelCase")]
pub struct ToolCall {
    /// The call's id.
    pub id: Text,
    /// The manifest that has the function. Empty for a tool that goes by `api_name` alone.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub identifier: Text,
    /// The function's name within its manifest.
    pub api_name: Text,
    /// JSON text, possibly malformed. Empty if it was absent.
    pub arguments: Text,
    /// The manifest's type.
    #[serde(rename = "type", skip_serializing_if = "Text::is_empty")]
    pub kind: Text,
    /// Gemini's signature for the call.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub thought_signature: Text,
    /// The id of the message that answers it.
    #[serde(rename = "result_msg_id", skip_serializing_if = "Text::is_empty")]
    pub result_message_id: Text,
    /// The answer, inside a card.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Box<ToolResult>>,
    /// The name that the model knows the function by, once a step has generated it.
    #[serde(skip)]
    pub name: Text,
}

impl ToolCall {
    /// What stands between the identifier, the API name and the type in a generated name.
    pub const SEPARATOR: &str = "____";
    /// The function through which a model asks for a skill.
    pub const ACTIVATE_SKILL: &str = "activateSkill";

    /// A call to a tool that has no manifest.
    pub fn new(id: impl Into<Text>, name: impl Into<Text>, arguments: impl Into<Text>) -> Self {
        Self {
            id: id.into(),
            api_name: name.into(),
            arguments: arguments.into(),
            ..Self::default()
        }
    }

    /// The name that is sent: the generated one, else `api_name`.
    pub fn function_name(&self) -> &Text {
        self.name.or(&self.api_name)
    }

    /// The identifier and the API name, which a call in API form has in one generated name.
    pub fn function(&self) -> (&str, &str) {
        Self::split_name(&self.identifier, &self.api_name)
    }

    /// The same for any pair. With no identifier, `name` may be a generated one.
    pub fn split_name<'a>(identifier: &'a str, name: &'a str) -> (&'a str, &'a str) {
        if !identifier.is_empty() {
            return (identifier, name);
        }
        let mut parts = name.split(Self::SEPARATOR);
        parts.next().zip(parts.next()).unwrap_or(("", name))
    }

    /// Whether the engine answers it.
    pub fn is_engines(&self) -> bool {
        self.identifier.is_empty() && self.kind == EngineTools::KIND
    }

    /// The function that is called.
    pub fn plugin(&self) -> Plugin {
        Plugin {
            identifier: self.identifier.clone(),
            api_name: self.api_name.clone(),
            kind: self.kind.clone(),
        }
    }
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", expecting = "a tool call")]
struct StoredCall {
    #[serde(deserialize_with = "scalar")]
    id: Text,
    #[serde(deserialize_with = "scalar")]
    identifier: Text,
    #[serde(deserialize_with = "scalar")]
    api_name: Text,
    /// JSON text, or an object.
    #[serde(deserialize_with = "json_text")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::Json"))]
    arguments: Text,
    #[serde(rename = "type", deserialize_with = "scalar")]
    kind: Text,
    /// The OpenAI form of `apiName` and `arguments`.
    function: Option<Function>,
    thought_signature: Text,
    /// Where Gemini's compatible API puts the signature.
    #[serde(rename = "extra_content")]
    extra_content: Option<Json>,
    #[serde(rename = "result_msg_id", deserialize_with = "scalar")]
    result_message_id: Text,
    result: Option<Box<ToolResult>>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
struct Function {
    name: Text,
    #[serde(deserialize_with = "json_text")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::Json"))]
    arguments: Text,
}

/// A string, or any other value as its JSON text.
fn json_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    capture(deserializer, |value| {
        Ok(match value.first_byte() {
            b'"' => value.into_text(),
            b'n' => Text::EMPTY,
            _ => value.into_json().readable().into(),
        })
    })
}

impl From<StoredCall> for ToolCall {
    #[inline]
    fn from(stored: StoredCall) -> Self {
        let StoredCall { mut api_name, mut arguments, mut thought_signature, .. } = stored;
        if let Some(extra) = stored.extra_content.and_then(|it| it.parse::<Value>().ok())
            && let Some(signature) = extra["google"]["thought_signature"].as_str()
        {
            thought_signature = thought_signature.or(&signature.into()).clone();
        }
        if let Some(function) = stored.function {
            api_name = api_name.or(&function.name).clone();
            arguments = arguments.or(&function.arguments).clone();
        }
        Self {
            id: stored.id,
            identifier: stored.identifier,
            api_name,
            arguments,
            kind: stored.kind,
            thought_signature,
            result_message_id: stored.result_message_id,
            result: stored.result,
            name: Text::EMPTY,
        }
    }
}

/// The function that a tool message reports on.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Plugin {
    /// The manifest that has the function.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub identifier: Text,
    /// The function's name within it.
    pub api_name: Text,
    /// The manifest's type.
    #[serde(rename = "type", skip_serializing_if = "Text::is_empty")]
    pub kind: Text,
}

impl Plugin {
    /// Whether it is one of the engine's own.
    pub fn is_engines(&self) -> bool {
        self.identifier.is_empty() && self.kind == EngineTools::KIND
    }
}

/// A call's answer, as a card holds it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ToolResult {
    /// The tool message's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// What the tool returned.
    #[serde(deserialize_with = "Content::read_result")]
    #[cfg_attr(feature = "schema", schemars(with = "Json"))]
    pub content: Content,
    /// How the call failed.
    #[serde(deserialize_with = "ToolError::read", skip_serializing_if = "Option::is_none")]
    pub error: Option<ToolError>,
    /// The images that it returned.
    #[serde(skip_serializing_if = "ToolState::is_empty")]
    pub state: ToolState,
}

/// A failed call's error.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ToolError {
    /// The error if it is a string, or else its `message`.
    pub message: Text,
}

impl ToolError {
    /// Reads an error field, in which `null`, `false` and `""` mean that there was none.
    pub(super) fn read<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Self>, D::Error> {
        #[derive(Deserialize)]
        struct Fields {
            message: Text,
        }

        capture(deserializer, |value| {
            let is_error = !matches!(value.spelling(), "null" | "false" | "\"\"");
            let message = match value.first_byte() {
                b'{' => value.parse::<Fields, D::Error>().map(|it| it.message).unwrap_or_default(),
                b'"' => value.into_text(),
                _ => Text::EMPTY,
            };
            Ok(is_error.then_some(Self { message }))
        })
    }
}

/// What is read of a tool's state. Any JSON value reads as one.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ToolState {
    /// Its `images` that have a `data:`, `http:` or `https:` URL.
    pub images: Vec<MediaUpload>,
}

impl ToolState {
    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.images.is_empty()
    }
}

impl<'de> Deserialize<'de> for ToolState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Fields {
            #[serde(deserialize_with = "or_default")]
            images: Vec<Image>,
        }

        /// An item that is not an image costs only itself.
        struct Image(Text);

        impl<'de> Deserialize<'de> for Image {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(Deserialize)]
                struct Link {
                    url: Text,
                }

                capture(deserializer, |value| {
                    Ok(Self(
                        value.parse::<Link, D::Error>().map(|link| link.url).unwrap_or_default(),
                    ))
                })
            }
        }

        capture(deserializer, |value| {
            if value.first_byte() != b'{' || !value.may_contain("images") {
                return Ok(Self::default());
            }
            let Fields { images } = value.parse::<_, D::Error>().unwrap_or_default();
            let images = images
                .into_iter()
                .filter(|Image(url)| {
                    ["data:", "http:", "https:"].iter().any(|s| url.starts_with(s))
                })
                .map(|Image(url)| MediaUpload { url, ..MediaUpload::default() });
            Ok(Self { images: images.collect() })
        })
    }
}

crate::schema_like!(ToolError, serde_json::Value);
crate::schema_like!(ToolState, serde_json::Value);
