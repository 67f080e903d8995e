//! The cache layout's rule: a block stays where it was first sent until it changes.
//!
//! Each reply notes the blocks of its call. Reading those notes in order gives every copy that the
//! last prompt had, and this call's blocks are then one more note.

use std::mem::take;

use ce_core::{
    Content, Context, Layout, Message, Passage, Place, Role, Segment, SegmentKind, SentBlock, Spot,
    Text,
};
use foldhash::HashMap;
use twox_hash::XxHash3_128;

use crate::append::append;
use crate::{guard, wrapper};

/// The most bytes of state of which an old copy is kept: about 400 tokens.
const SMALL: usize = 1_600;
const REPLACES: &str = "This replaces the earlier version:\n";

/// Where a copy is. Those with one anchor share a message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Anchor {
    /// The message that it goes before. A copy at home has none.
    before: Option<usize>,
    call: usize,
    spot: Spot,
}

struct SentCopy {
    anchor: Anchor,
    /// Its place among the blocks of its call.
    order: usize,
    sent: SentBlock,
}

/// The copies of each block, oldest first, as of some call.
#[derive(Default)]
struct Copies {
    by_key: HashMap<Text, Vec<SentCopy>>,
    calls: usize,
    /// The first place that the latest call took a copy from.
    first_gap: Option<usize>,
}

/// A block of this call.
struct Current {
    text: Passage,
    /// The message in its slot, unless that is the tail.
    home: Option<usize>,
    is_state: bool,
    sent: SentBlock,
}

/// In the cache layout, puts each block where earlier calls sent it, and notes where this one does.
/// The messages must be flat.
pub fn settle(context: &mut Context<'_>) {
    if context.layout != Layout::Cache {
        return;
    }
    let mut blocks = take_blocks(context);
    let (mut copies, mut question) = (Copies::default(), None);
    let messages = &context.messages;
    for (at, message) in messages.iter().enumerate() {
        question = message.is_from_user().then_some(at + 1).or(question);
        let notes = message.notes().filter(|_| message.role == Role::Assistant);
        if let Some(sent) = notes.and_then(|notes| notes.blocks.as_ref()) {
            // A paused turn answered all that was added after the history, so it follows that.
            let paused = messages[..at].iter().rev().take(64).take_while(|it| it.is_paused());
            copies.add_call(sent, question, at - paused.count());
        }
    }
    let sent: Vec<_> = blocks.iter_mut().flatten().map(|block| copies.note_for(block)).collect();
    let end =
        messages.iter().rposition(|it| it.trace.place != Place::Tail).map_or(0, |last| last + 1);
    copies.add_call(&sent, question, end);
    context.notes.blocks = Some(sent);
    if let Some(before_gap) = copies.first_gap.and_then(|at| context.messages[..at].last_mut()) {
        before_gap.trace.is_edge = true;
    }
    put_back(&mut context.messages, blocks.into_iter().flatten(), copies);
}

/// Empties the messages that hold nothing but blocks, and gives those in the order of their
/// numbers.
fn take_blocks(context: &mut Context<'_>) -> Vec<Option<Current>> {
    let mut blocks: Vec<Option<Current>> = context.blocks.iter().map(|_| None).collect();
    let is_ours = |it: &Segment| it.block > 0 || it.origin == wrapper::ORIGIN || it.text.is_blank();
    for (at, message) in
        context.messages.iter_mut().enumerate().filter(|(_, it)| it.trace.index.is_none())
    {
        let Content::Text(passage) = &mut message.content else { continue };
        if !(passage.segments().iter().any(|it| it.block > 0)
            && passage.segments().iter().all(is_ours))
        {
            continue;
        }
        let home = (message.trace.place != Place::Tail).then_some(at);
        for segment in take(passage) {
            if let Some(block) =
                (segment.block as usize).checked_sub(1).and_then(|it| blocks.get_mut(it))
            {
                let new = || Current {
                    text: Passage::default(),
                    home,
                    is_state: false,
                    sent: SentBlock::default(),
                };
                block.get_or_insert_with(new).text.push(segment);
            }
        }
        message.content = Content::Absent;
    }
    let mut seen = HashMap::<&Text, usize>::default();
    for (block, placed) in blocks.iter_mut().zip(&context.blocks) {
        let Some(Current { text, is_state, sent, .. }) = block else { continue };
        *is_state = placed.is_state;
        let earlier = seen.entry(&placed.key).and_modify(|count| *count += 1).or_default();
        let text = text.to_text();
        *sent = SentBlock {
            key: if *earlier == 0 {
                placed.key.clone()
            } else {
                format!("{earlier}#{}", placed.key).into()
            },
            at: Some(placed.spot),
            digest: format!("{:016x}", XxHash3_128::oneshot(text.as_bytes()) >> 64).into(),
            text: if placed.is_state && text.len() <= SMALL { text } else { Text::EMPTY },
            replaces: false,
        };
    }
    blocks
}

impl Copies {
    /// What this call does with a block, which is given as a first call would send it.
    fn note_for(&self, Current { sent: block, is_state, .. }: &Current) -> SentBlock {
        let copies = self.by_key.get(&block.key).map_or(&[][..], Vec::as_slice);
        match copies.last() {
            _ if self.calls == 0 => block.clone(),
            // Its place outlasts the reply that first noted it, so each says it again.
            Some(last) if last.sent.digest == block.digest && last.anchor.spot == Spot::Home => {
                let text = if last.sent.text.is_empty() { &block.text } else { &Text::EMPTY };
                SentBlock { at: Some(Spot::Home), text: text.clone(), ..block.clone() }
            }
            Some(last) if last.sent.digest == block.digest => {
                SentBlock { key: block.key.clone(), ..SentBlock::default() }
            }
            _ => {
                let replaces = *is_state && copies.iter().any(|copy| !copy.sent.text.is_empty());
                SentBlock { at: Some(Spot::Tail), replaces, ..block.clone() }
            }
        }
    }

    /// `question` and `end` are the messages that the call's two kinds of new block went before.
    fn add_call(&mut self, blocks: &[SentBlock], question: Option<usize>, end: usize) {
        let (mut earlier, mut gone) = (take(&mut self.by_key), Vec::new());
        for (order, sent) in blocks.iter().enumerate() {
            let mut copies = earlier.remove(&sent.key).unwrap_or_default();
            match (sent.at, copies.last_mut()) {
                (None, _) => {}
                (Some(Spot::Home), Some(last))
                    if last.anchor.spot == Spot::Home && last.sent.digest == sent.digest =>
                {
                    last.sent.text = last.sent.text.or(&sent.text).clone();
                }
                (Some(spot), _) => {
                    let goes = |copy: &mut SentCopy| {
                        !(sent.replaces && (1..=SMALL).contains(&copy.sent.text.len()))
                    };
                    let last = if sent.replaces { copies.len().saturating_sub(1) } else { 0 };
                    gone.extend(copies.extract_if(last.., goes));
                    let before = match spot {
                        Spot::Home => None,
                        Spot::Question => question.or(Some(end)),
                        Spot::Tail => Some(end),
                    };
                    copies.push(SentCopy {
                        anchor: Anchor { before, call: self.calls, spot },
                        order,
                        sent: sent.clone(),
                    });
                }
            }
            self.by_key.insert(sent.key.clone(), copies);
        }
        let gone = gone.into_iter().chain(earlier.into_values().flatten());
        self.first_gap = gone.filter_map(|copy| copy.anchor.before).min();
        self.calls += 1;
    }
}

fn put_back(
    messages: &mut Vec<Message>,
    blocks: impl Iterator<Item = Current>,
    mut copies: Copies,
) {
    let mut anchored = Vec::new();
    for Current { text: current, home, sent, .. } in blocks {
        let Some(first) = current.segments().first() else { continue };
        let own =
            |text: Text| Segment { text, kind: SegmentKind::Data, holders: None, ..first.clone() };
        let mut all = copies.by_key.remove(&sent.key).unwrap_or_default().into_iter().peekable();
        while let Some(SentCopy { anchor, order, sent }) = all.next() {
            // A stored note is only as safe as the rest of the history.
            let old = || own(guard(&sent.text, &[])).into();
            let mut text: Passage = if all.peek().is_some() { old() } else { current.clone() };
            if sent.replaces {
                text.insert(0, [own(Text::from_static(REPLACES))]);
            }
            match (anchor.before, home) {
                (None, Some(home)) => append(&mut messages[home].content, text),
                _ => anchored.push((anchor, order, text)),
            }
        }
    }
    anchored.sort_by_key(|&(anchor, order, _)| (anchor, order));
    let mut new = anchored
        .chunk_by_mut(|a, b| a.0 == b.0)
        .map(|all| message_of(all, copies.calls))
        .peekable();
    // What comes before the first change stays where it is.
    let was_emptied = |message: &Message| {
        message.trace.index.is_none()
            && message.role != Role::Assistant
            && message.content == Content::Absent
    };
    let first_new = new.peek().map_or(usize::MAX, |(before, _)| *before).min(messages.len());
    let start = messages[..first_new].iter().position(was_emptied).unwrap_or(first_new);
    for (message, at) in messages.split_off(start).into_iter().zip(start..) {
        messages
            .extend(std::iter::from_fn(|| new.next_if(|(before, _)| *before <= at)).map(|it| it.1));
        messages.extend((!was_emptied(&message)).then_some(message));
    }
    messages.extend(new.map(|(_, message)| message));
}

/// The message for the copies of one anchor, and what it goes before.
fn message_of(copies: &mut [(Anchor, usize, Passage)], calls: usize) -> (usize, Message) {
    let (anchor, _, first) = &copies[0];
    let is_tail = anchor.spot == Spot::Tail && anchor.call + 1 == calls;
    let origin = first.segments().first().map_or(wrapper::ORIGIN, |segment| segment.origin);
    let mut message = Message::user(Content::Absent)
        .made_by(origin, if is_tail { Place::Tail } else { Place::Added });
    let before = anchor.before.unwrap_or(usize::MAX);
    for (.., text) in copies {
        wrapper::add(&mut message.content, take(text));
    }
    (before, message)
}
