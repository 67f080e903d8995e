//! Choosing what to mask and drop, with no stored state.
//!
//! The walk replays the conversation from its start and cuts wherever the running total crosses
//! the limit. The next call replays the same history and so makes the same cuts.

use std::collections::VecDeque;
use std::ops::Range;

use ce_core::{Message, Place, Role, Text};
use foldhash::HashSet;

use super::clip::is_result;
use super::ledger::Ledger;
use crate::calls::Function;
use crate::cleanup::has_content;

/// Masks and drops, and returns the newest group, which it leaves alone.
pub(super) fn cut(ledger: &mut Ledger<'_, '_>, limit: usize, keep_tools: &[Text]) -> Range<usize> {
    let keep_tools: HashSet<&str> = keep_tools.iter().map(Text::as_str).collect();
    let groups = groups(ledger.messages());
    let newest_summary =
        ledger.messages().iter().rposition(|m| m.trace.stored_role == Role::CompressedGroup);
    let first_user = ledger.messages().iter().position(|m| m.is_from_user() && has_content(m));
    let volatile: Vec<usize> = (0..ledger.len()).map(|at| ledger.volatile_tokens(at)).collect();

    let mut walk = Walk::new(ledger, limit, volatile.iter().sum());
    let mut newest = 0..0;
    // The newest group, if cuts may reach it once there is a newer one.
    let mut next_to_retire = None;
    for group in groups {
        let tokens: usize =
            group.clone().map(|at| walk.ledger.tokens(at).saturating_sub(volatile[at])).sum();
        walk.ahead = walk.ahead.saturating_sub(tokens);
        let first = &walk.ledger.messages()[group.start];
        // Cleanup will remove it, so it must not take the place of the current turn or newest step.
        if group.len() == 1 && !has_content(first) {
            continue;
        }
        let is_injected = first.role == Role::User && first.trace.index.is_none();
        let is_fixed = first.role == Role::System
            || is_injected
            || first.trace.place == Place::Tail
            || [newest_summary, first_user].contains(&Some(group.start));
        let is_from_user = first.is_from_user();
        if is_from_user {
            walk.begin_turn(group.start);
        }
        if !is_fixed || is_from_user {
            if let Some(older) = next_to_retire {
                walk.retire(older, &keep_tools);
            }
            next_to_retire = (!is_fixed).then(|| group.clone());
            newest = group;
        }
        if is_fixed {
            walk.fixed += tokens;
        }
        walk.cut_if_over();
    }
    walk.cut_if_over();
    newest
}

/// Each message that is not a result, with the results after it.
fn groups(messages: &[Message]) -> Vec<Range<usize>> {
    // A result that is sent as a user message still belongs to its step.
    let continues = |previous: &Message, next: &Message| {
        let follows_step = is_result(previous) || previous.trace.stored_role == Role::Assistant;
        next.role == Role::Tool || (is_result(next) && follows_step)
    };
    let mut end = 0;
    let range = |chunk: &[Message]| {
        end += chunk.len();
        end - chunk.len()..end
    };
    messages.chunk_by(continues).map(range).collect()
}

struct Walk<'l, 'a, 'c> {
    ledger: &'l mut Ledger<'a, 'c>,
    limit: usize,
    /// The stable tokens of the messages that the walk has not reached.
    ahead: usize,
    /// The tokens of text that changes from call to call, and the room that is left for it.
    volatile: usize,
    allowance: usize,
    /// The tokens so far that can never be cut.
    fixed: usize,
    maskable: VecDeque<usize>,
    droppable: VecDeque<Range<usize>>,
    current_user: Option<usize>,
    /// The current user message, once a cut has passed over it.
    spared: Option<Range<usize>>,
}

impl<'l, 'a, 'c> Walk<'l, 'a, 'c> {
    fn new(ledger: &'l mut Ledger<'a, 'c>, limit: usize, volatile: usize) -> Self {
        // The room is rounded up coarsely, so that a tail that grows or shrinks rarely moves a cut.
        let unit = (limit / 10).max(1);
        let allowance = volatile.max(1).next_multiple_of(unit);
        let messages: usize = (0..ledger.len()).map(|at| ledger.tokens(at)).sum();
        Self {
            limit,
            ahead: messages.saturating_sub(volatile),
            volatile,
            allowance,
            fixed: ledger.total() - messages + allowance,
            maskable: VecDeque::new(),
            droppable: VecDeque::new(),
            current_user: None,
            spared: None,
            ledger,
        }
    }

    /// The size that the prompt had when the conversation was at this point.
    fn running(&self) -> usize {
        (self.ledger.total() + self.allowance).saturating_sub(self.ahead + self.volatile)
    }

    fn begin_turn(&mut self, user: usize) {
        self.current_user = Some(user);
        if let Some(spared) = self.spared.take() {
            self.droppable.push_front(spared);
        }
    }

    /// Lets cuts reach a group that is no longer the newest.
    fn retire(&mut self, group: Range<usize>, keep_tools: &HashSet<&str>) {
        let messages = &self.ledger.messages()[group.clone()];
        for (offset, message) in
            messages.iter().enumerate().filter(|(_, message)| is_result(message))
        {
            let call = offset.checked_sub(1).and_then(|index| messages[0].calls.get(index));
            let function = call.map_or(Function::of_result(message), Function::of_call);
            if !function.activates() && !function.is_in(keep_tools) {
                self.maskable.push_back(group.start + offset);
            }
        }
        self.droppable.push_back(group);
    }

    fn cut_if_over(&mut self) {
        if self.running() <= self.limit {
            return;
        }
        // With the room for changing text, which is rarely all used, this leaves about 60% of the
        // limit. If little can be cut at all, it cuts half of what can.
        let goal = (self.limit / 20 * 13).max(self.limit.midpoint(self.fixed.min(self.limit)));
        while self.running() > goal
            && let Some(result) = self.maskable.pop_front()
        {
            self.ledger.mask(result);
        }
        // Masking was enough if it made room for more than a step or two.
        if self.running() <= goal.midpoint(self.limit) {
            return;
        }
        while self.running() > goal
            && let Some(group) = self.droppable.pop_front()
        {
            if Some(group.start) == self.current_user {
                self.spared = Some(group);
            } else {
                group.for_each(|at| self.ledger.drop_message(at));
            }
        }
    }
}
