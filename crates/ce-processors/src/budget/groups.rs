//! A history as the units that the budget cuts, and how each stands.

use std::ops::Range;

use ce_core::{Message, Place, Role};
use foldhash::HashSet;

use super::form::is_result;
use crate::emptiness::has_content;
use crate::function::{Function, has_activated};

/// A message that is not a result, with the results after it.
#[derive(Clone)]
pub(super) struct Group {
    pub(super) range: Range<usize>,
    pub(super) standing: Standing,
    /// Whether the user wrote it, so that it begins a turn.
    pub(super) is_question: bool,
}

impl Group {
    /// Whether a group of the past is one of the model's.
    pub(super) fn is_reply(&self) -> bool {
        !self.is_question && self.standing != Standing::Superseded
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// System text, and what is pinned. It is never cut.
    Fixed,
    /// Injected data.
    Injected,
    /// Old copies of injected blocks. Only the walk knows from when.
    Superseded,
    /// The first question and the newest summary, which outlast the turns after them.
    Opening,
    /// Any other message that has no result.
    Said,
    /// A step of a tool loop.
    Step,
    /// A step that activated a skill, or called one of `keepTools`.
    KeptStep,
}

pub(super) fn groups(messages: &[Message], keep_tools: &HashSet<&str>) -> Vec<Group> {
    let summary = messages.iter().rposition(|it| it.trace.stored_role == Role::CompressedGroup);
    let first_question = messages.iter().position(|it| it.is_from_user() && has_content(it));
    // A result that is sent as a user message still belongs to its step.
    let continues = |previous: &Message, next: &Message| {
        let follows_step = is_result(previous) || previous.trace.stored_role == Role::Assistant;
        next.role == Role::Tool || (is_result(next) && follows_step)
    };
    let mut end = 0;
    let group = |all: &[Message]| {
        let (start, first) = (end, &all[0]);
        end += all.len();
        let standing = if first.role == Role::System || all.iter().any(|it| it.pinned) {
            Standing::Fixed
        } else if first.role == Role::User && first.trace.index.is_none()
            || first.trace.place == Place::Tail
        {
            Standing::Injected
        } else if [summary, first_question].contains(&Some(start)) {
            Standing::Opening
        } else if (0..all.len()).any(|at| is_kept(all, at, keep_tools)) {
            Standing::KeptStep
        } else if all.iter().any(is_result) {
            Standing::Step
        } else {
            Standing::Said
        };
        // Cleanup removes an empty message, so it must not pass for the current question.
        (all.len() > 1 || has_content(first)).then(|| Group {
            range: start..end,
            standing,
            is_question: first.is_from_user(),
        })
    };
    messages.chunk_by(continues).filter_map(group).collect()
}

/// Whether a message of a step is a result that gets no old form.
pub(super) fn is_kept(step: &[Message], at: usize, keep_tools: &HashSet<&str>) -> bool {
    let call = at.checked_sub(1).and_then(|index| step[0].calls.get(index));
    let function = call.map_or(Function::of_result(&step[at]), Function::of_call);
    is_result(&step[at]) && (has_activated(function, &step[at]) || function.is_in(keep_tools))
}
