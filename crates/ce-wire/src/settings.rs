//! What a body needs besides the prompt.

use std::hash::Hash;

use ce_core::{Json, Text, Tool};
use ce_models::Model;
use serde::{Deserialize, Serialize};

use crate::object::{Object, json_of};
use crate::params::{Params, refused};
use crate::tools::has_function;
use crate::{RenderError, Target};

/// Other APIs' settings that no application would mean anything else by.
const ALSO_COMMON: [&str; 6] = [
    "stop_sequences",
    "max_output_tokens",
    "random_seed",
    "output_config",
    "thinking",
    "reasoning",
];

/// What a body needs besides the prompt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// The model. Gemini and Bedrock name it in the URL, and need none here.
    pub model: Text,
    /// An object that overrides the catalogue's entry for the model.
    pub model_info: Option<Json>,
    /// An object that is merged into the body. It wins over `common` and `imported`.
    pub params: Option<Json>,
    /// Fields of an OpenAI chat request, which reach every target in its own form.
    pub common: Vec<(Text, Json)>,
    /// The settings of the body that the request was imported from.
    pub imported: Option<ImportedSettings>,
    /// How long a cached prefix lives, where the target offers the choice.
    pub cache_ttl: CacheTtl,
    /// The tokens that a budget keeps for the reply: the output limit where a target demands one
    /// and none is given.
    pub reserve_output: Option<usize>,
    /// Whether a repair that loses content or a setting is an error.
    pub fail_on_loss: bool,
}

impl Settings {
    /// The fields of OpenAI's that an application may have its own use for at the top level.
    #[doc(hidden)]
    pub const AMBIGUOUS: [&str; 3] = ["user", "metadata", "store"];

    /// Settings that only name a model.
    pub fn for_model(model: impl Into<Text>) -> Self {
        Self { model: model.into(), ..Self::default() }
    }

    /// The keys at the top level of a request that belong in `common`.
    #[doc(hidden)]
    pub fn common_keys() -> impl Iterator<Item = &'static str> {
        let api = Target::PLAIN.api();
        let portable = api.paths.iter().map(|&(_, path)| path).filter(|path| !path.contains('.'));
        let all = portable.chain(api.openai_fields.iter().copied()).chain(ALSO_COMMON);
        all.filter(|key| !Self::AMBIGUOUS.contains(key))
    }

    /// The output limit that is given, under any target's name, and at most the model's. If
    /// Anthropic's `thinking.budget_tokens` would use it all, this is the higher one that is sent.
    pub fn output_limit(&self) -> Option<usize> {
        let params = Params::read(self, Target::PLAIN).ok()?;
        params
            .output_limit(&overridden(&Model::named(&params.model), self.model_info.as_ref()).ok()?)
    }

    /// The tools that `tool_choice` names, whether it forces one or allows several.
    #[doc(hidden)]
    pub fn chosen_tools(&self) -> Vec<Text> {
        Params::read(self, Target::PLAIN).map(|params| params.chosen_tools()).unwrap_or_default()
    }

    /// Whether `stream` is set, at the top level, in `params` or in an imported body.
    #[doc(hidden)]
    pub fn asks_for_stream(&self) -> bool {
        Params::read(self, Target::PLAIN).is_ok_and(|params| params.asks_for_stream())
    }

    /// Whether adding a function to `tools` would cost the request its output format or a provider's
    /// own tool. Gemini before 3 takes functions with neither.
    #[doc(hidden)]
    pub fn first_function_would_clash(&self, tools: &[Tool]) -> bool {
        let would_clash = |params: Params| {
            let given = params.tools.iter().flatten().cloned();
            let all: Vec<_> = tools.iter().map(json_of).chain(given).collect();
            (params.asks_for_format() || !all.is_empty()) && !all.iter().any(has_function)
        };
        tools.iter().all(Tool::is_provided)
            && self.model_entry().is_ok_and(|model| model.schema_excludes_tools())
            && Params::read(self, Target::PLAIN).is_ok_and(would_clash)
    }

    /// All that decides how a message is sent, as it is spelt.
    pub(crate) fn spelling(&self) -> impl Hash {
        fn spelt(json: Option<&Json>) -> Option<&str> {
            json.map(Json::as_str)
        }
        let Self { model, model_info, params, common, imported, .. } = self;
        let common: Vec<_> = common.iter().map(|(key, json)| (key, json.as_str())).collect();
        let imported = imported.as_ref().map(|it| (it.from.name(), spelt(it.settings.as_ref())));
        (model, spelt(model_info.as_ref()), spelt(params.as_ref()), common, imported)
    }

    /// The model that is asked: `params` may name another.
    pub fn model_name(&self) -> Text {
        let named =
            self.params.as_ref().and_then(|params| Object::of(params).get("model")?.as_text());
        named.unwrap_or_else(|| self.model.clone())
    }

    /// The catalogue's entry for the model, with `model_info` laid over it.
    pub fn model_entry(&self) -> Result<Model, RenderError> {
        overridden(&Model::named(&self.model_name()), self.model_info.as_ref())
    }
}

pub(crate) fn overridden(model: &Model, info: Option<&Json>) -> Result<Model, RenderError> {
    let Some(info) = info else { return Ok(*model) };
    let info = info.parse().map_err(|error| refused("modelInfo", error.cause))?;
    model.with(&info).map_err(|error| refused(&error.path(), error.reason))
}

/// The settings of an API's body. That API gets them all, and any other the portable ones.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ImportedSettings {
    /// The API.
    pub from: Target,
    /// An object of the body's fields, but for its model, conversation and tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Json>,
}

/// How long a cached prefix lives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum CacheTtl {
    /// `5m`.
    #[default]
    #[serde(rename = "5m")]
    FiveMinutes,
    /// `1h`, which costs more to write.
    #[serde(rename = "1h")]
    OneHour,
}
