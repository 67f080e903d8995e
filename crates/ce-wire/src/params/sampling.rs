//! How the model picks its words, and where it stops.

use ce_core::Repair;
use ce_models::{Effort, Sampling};
use serde_json::Value;

use super::Setting::{
    self, Count, FrequencyPenalty, Parallel, PresencePenalty, Seed, Stop, Stream, Temperature,
    TopK, TopP, Verbosity,
};
use super::{Given, Params, changed, dropped, refused};
use crate::RenderError;
use crate::rules::Rules;

const NUMBERS: [Setting; 7] =
    [Temperature, TopP, TopK, Seed, FrequencyPenalty, PresencePenalty, Count];

impl Params {
    /// A form leaves a number or a boolean as text, which every target refuses.
    pub(super) fn read_scalars(&mut self) -> Result<(), RenderError> {
        let is_spelt =
            |it: &&mut Given| matches!(it.setting, Stream | Parallel) && !it.value.is_boolean();
        for Given { path, value, .. } in self.given.iter_mut().filter(is_spelt) {
            let flag =
                value.as_str().and_then(|text| text.trim().to_ascii_lowercase().parse().ok());
            *value =
                flag.map(Value::Bool).ok_or_else(|| refused(path, "expected true or false"))?;
        }
        let is_spelt = |it: &&mut Given| NUMBERS.contains(&it.setting) && !it.value.is_number();
        for Given { path, value, .. } in self.given.iter_mut().filter(is_spelt) {
            let number = value.as_str().and_then(|text| text.trim().parse().ok());
            *value = number.map(Value::Number).ok_or_else(|| refused(path, "expected a number"))?;
        }
        Ok(())
    }

    pub(crate) fn asks_for_stream(&self) -> bool {
        self.given(Stream).is_some_and(|given| given.value == true)
    }

    pub(super) fn adapt_sampling(&mut self, rules: &Rules, repairs: &mut Vec<Repair>) {
        let mut has_temperature = false;
        for setting in NUMBERS.into_iter().chain([Verbosity, Stop, Stream]) {
            let Some(given) = self.given(setting).cloned() else { continue };
            if rules.place_of(&given).is_none() && is_the_default(&given) {
                continue;
            }
            if let Some(why) = self.refusal(&given, has_temperature, rules) {
                repairs.push(dropped(given.path, why));
                continue;
            }
            has_temperature |= setting == Temperature;
            let taken = match setting {
                Temperature => {
                    Some(at_most(rules.profile.settings.max_temperature, given, repairs))
                }
                TopP => Some(at_most(1, given, repairs)),
                Stop => stop_list(given, rules, repairs),
                _ => Some(given),
            };
            if let Some(given) = taken {
                self.send(given, rules, repairs);
            }
        }
    }

    /// Why the model refuses a setting, if it does.
    fn refusal(&self, given: &Given, has_temperature: bool, rules: &Rules) -> Option<&'static str> {
        let (model, number) = (&rules.model, given.value.as_f64().unwrap_or(1.0));
        let is_sampling = matches!(given.setting, Temperature | TopP | TopK);
        let lets_think = match given.setting {
            Temperature => (number - 1.0).abs() < f64::EPSILON,
            setting => setting == TopP && number >= 0.95,
        };
        let never = "the model does not take it";
        Some(match (given.setting, model.sampling) {
            (_, Sampling::Never) if is_sampling => never,
            (_, Sampling::AtEffortNone)
                if is_sampling && self.thinks.effort != Some(Effort::None) =>
            {
                "the model takes it only at the effort none"
            }
            (_, Sampling::UnlessThinking) if is_sampling && self.thinks.at_all && !lets_think => {
                "thinking does not allow this value"
            }
            (TopP, _) if has_temperature && !model.temperature_with_top_p => {
                "the model does not take it beside a temperature"
            }
            (FrequencyPenalty | PresencePenalty, _) if !model.penalties => never,
            (Stop, _) if model.stop_limit == Some(0) => never,
            _ => return None,
        })
    }
}

/// Whether leaving it out means the same.
fn is_the_default(given: &Given) -> bool {
    match given.setting {
        Count => given.value == 1,
        Stream => given.value == false,
        FrequencyPenalty | PresencePenalty => given.value.as_f64() == Some(0.0),
        _ => false,
    }
}

fn at_most(most: u8, given: Given, repairs: &mut Vec<Repair>) -> Given {
    if given.value.as_f64().is_none_or(|number| number <= most.into()) {
        return given;
    }
    repairs.push(changed(format!("`{}` is {most}, the most that the target takes", given.path)));
    Given { value: most.into(), ..given }
}

fn stop_list(given: Given, rules: &Rules, repairs: &mut Vec<Repair>) -> Option<Given> {
    let mut list = match given.value {
        Value::Array(list) => list,
        one if rules.profile.settings.stop_is_list => vec![one],
        _ => return Some(given),
    };
    let (path, count) = (given.path, list.len());
    if rules.follows_claude() {
        list.retain(|stop| stop.as_str().is_some_and(|stop| !stop.trim().is_empty()));
    }
    if list.len() < count {
        repairs.push(changed(format!("`{path}` loses its sequences of only whitespace")));
    }
    if let Some(most) = rules.model.stop_limit.filter(|&most| list.len() > most as usize) {
        list.truncate(most as usize);
        repairs.push(changed(format!("`{path}` keeps its first {most} sequences")));
    }
    (!list.is_empty()).then(|| Given { value: list.into(), ..given })
}
