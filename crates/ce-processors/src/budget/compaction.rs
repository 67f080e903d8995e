//! Asking for a summary before the window is full.

use ce_core::{Context, Message, Place, Segment, SummaryBasis, SummaryNote};
use serde::{Deserialize, Serialize};

use super::BudgetSetup;
use super::groups::{Group, Standing};
use super::summary::{Activations, is_history};
use super::walk::Walk;

/// The words that are asked for: one for so many tokens of the limit, within bounds.
const LIMIT_PER_WORD: usize = 16;
const FEWEST_WORDS: usize = 50;
const MOST_WORDS: usize = 1_500;
const TOKENS_PER_WORD: usize = 2;
/// The most tokens that reasoning and summary may take, unless the reserve is more.
const MOST_OUTPUT: usize = 16_000;
/// The limit is divided by these for the same, for the growth between two summaries, and for the
/// newest steps that follow one.
const OUTPUT_DIVISOR: usize = 4;
const GROWTH_DIVISOR: usize = 10;
const RECENT_DIVISOR: usize = 10;
/// A summary that leaves more than this share of the mark would only be followed by another.
const WORTHWHILE: f64 = 0.75;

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

/// A prompt that asks for a summary: the messages before `end`, and an instruction.
pub(super) struct Asking {
    end: usize,
    instruction: Message,
    note: SummaryNote,
}

impl Walk<'_> {
    /// What to ask in place of the prompt that the walk ended with, if it is time for a summary.
    #[expect(clippy::cast_precision_loss, reason = "real counts are far below 2^53")]
    pub(super) fn asking(&self, rows: &SummaryBasis, groups: &[Group]) -> Option<Asking> {
        let BudgetSetup { limit, reserve, costs, counter, compaction, .. } = *self.ledger.setup;
        let mark = compaction?.at * limit as f64;
        if self.calls.peak() as f64 <= mark || !self.may_ask(rows) {
            return None;
        }
        let words = (limit / LIMIT_PER_WORD).clamp(FEWEST_WORDS, MOST_WORDS);
        let instruction = instruction(words, self.ledger.step);
        let needed = costs.whole(&instruction, counter);
        let current = (self.ledger.messages.len(), self.limit().saturating_sub(self.size()));
        let (end, room) = self.calls.prompt_with_room(current, needed)?;

        let (kept, staying) = self.what_stays(groups, end);
        let after = self.corrected(self.uncuttable() + TOKENS_PER_WORD * words + staying);
        let most = MOST_OUTPUT.min(limit / OUTPUT_DIVISOR);
        let output = (room - needed + reserve).min(most).max(reserve).max(1);
        let note =
            SummaryNote { digest: rows.digest.clone(), agent: rows.agent.clone(), kept, output };
        (after as f64 <= mark * WORTHWHILE).then_some(Asking { end, instruction, note })
    }

    /// Not in a paused turn. And after a summary, good or not, the history must grow before the
    /// next, so that there is no loop.
    fn may_ask(&self, rows: &SummaryBasis) -> bool {
        let BudgetSetup { limit, costs, counter, .. } = *self.ledger.setup;
        let mut stored = self.ledger.messages.iter().filter(|it| it.trace.index.is_some());
        let newer = stored.clone().filter(|it| it.trace.index > rows.last_summary);
        let grown = || newer.map(|it| costs.whole(it, counter)).sum::<usize>();
        !stored.next_back().is_some_and(Message::is_paused)
            && (rows.last_summary.is_none() || grown() >= limit / GROWTH_DIVISOR)
    }

    /// How many of the newest groups would follow a summary of the messages before `end`, and the
    /// tokens of all that would, other than what cannot be cut.
    fn what_stays(&self, groups: &[Group], end: usize) -> (usize, usize) {
        let (messages, most) = (self.ledger.messages, self.ledger.setup.limit / RECENT_DIVISOR);
        let (mut kept, mut recent, mut is_recent, mut staying) = (0, 0, true, 0);
        let mut activations = Activations::default();
        for group in groups.iter().rev() {
            let (tokens, start) = (self.ledger.tokens(group.range.clone()), group.range.start);
            let is_history = is_history(group, messages);
            is_recent &= !is_history || kept == 0 || start >= end || recent + tokens <= most;
            if is_recent && is_history {
                (kept, recent) = (kept + 1, recent + tokens);
            }
            let is_skill = activations.stays(group, messages);
            let is_data = !is_history && self.staying.contains(&start);
            let is_uncuttable = group.standing == Standing::Fixed
                || self.question.as_ref().is_some_and(|it| it.range == group.range);
            if !is_uncuttable && (is_recent || is_data || is_skill) {
                staying += tokens;
            }
        }
        (kept, staying)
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
