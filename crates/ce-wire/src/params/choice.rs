//! Whether the model must, may or must not call a tool.

use ce_core::{Repair, Text};

use super::{Given, Params, Setting, Situation, changed, dropped};
use crate::Target;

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

    pub(super) fn adapt_choice(&mut self, situation: &Situation<'_>, repairs: &mut Vec<Repair>) {
        let (rules, given) = (situation.rules, self.given(Setting::Choice).cloned());
        if situation.tools.is_empty() {
            repairs.extend(given.map(|given| dropped(given.path, "there are no tools")));
            for key in ["toolConfig", "parallel_tool_calls"] {
                self.drop_field(key, "there are no tools", repairs);
            }
            return;
        }
        let choice = allowed(self.asked_choice(), situation, repairs);
        let own_path = rules.path_of(Setting::Choice);
        // The target's own spelling may say more than a `Choice` does.
        let is_own = |given: &Given| {
            own_path == Some(given.path) && (rules.target.api().read_choice)(&given.value) == choice
        };
        let spelt = choice.as_ref().and_then(rules.profile.settings.spell_choice);
        match (given, spelt.zip(own_path)) {
            (Some(given), _) if is_own(&given) => self.send(given, rules, repairs),
            (_, Some((value, path))) => self.fields.set_default(path, value),
            (None, None) if choice.is_none() => {}
            (_, None) => repairs.push(dropped("tool_choice", "the target has no such choice")),
        }
    }
}

/// The nearest choice that the target takes.
fn allowed(
    asked: Option<Choice>,
    situation: &Situation<'_>,
    repairs: &mut Vec<Repair>,
) -> Option<Choice> {
    let (choice, why) = match asked {
        None | Some(Choice::None) if situation.forbid_calls => return Some(Choice::None),
        _ if situation.forbid_calls => {
            (Choice::None, "`tool_choice` is none: the turn must finish")
        }
        Some(Choice::Any | Choice::Tool(_)) if !situation.rules.profile.settings.can_force_tool => {
            (Choice::Auto, "`tool_choice` is auto: the model cannot be made to call a tool")
        }
        Some(Choice::Tool(name)) => match situation.tools.get(&name) {
            Some(tool) => return Some(Choice::Tool(tool.name().clone())),
            None if !situation.tools.as_given.is_empty() => return Some(Choice::Tool(name)),
            None => (Choice::Auto, "`tool_choice` is auto: the tool that it names is not offered"),
        },
        other => return other,
    };
    repairs.push(changed(why));
    Some(choice)
}
