//! OpenAI's sampling settings under other targets' names.

use ce_core::Repair;
use serde_json::Value;

use super::{Params, changed, dropped};
use crate::Target::{self, Anthropic, Gemini, OpenAiResponses};

fn name_for(key: &'static str, target: Target) -> Option<&'static str> {
    match (key, target) {
        ("stop", OpenAiResponses) | ("stream", Gemini) => None,
        ("stop", Anthropic) => Some("stop_sequences"),
        ("stop", Gemini) => Some("stopSequences"),
        ("top_p", Gemini) => Some("topP"),
        _ => Some(key),
    }
}

impl Params {
    pub(super) fn adapt_sampling(&mut self, target: Target, repairs: &mut Vec<Repair>) {
        for key in ["temperature", "top_p", "stop", "stream"] {
            let name = name_for(key, target);
            if name == Some(key) && target != Gemini && self.fields.contains_key(key) {
                continue;
            }
            let given = self.fields.shift_remove(key).or_else(|| self.common.shift_remove(key));
            let Some(value) = given else { continue };
            let Some(name) = name else {
                repairs.push(dropped(key, "the target's body has no such field"));
                continue;
            };
            let value = match (key, target) {
                ("stop", Anthropic | Gemini) => stop_list(value, target, repairs),
                ("temperature" | "top_p", Anthropic) => {
                    self.anthropic_sampling(key, value, repairs)
                }
                _ => Some(value),
            };
            if let Some(value) = value.filter(|value| !value.as_array().is_some_and(Vec::is_empty))
            {
                self.set_default(target, name, value);
            }
        }
    }

    fn anthropic_sampling(
        &self,
        key: &str,
        value: Value,
        repairs: &mut Vec<Repair>,
    ) -> Option<Value> {
        let number = value.as_f64().unwrap_or(1.0);
        let lowest_while_thinking = if key == "top_p" { 0.95 } else { 1.0 };
        if self.thinks_manually() && number < lowest_while_thinking {
            repairs.push(dropped(key, "thinking does not allow this value"));
            None
        } else if number > 1.0 {
            repairs.push(changed(format!("`{key}` is 1, the most that the target takes")));
            Some(1.into())
        } else {
            Some(value)
        }
    }
}

fn stop_list(value: Value, target: Target, repairs: &mut Vec<Repair>) -> Option<Value> {
    let mut list = if let Value::Array(list) = value { list } else { vec![value] };
    let given = list.len();
    if target == Anthropic {
        list.retain(|stop| stop.as_str().is_some_and(|stop| !stop.trim().is_empty()));
    }
    if list.len() < given {
        repairs.push(changed("stop sequences of only whitespace are left out"));
    }
    (!list.is_empty()).then(|| list.into())
}
