//! A body's settings: `params`, and the common settings under each target's names.

mod choice;
mod common;

use ce_core::json::{ReadError, Writer};
use ce_core::{Json, Repair, Text};
use serde_json::{Map, Value};

use crate::model::Quirk;
use crate::rules::Rules;
use crate::tools::Toolset;
use crate::{CacheTtl, RenderError, Settings, Target};

/// Anthropic's output limit when nothing gives one.
const DEFAULT_LIMIT: usize = 4_096;

/// The names of the output limit at the top of a body.
const LIMITS: [&str; 3] = ["max_completion_tokens", "max_output_tokens", "max_tokens"];

type Fields = Map<String, Value>;

/// The top-level fields besides the model, the conversation and the prompt's tools.
pub(crate) struct Params {
    pub(crate) model: Text,
    pub(crate) cache_ttl: CacheTtl,
    /// What `params` gave, and after [`adapt`](Self::adapt) all that is sent.
    fields: Fields,
    common: Fields,
    reserve: Option<usize>,
}

/// What the settings must agree with.
pub(crate) struct Situation<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) tools: &'a Toolset<'a>,
    pub(crate) forbid_calls: bool,
    pub(crate) has_system: bool,
    pub(crate) in_thoughtless_loop: bool,
}

impl Params {
    pub(crate) fn read(settings: &Settings) -> Result<Self, RenderError> {
        let mut fields =
            match settings.params.as_ref().map(|json| parse("params", json)).transpose()? {
                Some(Value::Object(fields)) => fields,
                None | Some(Value::Null) => Fields::new(),
                Some(_) => {
                    return Err(RenderError::Setting(ReadError::new(
                        "params",
                        "expected an object",
                    )));
                }
            };
        fields.retain(|_, value| !value.is_null());
        if fields.get("tools").is_some_and(|tools| !tools.is_array()) {
            return Err(RenderError::Setting(ReadError::new("params.tools", "expected a list")));
        }
        let model = fields.shift_remove("model");
        let model =
            model.as_ref().and_then(Value::as_str).map_or(settings.model.clone(), Text::new);

        let given = &settings.common;
        let mut common = Fields::new();
        for (key, json) in [
            ("temperature", &given.temperature),
            ("top_p", &given.top_p),
            ("stop", &given.stop),
            ("stream", &given.stream),
            ("tool_choice", &given.tool_choice),
            ("max_tokens", &given.max_tokens),
            ("max_completion_tokens", &given.max_completion_tokens),
        ] {
            if let Some(json) = json.as_ref().filter(|json| json.as_str() != "null") {
                common.insert(key.to_owned(), parse(key, json)?);
            }
        }
        for settings in [&mut fields, &mut common] {
            read_numbers(settings)?;
        }
        Ok(Self {
            model,
            cache_ttl: settings.cache_ttl,
            fields,
            common,
            reserve: settings.reserve_output,
        })
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key)
    }

    /// The tools that `params` adds, such as a provider's own.
    pub(crate) fn tools(&self) -> &[Value] {
        self.get("tools").and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Whether the body has any tools: the prompt's, or those of `params`.
    fn sends_tools(&self, situation: &Situation<'_>) -> bool {
        !(situation.tools.is_empty() && self.tools().is_empty())
    }

    /// Writes every field but `tools`.
    pub(crate) fn write(&self, writer: &mut Writer<'_>) {
        for (key, value) in self.fields.iter().filter(|(key, _)| *key != "tools") {
            writer.escaped_key(key).value(value);
        }
    }

    pub(crate) fn output_limit(&self) -> Option<usize> {
        let given = self.given_limit();
        self.raised_limit(given.unwrap_or(DEFAULT_LIMIT)).or(given)
    }

    fn given_limit(&self) -> Option<usize> {
        let gemini = self.get("generationConfig").and_then(|config| config.get("maxOutputTokens"));
        let named =
            |fields: &Fields| LIMITS.iter().filter_map(|key| count(fields.get(*key)?)).max();
        named(&self.fields).max(gemini.and_then(count)).or_else(|| named(&self.common))
    }

    /// Anthropic's limit covers the thinking too, and must be more than its budget.
    fn raised_limit(&self, limit: usize) -> Option<usize> {
        let thinking = count(self.get("thinking")?.get("budget_tokens")?)?;
        let is_fixed = self.fields.contains_key("max_tokens");
        (self.thinks_manually() && limit <= thinking && !is_fixed)
            .then(|| thinking.saturating_add(limit))
    }

    /// Anthropic's `max_tokens` when no setting gives it.
    pub(crate) fn default_limit(&self) -> usize {
        self.reserve.filter(|&reserve| reserve > 0).unwrap_or(DEFAULT_LIMIT)
    }

    fn thinks_manually(&self) -> bool {
        self.get("thinking").is_some_and(|thinking| thinking["type"] == "enabled")
    }

    /// Whether DeepSeek thinks.
    pub(crate) fn thinks_by_default(&self) -> bool {
        match self.get("thinking") {
            Some(thinking) => thinking["type"] != "disabled",
            None => self.get("reasoning_effort").is_none_or(|effort| effort != "none"),
        }
    }

    /// Turns what was given into what the target is sent.
    pub(crate) fn adapt(
        &mut self,
        situation: &Situation<'_>,
        repairs: &mut Vec<Repair>,
    ) -> Result<(), RenderError> {
        if self.fields.is_empty() && self.common.is_empty() && !situation.forbid_calls {
            return Ok(());
        }
        let target = situation.rules.target;
        let (conversation, system) = match target {
            Target::OpenAiResponses => ("input", None),
            Target::Anthropic => ("messages", Some("system")),
            Target::Gemini => ("contents", Some("systemInstruction")),
            Target::OpenAiChat | Target::DeepSeek | Target::Mistral => ("messages", None),
        };
        for key in system.filter(|_| situation.has_system).into_iter().chain([conversation]) {
            self.drop_field(key, "the prompt fills it", repairs);
        }
        if situation.in_thoughtless_loop && self.thinks_manually() {
            self.drop_field("thinking", "the open tool loop has no thinking to send back", repairs);
        }
        if let Some(marker) = self.get("cache_control") {
            // Markers must agree with this one.
            self.cache_ttl = Text::new(marker["ttl"].as_str().unwrap_or_default()).into();
        }
        self.adapt_limit(situation.rules, repairs);
        self.adapt_sampling(target, repairs);
        self.adapt_choice(situation, repairs);
        self.check_cached_content(situation)
    }

    /// Leaving out either side would hide text from the model, so the caller has to choose.
    fn check_cached_content(&self, situation: &Situation<'_>) -> Result<(), RenderError> {
        let has = |key| self.fields.contains_key(key);
        let has_system = situation.has_system || has("systemInstruction");
        if situation.rules.target == Target::Gemini
            && has("cachedContent")
            && (has_system || self.sends_tools(situation))
        {
            let cause =
                "Gemini takes no system text (the date line included) and no tools beside it";
            return Err(RenderError::Setting(ReadError::new("params.cachedContent", cause)));
        }
        Ok(())
    }

    fn adapt_limit(&mut self, rules: &Rules, repairs: &mut Vec<Repair>) {
        let target = rules.target;
        let mut limit = self.given_limit();
        if target == Target::Anthropic
            && let Some(raised) = self.raised_limit(limit.unwrap_or_else(|| self.default_limit()))
        {
            limit = Some(raised);
            repairs
                .push(changed(format!("`max_tokens` is {raised}, to exceed the thinking budget")));
        }
        let keeps_old_name = self.fields.contains_key("max_tokens")
            && !self.fields.contains_key("max_completion_tokens")
            && !rules.model.has(Quirk::NoMaxTokens);
        let name = match target {
            Target::OpenAiChat if !keeps_old_name => "max_completion_tokens",
            Target::OpenAiResponses => "max_output_tokens",
            Target::Gemini => "maxOutputTokens",
            Target::OpenAiChat | Target::Anthropic | Target::DeepSeek | Target::Mistral => {
                "max_tokens"
            }
        };
        self.fields.retain(|key, _| key == name || !LIMITS.contains(&key.as_str()));
        if let Some(limit) = limit {
            // However it was spelt, it goes as an integer.
            if let Some(given) = self.fields.get_mut(name) {
                *given = count(given).unwrap_or(limit).into();
            }
            self.set_default(target, name, limit.into());
        }
    }

    /// Sets a generation setting, unless `params` has it under this name.
    fn set_default(&mut self, target: Target, name: &str, value: Value) {
        let fields = match target {
            Target::Gemini => self
                .fields
                .entry("generationConfig")
                .or_insert_with(|| Fields::new().into())
                .as_object_mut(),
            _ => Some(&mut self.fields),
        };
        if let Some(fields) = fields {
            fields.entry(name).or_insert(value);
        }
    }

    fn drop_field(&mut self, key: &str, why: &str, repairs: &mut Vec<Repair>) {
        if self.fields.shift_remove(key).is_some() {
            repairs.push(dropped(key, why));
        }
    }
}

/// A form leaves a number as text, which every target refuses.
fn read_numbers(settings: &mut Fields) -> Result<(), RenderError> {
    for key in ["temperature", "top_p"] {
        if let Some(value) = settings.get_mut(key).filter(|value| !value.is_number()) {
            let number =
                value.as_str().and_then(|text| text.trim().parse().ok()).map(Value::Number);
            *value = number
                .ok_or_else(|| RenderError::Setting(ReadError::new(key, "expected a number")))?;
        }
    }
    Ok(())
}

fn parse(path: &str, json: &Json) -> Result<Value, RenderError> {
    let unreadable = |error: serde_json::Error| ReadError::new(path, error.to_string());
    serde_json::from_str(json.as_str()).map_err(unreadable).map_err(RenderError::Setting)
}

/// A count, which some JSON writers spell `1024.0` or `"1024"`.
fn count(value: &Value) -> Option<usize> {
    if let Some(digits) = value.as_str() {
        return digits.trim().parse().ok();
    }
    let whole = value.as_f64().filter(|number| number.fract() == 0.0)?;
    value.as_u64().map_or_else(|| format!("{whole:.0}").parse().ok(), |exact| exact.try_into().ok())
}

fn dropped(key: &str, why: &str) -> Repair {
    Repair::new("setting_dropped", &Text::EMPTY, format!("`{key}` is not sent: {why}"))
}

fn changed(detail: impl Into<Text>) -> Repair {
    Repair::new("setting_changed", &Text::EMPTY, detail)
}
