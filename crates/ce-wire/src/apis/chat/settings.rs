//! Where each dialect takes its settings.

use ce_core::Repair;
use ce_models::ChatTools;
use serde_json::{Value, json};

use crate::apis::openai;
use crate::params::{Choice, Format, Params, Setting, Situation};
use crate::profile::Paths;
use crate::{RenderError, Target};

/// These places, and then those that every dialect has.
macro_rules! paths {
    ($($setting:ident $path:literal),*) => {
        &[
            $((Setting::$setting, $path),)*
            (Setting::Temperature, "temperature"),
            (Setting::TopP, "top_p"),
            (Setting::Stop, "stop"),
            (Setting::Stream, "stream"),
            (Setting::Choice, "tool_choice"),
            (Setting::FrequencyPenalty, "frequency_penalty"),
            (Setting::PresencePenalty, "presence_penalty"),
            (Setting::Count, "n"),
            (Setting::Effort, "reasoning_effort"),
            (Setting::Format, "response_format"),
        ]
    };
}

pub(super) const OPENAI: Paths = paths![
    Limit "max_completion_tokens", Seed "seed", Parallel "parallel_tool_calls", Verbosity "verbosity"
];
pub(super) const HOSTED: Paths = paths![
    Limit "max_completion_tokens", Seed "seed", Parallel "parallel_tool_calls", Verbosity "verbosity",
    TopK "top_k"
];
pub(super) const DEEPSEEK: Paths = paths![Limit "max_tokens"];
pub(super) const MISTRAL: Paths =
    paths![Limit "max_tokens", Seed "random_seed", Parallel "parallel_tool_calls", TopK "top_k"];

/// What some hosts have beside OpenAI's own.
pub(super) const THINKING: (Setting, &str) = (Setting::Thinking, "thinking");
pub(super) const NESTED_EFFORT: (Setting, &str) = (Setting::Effort, "reasoning.effort");

/// The older name of the output limit.
pub(super) const OLD_LIMIT: (Setting, &str) = (Setting::Limit, "max_tokens");

/// Every place that `openai-chat` has for some model.
pub(super) const ALL: Paths = paths![
    Limit "max_completion_tokens", Limit "max_tokens", Seed "seed", Parallel "parallel_tool_calls",
    Verbosity "verbosity", TopK "top_k"
];

pub(super) const OPENAI_FIELDS: &[&str] = &[
    "user",
    "metadata",
    "store",
    "service_tier",
    "safety_identifier",
    "logprobs",
    "top_logprobs",
    "logit_bias",
    "stream_options",
    "modalities",
    "audio",
    "prediction",
    "web_search_options",
    "moderation",
    "prompt_cache_key",
    "prompt_cache_retention",
    "prompt_cache_options",
];

/// Other APIs' keys that only compatible hosts have here.
pub(super) const HOSTS_FIELDS: &[&str] = &["reasoning", "cache_control"];

pub(super) fn finish_for_openai(
    params: &mut Params,
    situation: &Situation<'_>,
    repairs: &mut Vec<Repair>,
) -> Result<(), RenderError> {
    let rules = situation.rules;
    let refuses_tools =
        rules.profile.settings.tools == ChatTools::Never && !situation.tools.is_empty();
    if rules.model.served_by_openai {
        if rules.model.responses_only || refuses_tools {
            let why = if rules.model.responses_only { "is not served" } else { "takes no tools" };
            let (model, instead) = (rules.model_name.to_string(), Target::OpenAiResponses);
            return Err(RenderError::WrongTarget { model, target: rules.target, why, instead });
        }
        for key in HOSTS_FIELDS {
            params.drop_field(key, "OpenAI has no such field", repairs);
        }
    }
    openai::drop_unusable(params, situation, repairs);
    // A stream has no usage unless it is asked for.
    if params.get("stream").is_some_and(|stream| stream == true) {
        params.fields.set_default("stream_options.include_usage", true.into());
    }
    Ok(())
}

pub(super) fn finish_for_deepseek(
    params: &mut Params,
    situation: &Situation<'_>,
    repairs: &mut Vec<Repair>,
) -> Result<(), RenderError> {
    params.drop_field("thinking.budget_tokens", "DeepSeek has no such field", repairs);
    // What goes with tools depends on it, so it is not left to an alias's default.
    let is_said = params.get("thinking").or(params.get("reasoning_effort")).is_some();
    if !(is_said || params.thinks.at_all || situation.tools.is_empty()) {
        params.fields.set_default("thinking.type", "disabled".into());
    }
    finish_for_openai(params, situation, repairs)
}

pub(super) fn spell_format(format: &Format) -> Vec<(&'static str, Value)> {
    let value = match format {
        Format::Text => return Vec::new(),
        Format::Json => json!({"type": "json_object"}),
        Format::Schema(shape) => json!({"type": "json_schema", "json_schema": shape.members()}),
    };
    vec![("response_format", value)]
}

pub(super) fn read_choice(value: &Value) -> Option<Choice> {
    match value.as_str() {
        Some(word @ ("auto" | "none" | "required")) => Choice::named(word),
        _ => Choice::tool(&value["function"]["name"]),
    }
}

#[expect(clippy::unnecessary_wraps, reason = "the profile asks for this signature")]
pub(super) fn spell_choice(choice: &Choice) -> Option<Value> {
    Some(match choice {
        Choice::Auto => "auto".into(),
        Choice::None => "none".into(),
        Choice::Any => "required".into(),
        Choice::Tool(name) => json!({"type": "function", "function": {"name": name}}),
    })
}
