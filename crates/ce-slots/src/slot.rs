//! Where blocks go, in both layouts.

use std::cell::OnceCell;

use ce_core::{
    Content, Context, Layout, Message, Passage, Place, PlacedBlock, Repair, RepairKind, Role, Spot,
    Text,
};

use crate::append::append;
use crate::{Block, wrapper};

/// A place for a block. The fifth slot, every user message, is [`place_on_user`].
///
/// In the cache layout, a volatile block and any block for [`LastUser`](Self::LastUser) or for
/// the end goes into one wrapper in the tail instead. [`settle`](crate::settle) then moves it to
/// where an earlier call sent it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// Appended to the system message.
    System,
    /// In one shared `user` message before the first user message.
    BeforeFirstUser,
    /// In the wrapper on the last user message, or with none in the tail.
    LastUser,
    /// Appended to a final user message, which is made if need be.
    Tail,
    /// Its own `system` message, ahead of all others.
    BeforeSystem,
    /// In place of the system message's text, in both layouts.
    ReplaceSystem,
    /// Its own `system` message after the first user message, if there is one.
    AfterFirstUser,
    /// Its own `user` message after the last user message, or with none at the end.
    AfterLastUser,
    /// Its own `system` message at the end.
    SystemAtEnd,
    /// Its own `user` message at the end.
    UserAtEnd,
}

impl Slot {
    fn moves_with_the_conversation(self) -> bool {
        matches!(
            self,
            Self::LastUser | Self::AfterLastUser | Self::Tail | Self::SystemAtEnd | Self::UserAtEnd
        )
    }
}

/// Puts a block in its slot, as the work of the running step, and counts it under
/// `metadata.injected`. A blank block changes nothing.
pub fn place(context: &mut Context<'_>, slot: Slot, block: Block) {
    place_with(context, slot, block, &Found::default());
}

/// Does what [`place`] does for each block that there is, with one search of the history for them
/// all. With none, the running step was idle.
pub fn place_all(
    context: &mut Context<'_>,
    blocks: impl IntoIterator<Item = (Slot, Option<Block>)>,
) {
    let (mut found, mut is_idle) = (Found::default(), true);
    for (slot, block) in blocks.into_iter().filter_map(|(slot, block)| Some((slot, block?))) {
        if found.among != context.messages.len() {
            found = Found { among: context.messages.len(), ..Found::default() };
        }
        place_with(context, slot, block, &found);
        is_idle = false;
    }
    if is_idle {
        context.idle();
    }
}

/// The places that take a search. They hold until a message is added.
#[derive(Default)]
struct Found {
    /// How many messages there were.
    among: usize,
    preamble: OnceCell<usize>,
    last_user: OnceCell<Option<usize>>,
}

fn place_with(context: &mut Context<'_>, slot: Slot, block: Block, found: &Found) {
    if block.is_blank() {
        return;
    }
    let step = context.step();
    let block = if slot.moves_with_the_conversation() { block.volatile() } else { block };
    let to_tail = context.layout == Layout::Cache && block.is_volatile();
    let id = track(context, slot, &block);
    let mut text = block.into_passage(step);
    text.segments_mut().iter_mut().for_each(|segment| segment.block = id);
    let own = |role, text: Passage, place| Message::new(role, text).made_by(step, place);
    let messages = &mut context.messages;
    match slot {
        Slot::ReplaceSystem => {
            let system = system_message(messages, step);
            let old = std::mem::replace(&mut system.content, text.into());
            let mut origins: Vec<_> =
                old.passages().flat_map(Passage::segments).map(|it| it.origin).collect();
            origins.dedup();
            let repair = |detail| Repair::new(RepairKind::TextReplaced, &system.id, detail);
            if system.trace.index.is_some() {
                context
                    .metadata
                    .repairs
                    .push(repair("replaced the stored system message".to_owned()));
            } else if !old.is_blank() {
                let detail = format!("replaced the system text of {}", origins.join(", "));
                context.metadata.repairs.push(repair(detail).asked_for());
            }
        }
        _ if to_tail => wrapper::add(&mut tail(messages, step).content, text),
        Slot::System => append(&mut system_message(messages, step).content, text),
        Slot::BeforeFirstUser => append(&mut preamble(messages, step, found).content, text),
        Slot::LastUser => {
            match *found.last_user.get_or_init(|| messages.iter().rposition(Message::is_from_user))
            {
                Some(last) => wrapper::add(&mut messages[last].content, text),
                None => wrapper::add(&mut tail(messages, step).content, text),
            }
        }
        Slot::Tail => match messages.last_mut().filter(|message| message.is_from_user()) {
            Some(message) => append(&mut message.content, text),
            None => append(&mut tail(messages, step).content, text),
        },
        Slot::BeforeSystem => {
            messages.insert(after_own_system(messages), own(Role::System, text, Place::Added));
        }
        Slot::AfterFirstUser => {
            let Some(first) = messages.iter().position(Message::is_from_user) else {
                let detail = format!("the block of {step} has no user message to follow");
                return context.repair(RepairKind::BlockDropped, &Text::EMPTY, detail);
            };
            messages.insert(first + 1, own(Role::System, text, Place::Added));
        }
        Slot::AfterLastUser => match messages.iter().rposition(Message::is_from_user) {
            Some(last) => messages.insert(last + 1, own(Role::User, text, Place::Added)),
            None => messages.push(own(Role::User, text, Place::Tail)),
        },
        Slot::SystemAtEnd => messages.push(own(Role::System, text, Place::Tail)),
        Slot::UserAtEnd => messages.push(own(Role::User, text, Place::Tail)),
    }
    count_injected(context, 1);
}

/// Gives a block the number by which [`settle`](crate::settle) finds it, or 0 if it never moves.
fn track(context: &mut Context<'_>, slot: Slot, block: &Block) -> u32 {
    let (spot, mark) = match slot {
        _ if context.layout != Layout::Cache || slot == Slot::ReplaceSystem => return 0,
        _ if block.is_for_turn || slot == Slot::AfterLastUser => (Spot::Question, "?"),
        _ if block.is_volatile() => (Spot::Tail, ""),
        Slot::BeforeFirstUser | Slot::AfterFirstUser => (Spot::Home, "^"),
        _ => return 0,
    };
    let key =
        [context.step(), mark, if block.name.is_empty() { "" } else { ":" }, &block.name].concat();
    context.blocks.push(PlacedBlock { key: key.into(), spot, is_state: block.is_state });
    u32::try_from(context.blocks.len()).unwrap_or(0)
}

/// Puts a block in the wrapper of the message at `index`. It stays there in both layouts, so it
/// should depend on that message alone.
pub fn place_on_user(context: &mut Context<'_>, index: usize, block: Block) {
    let step = context.step();
    if let Some(message) = context.messages.get_mut(index).filter(|_| !block.is_blank()) {
        wrapper::add(&mut message.content, block.into_passage(step));
        count_injected(context, 1);
    }
}

/// Does what [`place_on_user`] does for each message that `block` gives one for. With none, the
/// running step was idle.
#[inline]
pub fn place_on_each(context: &mut Context<'_>, block: impl Fn(&Message) -> Option<Block>) {
    let mut is_idle = true;
    for index in 0..context.messages.len() {
        if let Some(block) = block(&context.messages[index]) {
            place_on_user(context, index, block);
            is_idle = false;
        }
    }
    if is_idle {
        context.idle();
    }
}

/// Counts under `metadata.injected` what the running step added by itself, such as a made-up call.
pub fn count_injected(context: &mut Context<'_>, count: usize) {
    context.metadata.add("injected", context.step(), count);
}

fn after_own_system(messages: &[Message]) -> usize {
    let is_own =
        |message: &&Message| message.role == Role::System && message.trace.place == Place::Added;
    messages.iter().take_while(is_own).count()
}

/// The message at `at` if it `fits`, else a new one there.
fn existing_or_new<'a>(
    messages: &'a mut Vec<Message>,
    at: usize,
    fits: bool,
    (role, step, place): (Role, &'static str, Place),
) -> &'a mut Message {
    if !fits {
        messages.insert(at, Message::new(role, Content::Absent).made_by(step, place));
    }
    &mut messages[at]
}

fn system_message<'a>(messages: &'a mut Vec<Message>, step: &'static str) -> &'a mut Message {
    let at = after_own_system(messages);
    let fits =
        messages.get(at).is_some_and(|m| m.role == Role::System && m.trace.place != Place::Tail);
    existing_or_new(messages, at, fits, (Role::System, step, Place::Preamble))
}

fn preamble<'a>(
    messages: &'a mut Vec<Message>,
    step: &'static str,
    found: &Found,
) -> &'a mut Message {
    let is_preamble = |m: &Message| m.role == Role::User && m.trace.place == Place::Preamble;
    let leads = |m: &&Message| m.role == Role::System && m.trace.place != Place::Tail;
    let at = *found.preamble.get_or_init(|| {
        messages
            .iter()
            .position(|m| is_preamble(m) || m.is_from_user() || m.role == Role::CompressedGroup)
            .unwrap_or_else(|| messages.iter().take_while(leads).count())
    });
    let fits = messages.get(at).is_some_and(is_preamble);
    existing_or_new(messages, at, fits, (Role::User, step, Place::Preamble))
}

fn tail<'a>(messages: &'a mut Vec<Message>, step: &'static str) -> &'a mut Message {
    let fits =
        messages.last().is_some_and(|m| m.role == Role::User && m.trace.place == Place::Tail);
    existing_or_new(
        messages,
        messages.len() - usize::from(fits),
        fits,
        (Role::User, step, Place::Tail),
    )
}
