//! Sending a summary in place of what it covers.

use ce_core::{Context, Message, Role, Text};
use foldhash::HashSet;

use super::groups::{Group, Standing, groups};
use crate::function::{Function, has_activated};
use crate::summaries::summary_note;

/// Whether a group is part of the conversation, and so counts among those that a summary keeps.
pub(super) fn is_history(group: &Group, messages: &[Message]) -> bool {
    let first = &messages[group.range.start];
    group.standing != Standing::Injected && first.role != Role::System
}

/// The activations that outlast a summary: the newest of each skill.
#[derive(Default)]
pub(super) struct Activations(HashSet<Text>);

impl Activations {
    /// It must be asked of every group, newest first. It goes by what came back, since a model can
    /// spell the same call in any number of ways.
    pub(super) fn stays(&mut self, group: &Group, messages: &[Message]) -> bool {
        let step = &messages[group.range.clone()];
        let pairs = step[0].calls.iter().zip(&step[1..]);
        let activated =
            pairs.filter(|(call, result)| has_activated(Function::of_call(call), result));
        activated.filter(|(_, result)| self.0.insert(result.content.to_text())).count() > 0
    }
}

/// Puts the engine's summary in place of what it covers. After it come pinned messages, activated
/// skills, the question and the newest steps. The messages must be flat and paired.
pub fn apply_summary(context: &mut Context<'_>) {
    let mut summaries = context.messages.iter().enumerate().rev();
    let Some((at, note)) = summaries.find_map(|(at, it)| Some((at, summary_note(it)?))) else {
        return;
    };
    let covered = &context.messages[..at];
    let (mut stays, mut left, mut has_question) = (vec![false; at], note.kept, false);
    let mut activations = Activations::default();
    for group in groups(covered, &HashSet::default()).into_iter().rev() {
        let (is_history, is_skill) =
            (is_history(&group, covered), activations.stays(&group, covered));
        let is_question = group.is_question && !std::mem::replace(&mut has_question, true);
        stays[group.range].fill(
            !is_history || left > 0 || is_question || is_skill || group.standing == Standing::Fixed,
        );
        left -= usize::from(is_history && left > 0);
    }
    let start =
        covered.iter().take_while(|it| it.role == Role::System || it.trace.index.is_none()).count();
    context.metadata.set("summarised", stays.iter().filter(|&&stays| !stays).count());
    context.messages[start..=at].rotate_right(1);
    stays.insert(start, true);
    let mut stays = stays.into_iter();
    context.messages.retain(|_| stays.next().unwrap_or(true));
}
