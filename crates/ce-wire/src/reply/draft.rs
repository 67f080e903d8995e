//! A reply in no target's shape, as far as it has come, and the events that tell of it.

use ce_core::json::ReadError;
use ce_core::{Json, Repair, RepairKind, Text};

use super::calls::Judge;
use super::piece::{Body, Piece};
use super::{Event, Usage};
use crate::object::Object;
use crate::replay::{Replay, TextBlock, Thought};
use crate::{ReplyError, Target, Ticket};

pub(super) const PARAGRAPH: Text = Text::from_static("\n\n");

/// Why the provider says that it stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Stop,
    Calls,
    Length,
    Refusal,
    Paused,
    /// Its calls are not what the model meant.
    Malformed,
    /// It waits for something other than a tool's result.
    Waits,
    Other,
}

pub(crate) struct Draft {
    pub(crate) target: Target,
    /// The provider's id for the reply.
    pub(crate) id: Text,
    pub(crate) model: Text,
    /// Whether the API's mark of a whole reply has arrived.
    pub(crate) is_whole: bool,
    pub(crate) ending: Ending,
    /// The provider's own words for that.
    pub(crate) detail: Text,
    pub(crate) usage: Usage,
    /// How many of the tokens that were written to the cache are kept for an hour.
    pub(crate) cached_for_an_hour: u64,
    /// Whether the input's count has what a provider's own tool read.
    pub(crate) used_own_tool: bool,
    pub(crate) replay: Replay,
    /// Members of the reply that no request has a place for.
    pub(crate) kept: Object,
    pub(super) repairs: Vec<Repair>,
    pub(super) pieces: Vec<Piece>,
    /// An imported turn has none, since its calls have run.
    pub(super) judge: Option<Judge>,
    pub(super) events: Vec<Event>,
    /// The pieces that the last events of text and of reasoning came from.
    shown: [Option<usize>; 2],
}

impl Draft {
    pub(super) fn for_ticket(ticket: &Ticket) -> Self {
        Self { judge: Some(Judge::new(ticket.clone())), ..Self::new(ticket.target()) }
    }

    pub(crate) fn new(target: Target) -> Self {
        Self {
            target,
            id: Text::EMPTY,
            model: Text::EMPTY,
            is_whole: false,
            ending: Ending::Other,
            detail: Text::EMPTY,
            usage: Usage::default(),
            cached_for_an_hour: 0,
            used_own_tool: false,
            replay: Replay::new(target),
            kept: Object::default(),
            repairs: Vec::new(),
            pieces: Vec::new(),
            judge: None,
            events: Vec::new(),
            shown: [None; 2],
        }
    }

    /// Checks, at the start of a reply, that no other came before it.
    pub(crate) fn begin(&self) -> Result<(), ReplyError> {
        if self.is_whole || self.has_pieces() {
            return Err(self.unreadable("a second reply follows the first; read each apart"));
        }
        Ok(())
    }

    pub(crate) fn unreadable(&self, cause: impl Into<String>) -> ReplyError {
        ReplyError::Unreadable { target: self.target, error: ReadError::new("", cause) }
    }

    /// Takes the reply's id and model from the first event that has them.
    pub(crate) fn identify(&mut self, event: &Object, id: &str, model: &str) {
        for (known, key) in [(&mut self.id, id), (&mut self.model, model)] {
            if known.is_empty() {
                *known = event.text(key);
            }
        }
    }

    /// Notes why the provider stopped: its word, which `endings` looks up, and any explanation.
    pub(crate) fn stop(&mut self, word: &Text, explanation: &Text, endings: &[(&str, Ending)]) {
        let known = endings.iter().find(|(known, _)| word == known);
        self.ending = known.map_or(Ending::Other, |&(_, ending)| ending);
        let explained = explanation.non_empty().map(|it| [word, ": ", it].concat().into());
        self.detail = explained.unwrap_or_else(|| word.clone());
    }

    /// Stores these members of an event, in place of earlier ones.
    pub(crate) fn keep(&mut self, event: &Object, keys: &[&str]) {
        let has_content = |(_, value): &(Text, Json)| !matches!(value.as_str(), "{}" | "[]");
        for (key, value) in event.only(keys).0.into_iter().filter(has_content) {
            self.kept.set(&key, value);
        }
    }

    pub(crate) fn report(&mut self, kind: RepairKind, detail: impl Into<Text>) {
        self.repairs.push(Repair::new(kind, &Text::EMPTY, detail));
    }

    /// Reports, once, that the reply has answers besides the first.
    pub(crate) fn report_other_answers(&mut self) {
        if self.repairs.iter().all(|repair| repair.kind != RepairKind::OtherAnswers) {
            self.report(RepairKind::OtherAnswers, "only the first of several answers is read");
        }
    }

    /// Adds a block, and gives its place. Text runs on from any text just before it.
    pub(crate) fn open(&mut self, body: Body) -> usize {
        let is_text = |body: &Body| matches!(body, Body::Text(_));
        let runs_on = self.pieces.last().is_some_and(|last| {
            is_text(&body) && is_text(&last.body) && !(last.is_apart && last.text.is_empty())
        });
        self.open_as(body, !runs_on)
    }

    /// The same for a block that is a paragraph of its own.
    pub(crate) fn open_apart(&mut self, body: Body) -> usize {
        self.open_as(body, true)
    }

    fn open_as(&mut self, body: Body, is_apart: bool) -> usize {
        self.pieces.push(Piece { body, text: Text::EMPTY.into(), is_apart });
        self.announce(self.pieces.len() - 1);
        self.pieces.len() - 1
    }

    /// Adds a block with its text, reasoning or arguments.
    pub(crate) fn add(&mut self, body: Body, text: &Text) -> usize {
        let at = self.open(body);
        self.append(at, text);
        at
    }

    /// Adds text to the newest block, if that is unsigned text, and else starts one.
    pub(crate) fn continue_text(&mut self, text: &Text, signature: Text) {
        if text.is_empty() && signature.is_empty() {
            return;
        }
        match self.pieces.last_mut().map(|last| &mut last.body) {
            Some(Body::Text(span)) if span.signature.is_empty() => span.signature = signature,
            _ => _ = self.open(Body::Text(TextBlock::signed(signature))),
        }
        self.append(self.pieces.len() - 1, text);
    }

    /// The same for reasoning.
    pub(crate) fn continue_thought(&mut self, text: &Text, signature: Text) {
        if text.is_empty() && signature.is_empty() {
            return;
        }
        match self.pieces.last_mut().map(|last| &mut last.body) {
            Some(Body::Thought(thought)) if !thought.is_signed() => thought.signature = signature,
            _ => _ = self.open(Body::Thought(Thought::new(&Text::EMPTY, &signature))),
        }
        self.append(self.pieces.len() - 1, text);
    }

    /// Adds to a block's text, reasoning or arguments.
    pub(crate) fn append(&mut self, at: usize, text: &Text) {
        let Some(piece) = self.pieces.get_mut(at).filter(|_| !text.is_empty()) else { return };
        piece.text.push(text);
        let (shown, event): (_, fn(Text) -> Event) = match &piece.body {
            Body::Text(_) => (&mut self.shown[0], |text| Event::Text { text }),
            Body::Thought(_) => (&mut self.shown[1], |text| Event::Reasoning { text }),
            Body::Call(call) if call.is_announced => {
                let (id, text) = (call.called.id.clone(), text.clone());
                return self.events.push(Event::Arguments { id, text });
            }
            _ => return,
        };
        if shown.replace(at).is_some_and(|before| before != at) && piece.is_apart {
            self.events.push(event(PARAGRAPH));
        }
        self.events.push(event(text.clone()));
    }

    /// Gives a block its final text. Events tell of as much as is new at its end.
    pub(crate) fn settle(&mut self, at: usize, text: &Text) {
        if let Some(new) = text.strip_prefix(self.text(at)) {
            self.append(at, &text.slice(new));
        } else if let Some(piece) = self.pieces.get_mut(at) {
            piece.text = text.clone().into();
        }
    }

    pub(crate) fn text(&self, at: usize) -> &str {
        self.pieces.get(at).map_or("", |piece| piece.text.as_str())
    }

    pub(crate) fn body(&mut self, at: usize) -> Option<&mut Body> {
        self.pieces.get_mut(at).map(|piece| &mut piece.body)
    }

    pub(crate) fn last_body(&mut self) -> Option<&mut Body> {
        self.pieces.last_mut().map(|piece| &mut piece.body)
    }

    /// Puts another body in a block's place. A call keeps the id that it was announced with.
    pub(crate) fn replace(&mut self, at: usize, mut body: Body) {
        let Some(old) = self.body(at) else { return };
        if let (Body::Call(old), Body::Call(new)) = (&*old, &mut body)
            && old.is_announced
        {
            (new.called.id, new.is_announced) = (old.called.id.clone(), true);
        }
        *old = body;
        self.announce(at);
    }

    /// Leaves out a block that the reply ended in.
    pub(crate) fn drop_unfinished(&mut self, at: usize) {
        self.replace(at, Body::Nothing);
        self.report(RepairKind::UnfinishedBlock, "a block that was not finished is left out");
    }

    /// Tells of a call as soon as it has a name, and of the arguments that came before that.
    pub(crate) fn announce(&mut self, at: usize) {
        let Some(Piece { body: Body::Call(call), text, .. }) = self.pieces.get_mut(at) else {
            return;
        };
        let is_due = !(call.is_announced || call.name.is_empty());
        let Some(judge) = self.judge.as_mut().filter(|_| is_due) else { return };
        call.is_announced = true;
        self.events.push(judge.announce(call, &self.id));
        if !text.is_empty() {
            let (id, text) = (call.called.id.clone(), text.to_text());
            self.events.push(Event::Arguments { id, text });
        }
    }

    /// Keeps only these blocks, in this order. No place that was given out holds after it.
    pub(crate) fn reorder(&mut self, places: impl IntoIterator<Item = usize>) {
        let mut old: Vec<_> = std::mem::take(&mut self.pieces).into_iter().map(Some).collect();
        self.pieces = places.into_iter().filter_map(|at| old.get_mut(at)?.take()).collect();
    }

    /// Sorts the blocks, leaving those of equal rank as they are.
    pub(crate) fn sort_by_rank(&mut self, mut rank: impl FnMut(usize, &Body) -> u8) {
        let ranks = self.pieces.iter().enumerate().map(|(at, piece)| (rank(at, &piece.body), at));
        let mut ranks: Vec<_> = ranks.collect();
        ranks.sort_unstable();
        self.reorder(ranks.into_iter().map(|(_, at)| at));
    }

    pub(crate) fn has_pieces(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub(crate) fn has_calls(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece.body, Body::Call(_)))
    }
}
