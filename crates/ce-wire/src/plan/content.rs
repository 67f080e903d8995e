//! Adding a message's text and media to a plan.

use ce_core::{Content, Part, Passage, RepairKind, Role, Text};

use super::returned::thought_in;
use super::{Plan, PlannedBlock, Provenance, Said, Words, fillers};
use crate::import::ForeignBlock;
use crate::media::{Media, MediaKind, Source};
use crate::names::{is_participant_name, made_name};
use crate::object::Object;
use crate::replay::{Opaque, TextBlock};

/// What the target gets back of an assistant's own parts.
#[derive(Default)]
pub(super) struct Own {
    pub(super) signatures: bool,
    /// How many media parts, from the first on.
    pub(super) media: usize,
}

impl<'a> Plan<'a> {
    pub(super) fn add_message(&mut self, said: &Said<'a>, origin: Provenance) {
        let start = self.blocks.len();
        self.add_content(said, Own::default());
        if self.blocks.len() == start {
            return self.report_empty(said);
        }
        if origin == Provenance::History {
            self.resume = None;
        }
        let blocks = &self.blocks[start..];
        if self.rules.profile.turns.files_need_text
            && blocks
                .iter()
                .filter_map(PlannedBlock::media)
                .any(|media| media.kind == MediaKind::File)
            && blocks.iter().all(|block| block.words().is_none())
        {
            self.blocks.push(PlannedBlock::made(fillers::ATTACHED));
            self.report(RepairKind::BridgingTurn, said.id, "a file is given a word of text");
        }
        let name = self.participant(said);
        self.close(said.role, origin, start).name = name;
    }

    pub(super) fn report_empty(&mut self, said: &Said<'_>) {
        let detail = "a message with nothing to send is left out";
        self.report(RepairKind::EmptyMessage, said.id, Text::from_static(detail));
    }

    pub(super) fn participant(&mut self, said: &Said<'_>) -> Option<Text> {
        let name = said.name.non_empty()?;
        if !self.rules.profile.turns.participant_names {
            let detail = format!("the target has no place for the name `{name}`");
            self.report(RepairKind::NameDropped, said.id, detail);
            return None;
        }
        if is_participant_name(name) {
            return Some(name.clone());
        }
        let made = made_name(name, 0);
        let detail = format!("the name `{name}` is sent as `{made}`");
        self.report(RepairKind::NameRewritten, said.id, detail);
        Some(made)
    }

    /// Adds a message's text and media. It gives what a result cannot hold.
    pub(super) fn add_content(&mut self, said: &Said<'a>, mut own: Own) -> Vec<PlannedBlock<'a>> {
        let mut later = Vec::new();
        if let Content::Text(passage) = said.content {
            self.add_text(passage, None, said);
        }
        for part in said.content.parts() {
            let signature = match part {
                Part::Text { signature, .. } | Part::Image { signature, .. } => {
                    self.returned_signature(signature, own.signatures, said)
                }
                _ => None,
            };
            if let Some(passage) = part.passage() {
                self.add_text(passage, signature, said);
            } else if let Some(media) = Media::of(part) {
                let is_own = own.media > 0;
                own.media -= usize::from(is_own);
                later.extend(self.add_media(Media { signature, ..media }, is_own, said));
            } else if thought_in(part).is_none() {
                later.extend(self.add_other(part, said));
            } else if said.role != Role::Assistant {
                let detail = "only the assistant can have reasoning";
                self.report(RepairKind::ReasoningDropped, said.id, detail);
            }
        }
        later
    }

    fn add_text(&mut self, passage: &'a Passage, signature: Option<Text>, said: &Said<'_>) {
        if !passage.is_blank() || signature.is_some() {
            let span = signature.map(|signature| TextBlock::signed(signature).into());
            self.blocks.push(PlannedBlock::Text(Words::Stored(passage), span));
        } else if !passage.is_empty() {
            self.report(RepairKind::BlankText, said.id, "text of only whitespace is left out");
        }
    }

    fn add_media(
        &mut self,
        media: Media,
        is_own: bool,
        said: &Said<'_>,
    ) -> Option<PlannedBlock<'a>> {
        let rules = &self.rules.profile.media;
        let has_place = match said.role {
            Role::System => false,
            Role::Assistant => is_own || rules.from_assistant,
            _ => true,
        };
        let model = &self.rules.model;
        let is_taken =
            has_place && (rules.takes)(&media) && (is_own || !media.is_refused_by(model));
        let fits = said.role != Role::Tool
            || !said.only_text && (rules.fits_in_result)(&media, said.is_error);
        if !is_taken {
            self.add_in_words(&media, said);
        } else if media.is_too_large_for(model) {
            self.add_note(media.note(Media::OVER_LIMIT), said);
        } else if fits {
            self.blocks.push(PlannedBlock::Media(media.into()));
        } else {
            return Some(PlannedBlock::Media(media.into()));
        }
        None
    }

    /// Adds the words of a text file, or else a note.
    fn add_in_words(&mut self, media: &Media, said: &Said<'_>) {
        let Some(text) = media.text() else {
            return self.add_note(media.note(Media::NOT_TAKEN), said);
        };
        let text = format!("File {}:\n{text}", media.filename()).into();
        self.blocks.push(PlannedBlock::made(ce_slots::guard(&text, &[])));
        self.report(RepairKind::FileInlined, said.id, "a text file is sent as text");
    }

    /// A part of no type of ours, which an API may know. It gives what a result cannot hold.
    fn add_other(&mut self, part: &Part, said: &Said<'_>) -> Vec<PlannedBlock<'a>> {
        let Part::Other(json) = part else { return Vec::new() };
        let members = Object::of(json);
        let (own, nearest) = match ForeignBlock::read(&members) {
            Some(kept) => {
                let nearest = kept.nearest();
                let media = nearest.iter().find_map(Media::of).map(Box::new);
                let is_sound = |media: &Media| {
                    let is_taken =
                        media.source == Source::Link || (self.rules.profile.media.takes)(media);
                    is_taken && !media.is_too_large_for(&self.rules.model)
                };
                let goes =
                    kept.target == self.rules.target && media.as_deref().is_none_or(is_sound);
                (goes.then(|| Opaque { media, ..Opaque::new(kept.block) }), nearest)
            }
            None if matches!(said.role, Role::User | Role::Tool) => {
                ((self.rules.target.api().own_part)(&members), Vec::new())
            }
            None => (None, Vec::new()),
        };
        if let Some(opaque) = own {
            if said.only_text && opaque.answers.is_empty() {
                return vec![PlannedBlock::Opaque(opaque.into(), None)];
            }
            self.has_unfinished |= !opaque.answers.is_empty();
            self.blocks.push(PlannedBlock::Opaque(opaque.into(), None));
            return Vec::new();
        }
        let (start, mut later) = (self.blocks.len(), Vec::new());
        for part in &nearest {
            let text = part.passage().filter(|text| !text.is_blank());
            self.blocks
                .extend(text.map(|text| PlannedBlock::made(ce_slots::guard(&text.to_text(), &[]))));
            later.extend(Media::of(part).and_then(|media| self.add_media(media, false, said)));
        }
        if self.blocks.len() == start && later.is_empty() {
            self.add_note("[unsupported content omitted]".into(), said);
        }
        later
    }

    fn add_note(&mut self, note: Text, said: &Said<'_>) {
        self.report(RepairKind::MediaOmitted, said.id, &note);
        self.blocks.push(PlannedBlock::made(note));
    }

    pub(super) fn returned_signature(
        &mut self,
        stored: &Text,
        keep: bool,
        said: &Said<'_>,
    ) -> Option<Text> {
        let signature = stored.non_empty()?;
        if !keep {
            let detail = Text::from_static("a signature goes back only to its issuer");
            self.report(RepairKind::SignatureDropped, said.id, detail);
        }
        keep.then(|| signature.clone())
    }
}
