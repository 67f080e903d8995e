//! Answering `activateSkill`.

use ce_core::{Context, Message, Text};
use serde_json::Value;

use super::EngineTool;
use crate::function::NO_SUCH_SKILL;

/// Gives each of the engine's `activateSkill` calls its result, which is the text that `skill` has
/// for a name. It runs before cards are flattened, so that later steps treat that like any
/// activation.
pub fn activate_skills(context: &mut Context<'_>, skill: impl Fn(&str) -> Option<Text>) {
    answer(&mut context.messages, &skill);
    context.idle();
}

fn answer(messages: &mut [Message], skill: &dyn Fn(&str) -> Option<Text>) {
    for message in messages {
        for call in &mut message.calls {
            if EngineTool::of(call) == Some(EngineTool::ActivateSkill) {
                let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
                let text = arguments["name"].as_str().and_then(skill);
                call.result.get_or_insert_default().content =
                    text.unwrap_or(NO_SUCH_SKILL.into()).into();
            }
        }
        for list in message.card.iter_mut().flat_map(|card| card.lists_mut()) {
            answer(list, skill);
        }
    }
}
