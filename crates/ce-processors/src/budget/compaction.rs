//! Asking for a summary before the window is full, and sending it in place of what it covers.

use ce_core::{Context, Message, Place, Role, Rows, Segment, SummaryNote};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::groups::{Group, Standing, groups};
use super::walk::Walk;
use crate::calls::{Function, has_activated};
use crate::summaries::summary_note;

/// The most words that are asked for, and the most tokens that reasoning and summary may take.
const MOST_WORDS: usize = 1_500;
const MOST_OUTPUT: usize = 16_000;

/// When a build asks for a summary.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Compaction {
    /// The share of the budget's limit past which it does, above 0 and at most 1. Default 0.8.
    #[serde(deserialize_with = "share")]
    pub at: f64,
}

impl Default for Compaction {
    fn default() -> Self {
        Self { at: 0.8 }
    }
}

fn share<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let share = Option::deserialize(deserializer)?.unwrap_or(Compaction::default().at);
    let wrong = || serde::de::Error::custom("expected a share above 0 and at most 1");
    Some(share).filter(|&share| share > 0.0 && share <= 1.0).ok_or_else(wrong)
}

/// What the walk has seen of the calls so far.
#[derive(Default)]
pub(super) struct Calls {
    /// For each reply, its place and the room that its prompt had left.
    pub(super) rooms: Vec<(usize, usize)>,
    /// Since the last, the largest that the prompt was before any cut, and whether that was too large.
    pub(super) peak: usize,
    pub(super) was_over: bool,
}

/// A prompt that asks for a summary: the messages before `end`, and an instruction.
pub(super) struct Asking {
    end: usize,
    instruction: Message,
    note: SummaryNote,
}

impl Walk<'_> {
    /// What to ask in place of the prompt that the walk ended with, if it is time for a summary.
    #[expect(clippy::cast_precision_loss, reason = "real counts are far below 2^53")]
    pub(super) fn asking(&self, rows: &Rows, groups: &[Group]) -> Option<Asking> {
        let (ledger, fitting) = (&self.ledger, self.ledger.fitting);
        let (messages, limit) = (ledger.messages, fitting.limit);
        let mark = fitting.compaction?.at * limit as f64;
        let last_reply = messages.iter().rfind(|message| message.trace.index.is_some());
        if self.calls.peak as f64 <= mark || last_reply.is_some_and(Message::is_paused) {
            return None;
        }
        // After a summary, good or not, the history must grow before the next. So there is no loop.
        let newer = (0..messages.len()).filter(|&at| messages[at].trace.index > rows.last_summary);
        let grown: usize =
            newer.map(|at| fitting.costs.whole(&messages[at], fitting.counter)).sum();
        if rows.last_summary.is_some() && grown < limit / 10 {
            return None;
        }

        let words = (limit / 16).clamp(50, MOST_WORDS);
        let instruction = instruction(words, ledger.step);
        let needed = fitting.costs.whole(&instruction, fitting.counter);
        let whole = (!self.calls.was_over)
            .then(|| (messages.len(), self.limit().saturating_sub(self.size())));
        let prompts = whole.into_iter().chain(self.calls.rooms.iter().rev().copied());
        let (end, room) = prompts.into_iter().find(|&(_, room)| room >= needed)?;

        let (mut kept, mut newest, mut is_recent) = (0, 0, true);
        let mut rest = self.uncuttable() + 2 * words;
        for group in groups.iter().rev() {
            let tokens = ledger.tokens(group.range.clone());
            let is_counted = group.standing == Standing::Fixed
                || self.question.as_ref().is_some_and(|it| it.range == group.range);
            let is_history = is_history(group, messages);
            is_recent &= !is_history
                || kept == 0
                || group.range.start >= end
                || newest + tokens <= limit / 10;
            if is_recent && is_history {
                (kept, newest) = (kept + 1, newest + tokens);
            }
            let is_data = self.staying.contains(&group.range.start) && !is_history;
            let is_skill = activations(group, messages).next().is_some();
            rest += if !is_counted && (is_recent || is_data || is_skill) { tokens } else { 0 };
        }
        let output =
            fitting.reserve.max((room - needed + fitting.reserve).min(MOST_OUTPUT).min(limit / 4));
        let note = SummaryNote {
            digest: rows.digest.clone(),
            agent: rows.agent.clone(),
            kept,
            output: output.max(1),
        };
        // A summary that makes little room would only be followed by another.
        (self.corrected(rest) as f64 <= mark * 0.75).then_some(Asking { end, instruction, note })
    }
}

fn instruction(words: usize, step: &'static str) -> Message {
    let text = format!(
        "Pause and summarise this conversation; your summary will replace it. Keep the task, the user's \
         rules, decisions, exact names, paths and numbers, what is done and what is left, but no system context. Use at most \
         {words} words. Call no tool."
    );
    Message::user(Segment::data(text, step)).made_by(step, Place::Tail)
}

impl Asking {
    pub(super) fn apply(self, context: &mut Context<'_>) {
        context.messages.truncate(self.end);
        context.messages.push(self.instruction);
        context.notes.summary = Some(self.note);
        context.metadata.set("purpose", serde_json::Value::from("summary"));
    }
}

/// Whether a group is part of the conversation, and so counts among those that a summary keeps.
fn is_history(group: &Group, messages: &[Message]) -> bool {
    let first = &messages[group.range.start];
    group.standing != Standing::Injected && first.role != Role::System
}

/// The results of a step's calls that activated something.
fn activations<'a>(group: &Group, messages: &'a [Message]) -> impl Iterator<Item = &'a Message> {
    let step = &messages[group.range.clone()];
    let pairs = step[0].calls.iter().zip(&step[1..]);
    pairs.filter(|(call, result)| has_activated(Function::of_call(call), result)).map(|it| it.1)
}

/// Puts the engine's summary in place of what it covers. After it come pinned messages, activated
/// skills, the question and the newest steps. The messages must be flat and paired.
pub fn apply_summary(context: &mut Context<'_>) {
    let mut summaries = context.messages.iter().enumerate().rev();
    let Some((at, note)) = summaries.find_map(|(at, it)| Some((at, summary_note(it)?))) else {
        return;
    };
    let covered = &context.messages[..at];
    let (mut stays, mut left, mut has_question) = (vec![false; at], note.kept, false);
    let mut activated = HashSet::default();
    for group in groups(covered, &HashSet::default()).into_iter().rev() {
        let is_history = is_history(&group, covered);
        // By what came back, since a model can spell the same call in any number of ways.
        let texts = activations(&group, covered).map(|result| result.content.to_text());
        let is_skill = texts.filter(|text| activated.insert(text.clone())).count() > 0;
        let is_question = group.is_question && !std::mem::replace(&mut has_question, true);
        stays[group.range].fill(
            !is_history || left > 0 || is_question || is_skill || group.standing == Standing::Fixed,
        );
        left -= usize::from(is_history && left > 0);
    }
    let start =
        covered.iter().take_while(|it| it.role == Role::System || it.trace.index.is_none()).count();
    context.metadata.set("summarised", stays.iter().filter(|&&stays| !stays).count());
    context.messages[start..=at].rotate_right(1);
    stays.insert(start, true);
    let mut stays = stays.into_iter();
    context.messages.retain(|_| stays.next().unwrap_or(true));
}
