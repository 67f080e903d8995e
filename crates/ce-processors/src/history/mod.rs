//! Keeping the newest part of a history.

mod groups;
mod leftovers;

use ce_core::{Context, Layout, Message, RepairKind, Role, Text};
use foldhash::HashSet;

use crate::summaries::summary_note;

/// Removes what failed replies left behind, then keeps the last `count` groups of messages.
///
/// Leading system messages, pins, the engine's summary and the current turn always stay. In the
/// cache layout the window moves `count` groups at a time, so it holds at least that many and fewer
/// than twice that.
pub fn truncate_history(context: &mut Context<'_>, count: Option<usize>) {
    leftovers::remove(&mut context.messages, &mut context.metadata.repairs);
    let before = context.messages.len();
    if let Some(count) = count.filter(|&count| count < before) {
        keep_last(&mut context.messages, count, context.layout);
    }
    let removed = before - context.messages.len();
    if removed > 0 {
        let detail = format!("left out the {removed} oldest messages for the history limit");
        context.repair(RepairKind::HistoryTruncated, &Text::EMPTY, detail);
    }
    context.metadata.set("historyTruncated", removed);
    context.metadata.set("finalMessageCount", context.messages.len());
}

fn keep_last(messages: &mut Vec<Message>, count: usize, layout: Layout) {
    let leading = messages.iter().take_while(|message| message.role == Role::System).count();
    let history = &messages[leading..];
    let groups = groups::assign(history);
    let current_turn = history.iter().rposition(|message| {
        message.is_from_user() && (!message.content.is_empty() || message.attachments.is_some())
    });
    // With no user message, the newest group stands for the current turn.
    let count = count.max(usize::from(current_turn.is_none()));

    let mut starts = groups.clone();
    starts.sort_unstable();
    starts.dedup();
    let excess = starts.len().saturating_sub(count);
    let dropped = match layout {
        Layout::Cache if count > 0 => excess - excess % count,
        Layout::Cache | Layout::Classic => excess,
    };
    let first_kept = starts.get(dropped).copied().unwrap_or(usize::MAX);
    let current_turn = current_turn.unwrap_or(usize::MAX);

    let pins = history
        .iter()
        .zip(&groups)
        .filter(|(message, _)| message.holds_a_pin() || summary_note(message).is_some());
    let pinned: HashSet<usize> = pins.map(|(_, &group)| group).collect();
    let kept = groups.iter().enumerate();
    let kept = kept
        .map(|(at, group)| *group >= first_kept || at >= current_turn || pinned.contains(group));
    let mut kept = std::iter::repeat_n(true, leading).chain(kept);
    messages.retain(|_| kept.next().unwrap_or(true));
}
