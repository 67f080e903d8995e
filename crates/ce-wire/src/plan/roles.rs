//! Putting a plan's roles in an order that the target takes.

use ce_core::{RepairKind, Role, Text};

use super::{Block, Entry, Origin, Plan, words};
use crate::media::Kind;
use crate::profile::{AfterResults, LateSystem};

impl Plan<'_> {
    /// Turns late system messages into the user's, and adds bridging turns, where the target needs it.
    pub(super) fn settle_roles(&mut self) {
        let rules = &self.rules.profile.turns;
        let leading = self.split_system().0.len();
        if rules.late_system != LateSystem::Stays {
            self.demote_system(leading);
        }
        let needs_bridge = |at: usize| self.bridge_before(at, leading);
        let bridges: Vec<_> =
            (leading..self.entries.len()).filter_map(|at| Some((at, needs_bridge(at)?))).collect();
        if !bridges.is_empty() {
            let mut bridges = bridges.into_iter().peekable();
            for (index, entry) in std::mem::take(&mut self.entries).into_iter().enumerate() {
                if let Some((_, role)) = bridges.next_if(|&(at, _)| at == index) {
                    self.add_bridge(role);
                }
                self.entries.push(entry);
            }
        }
        let can_end = |last: &Entry<'_>| {
            !rules.user_at_both_ends || last.paused || matches!(last.role, Role::User | Role::Tool)
        };
        if !self.entries.last().is_some_and(can_end) {
            self.add_bridge(Role::User);
        }
    }

    fn demote_system(&mut self, leading: usize) {
        let may_stay = self.rules.profile.turns.late_system != LateSystem::BecomesUser;
        let mut at = leading;
        while at < self.entries.len() {
            let run = self.entries[at..].iter().take_while(|e| e.role == Role::System).count();
            let role = |index: usize| self.entries.get(index).map(|entry| entry.role);
            let stays = run == 0
                || may_stay
                    && (role(at - 1), role(at + run)) == (Some(Role::User), Some(Role::Assistant));
            for index in (at..at + run).filter(|_| !stays) {
                self.entries[index].role = Role::User;
                let detail = "a later system message is sent as the user's";
                self.report(RepairKind::LateSystem, &Text::EMPTY, detail);
            }
            at += run + 1;
        }
    }

    /// The role of the turn that must come before the entry at `at`.
    fn bridge_before(&self, at: usize, leading: usize) -> Option<Role> {
        let (profile, next) = (&self.rules.profile, &self.entries[at]);
        if at == leading {
            let opens_badly = profile.turns.user_at_both_ends && next.role == Role::Assistant;
            return opens_badly.then_some(Role::User);
        }
        let previous = &self.entries[at - 1];
        match (previous.role, next.role) {
            (Role::Tool, Role::User) => match profile.turns.after_results {
                AfterResults::Nothing => false,
                AfterResults::Bridge => true,
                AfterResults::BridgeBeforeFiles => self.entries[at..]
                    .iter()
                    .take_while(|entry| entry.role == Role::User)
                    .flat_map(|entry| self.blocks(entry))
                    .any(|block| block.media().is_some_and(|media| media.kind == Kind::File)),
            }
            .then_some(Role::Assistant),
            // This bridge is what the model was answering.
            (Role::Assistant, Role::Assistant) => (profile.reasoning.opens_turn
                && !previous.paused
                && self.blocks(next).iter().any(|block| block.thought().is_some()))
            .then_some(Role::User),
            _ => None,
        }
    }

    fn add_bridge(&mut self, role: Role) {
        let (text, detail) = match role {
            Role::Assistant => {
                (words::ASSISTANT_BRIDGE, "a short assistant turn is added after a result")
            }
            _ => (words::USER_BRIDGE, "a short user turn is added where the target needs one"),
        };
        self.blocks.push(Block::made(text));
        self.close(role, Origin::Bridge, self.blocks.len() - 1);
        self.report(RepairKind::BridgingTurn, &Text::EMPTY, Text::from_static(detail));
    }
}
