//! The output limit, and the thinking that must fit inside it.

use ce_core::Repair;
use serde_json::Value;

use super::{Given, Params, Setting, Situation, changed, dropped};
use crate::profile::Rules;

/// The output limit where one is needed and nothing gives it.
const DEFAULT_LIMIT: usize = 4_096;

impl Params {
    pub(crate) fn output_limit(&self) -> Option<usize> {
        let given = self.given_limit();
        self.raised_limit(given.unwrap_or(DEFAULT_LIMIT)).or(given)
    }

    /// Whichever spelling the target takes, this is no less.
    fn given_limit(&self) -> Option<usize> {
        let is_from_params = self.given(Setting::Limit)?.is_from_params;
        let rivals =
            |it: &&Given| it.setting == Setting::Limit && it.is_from_params == is_from_params;
        self.given.iter().filter(rivals).filter_map(|given| count(&given.value)).max()
    }

    /// Claude's limit covers the thinking too, and must be more than its budget.
    fn raised_limit(&self, limit: usize) -> Option<usize> {
        let thinking = count(self.given(Setting::Thinking)?.value.get("budget_tokens")?)?;
        let is_fixed = self.given.iter().any(|it| it.is_from_params && it.path == "max_tokens");
        (self.thinks_manually() && limit <= thinking && !is_fixed)
            .then(|| thinking.saturating_add(limit))
    }

    pub(crate) fn thinks_manually(&self) -> bool {
        self.given(Setting::Thinking).is_some_and(|thinking| thinking.value["type"] == "enabled")
    }

    pub(super) fn adapt_thinking(&mut self, situation: &Situation<'_>, repairs: &mut Vec<Repair>) {
        let Some(thinking) = self.given(Setting::Thinking).cloned() else { return };
        if situation.in_thoughtless_loop && self.thinks_manually() {
            repairs.push(dropped("thinking", "the open tool loop has no thinking to send back"));
            self.given.retain(|given| given.setting != Setting::Thinking);
        } else {
            self.send(thinking, situation.rules, repairs);
        }
    }

    pub(super) fn adapt_limit(&mut self, rules: &Rules, repairs: &mut Vec<Repair>) {
        let usual = self.reserve.filter(|&reserve| reserve > 0).unwrap_or(DEFAULT_LIMIT);
        let given = self.given(Setting::Limit).and_then(|given| count(&given.value));
        let mut limit = given.or_else(|| self.given_limit());
        if rules.profile.reasoning.opens_turn
            && let Some(raised) = self.raised_limit(limit.unwrap_or(usual))
        {
            limit = Some(raised);
            repairs
                .push(changed(format!("`max_tokens` is {raised}, to exceed the thinking budget")));
        }
        let limit = limit.or(rules.profile.settings.needs_limit.then_some(usual));
        if let Some((limit, path)) = limit.zip(rules.path_of(Setting::Limit)) {
            self.fields.set_default(path, limit.into());
        }
    }
}

/// A count, which some JSON writers spell `1024.0` or `"1024"`.
fn count(value: &Value) -> Option<usize> {
    if let Some(digits) = value.as_str() {
        return digits.trim().parse().ok();
    }
    let whole = value.as_f64().filter(|number| number.fract() == 0.0)?;
    value.as_u64().map_or_else(|| format!("{whole:.0}").parse().ok(), |exact| exact.try_into().ok())
}
