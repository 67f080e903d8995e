//! Giving stored calls the names and arguments that are sent.

use std::mem::take;

use ce_core::{Context, RepairKind, Role, Text};

use crate::report::Report;
use crate::user_text::disown_result;

/// `identifier.apiName`, or whichever there is, or `unknown`.
pub fn dotted_name(identifier: &str, api_name: &str) -> String {
    match (identifier, api_name) {
        ("", "") => "unknown".to_owned(),
        ("", name) | (name, "") => name.to_owned(),
        _ => [identifier, api_name].join("."),
    }
}

/// Names each call and result by `name(identifier, api_name, type)`, and mends arguments that are
/// not valid JSON. A call with no identifier keeps its own name.
pub fn convert_calls(context: &mut Context<'_>, name: impl Fn(&str, &str, &str) -> Text) {
    let name = |identifier: &Text, api_name: &Text, kind: &Text| {
        if identifier.is_empty() { api_name.clone() } else { name(identifier, api_name, kind) }
    };
    let (mut assistants, mut calls, mut results) = (0, 0, 0);
    // The calls of the last step, whose names their results will nearly always have.
    let mut open = [].iter();
    for message in &mut context.messages {
        if message.role == Role::Assistant && !message.calls.is_empty() {
            for call in &mut message.calls {
                call.name = name(&call.identifier, &call.api_name, &call.kind);
                if let Some(mended) = ce_tools::sanitize_arguments(&call.arguments) {
                    let (kind, what) = if call.arguments.is_blank() {
                        (RepairKind::ArgumentsRewritten, "absent")
                    } else {
                        (RepairKind::ArgumentsMended, "not JSON text")
                    };
                    call.arguments = mended;
                    let detail = format!("the arguments of call {} were {what}", call.id);
                    context.metadata.repairs.report(kind, &message.id, detail);
                }
            }
            assistants += 1;
            calls += message.calls.len();
            open = message.calls.iter();
        } else if let Some(plugin) = message.plugin.as_ref().filter(|_| message.role == Role::Tool)
        {
            let function = (&plugin.identifier, &plugin.api_name, &plugin.kind);
            let call = open
                .next()
                .filter(|call| (&call.identifier, &call.api_name, &call.kind) == function);
            let generated = call
                .map_or_else(|| name(function.0, function.1, function.2), |call| call.name.clone());
            if !generated.is_empty() {
                message.name = generated;
            }
            results += 1;
        }
    }
    record(context, true, [assistants, calls, results]);
}

/// For a model that cannot call tools: removes calls, and makes results user messages.
pub fn strip_calls(context: &mut Context<'_>) {
    let (mut assistants, mut results) = (0, 0);
    for message in &mut context.messages {
        if message.role == Role::Tool {
            super::fall_back_on_error(message);
            disown_result(&mut message.content, |block| block.may_contain("<"));
            (message.role, message.name, message.tool_call_id) =
                (Role::User, Text::EMPTY, Text::EMPTY);
            results += 1;
        } else if !take(&mut message.calls).is_empty() {
            let detail = "removed calls, as the model has no function calling";
            context.metadata.repairs.report(RepairKind::CallsRemoved, &message.id, detail);
            assistants += 1;
        }
    }
    record(context, false, [assistants, 0, results]);
}

fn record(context: &mut Context<'_>, supported: bool, [assistants, calls, results]: [usize; 3]) {
    context.metadata.set("supportTools", supported);
    context.metadata.set("toolCallProcessed", assistants + results);
    context.metadata.set("toolCallsConverted", calls);
    context.metadata.set("toolMessagesConverted", results);
}
