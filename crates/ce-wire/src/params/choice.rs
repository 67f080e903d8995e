//! Whether the model must, may or must not call a tool.

use ce_core::{Repair, Text};
use ce_models::ForcedTool;
use serde_json::Value;

use super::{Given, Params, Setting, Situation, changed, dropped};
use crate::Target;
use crate::rules::Rules;

#[derive(Clone, PartialEq)]
pub(crate) enum Choice {
    Auto,
    None,
    Any,
    Tool(Text),
}

impl Choice {
    /// A choice by any API's word for it.
    pub(crate) fn named(word: &str) -> Option<Self> {
        match word.to_ascii_lowercase().as_str() {
            "auto" | "validated" => Some(Self::Auto),
            "none" => Some(Self::None),
            "required" | "any" => Some(Self::Any),
            _ => None,
        }
    }

    pub(crate) fn tool(name: &serde_json::Value) -> Option<Self> {
        name.as_str().map(|name| Self::Tool(Text::new(name)))
    }
}

impl Params {
    /// What was asked for, in any API's spelling.
    pub(crate) fn asked_choice(&self) -> Option<Choice> {
        let given = &self.given(Setting::Choice)?.value;
        let in_any_form = Target::ALL.iter().find_map(|target| (target.api().read_choice)(given));
        in_any_form.or_else(|| Choice::named(given.as_str()?))
    }

    /// The tools that the choice names, whether it forces one or allows several.
    pub(crate) fn chosen_tools(&self) -> Vec<Text> {
        fn gather(value: &Value, is_name: bool, names: &mut Vec<Text>) {
            names.extend(value.as_str().filter(|_| is_name).map(Text::new));
            value.as_array().into_iter().flatten().for_each(|item| gather(item, is_name, names));
            for (key, inner) in value.as_object().into_iter().flatten() {
                gather(inner, key == "name" || key == "allowedFunctionNames", names);
            }
        }
        let mut names = Vec::new();
        self.given(Setting::Choice).into_iter().for_each(|it| gather(&it.value, false, &mut names));
        names
    }

    pub(super) fn adapt_choice(&mut self, situation: &Situation<'_>, repairs: &mut Vec<Repair>) {
        let (rules, given) = (situation.rules, self.given(Setting::Choice).cloned());
        if situation.tools.is_empty() {
            let unused = [Setting::Choice, Setting::Parallel].map(|it| self.given(it));
            let why = "there are no tools";
            repairs
                .extend(unused.into_iter().flatten().map(|it| dropped(it.path, why).asked_for()));
            return self.drop_field("toolConfig", why, repairs);
        }
        let choice = self.allowed(situation, repairs);
        // The target's own spelling may say more than a `Choice` does.
        let is_own = |given: &Given| {
            given.is_own && (rules.target.api().read_choice)(&given.value) == choice
        };
        let spelt = choice.as_ref().and_then(rules.profile.settings.spell_choice);
        match (given, spelt.zip(rules.path_of(Setting::Choice))) {
            (Some(given), _) if is_own(&given) => self.send(given, rules, repairs),
            (given, Some((value, path))) => {
                let lists = |it: &Given| {
                    ["allowed_tools", "allowedFunctionNames"]
                        .iter()
                        .any(|key| it.value.get(key).is_some() || it.value["type"] == *key)
                };
                if given.as_ref().is_some_and(lists) && !matches!(choice, Some(Choice::Tool(_))) {
                    repairs.push(changed("`tool_choice` loses its list of allowed tools"));
                }
                self.fields.set_default(path, value);
            }
            (None, None) if choice.is_none() => {}
            (given, None) => {
                let repair = dropped("tool_choice", "the target has no such choice");
                let is_moot = given.is_none() || choice == Some(Choice::Auto);
                repairs.push(if is_moot { repair.asked_for() } else { repair });
            }
        }
        self.adapt_parallel(rules, repairs);
    }

    fn adapt_parallel(&mut self, rules: &Rules, repairs: &mut Vec<Repair>) {
        let in_choice =
            || self.given(Setting::Choice)?.value["disable_parallel_tool_use"].as_bool();
        let given = self.given(Setting::Parallel).map(|given| given.value != false);
        let Some(is_parallel) = given.or_else(|| in_choice().map(|is_off| !is_off)) else { return };
        match (rules.path_of(Setting::Parallel), rules.profile.settings.forbid_parallel) {
            (Some(path), _) => self.fields.set_default(path, is_parallel.into()),
            _ if is_parallel => {}
            (None, Some(forbid)) => forbid(&mut self.fields),
            (None, None) => {
                repairs.push(dropped("parallel_tool_calls", "the target cannot forbid them"));
            }
        }
    }

    /// The nearest choice that the target takes.
    fn allowed(&self, situation: &Situation<'_>, repairs: &mut Vec<Repair>) -> Option<Choice> {
        let can_force = match situation.rules.model.forced_tool {
            ForcedTool::Always => true,
            ForcedTool::UnlessManualThinking => !self.thinks.manually,
            ForcedTool::UnlessThinking => !self.thinks.at_all,
            ForcedTool::Never => false,
        };
        let why = match self.asked_choice() {
            asked if situation.forbid_calls => {
                let repair = changed("`tool_choice` is none: the turn must finish").asked_for();
                repairs.extend(asked.filter(|it| *it != Choice::None).map(|_| repair));
                return Some(Choice::None);
            }
            Some(Choice::Any | Choice::Tool(_)) if !can_force => {
                "the model cannot be made to call a tool"
            }
            Some(Choice::Tool(name)) => match situation.tools.get(&name) {
                Some(tool) => return Some(Choice::Tool(tool.name().clone())),
                None if !situation.tools.as_given.is_empty() => return Some(Choice::Tool(name)),
                None => "the tool that it names is not offered",
            },
            other => return other,
        };
        repairs.push(changed(format!("`tool_choice` is auto: {why}")));
        Some(Choice::Auto)
    }
}
