//! The agent's plan and its todo list.

use ce_core::Text;
use ce_core::json::or_default;
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;

/// The planning feature.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PlanTodo {
    /// Whether it is on.
    #[serde(deserialize_with = "or_default")]
    pub enabled: bool,
    /// The goal, which rarely changes.
    pub plan: Option<Plan>,
    /// The steps, which change as the agent works.
    #[serde(deserialize_with = "or_default")]
    pub todos: Todos,
}

/// What the agent is working towards.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Plan {
    /// The goal.
    pub goal: Text,
    /// More about it.
    pub description: Text,
    /// Its background.
    pub context: Text,
    /// Whether it has been reached.
    #[serde(deserialize_with = "or_default")]
    pub completed: bool,
}

/// A todo list.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Todos {
    /// Its items, in order.
    #[serde(deserialize_with = "or_default")]
    pub items: Vec<Todo>,
}

/// One step.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Todo {
    /// What to do.
    pub text: Text,
    /// `todo`, `processing` or `completed`.
    pub status: Text,
}

/// A plan that is still in progress, for `Slot::BeforeFirstUser`.
pub fn block(planning: &PlanTodo) -> Option<Block> {
    let plan = planning.plan.as_ref().filter(|plan| planning.enabled && !plan.completed)?;
    Some(
        Block::tagged("plan", |block| {
            block.tag("goal").text(&plan.goal);
            block.field(0, "description", &plan.description);
            block.field(0, "context", &plan.context);
            block.line("<status>in_progress</status>");
        })
        .state(),
    )
}

/// The todo list and its progress, for `Slot::LastUser`.
pub fn todos(planning: &PlanTodo) -> Option<Block> {
    let items = &planning.todos.items;
    if !planning.enabled || items.is_empty() {
        return None;
    }
    let count = |status: &str| items.iter().filter(|item| item.status == status).count();
    Some(
        Block::tagged("todo_context", |block| {
            block.tag("todos").lines(|block| {
                for (index, item) in items.iter().enumerate() {
                    let tag = block.tag("todo").number("index", index);
                    tag.attr("status", &item.status).text(&item.text);
                }
                let tag = block.tag("progress").number("completed", count("completed"));
                tag.number("processing", count("processing")).number("total", items.len()).empty();
            });
        })
        .state(),
    )
}
