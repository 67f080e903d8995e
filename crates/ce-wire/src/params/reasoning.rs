//! How hard the model thinks. Some APIs take an effort, some a number of tokens, and Claude's both.

use ce_core::Repair;
use ce_models::{ChatTools, Effort, Efforts, Model};
use serde_json::{Value, json};

use super::limit::count;
use super::{Given, Params, Setting, Situation, added, changed, dropped};
use crate::rules::Rules;

/// The tokens that stand for each effort.
const BUDGETS: [(Effort, usize); 6] = [
    (Effort::Minimal, 1_024),
    (Effort::Low, 2_048),
    (Effort::Medium, 8_192),
    (Effort::High, 16_384),
    (Effort::XHigh, 24_576),
    (Effort::Max, 32_768),
];

/// How the model will think, given all that is sent.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Thinks {
    pub(crate) at_all: bool,
    pub(super) manually: bool,
    pub(super) effort: Option<Effort>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Off,
    /// As much as the model sees fit.
    Adaptive,
    Budget(usize),
}

impl Mode {
    fn of(given: &Given) -> Option<Self> {
        let value = &given.value;
        Some(match value["type"].as_str() {
            Some("disabled") => Self::Off,
            Some("enabled") => count(&value["budget_tokens"]).map_or(Self::Adaptive, Self::Budget),
            Some("adaptive") => Self::Adaptive,
            _ if given.setting == Setting::Thinking => return None,
            _ if value == -1 => Self::Adaptive,
            _ => count(value).map(|it| if it == 0 { Self::Off } else { Self::Budget(it) })?,
        })
    }

    fn budget_for(effort: Effort) -> Self {
        let known = BUDGETS.iter().find(|(known, _)| *known == effort);
        known.map_or(Self::Off, |&(_, tokens)| Self::Budget(tokens))
    }

    fn effort(self) -> Effort {
        match self {
            Self::Off => Effort::None,
            Self::Adaptive => Effort::Medium,
            Self::Budget(tokens) => {
                let mut lower =
                    BUDGETS.iter().filter(|(it, _)| matches!(it, Effort::Low | Effort::Medium));
                let enough = lower.find(|(_, most)| tokens <= *most);
                enough.map_or(Effort::High, |&(effort, _)| effort)
            }
        }
    }

    fn budget(self) -> Option<usize> {
        if let Self::Budget(tokens) = self { Some(tokens) } else { None }
    }

    /// The nearest that the model takes as this setting.
    fn nearest(self, setting: Setting, model: &Model, effort: Option<Effort>) -> Option<Self> {
        let is_number = setting == Setting::Budget;
        let least = model.least_thinking_budget.map_or(1, |least| least as usize);
        let most = model.most_thinking_budget.map_or(usize::MAX, |most| most as usize);
        let effort = effort.filter(|&effort| effort != Effort::None);
        let tokens = match self {
            Self::Off if model.can_stop_thinking(effort) => return Some(self),
            Self::Off if is_number => Some(least),
            Self::Off => return None,
            Self::Adaptive if model.adaptive_thinking || is_number && model.manual_thinking => {
                return Some(self);
            }
            Self::Adaptive => Self::budget_for(effort.unwrap_or(Effort::Medium)).budget(),
            Self::Budget(tokens) => Some(tokens),
        };
        let manual = tokens.filter(|_| model.manual_thinking);
        let manual = manual.map(|tokens| Self::Budget(tokens.min(most).max(least)));
        manual.or(model.adaptive_thinking.then_some(Self::Adaptive))
    }

    /// As this setting's value, with the other members of what was given.
    fn spelt(self, setting: Setting, given: Option<&Given>) -> Value {
        let (kind, number) = match self {
            Self::Off => ("disabled", json!(0)),
            Self::Adaptive => ("adaptive", json!(-1)),
            Self::Budget(tokens) => ("enabled", json!(tokens)),
        };
        if setting == Setting::Budget {
            return number;
        }
        let own = given.filter(|it| it.is_own).and_then(|it| it.value.as_object());
        let mut object = own.cloned().unwrap_or_default();
        object.insert("type".to_owned(), kind.into());
        match self {
            Self::Budget(_) => object.insert("budget_tokens".to_owned(), number),
            _ => object.shift_remove("budget_tokens"),
        };
        object.into()
    }
}

/// What was asked for, each with how it was given. Either may have to stand for the other.
struct AskedThinking {
    effort: Option<(Given, Effort)>,
    mode: Option<(Given, Mode)>,
}

impl AskedThinking {
    fn given_mode(&self) -> Option<&Given> {
        self.mode.as_ref().map(|(given, _)| given)
    }

    /// Where a mode goes, unless it has to go as an effort.
    fn mode_place(&self, rules: &Rules) -> Option<(Setting, &'static str)> {
        let path = |setting| Some((setting, rules.path_of(setting)?));
        let own = self.given_mode().filter(|it| it.is_own).map(|it| (it.setting, it.path));
        let place = own.or_else(|| path(Setting::Thinking)).or_else(|| path(Setting::Budget))?;
        // A model that takes both refuses them together.
        let prefers_effort =
            !rules.model.effort_is_budget() && (self.effort.is_some() || own.is_none());
        (place.0 != Setting::Budget || !prefers_effort).then_some(place)
    }

    /// The mode that was given, or else what the effort means as this setting.
    fn mode_as(&self, setting: Setting) -> Option<Mode> {
        if let Some((_, mode)) = self.mode {
            return Some(mode);
        }
        let (given, effort) = self.effort.as_ref()?;
        match (setting, effort) {
            (Setting::Budget, _) => Some(Mode::budget_for(*effort)),
            (_, Effort::None) => Some(Mode::Off),
            // Claude's own effort says nothing of thinking.
            _ => (!given.is_own).then_some(Mode::Adaptive),
        }
    }

    /// The effort that is left to send beside the mode `sent`. A mode with no place becomes one.
    fn effort_beside(
        self,
        sent: Option<Mode>,
        rules: &Rules,
        repairs: &mut Vec<Repair>,
    ) -> Option<(Given, Effort)> {
        if self.mode.is_none() && sent.is_some() && rules.model.effort_is_budget() {
            return None;
        }
        let has_no_place = self.mode_place(rules).is_none();
        let (given, effort) = match (self.effort, self.mode.filter(|_| has_no_place)) {
            (Some(effort), mode) => {
                let why = "the effort is sent in its place";
                repairs.extend(mode.map(|(given, _)| dropped(given.path, why)));
                effort
            }
            (None, mode) => {
                let (given, mode) = mode?;
                (Given { setting: Setting::Effort, is_own: false, ..given }, mode.effort())
            }
        };
        let is_off_already = sent == Some(Mode::Off) && rules.path_of(Setting::Thinking).is_some();
        (effort != Effort::None || !is_off_already).then_some((given, effort))
    }
}

impl Params {
    /// The budget of a `thinking` object.
    pub(super) fn asked_budget(&self) -> Option<usize> {
        Mode::of(self.given(Setting::Thinking)?)?.budget()
    }

    /// Settles the output limit too.
    pub(super) fn adapt_reasoning(&mut self, situation: &Situation<'_>, repairs: &mut Vec<Repair>) {
        let (rules, model) = (situation.rules, &situation.rules.model);
        let asked = AskedThinking {
            effort: self.meaning_of(
                &[Setting::Effort],
                |it| Effort::named(it.value.as_str()?),
                repairs,
            ),
            mode: self.meaning_of(&[Setting::Thinking, Setting::Budget], Mode::of, repairs),
        };
        let sent = self.adapt_mode(&asked, situation, repairs);
        let effort =
            self.adapt_effort(asked.effort_beside(sent, rules, repairs), situation, repairs);

        let by_effort = effort.filter(|_| rules.path_of(Setting::Thinking).is_none());
        let at_all = sent.map(|it| it != Mode::Off).or(by_effort.map(|it| it != Effort::None));
        self.thinks = Thinks {
            at_all: at_all.unwrap_or(model.thinks_by_default),
            manually: sent.and_then(Mode::budget).is_some(),
            effort: effort.or(model.default_effort),
        };
    }

    /// The first of these settings that was given, with what it means.
    fn meaning_of<T>(
        &mut self,
        settings: &[Setting],
        meaning: impl FnOnce(&Given) -> Option<T>,
        repairs: &mut Vec<Repair>,
    ) -> Option<(Given, T)> {
        let given = self.given.iter().find(|given| settings.contains(&given.setting))?.clone();
        let Some(meaning) = meaning(&given) else {
            self.send_unread(given, repairs);
            return None;
        };
        Some((given, meaning))
    }

    fn adapt_mode(
        &mut self,
        asked: &AskedThinking,
        situation: &Situation<'_>,
        repairs: &mut Vec<Repair>,
    ) -> Option<Mode> {
        let (rules, model) = (situation.rules, &situation.rules.model);
        let (given, effort) = (asked.given_mode(), asked.effort.as_ref().map(|it| it.1));
        let wanted =
            asked.mode_place(rules).and_then(|place| Some((asked.mode_as(place.0)?, place)));
        let Some((wanted, (setting, path))) = wanted else {
            self.adapt_limit(rules, None, repairs);
            return None;
        };
        let is_claude = setting == Setting::Thinking && rules.follows_claude();
        // Other models' own forms are their makers' to judge, but for Gemini's ranges.
        let as_given = given.filter(|it| it.is_own && !is_claude && !model.effort_is_budget());
        let mut mode = as_given.map(|_| wanted).or_else(|| wanted.nearest(setting, model, effort));
        let mut why = "the model does not take it";
        if is_claude && situation.in_thoughtless_loop && mode.and_then(Mode::budget).is_some() {
            (mode, why) = (None, "the open tool loop has no thinking to send back");
        }
        let budget = mode.and_then(Mode::budget).filter(|_| is_claude);
        let limit = self.adapt_limit(rules, budget, repairs);
        if let Some((_, limit)) = budget.zip(limit).filter(|(budget, limit)| budget >= limit) {
            let tokens = (limit / 2).max(model.least_thinking_budget.unwrap_or(1) as usize);
            mode = (tokens < limit).then_some(Mode::Budget(tokens));
            why = "the output limit leaves no room for it";
        }
        let value = mode.map(|mode| mode.spelt(setting, given));
        match (given, &value) {
            (Some(given), None) => repairs.push(dropped(given.path, why)),
            (Some(given), Some(value)) if mode != Some(wanted) => {
                repairs.push(changed(format!("`{}` is sent as {value}", given.path)));
            }
            _ => {}
        }
        self.fields.set_default(path, as_given.map(|it| it.value.clone()).or(value)?);
        mode
    }

    fn adapt_effort(
        &mut self,
        wanted: Option<(Given, Effort)>,
        situation: &Situation<'_>,
        repairs: &mut Vec<Repair>,
    ) -> Option<Effort> {
        let (rules, model) = (situation.rules, &situation.rules.model);
        let settings = &rules.profile.settings;
        let is_off = settings.tools == ChatTools::AtEffortNone && !situation.tools.is_empty();
        let why_off =
            "the model takes tools on this API only so; openai-responses has no such limit";
        let Some((given, asked)) = wanted else {
            let path = rules.path_of(Setting::Effort).filter(|_| is_off)?;
            if model.default_effort != Some(Effort::None) {
                repairs.push(added(format!("`{path}` is none: {why_off}")));
            }
            self.fields.set_default(path, Effort::None.as_str().into());
            return Some(Effort::None);
        };
        let taken = model.efforts.unwrap_or(Efforts::ALL).without(settings.refused_efforts);
        let nearest = if is_off { Some(Effort::None) } else { taken.nearest(asked) };
        let path = rules.place_of(&given);
        let Some((effort, path)) = nearest.zip(path) else {
            if asked != Effort::None || model.thinks_by_default {
                let why = if model.effort_is_budget() {
                    "the model thinks by a budget, for which this request has no room"
                } else {
                    "the model takes no effort here"
                };
                repairs.push(dropped(given.path, why));
            }
            return None;
        };
        if effort != asked {
            let why = if is_off { why_off } else { "that is the nearest that the model takes" };
            repairs.push(changed(format!("`{}` is {effort}: {why}", given.path)));
        }
        let is_as_given = given.is_own && effort == asked;
        self.fields
            .set_default(path, if is_as_given { given.value } else { effort.as_str().into() });
        Some(effort)
    }
}
