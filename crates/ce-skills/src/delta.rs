//! The skills that one step activates, and those that its prompt then has.

use std::collections::{HashMap, HashSet, VecDeque};

use ce_core::{Content, Message, Role, Text, ToolCall, json};
use serde::{Deserialize, Serialize};

use crate::{OperationSkillSet, Skill};

/// A skill turned on during a run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SkillActivation {
    /// The skill's id.
    pub identifier: Text,
    /// Its instructions. If empty, it keeps those that it has.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub content: Text,
    /// The step at which it was accumulated.
    #[serde(deserialize_with = "json::whole", skip_serializing_if = "Option::is_none")]
    pub activated_at_step: Option<u32>,
}

impl SkillActivation {
    /// An activation for the current step.
    pub fn new(identifier: impl Into<Text>, content: impl Into<Text>) -> Self {
        Self { identifier: identifier.into(), content: content.into(), activated_at_step: None }
    }
}

/// What has happened since the last step.
#[derive(Debug, Clone, Copy, Default)]
pub struct SkillSignals<'a> {
    /// The skills that the user mentioned.
    pub mentioned_skill_ids: &'a [Text],
    /// The conversation. Only the step that ends it is read, stored flat or in a card.
    pub messages: &'a [Message],
}

/// The skills that one step activates.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StepSkillDelta {
    /// The activations, in order.
    #[serde(deserialize_with = "json::or_default")]
    pub activated_skills: Vec<SkillActivation>,
}

impl StepSkillDelta {
    /// Activates each mentioned skill that is not active yet, then each whose `activateSkill` call
    /// succeeded in the last step, with the call's result as its content.
    ///
    /// A call picks its skill with a `name` or `identifier` argument, which may hold either.
    pub fn new(
        operation: &OperationSkillSet,
        accumulated: &[SkillActivation],
        signals: SkillSignals<'_>,
    ) -> Self {
        let already_on = operation.skills.iter().filter(|skill| skill.activated);
        let mut active: HashSet<&Text> = (operation.enabled_plugin_ids.iter())
            .chain(already_on.map(|skill| &skill.identifier))
            .chain(accumulated.iter().map(|activation| &activation.identifier))
            .collect();
        let mentioned = signals.mentioned_skill_ids.iter().filter(|id| active.insert(id));
        let mentioned = mentioned.map(|id| SkillActivation::new(id, Text::EMPTY));

        // Later entries win: an identifier over a name, and the first skill with a name over the
        // rest.
        let by_name = operation.skills.iter().rev().map(|skill| (&skill.name, &skill.identifier));
        let by_id = operation.skills.iter().map(|skill| (&skill.identifier, &skill.identifier));
        let identifiers: HashMap<&Text, &Text> = by_name.chain(by_id).collect();
        let called = successful_calls(signals.messages).into_iter().filter_map(|(call, result)| {
            let asked = requested_skill(call)?;
            let identifier = identifiers.get(&asked).copied().unwrap_or(&asked);
            Some(SkillActivation::new(identifier, result.text()))
        });
        Self { activated_skills: mentioned.chain(called).collect() }
    }

    /// The activations stamped with their step, to add to those that later steps resolve with.
    pub fn accumulate(self, step: u32) -> impl Iterator<Item = SkillActivation> {
        let stamp = move |skill| SkillActivation { activated_at_step: Some(step), ..skill };
        self.activated_skills.into_iter().map(stamp)
    }
}

impl OperationSkillSet {
    /// Every skill, in order, as one step's prompt should have it: the request's `enabledSkills`.
    ///
    /// A skill that is pinned or was activated is marked so, with the latest content that is not
    /// empty. With no content at all it stays listed, so that the model can still ask for it.
    pub fn resolve(&self, delta: &StepSkillDelta, accumulated: &[SkillActivation]) -> Vec<Skill> {
        let mut active: HashMap<&Text, Option<&Text>> =
            self.enabled_plugin_ids.iter().map(|id| (id, None)).collect();
        for activation in accumulated.iter().chain(&delta.activated_skills) {
            let latest = active.entry(&activation.identifier).or_default();
            *latest = activation.content.non_empty().or(*latest);
        }
        let resolve = |skill: &Skill| {
            let content = active.get(&skill.identifier)?.or(skill.content.non_empty())?;
            Some(Skill { activated: true, content: content.clone(), ..skill.clone() })
        };
        self.skills.iter().map(|skill| resolve(skill).unwrap_or_else(|| skill.clone())).collect()
    }
}

/// The calls of the step that ends `messages` that were answered without an error, with the
/// answers.
fn successful_calls(messages: &[Message]) -> Vec<(&ToolCall, &Content)> {
    let Some(at) = messages.iter().rposition(|message| message.role != Role::Tool) else {
        return Vec::new();
    };
    // Some models give every call the same id, so results are taken in turn.
    let mut results: HashMap<&Text, VecDeque<&Message>> = HashMap::new();
    for result in &messages[at + 1..] {
        results.entry(&result.tool_call_id).or_default().push_back(result);
    }
    let last = &messages[at];
    let step = last.card.as_ref().and_then(|card| card.children.as_ref()?.last()).unwrap_or(last);
    let answered = step.calls.iter().filter_map(|call| {
        let (content, error) = match &call.result {
            Some(result) => (&result.content, &result.error),
            None => results.get_mut(&call.id)?.pop_front().map(|row| (&row.content, &row.error))?,
        };
        error.is_none().then_some((call, content))
    });
    answered.collect()
}

/// The skill that `call` asks for, if it asks for one.
fn requested_skill(call: &ToolCall) -> Option<Text> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Arguments {
        identifier: Text,
        name: Text,
    }

    if call.function().1 != ToolCall::ACTIVATE_SKILL {
        return None;
    }
    let Arguments { identifier, name } = json::from_str(call.arguments.as_str()).ok()?;
    identifier.or(&name).non_empty().cloned()
}
