//! A body's settings. The portable ones are lifted out of whichever API's spelling they were given
//! in, held to what the model takes, and put where the target wants them.

mod choice;
mod fields;
mod limit;
mod sampling;

use ce_core::json::{ReadError, Writer};
use ce_core::{Json, Repair, RepairKind, Text};
use serde_json::{Map, Value};

use crate::object::{Object, items_of};
use crate::profile::Rules;
use crate::tools::Toolset;
use crate::{CacheTtl, RenderError, Settings, Target};
pub(crate) use choice::Choice;
use fields::Fields;

/// What more than one API has a place for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    Limit,
    Temperature,
    TopP,
    Stop,
    Stream,
    Choice,
    /// Anthropic's `thinking` object.
    Thinking,
}

/// A portable setting as it was given.
#[derive(Debug, Clone)]
pub(crate) struct Given {
    setting: Setting,
    pub(crate) path: &'static str,
    pub(crate) value: Value,
    pub(crate) is_from_params: bool,
}

/// The top-level fields besides the model, the conversation and the prompt's tools.
#[derive(Default)]
pub(crate) struct Params {
    pub(crate) model: Text,
    pub(crate) cache_ttl: CacheTtl,
    /// Whether the caller gave a cache marker.
    pub(crate) has_own_mark: bool,
    /// The tools that `params` adds, such as a provider's own.
    pub(crate) tools: Option<Vec<Json>>,
    /// The portable settings, those of `params` first.
    given: Vec<Given>,
    /// What else `params` gave, and after [`adapt`](Self::adapt) all that is sent.
    pub(crate) fields: Fields,
    reserve: Option<usize>,
}

/// What the settings must agree with.
pub(crate) struct Situation<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) tools: &'a Toolset<'a>,
    pub(crate) forbid_calls: bool,
    pub(crate) has_system: bool,
    pub(crate) in_thoughtless_loop: bool,
    pub(crate) resume: Option<&'a Json>,
}

impl Params {
    pub(crate) fn for_model(model: &Text) -> Self {
        Self { model: model.clone(), ..Self::default() }
    }

    pub(crate) fn read(settings: &Settings) -> Result<Self, RenderError> {
        let (cache_ttl, reserve) = (settings.cache_ttl, settings.reserve_output);
        let mut params = Self { cache_ttl, reserve, ..Self::for_model(&settings.model) };
        if let Some(given) = settings.params.as_ref().filter(|json| !json.is_null()) {
            params.read_params(given)?;
        }
        let mut common = Fields::default();
        for (key, json) in settings.common.each().filter(|(_, json)| !json.is_null()) {
            common.0.insert(key.to_owned(), parse(key, json)?);
        }
        params.lift(&mut common, false);
        params.read_numbers()?;
        Ok(params)
    }

    fn read_params(&mut self, given: &Json) -> Result<(), RenderError> {
        if !given.is_object() {
            return Err(refused("params", "expected an object"));
        }
        let mut fields = Fields(Map::new());
        for (key, json) in Object::of(given).members() {
            match key.as_str() {
                "model" => self.model = json.as_text().unwrap_or_else(|| self.model.clone()),
                "tools" if json.as_str().starts_with('[') => self.tools = Some(items_of(json)),
                "tools" => return Err(refused("params.tools", "expected a list")),
                _ => drop(fields.0.insert(key.to_string(), parse("params", json)?)),
            }
        }
        // Our markers must agree with the caller's.
        let on_tools = self.tools.iter().flatten().filter(|tool| tool.may_contain("cache_control"));
        let mut on_tools = on_tools.map(Object::of).filter(|tool| tool.has("cache_control"));
        let ttl = fields.get("cache_control").map(|mark| mark["ttl"].as_str().map(Text::new));
        let ttl =
            ttl.or_else(|| Some(Some(on_tools.next_back()?.object("cache_control").text("ttl"))));
        if let Some(ttl) = ttl {
            (self.has_own_mark, self.cache_ttl) = (true, ttl.unwrap_or_default().into());
        }
        self.lift(&mut fields, true);
        self.fields = fields;
        Ok(())
    }

    /// Takes every API's portable settings out of `fields`.
    fn lift(&mut self, fields: &mut Fields, is_from_params: bool) {
        for &(setting, path) in Target::ALL.iter().flat_map(|target| target.api().paths) {
            if fields.0.is_empty() {
                return;
            }
            if let Some(value) = fields.remove(path).filter(|value| !value.is_null()) {
                self.given.push(Given { setting, path, value, is_from_params });
            }
        }
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Value> {
        self.fields.get(path)
    }

    /// A portable setting. Of several spellings, the first of `params` counts.
    pub(crate) fn given(&self, setting: Setting) -> Option<&Given> {
        self.given.iter().find(|given| given.setting == setting)
    }

    /// Writes every field but those that `except` names.
    pub(crate) fn write(&self, except: &[&str], writer: &mut Writer<'_>) {
        for (key, value) in self.fields.0.iter().filter(|(key, _)| !except.contains(&key.as_str()))
        {
            writer.escaped_key(key).value(value);
        }
    }

    /// Turns what was given into what the target is sent.
    pub(crate) fn adapt(
        &mut self,
        situation: &Situation<'_>,
        repairs: &mut Vec<Repair>,
    ) -> Result<(), RenderError> {
        let rules = &situation.rules.profile.settings;
        // Within `params`, the target's own spelling wins.
        let is_own = |given: &Given| rules.paths.iter().any(|&(_, path)| path == given.path);
        self.given.sort_by_key(|given| (!given.is_from_params, !is_own(given)));

        let system = rules.system.filter(|_| situation.has_system);
        for key in system.into_iter().chain([rules.conversation]) {
            self.drop_field(key, "the prompt fills it", repairs);
        }
        self.adapt_thinking(situation, repairs);
        self.adapt_limit(situation.rules, repairs);
        self.adapt_sampling(situation.rules, repairs);
        self.adapt_choice(situation, repairs);
        for (key, json) in situation.resume.map(Object::of).unwrap_or_default().members() {
            self.fields.set_default(key, parse("metadata.replay.resume", json)?);
        }
        (rules.finish)(self, situation, repairs)
    }

    /// Puts a setting where the target takes it.
    fn send(&mut self, given: Given, rules: &Rules, repairs: &mut Vec<Repair>) {
        match rules.path_of(given.setting) {
            Some(path) => self.fields.set_default(path, given.value),
            None => repairs.push(dropped(given.path, "the target's body has no such field")),
        }
    }

    pub(crate) fn drop_field(&mut self, path: &str, why: &str, repairs: &mut Vec<Repair>) {
        if self.fields.remove(path).is_some() {
            repairs.push(dropped(path, why));
        }
    }
}

impl Rules {
    fn path_of(&self, setting: Setting) -> Option<&'static str> {
        let paths = self.profile.settings.paths.iter();
        paths.filter(|(known, _)| *known == setting).map(|&(_, path)| path).next()
    }
}

fn parse(path: &str, json: &Json) -> Result<Value, RenderError> {
    serde_json::from_str(json.as_str()).map_err(|error| refused(path, error.to_string()))
}

pub(crate) fn refused(path: &str, cause: impl Into<String>) -> RenderError {
    RenderError::Setting(ReadError::new(path, cause))
}

pub(crate) fn dropped(key: &str, why: &str) -> Repair {
    Repair::new(RepairKind::SettingDropped, &Text::EMPTY, format!("`{key}` is not sent: {why}"))
}

pub(crate) fn changed(detail: impl Into<Text>) -> Repair {
    Repair::new(RepairKind::SettingChanged, &Text::EMPTY, detail)
}
