//! The empty rows and cards that failed replies leave.

use ce_core::{Message, Repair, RepairKind, Role};

use crate::emptiness::is_leftover;
use crate::flatten::chosen_column;
use crate::report::Report;

pub(super) fn remove(messages: &mut Vec<Message>, repairs: &mut Vec<Repair>) {
    messages.retain_mut(|message| {
        let keep = prune(message, repairs);
        if !keep {
            repairs.report(
                RepairKind::EmptyReply,
                &message.id,
                "removed a reply with nothing to send",
            );
        }
        keep
    });
}

/// Removes the leftovers inside a message, and says whether it still has something to send.
fn prune(message: &mut Message, repairs: &mut Vec<Repair>) -> bool {
    if let Some(card) = &mut message.card {
        // Tasks are not replies, and a column is known by its first message even if that failed.
        let steps = [&mut card.council, &mut card.signal_callbacks, &mut card.task_completions];
        for list in [&mut card.children, &mut card.members].into_iter().flatten().chain(steps) {
            remove(list, repairs);
        }
        if let Some(column) = chosen_column(card).and_then(|at| card.columns.as_ref()?.get(at)) {
            return !column
                .iter()
                .all(|message| message.role == Role::Assistant && is_leftover(message));
        }
    }
    match message.role {
        Role::Absent
        | Role::Assistant
        | Role::AssistantGroup
        | Role::Supervisor
        | Role::AgentCouncil
        | Role::Tasks
        | Role::GroupTasks
        | Role::Compare
        | Role::CompareGroup => !is_leftover(message),
        Role::System
        | Role::User
        | Role::Tool
        | Role::Task
        | Role::TaskCallback
        | Role::Verify
        | Role::CompressedGroup
        | Role::Unknown => true,
    }
}
