//! Putting a plan's roles in an order that the target takes.

use ce_core::{RepairKind, Role, Text};

use super::{Entry, Plan, PlannedBlock, Provenance, fillers};
use crate::media::MediaKind;
use crate::object::name_of;
use crate::profile::{AfterResults, LateSystem};

impl Plan<'_> {
    /// Turns late system messages into the user's, and adds bridging turns, where the target needs it.
    pub(super) fn settle_roles(&mut self) {
        let rules = &self.rules.profile.turns;
        let leading = self.split_system().0.len();
        if rules.late_system != LateSystem::Stays {
            self.demote_system(leading);
        }
        if rules.alternates {
            self.join_neighbours();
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
            let is_late_system = last.role == Role::System && self.entries.len() > leading;
            !rules.user_at_both_ends
                || last.paused
                || is_late_system
                || matches!(last.role, Role::User | Role::Tool)
        };
        if !self.entries.last().is_some_and(can_end) {
            self.add_bridge(Role::User);
        }
    }

    fn demote_system(&mut self, leading: usize) {
        let mut at = leading;
        while at < self.entries.len() {
            let run = self.entries[at..].iter().take_while(|e| e.role == Role::System).count();
            let role = |index: usize| self.entries.get(index).map(|entry| entry.role);
            let is_own =
                |entry: &Entry<'_>| self.blocks(entry).iter().any(|it| it.opaque().is_some());
            let stays = run == 0
                || match (self.rules.profile.turns.late_system, role(at - 1), role(at + run)) {
                    (
                        LateSystem::StaysBetweenUserAndAssistant,
                        Some(Role::User),
                        Some(Role::Assistant),
                    ) => true,
                    (
                        LateSystem::StaysIfItMust,
                        Some(Role::User | Role::Tool),
                        Some(Role::Assistant) | None,
                    ) => self.entries[at..at + run].iter().any(is_own),
                    _ => false,
                };
            for index in (at..at + run).filter(|_| !stays) {
                self.make_users(index);
            }
            at += run + 1;
        }
    }

    fn make_users(&mut self, index: usize) {
        self.entries[index].role = Role::User;
        self.report(
            RepairKind::LateSystem,
            &Text::EMPTY,
            "a later system message is sent as the user's",
        );
        for at in self.entries[index].blocks.clone() {
            let Some(opaque) = self.blocks[at].opaque() else { continue };
            let note = format!("[{} omitted]", name_of(&opaque.block));
            self.report(RepairKind::BlockDropped, &Text::EMPTY, note.clone());
            self.blocks[at] = PlannedBlock::made(note);
        }
    }

    /// Neighbours of one role become one message, and our own words after a result join it.
    fn join_neighbours(&mut self) {
        let (mut open, mut speaker) = (None, None);
        for index in 0..self.entries.len() {
            let entry = &self.entries[index];
            let joins = match (open, entry.role) {
                (Some(Role::System), Role::System) | (Some(Role::User), Role::User) => true,
                (Some(Role::Tool), Role::User) => {
                    entry.origin != Provenance::History
                        && self.blocks(entry).iter().all(|it| it.words().is_some())
                }
                _ => false,
            };
            // A message has one name, so another speaker's starts a message.
            let joins = joins
                && (entry.role == Role::System || entry.name.is_none() || entry.name == speaker);
            if !joins {
                (open, speaker) = (Some(entry.role), entry.name.clone());
            }
            self.entries[index].joins = joins;
        }
    }

    /// The role of the turn that must come before the entry at `at`.
    fn bridge_before(&self, at: usize, leading: usize) -> Option<Role> {
        let (profile, next) = (&self.rules.profile, &self.entries[at]);
        if at == leading {
            let opens_badly = profile.turns.user_at_both_ends && next.role == Role::Assistant;
            return opens_badly.then_some(Role::User);
        }
        if next.joins {
            return None;
        }
        let previous = self.entries[..at].iter().rfind(|entry| !entry.joins)?;
        match (previous.role, next.role) {
            (Role::Tool, Role::User) => match profile.turns.after_results {
                AfterResults::Nothing => false,
                AfterResults::Bridge => true,
                AfterResults::BridgeBeforeFiles => self.entries[at..]
                    .iter()
                    .take_while(|entry| entry.role == Role::User)
                    .flat_map(|entry| self.blocks(entry))
                    .any(|block| block.media().is_some_and(|media| media.kind == MediaKind::File)),
            }
            .then_some(Role::Assistant),
            (Role::User, Role::User) => profile.turns.alternates.then_some(Role::Assistant),
            // This bridge is what the model was answering.
            (Role::Assistant, Role::Assistant) => (profile.turns.alternates
                || profile.reasoning.opens_turn
                    && !previous.paused
                    && self.blocks(next).iter().any(|block| block.thought().is_some()))
            .then_some(Role::User),
            _ => None,
        }
    }

    fn add_bridge(&mut self, role: Role) {
        let (text, detail) = match role {
            Role::Assistant => (
                fillers::ASSISTANT_BRIDGE,
                "a short assistant turn is added where the target needs one",
            ),
            _ => (fillers::USER_BRIDGE, "a short user turn is added where the target needs one"),
        };
        self.blocks.push(PlannedBlock::made(text));
        self.close(role, Provenance::Bridge, self.blocks.len() - 1);
        self.report(RepairKind::BridgingTurn, &Text::EMPTY, Text::from_static(detail));
    }
}
