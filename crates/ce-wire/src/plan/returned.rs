//! Which of an assistant message's reasoning, signatures and opaque blocks a target gets back.

use ce_core::{Json, Part, Text};

use super::Said;
use crate::object::{Object, name_of};
use crate::replay::{Item, Replay, Thought};
use crate::rules::Rules;

/// What goes back.
#[derive(Default)]
pub(super) struct Returned {
    /// The blocks that the target takes, in place among the text and the calls. What the list does
    /// not place comes after it.
    pub(super) items: Vec<Item>,
    /// Whether the model that is asked can read what this message's author issued.
    pub(super) is_own: bool,
    /// A part's signature, stored without its place.
    pub(super) loose_signature: Text,
    /// The digest of what a signature is bound to.
    pub(super) prefix: Text,
    pub(super) other_members: Option<Json>,
    pub(super) resume: Option<Json>,
    pub(super) paused: bool,
    pub(super) left: Left,
}

/// What stays behind.
#[derive(Default)]
pub(super) struct Left {
    pub(super) reasoning: bool,
    /// Whether that may have been signed by this target.
    pub(super) gap: bool,
    /// The names of the blocks that only their issuer can read.
    pub(super) blocks: Vec<Text>,
}

impl Returned {
    pub(super) fn new(said: &Said<'_>, rules: &Rules) -> Self {
        let reasoning = &rules.profile.reasoning;
        let thoughts = stored_thoughts(said);
        let (mut replay, is_own, is_from_this_model) = match said.replay.map(Replay::read) {
            None if thoughts.is_empty() && !reasoning.signs_calls => {
                return Self::default();
            }
            None => (Replay::default(), rules.may_have_issued(said.model), false),
            Some(None) => {
                let left = Left { reasoning: true, gap: true, blocks: Vec::new() };
                return Self { left, ..Self::default() };
            }
            Some(Some((issuer, replay))) => {
                let author = replay.model.or(said.model);
                let is_own = issuer == rules.target && rules.reads_replies_of(author);
                let is_from_this_model =
                    is_own && (*author == rules.model_name || author.is_empty());
                (replay, is_own, is_from_this_model)
            }
        };
        if said.is_old {
            replay.make_old();
        }
        let has_places = replay.items.iter().any(|item| !matches!(item, Item::Thought(_)));
        let signs_parts = is_own && !has_places && rules.target.api().signs_parts;
        let mut items = if replay.items.is_empty() { thoughts } else { replay.items };
        let (mut left, mut loose_signature) = (Left::default(), Text::EMPTY);
        items.retain_mut(|item| match item {
            Item::Thought(thought) if signs_parts && thought.is_signed() => {
                left.reasoning |= !loose_signature.is_empty();
                loose_signature = thought.signature.clone();
                false
            }
            Item::Thought(thought) => {
                thought.field = replay.field.clone();
                thought.is_from_this_model = is_from_this_model;
                let returns = is_own && (reasoning.takes)(thought);
                left.reasoning |= !returns;
                returns
            }
            Item::Opaque(opaque) if !(is_own && opaque.block.is_object()) => {
                left.blocks.push(name_of(&opaque.block));
                false
            }
            Item::Text(span) if !is_own => {
                left.reasoning |= !span.signature.is_empty();
                left.blocks.extend(span.citations.first().map(|_| "citations".into()));
                false
            }
            _ => is_own,
        });
        left.blocks.extend(replay.other_members.take_if(|_| !is_own).as_ref().map(name_of));
        let Replay { prefix, other_members, resume, paused, .. } = replay;
        let (resume, paused) = (resume.filter(|_| is_own), paused && is_own);
        Self { items, is_own, loose_signature, prefix, other_members, resume, paused, left }
    }

    /// How many of the message's media parts this API made.
    pub(super) fn own_media(&self) -> usize {
        self.items.iter().filter(|item| matches!(item, Item::Media(_))).count()
    }
}

/// The thoughts among the parts, else the one of `reasoning`, which repeats them.
fn stored_thoughts(said: &Said<'_>) -> Vec<Item> {
    let in_parts = said.content.parts().iter().filter_map(thought_in);
    let mut items: Vec<_> = in_parts.map(Item::Thought).collect();
    if let Some(reasoning) = said.reasoning.filter(|r| items.is_empty() && !r.is_blank()) {
        items.push(Item::Thought(Thought::new(reasoning.text(), &reasoning.signature)));
    }
    items
}

/// The reasoning that a part holds.
pub(super) fn thought_in(part: &Part) -> Option<Thought> {
    match part {
        Part::Thinking { thinking, signature } => Some(Thought::new(thinking, signature)),
        Part::Other(json) => Some(Object::of(json))
            .filter(|block| block.kind() == "redacted_thinking")
            .map(|block| Thought::redacted(block.text("data"))),
        _ => None,
    }
}
