//! The tools as a target is offered them, and the way back to what they were.

use ce_core::json::Writer;
use ce_core::{Json, Repair, Text, Tool};
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::names::{first_free, is_tool_name, made_name};
use crate::schema::{self, Renames, Rewritten};
use crate::{RenderError, Target};

/// A tool as it is sent.
pub(crate) struct Offered<'a> {
    pub(crate) tool: &'a Tool,
    made_name: Option<Text>,
    rewritten: Option<Box<Rewritten>>,
}

impl<'a> Offered<'a> {
    pub(crate) fn new(tool: &'a Tool, target: Target) -> Self {
        let rewritten =
            schema::rewrite(tool.parameters.as_ref(), target.restricts_property_names());
        let made_name = (!is_tool_name(&tool.name)).then(|| made_name(&tool.name, 0));
        Self { tool, made_name, rewritten: rewritten.map(Box::new) }
    }

    pub(crate) fn name(&self) -> &Text {
        self.made_name.as_ref().unwrap_or(&self.tool.name)
    }

    pub(crate) fn schema(&self) -> Option<&Json> {
        self.rewritten.as_ref().map(|rewritten| &rewritten.schema).or(self.tool.parameters.as_ref())
    }

    /// The names that arguments are sent under, if any had to change.
    pub(crate) fn renames(&self) -> Option<&Renames> {
        self.rewritten.as_ref().map(|rewritten| &rewritten.renames).filter(|map| !map.is_empty())
    }

    /// Writes the fields that every target's declaration has.
    pub(crate) fn write_fields(&self, schema_key: &'static str, writer: &mut Writer<'_>) {
        let description = self.tool.description.as_ref().filter(|text| !text.is_blank());
        writer.field("name", self.name()).optional("description", description);
        writer.optional(schema_key, self.schema());
    }
}

/// All the tools of a request.
pub(crate) struct Toolset<'a> {
    pub(crate) offered: Vec<Offered<'a>>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> Toolset<'a> {
    pub(crate) fn new(
        tools: &'a [Tool],
        target: Target,
        repairs: &mut Vec<Repair>,
    ) -> Result<Self, RenderError> {
        let mut report =
            |kind, detail: String| repairs.push(Repair::new(kind, &Text::EMPTY, detail));
        let mut by_name = HashMap::with_capacity(tools.len());
        let mut offered = Vec::with_capacity(tools.len());
        for tool in tools {
            if *by_name.entry(tool.name.as_str()).or_insert(offered.len()) == offered.len() {
                offered.push(Offered::new(tool, target));
            } else {
                report("repeated_tool", format!("a second tool `{}` is not sent", tool.name));
            }
        }
        let (count, limit) = (offered.len(), target.max_tools());
        if count > limit {
            return Err(RenderError::TooManyTools { target, count, limit });
        }
        let mut made = HashSet::new();
        for Offered { tool, made_name: new_name, rewritten } in &mut offered {
            let name = &tool.name;
            if let Some(new_name) = new_name {
                let taken = made.len();
                let claim =
                    |new: &Text| !by_name.contains_key(new.as_str()) && made.insert(new.clone());
                *new_name = first_free(taken, |salt| made_name(name, salt), claim);
                report("tool_renamed", format!("the tool `{name}` is sent as `{new_name}`"));
            }
            if rewritten.is_some() {
                report(
                    "schema_rewritten",
                    format!("the schema of `{name}` is rewritten for {target}"),
                );
            }
        }
        Ok(Self { offered, by_name })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.offered.is_empty()
    }

    /// The tool whose own name this is.
    pub(crate) fn get(&self, name: &str) -> Option<&Offered<'a>> {
        self.offered.get(*self.by_name.get(name)?)
    }

    /// The name to send in place of `name`, whether or not its tool is still offered.
    pub(crate) fn replacement(&self, name: &str) -> Option<Text> {
        let sent = || self.get(name).map_or_else(|| made_name(name, 0), |tool| tool.name().clone());
        (!is_tool_name(name)).then(sent)
    }
}
