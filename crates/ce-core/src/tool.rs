//! A function offered to the model.

use serde::{Deserialize, Serialize, Serializer};

use crate::json::{WriteJson, Writer};
use crate::{Json, Text};

/// A function that the model may call. It reads from OpenAI's form or from an item of an MCP
/// `tools/list`, and is written in OpenAI's.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "Listed")]
pub struct Tool {
    /// The name that the model calls it by.
    pub name: Text,
    /// What it does.
    pub description: Option<Text>,
    /// A JSON Schema of its arguments.
    pub parameters: Option<Json>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a tool")]
struct Listed {
    /// The OpenAI form, which holds the other fields.
    function: Option<Box<Listed>>,
    name: Text,
    description: Option<Text>,
    /// A JSON Schema of the arguments.
    parameters: Option<Json>,
    /// MCP's name for `parameters`.
    #[serde(rename = "inputSchema", alias = "input_schema")]
    input_schema: Option<Json>,
}

impl TryFrom<Listed> for Tool {
    type Error = &'static str;

    fn try_from(mut listed: Listed) -> Result<Self, Self::Error> {
        let Listed { name, description, parameters, input_schema, .. } =
            listed.function.take().map_or(listed, |function| *function);
        if name.is_empty() {
            return Err("a tool needs a `name` or a `function.name`");
        }
        Ok(Self { name, description, parameters: parameters.or(input_schema) })
    }
}

impl WriteJson for Tool {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            writer.field("type", "function").key("function").object(|writer| {
                writer
                    .field("name", &self.name)
                    .optional("description", self.description.as_ref())
                    .optional("parameters", self.parameters.as_ref());
            });
        });
    }
}

impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::json::serialize_written(self, serializer)
    }
}
