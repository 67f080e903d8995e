//! A tool offered to the model.

use std::fmt;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::json::{Key, WriteJson, Writer};
use crate::{Json, Text};

/// A function that the model may call, or a provider's own tool such as a web search. A function
/// reads from OpenAI's form or from an item of an MCP `tools/list`, and is written in OpenAI's.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tool {
    /// The name that the model calls it by. A provider's tool may have none.
    pub name: Text,
    /// What it does.
    pub description: Option<Text>,
    /// A JSON Schema of its arguments.
    pub parameters: Option<Json>,
    /// The declaration's other keys, such as a provider's `type`.
    pub rest: Vec<(Text, Json)>,
}

/// The part of a prompt's tools that the engine answers for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EngineTools {
    /// The names of the declared tools that are the engine's own.
    pub own: Vec<Text>,
    /// The tools that are not declared, which the model finds by a search.
    pub hidden: Vec<Tool>,
}

impl EngineTools {
    /// The `type` of a stored call that the engine answers.
    pub const KIND: &str = "engine";
    /// The tool through which a hidden one is called.
    pub const USE_TOOL: &str = "useTool";
}

impl Tool {
    /// The value of one of the other keys.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.rest.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    /// Whether this is a provider's own tool, which only that provider's API can be sent.
    pub fn is_provided(&self) -> bool {
        !self.rest.is_empty()
            && (self.name.is_empty() || self.parameters.is_none() && self.get("type").is_some())
    }

    /// A provider's tool has a type, or is one key with its options, as Gemini's are.
    fn is_declared(&self) -> bool {
        let has_options = |(_, value): &(Text, Json)| value.as_str().starts_with(['{', '[']);
        let is_keyed = self.parameters.is_none() && self.rest.first().is_some_and(has_options);
        !self.name.is_empty() || self.get("type").is_some() || is_keyed
    }

    fn write_fields(&self, writer: &mut Writer<'_>) {
        let is_named = !self.name.is_empty() || !self.is_provided();
        writer.optional("name", is_named.then_some(&self.name));
        writer.optional("description", self.description.as_ref());
        writer.optional("parameters", self.parameters.as_ref());
    }

    fn write_rest(&self, writer: &mut Writer<'_>) {
        for (key, value) in &self.rest {
            writer.escaped_key(key).value(value);
        }
    }
}

impl<'de> Deserialize<'de> for Tool {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ToolVisitor)
    }
}

struct ToolVisitor;

impl<'de> Visitor<'de> for ToolVisitor {
    type Value = Tool;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a tool")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tool, A::Error> {
        let (mut tool, mut function) = (Tool::default(), None);
        while let Some(Key(key)) = map.next_key()? {
            match key.as_str() {
                "function" => function = map.next_value::<Option<Tool>>()?,
                "name" => tool.name = map.next_value()?,
                "description" => tool.description = map.next_value()?,
                "parameters" | "inputSchema" | "input_schema" => {
                    tool.parameters = map.next_value::<Option<_>>()?.or(tool.parameters);
                }
                _ => {
                    let value = map.next_value::<Option<Json>>()?;
                    let says_more =
                        |value: &Json| key != "type" || value.as_str() != r#""function""#;
                    tool.rest.extend(value.filter(says_more).map(|value| (key, value)));
                }
            }
        }
        if let Some(mut function) = function {
            function.rest.extend(tool.rest.into_iter().filter(|(key, _)| key != "type"));
            tool = function;
        }
        let nameless = || A::Error::custom("a tool needs a `name` or a `function.name`");
        Some(tool).filter(Tool::is_declared).ok_or_else(nameless)
    }
}

/// The form that a prompt has: a function's other keys are for a target to choose from.
impl WriteJson for Tool {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            if self.is_provided() {
                self.write_rest(writer);
                self.write_fields(writer);
            } else {
                writer.field("type", "function").key("function");
                writer.object(|writer| self.write_fields(writer));
            }
        });
    }
}

/// The form that is stored, which has every key.
impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Whole<'a>(&'a Tool);

        impl WriteJson for Whole<'_> {
            fn write_json(&self, writer: &mut Writer<'_>) {
                let all = |writer: &mut Writer<'_>| {
                    self.0.write_fields(writer);
                    self.0.write_rest(writer);
                };
                if self.0.is_provided() {
                    writer.object(all);
                } else {
                    writer.object(|writer| {
                        writer.field("type", "function").key("function").object(all);
                    });
                }
            }
        }

        crate::json::serialize_written(&Whole(self), serializer)
    }
}

/// A function in OpenAI's or MCP's form, or a provider's own tool.
#[cfg(feature = "schema")]
#[derive(Default, schemars::JsonSchema)]
#[schemars(default, rename = "Tool")]
struct Spelling {
    /// The OpenAI form, which holds the other fields.
    function: Option<Box<Spelling>>,
    name: Text,
    description: Option<Text>,
    /// A JSON Schema of the arguments.
    parameters: Option<Json>,
    /// MCP's name for `parameters`.
    #[schemars(rename = "inputSchema")]
    input_schema: Option<Json>,
}

crate::schema_like!(Tool, Spelling);
