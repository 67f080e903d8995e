//! The last step: only messages that a model can take are left.

use ce_core::{Context, RepairKind, Role};

use crate::emptiness::has_content;
use crate::flatten::UNOPENED;
use crate::report::Report;

/// Makes a message of any other role than the four standard ones a user message, and drops
/// messages that have nothing to send.
pub fn clean_up(context: &mut Context<'_>) {
    let mut standard = 0;
    let repairs = &mut context.metadata.repairs;
    context.messages.retain_mut(|message| {
        if message.card.take().is_some_and(|card| card.lists().any(|list| !list.is_empty())) {
            repairs.report(RepairKind::BlockDropped, &message.id, UNOPENED);
        }
        if !message.role.is_flat() && !message.calls.is_empty() {
            let detail = "left out the calls of a message that is not the assistant's";
            repairs.report(RepairKind::BlockDropped, &message.id, detail);
        }
        let keep = has_content(message);
        if !keep {
            repairs.report(
                RepairKind::EmptyMessage,
                &message.id,
                "removed a message with nothing to send",
            );
        } else if message.role.is_flat() {
            standard += 1;
        } else {
            message.role = Role::User;
            repairs.report(
                RepairKind::UnknownRole,
                &message.id,
                "sent a message of another role as the user's",
            );
        }
        keep
    });
    let counts = [("cleanedCount", standard), ("totalMessages", context.messages.len())];
    context.metadata.set("messageCleanup", counts);
}
