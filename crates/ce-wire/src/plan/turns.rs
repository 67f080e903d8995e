//! Adding turns to a plan, in an order of roles that the target takes.

use ce_core::{Content, Part, Passage, Place, Role, Speaker, Text, Turn};

use super::results::Ids;
use super::{Block, Entry, Origin, Plan, Words, words};
use crate::media::{Media, Placed};
use crate::names::{is_participant_name, made_name};
use crate::recall::thought_in;
use crate::{RenderError, Target};

pub(super) fn add_all<'a>(plan: &mut Plan<'a>, turns: &'a [Turn]) -> Result<(), RenderError> {
    let tail = turns.iter().rev().take_while(|turn| turn.trace.place == Place::Tail).count();
    let mut ids = Ids::new(turns, plan.rules.target);
    let mut rest = turns;
    while let [turn, after @ ..] = rest {
        rest = after;
        let origin = match turn.trace.place {
            _ if after.len() < tail => Origin::Tail,
            Place::History => Origin::History,
            Place::Preamble | Place::Added | Place::Tail => Origin::Added,
        };
        match &turn.speaker {
            Speaker::System | Speaker::User => plan.add_message(turn, origin),
            Speaker::Assistant(step) => {
                let is_result = |turn: &&Turn| matches!(turn.speaker, Speaker::Tool(_));
                let results;
                (results, rest) = after.split_at(after.iter().take_while(is_result).count());
                plan.add_step(turn, step, results, origin, &mut ids)?;
            }
            Speaker::Tool(answer) => return Err(RenderError::Unpaired(answer.call_id.to_string())),
        }
    }
    plan.settle_roles();
    Ok(())
}

impl<'a> Plan<'a> {
    fn add_message(&mut self, turn: &'a Turn, origin: Origin) {
        let start = self.blocks.len();
        self.add_content(turn, false, &mut Vec::new());
        if self.blocks.len() == start {
            return self.report_empty(turn);
        }
        let name = self.participant(turn);
        self.close(turn.speaker.role(), origin, start).name = name;
    }

    /// Makes an entry of the blocks from `start` on.
    pub(super) fn close(&mut self, role: Role, origin: Origin, start: usize) -> &mut Entry<'a> {
        let blocks = start..self.blocks.len();
        self.entries.push_mut(Entry {
            role,
            origin,
            name: None,
            answers: None,
            marked: false,
            blocks,
        })
    }

    pub(super) fn report_empty(&mut self, turn: &Turn) {
        self.report("empty_message", &turn.id, "a message with nothing to send is left out");
    }

    pub(super) fn participant(&mut self, turn: &Turn) -> Option<Text> {
        let name = turn.name.non_empty()?;
        if !self.rules.target.takes_participant_names() {
            self.report(
                "name_dropped",
                &turn.id,
                format!("the target has no place for the name `{name}`"),
            );
            return None;
        }
        if is_participant_name(name) {
            return Some(name.clone());
        }
        let made = made_name(name, 0);
        self.report("name_rewritten", &turn.id, format!("the name `{name}` is sent as `{made}`"));
        Some(made)
    }

    /// Adds a turn's text and media. Media that must wait for the step's last result goes to `later`.
    pub(super) fn add_content(&mut self, turn: &'a Turn, signed: bool, later: &mut Vec<Media>) {
        if let Content::Text(passage) = &turn.content {
            self.add_text(passage, None, turn);
        }
        let role = turn.speaker.role();
        let is_error = matches!(&turn.speaker, Speaker::Tool(answer) if answer.is_error);
        for part in turn.content.parts() {
            let signature = match part {
                Part::Text { signature, .. } | Part::Image { signature, .. } => {
                    self.returned_signature(signature, signed, turn)
                }
                _ => None,
            };
            if let Some(passage) = part.passage() {
                self.add_text(passage, signature, turn);
            } else if thought_in(part).is_none() {
                match Placed::of(part, role, is_error, &self.rules) {
                    Some(Placed::Here(media)) => {
                        self.blocks.push(Block::Media(media.into(), signature));
                    }
                    Some(Placed::AfterResults(media)) => later.push(media),
                    Some(Placed::Note(note)) => {
                        self.report("media_omitted", &turn.id, &note);
                        self.blocks.push(Block::made(note));
                    }
                    None => {}
                }
            } else if role != Role::Assistant {
                self.report("reasoning_dropped", &turn.id, "only the assistant can have reasoning");
            }
        }
    }

    fn add_text(&mut self, passage: &'a Passage, signature: Option<Text>, turn: &Turn) {
        if !passage.is_blank() || signature.is_some() {
            self.blocks.push(Block::Text(Words::Stored(passage), signature));
        } else if !passage.is_empty() {
            self.report("blank_text", &turn.id, "text of only whitespace is left out");
        }
    }

    pub(super) fn returned_signature(
        &mut self,
        stored: &Text,
        keep: bool,
        turn: &Turn,
    ) -> Option<Text> {
        let signature = stored.non_empty()?;
        if !keep {
            self.report("signature_dropped", &turn.id, "a signature goes back only to its issuer");
        }
        keep.then(|| signature.clone())
    }

    /// Turns late system messages into the user's, and adds bridging turns, where the target needs it.
    fn settle_roles(&mut self) {
        let target = self.rules.target;
        if !target.needs_user_at_both_ends() {
            if self.entries.is_empty() {
                self.add_bridge(Role::User);
            }
            return;
        }
        let leading = self.split_system().0.len();
        self.demote_system(leading);

        let follows = |pair: &[Entry<'_>]| self.bridge_between(pair[0].role, &pair[1]).is_some();
        let opens_badly = self.entries.first().is_some_and(|first| first.role == Role::Assistant);
        if opens_badly || self.entries.windows(2).any(follows) {
            for (index, entry) in std::mem::take(&mut self.entries).into_iter().enumerate() {
                let previous = self.entries.last().map_or(Role::System, |last| last.role);
                let is_kept_system = previous == Role::System && index > leading;
                if let Some(role) =
                    self.bridge_between(previous, &entry).filter(|_| !is_kept_system)
                {
                    self.add_bridge(role);
                }
                self.entries.push(entry);
            }
        }
        if !self.entries.last().is_some_and(|last| matches!(last.role, Role::User | Role::Tool)) {
            self.add_bridge(Role::User);
        }
    }

    fn demote_system(&mut self, leading: usize) {
        let mut at = leading;
        while at < self.entries.len() {
            let run = self.entries[at..].iter().take_while(|e| e.role == Role::System).count();
            let role = |index: usize| self.entries.get(index).map(|entry| entry.role);
            let stays = run == 0
                || self.rules.target == Target::Mistral
                    && (role(at - 1), role(at + run)) == (Some(Role::User), Some(Role::Assistant));
            for index in (at..at + run).filter(|_| !stays) {
                self.entries[index].role = Role::User;
                self.report(
                    "late_system",
                    &Text::EMPTY,
                    "a later system message is sent as the user's",
                );
            }
            at += run + 1;
        }
    }

    fn bridge_between(&self, previous: Role, next: &Entry<'_>) -> Option<Role> {
        match (previous, next.role, self.rules.target) {
            (Role::System, Role::Assistant, _) => Some(Role::User),
            (Role::Tool, Role::User, Target::Mistral) => Some(Role::Assistant),
            // Thinking must open its turn, and this bridge is what the model was answering.
            (Role::Assistant, Role::Assistant, Target::Anthropic) => self
                .blocks(next)
                .iter()
                .any(|block| block.thought().is_some())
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
        self.report("bridging_turn", &Text::EMPTY, detail);
    }
}
