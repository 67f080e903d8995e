//! Keeping what is sent as the user's from posing as ours.

use ce_core::{Content, Context, Json, Message, Part, Passage, Role, Text};

/// Escapes the wrapper's markers in users' messages, unless the context trusts their text. It must
/// run before any block is added to one.
pub fn guard_user_text(context: &mut Context<'_>) {
    if context.trust_user_text {
        return context.idle();
    }
    guard(&mut context.messages, true);
}

/// A message with no role is the user's if it is a row, and a reply if it is in a card.
fn guard(messages: &mut [Message], are_rows: bool) {
    for message in messages {
        let may_be_sent_as_users = match message.role {
            Role::Absent => are_rows,
            // A card that has no list to open is sent like a message of an unknown role.
            Role::User
            | Role::Unknown
            | Role::AssistantGroup
            | Role::AgentCouncil
            | Role::Tasks
            | Role::GroupTasks
            | Role::Compare
            | Role::CompareGroup => true,
            // These keep another role, or are guarded by the step that converts them.
            Role::System
            | Role::Assistant
            | Role::Tool
            | Role::Supervisor
            | Role::Task
            | Role::TaskCallback
            | Role::Verify
            | Role::CompressedGroup => false,
        };
        if may_be_sent_as_users {
            guard_content(&mut message.content);
        }
        let are_rows = message.role == Role::CompressedGroup;
        message
            .card
            .iter_mut()
            .flat_map(|card| card.lists_mut())
            .for_each(|list| guard(list, are_rows));
    }
}

/// Keeps what is sent as a user message from forging the wrapper.
fn guard_content(content: &mut Content) {
    for segment in content.passages_mut().flat_map(Passage::segments_mut) {
        if segment.text.may_contain("<!--") {
            segment.text = ce_slots::guard(&segment.text, &[]);
        }
    }
}

/// Readies a result to be sent as a user message. The blocks that `is_data` picks become their JSON
/// text, since in a user message an API would act on them.
pub(crate) fn disown_result(content: &mut Content, is_data: impl Fn(&Json) -> bool) {
    if let Content::Parts(parts) = content {
        for part in parts {
            if let Part::Other(json) = part
                && is_data(json)
            {
                *part = Passage::from(Text::from(json.readable())).into();
            }
        }
    }
    ce_slots::disown(content);
}
