//! Whether the model must, may or must not call a tool.

use ce_core::{Repair, Text};
use serde_json::{Value, json};

use super::{Params, Situation, changed, dropped};
use crate::Target::{self, Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use crate::model::Quirk;

const KEY: &str = "tool_choice";

#[derive(Clone, PartialEq)]
enum Choice {
    Auto,
    None,
    Any,
    Tool(Text),
}

impl Choice {
    /// Reads any target's spelling of `tool_choice`.
    fn read(value: &Value) -> Option<Self> {
        let mode = value["allowed_tools"]["mode"].as_str().or(value["mode"].as_str());
        match value.as_str().or(mode).or(value["type"].as_str())? {
            "auto" => Some(Self::Auto),
            "none" => Some(Self::None),
            "required" | "any" => Some(Self::Any),
            "function" | "tool" => {
                let name = value["function"]["name"].as_str().or(value["name"].as_str());
                name.map(|name| Self::Tool(Text::new(name)))
            }
            _ => None,
        }
    }

    fn spell(&self, target: Target) -> Value {
        match (target, self) {
            (Gemini, Self::Auto) => json!({"mode": "AUTO"}),
            (Gemini, Self::None) => json!({"mode": "NONE"}),
            (Gemini, Self::Any) => json!({"mode": "ANY"}),
            (Gemini, Self::Tool(name)) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
            (Anthropic, Self::Auto) => json!({"type": "auto"}),
            (Anthropic, Self::None) => json!({"type": "none"}),
            (Anthropic, Self::Any) => json!({"type": "any"}),
            (Anthropic, Self::Tool(name)) => json!({"type": "tool", "name": name}),
            (_, Self::Auto) => "auto".into(),
            (_, Self::None) => "none".into(),
            (_, Self::Any) => "required".into(),
            (OpenAiResponses, Self::Tool(name)) => json!({"type": "function", "name": name}),
            (_, Self::Tool(name)) => json!({"type": "function", "function": {"name": name}}),
        }
    }
}

/// Whether the target reads `value`, which may say more than a [`Choice`] does.
fn is_own_spelling(value: &Value, target: Target) -> bool {
    match target {
        OpenAiChat => value.get("allowed_tools").is_some(),
        OpenAiResponses => value.get("mode").is_some(),
        Anthropic => matches!(value["type"].as_str(), Some("auto" | "none" | "any" | "tool")),
        Mistral => value == "any",
        Gemini | DeepSeek => false,
    }
}

impl Params {
    pub(super) fn adapt_choice(&mut self, situation: &Situation<'_>, repairs: &mut Vec<Repair>) {
        let target = situation.rules.target;
        if !self.sends_tools(situation) {
            self.fields.extend(self.common.remove_entry(KEY));
            for key in [KEY, "toolConfig", "parallel_tool_calls"] {
                self.drop_field(key, "there are no tools", repairs);
            }
            return;
        }
        let from_params = self.fields.shift_remove(KEY);
        let is_from_params = from_params.is_some();
        let given = from_params.or_else(|| self.common.shift_remove(KEY));
        let asked = given.as_ref().and_then(Choice::read);
        let choice = self.allowed(asked.clone(), situation, repairs);

        let value = match (given, &choice) {
            (Some(given), Some(_)) if choice == asked && is_own_spelling(&given, target) => given,
            (_, Some(choice)) => choice.spell(target),
            (Some(given), None) if target != Gemini && (is_from_params || target == OpenAiChat) => {
                given
            }
            (Some(_), None) => return repairs.push(dropped(KEY, "the target has no such choice")),
            (None, None) => return,
        };
        if target != Gemini {
            self.fields.insert(KEY.to_owned(), value);
        } else if let Value::Object(config) = self.fields.entry("toolConfig").or_insert(json!({}))
            && (situation.forbid_calls || !config.contains_key("functionCallingConfig"))
        {
            config.insert("functionCallingConfig".to_owned(), value);
        }
    }

    /// The nearest choice that the target takes.
    fn allowed(
        &self,
        asked: Option<Choice>,
        situation: &Situation<'_>,
        repairs: &mut Vec<Repair>,
    ) -> Option<Choice> {
        let can_force = match situation.rules.target {
            Anthropic => situation.rules.model.has(Quirk::ForcedTool) && !self.thinks_manually(),
            DeepSeek => !self.thinks_by_default(),
            OpenAiChat | OpenAiResponses | Gemini | Mistral => true,
        };
        let (choice, why) = match asked {
            None | Some(Choice::None) if situation.forbid_calls => return Some(Choice::None),
            _ if situation.forbid_calls => {
                (Choice::None, "`tool_choice` is none: the turn must finish")
            }
            Some(Choice::Any | Choice::Tool(_)) if !can_force => {
                (Choice::Auto, "`tool_choice` is auto: the model cannot be made to call a tool")
            }
            Some(Choice::Tool(name)) => match situation.tools.get(&name) {
                Some(tool) => return Some(Choice::Tool(tool.name().clone())),
                None if !self.tools().is_empty() => return Some(Choice::Tool(name)),
                None => {
                    (Choice::Auto, "`tool_choice` is auto: the tool that it names is not offered")
                }
            },
            other => return other,
        };
        repairs.push(changed(why));
        Some(choice)
    }
}
