//! Turns that a provider left unfinished: paused ones, and its own calls that wait for an answer.

use ce_core::{RepairKind, Role, Text};
use foldhash::HashSet;
use indexmap::IndexMap;

use super::{Entry, Plan, PlannedBlock, Provenance};
use crate::apis::Pause;
use crate::object::{Object, name_of};

impl Plan<'_> {
    pub(super) fn settle_unfinished(&mut self) {
        if !self.has_unfinished {
            return;
        }
        self.place_paused_turns();
        let unpaired = self.pair_opaque_blocks();
        for index in 0..self.entries.len() {
            self.remove_blocks(index, |at, _| unpaired.contains(&at));
        }
        // From the end, since a turn goes on only if the next one is still there.
        let mut goes_on = true;
        for index in (0..self.entries.len()).rev() {
            let entry = &mut self.entries[index];
            entry.paused &= goes_on;
            if entry.role == Role::Assistant {
                self.trim_turn(index);
            }
            let entry = &self.entries[index];
            if !entry.blocks.is_empty() {
                goes_on = entry.role == Role::Assistant;
            }
        }
        self.entries.retain(|entry| !entry.blocks.is_empty());
    }

    /// A turn that is paused answered all that we add after the history, so it follows that.
    fn place_paused_turns(&mut self) {
        let is_history = |entry: &Entry<'_>| entry.origin == Provenance::History;
        let end = self.entries.iter().rposition(is_history).map_or(0, |last| last + 1);
        let paused = self.entries[..end].iter().rev().take_while(|entry| entry.paused).count();
        match self.rules.target.api().pause {
            Pause::GoesLast => return self.entries[end - paused..].rotate_left(paused),
            Pause::IsLeftOut if self.resume.is_some() => {
                drop(self.entries.drain(end - paused..end));
            }
            Pause::IsLeftOut | Pause::Never => {}
        }
        self.entries.iter_mut().for_each(|entry| entry.paused = false);
    }

    /// Gives the places of the blocks whose other half is missing.
    fn pair_opaque_blocks(&mut self) -> HashSet<usize> {
        let (mut asking, mut unpaired) = (IndexMap::new(), Vec::new());
        for (index, entry) in self.entries.iter().enumerate() {
            for at in entry.blocks.clone() {
                let Some(opaque) = self.blocks[at].opaque() else { continue };
                if let Some(id) = opaque.asks.non_empty() {
                    unpaired.extend(asking.insert(id.clone(), (index, at)).map(|(_, at)| at));
                } else if !opaque.answers.is_empty()
                    && asking.swap_remove(&opaque.answers).is_none()
                {
                    unpaired.push(at);
                }
            }
        }
        let running_from = self.running_from();
        for (id, (index, at)) in asking {
            let PlannedBlock::Opaque(opaque, answer) = &mut self.blocks[at] else { continue };
            let stand_in = (self.rules.target.api().stand_in_answer)(&Object::of(&opaque.block));
            if let Some(stand_in) = stand_in {
                *answer = Some(stand_in.into());
                let detail = format!("nothing answers `{id}`, so it is declined");
                self.report(RepairKind::MissingResult, &Text::EMPTY, detail);
            } else if index >= running_from {
                self.open.push(id);
            } else {
                unpaired.push(at);
            }
        }
        for &at in &unpaired {
            let name = self.blocks[at].opaque().map(|it| name_of(&it.block)).unwrap_or_default();
            let detail = format!("a `{name}` block is left out, since its other half is missing");
            self.report(RepairKind::BlockDropped, &Text::EMPTY, detail);
        }
        unpaired.into_iter().collect()
    }

    /// The first entry of the turn that the provider is still at, or else past the last.
    fn running_from(&self) -> usize {
        let has_ended = |entry: &Entry<'_>| match entry.role {
            Role::Assistant => {
                !entry.paused && self.blocks(entry).iter().all(|block| block.call().is_none())
            }
            role => role != Role::Tool && entry.origin == Provenance::History,
        };
        match self.rules.target.api().pause {
            Pause::GoesLast => self.entries.iter().rposition(has_ended).map_or(0, |at| at + 1),
            Pause::Never | Pause::IsLeftOut => self.entries.len(),
        }
    }

    /// Reasoning that leads to nothing is refused, and so is a turn of only a signature.
    pub(super) fn spoken_length(blocks: &[PlannedBlock<'_>], goes_on: bool) -> usize {
        if blocks.iter().all(PlannedBlock::is_silent) {
            return 0;
        }
        let trailing = blocks.iter().rev().take_while(|block| block.thought().is_some());
        blocks.len() - if goes_on { 0 } else { trailing.count() }
    }

    fn trim_turn(&mut self, index: usize) {
        let entry = &mut self.entries[index];
        let length = Self::spoken_length(&self.blocks[entry.blocks.clone()], entry.paused);
        if length < entry.blocks.len() {
            entry.blocks.end = entry.blocks.start + length;
            let detail = "reasoning that leads to nothing is left out";
            self.report(RepairKind::ReasoningDropped, &Text::EMPTY, detail);
        }
    }
}
