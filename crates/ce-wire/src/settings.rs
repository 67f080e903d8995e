//! What a body needs besides the prompt.

use ce_core::{Json, Text};
use serde::{Deserialize, Serialize};

use crate::params::Params;

/// What a body needs besides the prompt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// The model. Gemini and Bedrock name it in the URL, and need none here.
    pub model: Text,
    /// An object that is merged into the body. It wins over `common`.
    pub params: Option<Json>,
    /// How long a cached prefix lives, where the target offers the choice.
    pub cache_ttl: CacheTtl,
    /// The tokens that a budget keeps for the reply: the output limit where a target demands one
    /// and none is given.
    pub reserve_output: Option<usize>,
    /// Settings in OpenAI's spelling, which reach every target in its own.
    pub common: CommonSettings,
}

impl Settings {
    /// Settings that only name a model.
    pub fn for_model(model: impl Into<Text>) -> Self {
        Self { model: model.into(), ..Self::default() }
    }

    /// The output limit that `params` or `common` gives, under any target's name. If Anthropic's
    /// `thinking.budget_tokens` would use it all, this is the higher limit that is then sent.
    pub fn output_limit(&self) -> Option<usize> {
        Params::read(self).ok()?.output_limit()
    }
}

/// The top-level settings of an OpenAI chat body.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CommonSettings {
    /// A number.
    pub temperature: Option<Json>,
    /// A number.
    pub top_p: Option<Json>,
    /// A string or a list of strings.
    pub stop: Option<Json>,
    /// A boolean.
    pub stream: Option<Json>,
    /// `auto`, `none`, `required` or `{"type": "function", "function": {"name": …}}`.
    pub tool_choice: Option<Json>,
    /// The older name of the output limit.
    pub max_tokens: Option<Json>,
    /// The output limit.
    pub max_completion_tokens: Option<Json>,
}

impl CommonSettings {
    pub(crate) fn each(&self) -> impl Iterator<Item = (&str, &Json)> {
        let all = [
            ("temperature", &self.temperature),
            ("top_p", &self.top_p),
            ("stop", &self.stop),
            ("stream", &self.stream),
            ("tool_choice", &self.tool_choice),
            ("max_tokens", &self.max_tokens),
            ("max_completion_tokens", &self.max_completion_tokens),
        ];
        all.into_iter().filter_map(|(key, json)| Some((key, json.as_ref()?)))
    }
}

/// How long a cached prefix lives. An unknown value reads as the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "Text")]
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

impl From<Text> for CacheTtl {
    fn from(name: Text) -> Self {
        if name == "1h" { Self::OneHour } else { Self::FiveMinutes }
    }
}

ce_core::schema_like!(CacheTtl, Option<String>);
