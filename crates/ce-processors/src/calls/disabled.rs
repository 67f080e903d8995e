//! Removing the past calls of tools that are now off.

use ce_core::{Context, RepairKind, Role, Text, ToolCall};
use foldhash::HashSet;

use super::Pairing;
use crate::function::Function;
use crate::report::Report;

/// Ends the id of a result whose call is removed.
pub(super) const MARK: &str = " (disabled)";

/// Removes every call to a tool in `disabled`. Their results are left with no call, for
/// [`pair_results`](crate::pair_results) to drop.
pub fn drop_disabled_calls(context: &mut Context<'_>, disabled: &[Text]) {
    if disabled.is_empty() {
        return context.idle();
    }
    let disabled: HashSet<&str> = disabled.iter().map(Text::as_str).collect();
    let is_disabled = |call: &ToolCall| {
        let as_sent = Function::named(call.function_name());
        Function::of_call(call).is_in(&disabled) || as_sent.is_in(&disabled)
    };
    let messages = &mut context.messages;

    // Ids recur, so a result must not keep one by which another call could claim it.
    for slot in Pairing::new(messages).slots {
        if let Some(result) = slot.result
            && is_disabled(&messages[slot.message].calls[slot.call])
        {
            messages[result].tool_call_id =
                format!("{}{MARK}", messages[result].tool_call_id).into();
        }
    }

    let (mut assistants, mut calls) = (0, 0);
    for message in messages.iter_mut().filter(|message| message.role == Role::Assistant) {
        let before = calls;
        for call in message.calls.extract_if(.., |call| is_disabled(call)) {
            let detail = format!("removed a call to {}, which is disabled", call.function_name());
            context.metadata.repairs.report(RepairKind::DisabledCall, &message.id, detail);
            calls += 1;
        }
        assistants += usize::from(calls > before);
    }
    let counts = [("filteredAssistantMessages", assistants), ("filteredToolCalls", calls)];
    context.metadata.set("disabledToolCallFilter", counts);
}
