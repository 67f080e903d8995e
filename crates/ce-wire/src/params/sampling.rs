//! How the model picks its words, and where it stops.

use ce_core::Repair;
use serde_json::Value;

use super::{Given, Params, Setting, changed, dropped, refused};
use crate::RenderError;
use crate::profile::Rules;

impl Params {
    /// A form leaves a number as text, which every target refuses.
    pub(super) fn read_numbers(&mut self) -> Result<(), RenderError> {
        let is_number =
            |it: &&mut Given| matches!(it.setting, Setting::Temperature | Setting::TopP);
        for Given { path, value, .. } in self.given.iter_mut().filter(is_number) {
            if !value.is_number() {
                let number = value.as_str().and_then(|text| text.trim().parse().ok());
                *value =
                    number.map(Value::Number).ok_or_else(|| refused(path, "expected a number"))?;
            }
        }
        Ok(())
    }

    pub(super) fn adapt_sampling(&mut self, rules: &Rules, repairs: &mut Vec<Repair>) {
        for setting in [Setting::Temperature, Setting::TopP, Setting::Stop, Setting::Stream] {
            let Some(given) = self.given(setting).cloned() else { continue };
            let taken = match setting {
                Setting::Temperature | Setting::TopP => self.within_range(given, rules, repairs),
                Setting::Stop => stop_list(given, rules, repairs),
                _ => Some(given),
            };
            if let Some(given) = taken {
                self.send(given, rules, repairs);
            }
        }
    }

    fn within_range(
        &self,
        given: Given,
        rules: &Rules,
        repairs: &mut Vec<Repair>,
    ) -> Option<Given> {
        let (number, path) = (given.value.as_f64().unwrap_or(1.0), given.path);
        let (lowest_while_thinking, most) = match given.setting {
            Setting::TopP => (0.95, 1),
            _ => (1.0, rules.profile.settings.max_temperature),
        };
        let thinks = rules.profile.reasoning.opens_turn && self.thinks_manually();
        if thinks && number < lowest_while_thinking {
            repairs.push(dropped(path, "thinking does not allow this value"));
            None
        } else if number > most.into() {
            repairs.push(changed(format!("`{path}` is {most}, the most that the target takes")));
            Some(Given { value: most.into(), ..given })
        } else {
            Some(given)
        }
    }
}

fn stop_list(given: Given, rules: &Rules, repairs: &mut Vec<Repair>) -> Option<Given> {
    let mut list = match given.value {
        Value::Array(list) => list,
        one if rules.profile.settings.stop_is_list => vec![one],
        _ => return Some(given),
    };
    let count = list.len();
    // Claude refuses them.
    if rules.profile.reasoning.opens_turn {
        list.retain(|stop| stop.as_str().is_some_and(|stop| !stop.trim().is_empty()));
    }
    if list.len() < count {
        repairs.push(changed("stop sequences of only whitespace are left out"));
    }
    (!list.is_empty()).then(|| Given { value: list.into(), ..given })
}
