//! The output limit, and the thinking that must fit inside it.

use ce_core::Repair;
use ce_models::Model;
use serde_json::Value;

use super::{Choice, Given, GivenIn, Params, Setting, added, changed, dropped};
use crate::rules::Rules;

/// The output limit where one is needed and nothing gives it.
const DEFAULT_LIMIT: usize = 4_096;

impl Params {
    pub(crate) fn output_limit(&self, model: &Model) -> Option<usize> {
        let given = self.given_limit();
        let raised = self.raised(given.unwrap_or(DEFAULT_LIMIT), self.asked_budget());
        Some(within(model, raised.or(given)?))
    }

    /// A summary has its own limit, and nothing that would cut it short or make it a call.
    pub(crate) fn ask_for_summary(&mut self, limit: usize) {
        let is_forced = matches!(self.asked_choice(), Some(Choice::Any | Choice::Tool(_)));
        self.given.retain(|given| match given.setting {
            Setting::Limit | Setting::Format | Setting::Stop | Setting::Count => false,
            Setting::Choice => !is_forced,
            _ => true,
        });
        let (setting, path, value) = (Setting::Limit, "max_tokens", limit.into());
        self.given.push(Given { setting, path, value, origin: GivenIn::TopLevel, is_own: false });
    }

    /// Whichever spelling the target takes, this is no less.
    fn given_limit(&self) -> Option<usize> {
        self.spellings(Setting::Limit).filter_map(|given| count(&given.value)).max()
    }

    /// Claude's limit covers the thinking too, and must be more than its budget.
    fn raised(&self, limit: usize, budget: Option<usize>) -> Option<usize> {
        let is_fixed =
            self.given.iter().any(|it| it.origin == GivenIn::Params && it.path == "max_tokens");
        budget.filter(|&budget| limit <= budget && !is_fixed).map(|it| it.saturating_add(limit))
    }

    /// Sends the limit and gives it. `budget` is Claude's for thinking.
    pub(super) fn adapt_limit(
        &mut self,
        rules: &Rules,
        budget: Option<usize>,
        repairs: &mut Vec<Repair>,
    ) -> Option<usize> {
        let given = self.given(Setting::Limit).cloned();
        let asked = given.as_ref().and_then(|it| count(&it.value)).or_else(|| self.given_limit());
        let name = given.as_ref().map_or("max_tokens", |given| given.path);
        if given.is_some() && asked.is_none() {
            repairs.push(dropped(name, "it is no number of tokens"));
        }
        let reserve = self.reserve.filter(|&reserve| reserve > 0);
        let is_needed = rules.profile.settings.needs_limit || budget.is_some();
        let base = asked.or(is_needed.then(|| reserve.unwrap_or(DEFAULT_LIMIT)))?;
        // A budget that we chose must fit in what the caller has allowed.
        let may_raise = self.asked_budget().is_some() || asked.or(reserve).is_none();
        let limit =
            within(&rules.model, self.raised(base, budget.filter(|_| may_raise)).unwrap_or(base));
        if limit > base {
            let detail = format!("`{name}` is {limit}, to exceed the thinking budget");
            repairs.push(if asked.is_some() { changed(detail) } else { added(detail) });
        } else if limit < base && asked.is_some() {
            repairs.push(changed(format!("`{name}` is {limit}, the most that the model writes")));
        }
        // At the top level, the older name is only a way to say it.
        let own = given.filter(|it| it.is_own && it.origin != GivenIn::TopLevel).map(|it| it.path);
        self.fields.set_default(own.or_else(|| rules.path_of(Setting::Limit))?, limit.into());
        Some(limit)
    }
}

fn within(model: &Model, limit: usize) -> usize {
    model.output_limit.map_or(limit, |most| limit.min(most as usize))
}

/// A count, which some JSON writers spell `1024.0` or `"1024"`.
pub(super) fn count(value: &Value) -> Option<usize> {
    if let Some(digits) = value.as_str() {
        return digits.trim().parse().ok();
    }
    let whole = value.as_f64().filter(|number| number.fract() == 0.0)?;
    value.as_u64().map_or_else(|| format!("{whole:.0}").parse().ok(), |exact| exact.try_into().ok())
}
