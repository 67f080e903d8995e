//! What reading a reply needs to know of its request.

use std::sync::Arc;

use ce_core::json::{WriteJson, Writer, serialize_written};
use ce_core::{Form, Json, Notes, Prompt, Speaker, Text, Tool};
use ce_tools::{Api, Manifest};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::bound::BoundTo;
use crate::names::made_id;
use crate::params::Choice;
use crate::plan::Plan;
use crate::tools::Callable;
use crate::{Settings, Target};

const VERSION: usize = 1;

/// The request that a reply answers.
#[derive(Debug, Clone, Copy)]
pub struct Asked<'a> {
    /// The prompt that was rendered. Its tools are the ones that were offered.
    pub prompt: &'a Prompt,
    /// The settings that it was rendered with.
    pub settings: &'a Settings,
    /// Every known manifest, offered or not.
    pub manifests: &'a [Manifest],
}

/// What reading a reply needs to know of the body that it answers: the tools on offer, and a digest
/// of the prompt. Keep it until the reply is read; it is no part of the stored history.
///
/// It is cheap to clone, and goes through serde both ways.
#[derive(Debug, Clone, PartialEq)]
pub struct Ticket(pub(crate) Arc<Contents>);

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a ticket")]
pub(crate) struct Contents {
    #[serde(deserialize_with = "ce_core::json::whole")]
    v: usize,
    pub(crate) target: Target,
    #[serde(default)]
    pub(crate) model: Text,
    #[serde(default)]
    pub(crate) model_info: Option<Json>,
    /// Tells this prompt from its neighbours, for the ids that a reply lacks.
    #[serde(default)]
    pub(crate) seed: Text,
    #[serde(default)]
    pub(crate) tools: Vec<Callable>,
    #[serde(default)]
    manifests: Vec<Known>,
    #[serde(default)]
    pub(crate) forbid_calls: bool,
    /// If only some tools could be called, their names.
    #[serde(default)]
    pub(crate) chosen: Vec<Text>,
    /// The digest that the reply's thinking is bound to.
    #[serde(default)]
    pub(crate) prefix: BoundTo,
    /// The provider's own calls that the reply may answer.
    #[serde(default)]
    pub(crate) open: Vec<Text>,
    /// Whether the prompt may have shown clipped arguments.
    #[serde(default)]
    pub(crate) clipped: bool,
    #[serde(default)]
    pub(crate) notes: Notes,
}

/// The names in a manifest.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Known {
    identifier: Text,
    #[serde(rename = "type")]
    kind: Text,
    api: Vec<Text>,
}

impl Ticket {
    pub(crate) fn new(plan: &Plan<'_>, asked: &Asked<'_>, prefix: BoundTo) -> Self {
        let turns = &asked.prompt.messages;
        // The latest id tells two prompts apart, even after older turns have left.
        let latest = turns.iter().rev().find_map(|turn| match &turn.speaker {
            Speaker::Tool(answer) => Some(answer.call_id.as_bytes()),
            _ => None,
        });
        let known = |manifest: &Manifest| Known {
            identifier: manifest.identifier.clone(),
            kind: manifest.kind.clone(),
            api: manifest.api.iter().map(|api| api.name.clone()).collect(),
        };
        let (engine, mut tools) = (&asked.prompt.engine_tools, plan.tools.callables());
        for tool in tools.iter_mut().filter(|tool| engine.own.contains(&tool.name)) {
            tool.is_engines = true;
        }
        let hidden = |tool: &Tool| Callable {
            schema: tool.parameters.clone(),
            ..Callable::named(tool.name.clone())
        };
        tools.extend(engine.hidden.iter().map(hidden));
        Self(Arc::new(Contents {
            v: VERSION,
            target: plan.rules.target,
            model: plan.rules.model_name.clone(),
            model_info: plan.params.model_info.clone(),
            seed: made_id(latest.unwrap_or_default(), turns.len()),
            tools,
            chosen: plan.params.chosen_tools(),
            manifests: asked.manifests.iter().map(known).collect(),
            forbid_calls: asked.prompt.forbid_calls
                || plan.params.asked_choice() == Some(Choice::None),
            prefix,
            open: plan.open.clone(),
            clipped: asked.prompt.notes.size.is_some()
                && turns.iter().any(|turn| turn.trace.form != Form::Whole),
            notes: asked.prompt.notes.clone(),
        }))
    }

    /// The API that the body was written for.
    pub fn target(&self) -> Target {
        self.0.target
    }

    pub(crate) fn manifests(&self) -> Vec<Manifest> {
        let api = |name: &Text| Api { name: name.clone(), ..Api::default() };
        let manifest = |known: &Known| Manifest {
            identifier: known.identifier.clone(),
            kind: known.kind.clone(),
            api: known.api.iter().map(api).collect(),
            ..Manifest::default()
        };
        self.0.manifests.iter().map(manifest).collect()
    }
}

impl WriteJson for Ticket {
    fn write_json(&self, writer: &mut Writer<'_>) {
        fn some<T>(list: &[T]) -> Option<&[T]> {
            Some(list).filter(|list| !list.is_empty())
        }
        let Contents {
            v,
            target,
            model,
            model_info,
            seed,
            tools,
            manifests,
            forbid_calls,
            chosen,
            prefix,
            open,
            clipped,
            notes,
        } = &*self.0;
        writer.object(|writer| {
            writer
                .field("v", v)
                .field("target", target.name())
                .field("model", model)
                .optional("modelInfo", model_info.as_ref())
                .field("seed", seed);
            writer.optional("tools", some(tools)).optional("manifests", some(manifests));
            writer.optional("forbidCalls", forbid_calls.then_some(&true));
            writer.optional("prefix", prefix.digest().non_empty()).optional("open", some(open));
            writer.optional("chosen", some(chosen)).optional("clipped", clipped.then_some(&true));
            if !notes.is_empty() {
                writer.key("notes").serialized(notes);
            }
        });
    }
}

impl WriteJson for Callable {
    fn write_json(&self, writer: &mut Writer<'_>) {
        let Self { name, sent_as, schema, as_given, is_set, is_engines } = self;
        writer.object(|writer| {
            writer.field("name", name).optional("sentAs", sent_as.non_empty());
            writer
                .optional("schema", schema.as_ref())
                .optional("asGiven", as_given.then_some(&true));
            writer.optional("isSet", is_set.then_some(&true));
            writer.optional("isEngines", is_engines.then_some(&true));
        });
    }
}

impl WriteJson for Known {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            writer.field("identifier", &self.identifier).optional("type", self.kind.non_empty());
            writer.field("api", &self.api);
        });
    }
}

impl Serialize for Ticket {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_written(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Ticket {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let contents = Contents::deserialize(deserializer)?;
        if contents.v != VERSION {
            let cause = format!("a ticket of version {} is not this release's", contents.v);
            return Err(de::Error::custom(cause));
        }
        Ok(Self(Arc::new(contents)))
    }
}
