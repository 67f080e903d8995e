//! A body's settings. The portable ones are lifted out of whichever API's spelling they were given
//! in, held to what the model takes, and put where the target wants them.

mod choice;
mod fields;
mod format;
mod limit;
mod marks;
mod read;
mod reasoning;
mod sampling;

use std::collections::BTreeMap;

use ce_core::json::{ReadError, Writer};
use ce_core::{Json, Repair, RepairKind, Text};
use serde_json::Value;

use crate::object::Object;
use crate::rules::Rules;
use crate::tools::Toolset;
use crate::{CacheTtl, RenderError, Target};
pub(crate) use choice::Choice;
pub(crate) use fields::Fields;
pub(crate) use format::Format;
pub(crate) use marks::Lifetimes;
pub(crate) use reasoning::Thinks;

/// What more than one API has a place for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    Limit,
    Temperature,
    TopP,
    TopK,
    Seed,
    FrequencyPenalty,
    PresencePenalty,
    /// How many answers.
    Count,
    Verbosity,
    Stop,
    Stream,
    Choice,
    /// Whether calls may be parallel.
    Parallel,
    Format,
    Effort,
    /// Anthropic's `thinking` object.
    Thinking,
    /// Gemini's number of tokens for thinking.
    Budget,
}

/// Where a setting was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum GivenIn {
    Params,
    /// In an imported body of this API.
    Body(Target),
    TopLevel,
}

/// A portable setting as it was given.
#[derive(Debug, Clone)]
pub(crate) struct Given {
    setting: Setting,
    path: &'static str,
    value: Value,
    origin: GivenIn,
    /// Whether the target takes it where it was given.
    is_own: bool,
}

/// The top-level fields besides the model, the conversation and the prompt's tools.
#[derive(Default)]
pub(crate) struct Params {
    pub(crate) model: Text,
    pub(crate) model_info: Option<Json>,
    cache_ttl: CacheTtl,
    /// The tools that `params` adds, such as a provider's own.
    pub(crate) tools: Option<Vec<Json>>,
    /// The API whose body the request was imported from.
    pub(crate) imported_from: Option<Target>,
    /// The portable settings, those of `params` first.
    given: Vec<Given>,
    /// What else the target takes, and after [`adapt`](Self::adapt) all that is sent.
    pub(crate) fields: Fields,
    /// The other APIs' fields.
    foreign: Vec<(String, Value)>,
    /// The fields with a number that a `Value` may have rounded, as they were spelt.
    exact: BTreeMap<String, Json>,
    reserve: Option<usize>,
    /// Known after [`adapt`](Self::adapt).
    pub(crate) thinks: Thinks,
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
    pub(crate) fn for_model(model: &Text, model_info: Option<&Json>) -> Self {
        Self { model: model.clone(), model_info: model_info.cloned(), ..Self::default() }
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Value> {
        self.fields.get(path)
    }

    /// The system text that was given in the target's own field.
    pub(crate) fn given_system(&self, target: Target) -> Option<&Value> {
        self.get(target.api().system_key?)
    }

    /// A portable setting. Of several spellings, the first of `params` counts.
    fn given(&self, setting: Setting) -> Option<&Given> {
        self.given.iter().find(|given| given.setting == setting)
    }

    /// Every spelling of a setting that was given in the same place as the one that counts.
    fn spellings(&self, setting: Setting) -> impl Iterator<Item = &Given> {
        let origin = self.given(setting).map(|first| first.origin);
        self.given.iter().filter(move |it| it.setting == setting && Some(it.origin) == origin)
    }

    /// Writes every field but those that `except` names.
    pub(crate) fn write(&self, except: &[&str], writer: &mut Writer<'_>) {
        for (key, value) in self.fields.0.iter().filter(|(key, _)| !except.contains(&key.as_str()))
        {
            let is_unchanged = |json: &&Json| parse(key, json).is_ok_and(|given| given == *value);
            match self.exact.get(key).filter(is_unchanged) {
                Some(json) => writer.escaped_key(key).value(json),
                None => writer.escaped_key(key).value(value),
            };
        }
    }

    /// Notes which settings are in the target's own spelling. In one place, that spelling wins.
    pub(crate) fn find_own(&mut self, rules: &Rules) {
        let settings = &rules.profile.settings;
        for given in &mut self.given {
            let mut paths = settings.paths.iter().chain(settings.also_taken);
            given.is_own = paths.any(|&(_, path)| path == given.path)
                && !matches!(given.origin, GivenIn::Body(from) if from != rules.target);
        }
        self.given.sort_by_key(|given| (given.origin != GivenIn::Params, !given.is_own));
    }

    /// Turns what was given into what the target is sent. The format is settled before this.
    pub(crate) fn adapt(
        &mut self,
        situation: &Situation<'_>,
        repairs: &mut Vec<Repair>,
    ) -> Result<(), RenderError> {
        let rules = &situation.rules.profile.settings;
        self.report_foreign(situation.rules.target, repairs)?;
        let is_filled = rules.fills_system_key && situation.has_system;
        let system = situation.rules.target.api().system_key.filter(|_| is_filled);
        for key in system.into_iter().chain([rules.conversation]) {
            self.drop_field(key, "the prompt fills it", repairs);
        }
        self.adapt_reasoning(situation, repairs);
        self.adapt_sampling(situation.rules, repairs);
        self.adapt_choice(situation, repairs);
        for (key, json) in situation.resume.map(Object::of).unwrap_or_default().members() {
            self.fields.set_default(key, parse("metadata.replay.resume", json)?);
        }
        (rules.finish)(self, situation, repairs)
    }

    /// Puts a setting where the target takes it.
    fn send(&mut self, given: Given, rules: &Rules, repairs: &mut Vec<Repair>) {
        match rules.place_of(&given) {
            Some(path) => self.fields.set_default(path, given.value),
            None => repairs.push(dropped(given.path, "the target's body has no such field")),
        }
    }

    /// The same for a value that we cannot read, and so cannot translate.
    fn send_unread(&mut self, given: Given, repairs: &mut Vec<Repair>) {
        if given.is_own {
            self.fields.set_default(given.path, given.value);
        } else {
            repairs.push(dropped(given.path, "its value has no known form for the target"));
        }
    }

    pub(crate) fn drop_field(&mut self, path: &str, why: &str, repairs: &mut Vec<Repair>) {
        if self.fields.remove(path).is_some() {
            repairs.push(dropped(path, why));
        }
    }

    /// All that was given for a setting, as text.
    pub(crate) fn spelt(&self, setting: Setting) -> String {
        self.spellings(setting).map(|given| given.value.to_string()).collect()
    }
}

impl Rules {
    fn path_of(&self, setting: Setting) -> Option<&'static str> {
        let paths = self.profile.settings.paths.iter();
        paths.filter(|(known, _)| *known == setting).map(|&(_, path)| path).next()
    }

    fn place_of(&self, given: &Given) -> Option<&'static str> {
        given.is_own.then_some(given.path).or_else(|| self.path_of(given.setting))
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

fn added(detail: impl Into<Text>) -> Repair {
    Repair::new(RepairKind::SettingAdded, &Text::EMPTY, detail)
}
