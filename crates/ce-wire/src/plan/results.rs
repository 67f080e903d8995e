//! Adding a step's results to a plan, under the ids that its calls were sent with.

use std::borrow::Cow;

use ce_core::{RepairKind, Role, Speaker, Text, ToolCall, Turn};
use foldhash::{HashMap, HashSet, HashSetExt};

use super::content::Own;
use super::{Answers, Plan, PlannedBlock, Provenance, Said, fillers};
use crate::RenderError;
use crate::names::{first_free, is_call_id, made_id};
use crate::profile::CallRules;

/// Gives each call an id that the target takes and that no earlier call has.
#[derive(Default)]
pub(super) struct Ids {
    /// Absent if no two ids can clash.
    taken: Option<HashSet<Text>>,
    all_stay: bool,
}

impl Ids {
    pub(super) fn new(turns: &[Turn], rules: &CallRules) -> Self {
        let is_refused = |turn: &Turn| matches!(&turn.speaker, Speaker::Tool(answer) if !is_call_id(&answer.call_id, rules));
        let taken = turns.iter().any(is_refused).then(|| HashSet::with_capacity(turns.len()));
        Self { all_stay: taken.is_none(), taken }
    }

    pub(super) fn sent<'a>(&mut self, id: &'a Text, rules: &CallRules) -> Cow<'a, Text> {
        let count = self.taken.as_ref().map_or(0, HashSet::len);
        let mut claim = |id: &Text| self.taken.as_mut().is_none_or(|all| all.insert(id.clone()));
        if self.all_stay || is_call_id(id, rules) && claim(id) {
            return Cow::Borrowed(id);
        }
        Cow::Owned(first_free(count, |salt| made_id(id.as_bytes(), salt), claim))
    }
}

fn call_id(result: &Turn) -> &str {
    if let Speaker::Tool(answer) = &result.speaker { &answer.call_id } else { "" }
}

/// The result of each call.
pub(super) fn in_call_order<'a>(
    calls: &[ToolCall],
    results: &'a [Turn],
) -> Result<impl Iterator<Item = &'a Turn> + use<'a>, RenderError> {
    if calls.iter().map(|call| call.id.as_str()).eq(results.iter().map(call_id)) {
        return Ok(results.iter().chain(Vec::new()));
    }
    let unpaired = |id: &str| RenderError::Unpaired(id.to_owned());
    let mut by_id = HashMap::default();
    if let Some(twice) =
        results.iter().find(|result| by_id.insert(call_id(result), *result).is_some())
    {
        return Err(unpaired(call_id(twice)));
    }
    let sorted =
        calls.iter().map(|call| by_id.remove(call.id.as_str()).ok_or_else(|| unpaired(&call.id)));
    let sorted = sorted.collect::<Result<Vec<_>, _>>()?;
    match results.iter().map(call_id).find(|id| by_id.contains_key(id)) {
        Some(stray) => Err(unpaired(stray)),
        None => Ok([].iter().chain(sorted)),
    }
}

impl<'a> Plan<'a> {
    /// Answers the calls among the blocks from `start` on, then adds the media that had to wait.
    pub(super) fn add_results(
        &mut self,
        start: usize,
        results: &mut impl Iterator<Item = &'a Turn>,
        origin: Provenance,
    ) {
        let mut moved = Vec::new();
        for at in start..self.blocks.len() {
            let Some(call) = self.blocks[at].call() else { continue };
            let Some(mut result) = results.next().map(Said::from) else { break };
            let in_text = self.rules.profile.calls.answered_in_text;
            result.only_text = call.called.as_ref().is_some_and(|it| in_text.contains(&&*it.kind));
            let (id, name, called) = (call.id.clone(), call.name.clone(), call.called.clone());
            let answers = Answers { id, name, called, is_error: result.is_error };
            self.add_result(&result, answers, origin, &mut moved);
        }
        self.add_moved(moved, origin);
    }

    /// Adds a result whose call is not in the plan, and so may be of the type that costs most.
    pub(super) fn add_lone_result(&mut self, mut result: Said<'a>, call_id: &'a Text) {
        result.only_text = !self.rules.profile.calls.answered_in_text.is_empty();
        let (id, mut moved) = (self.ids.sent(call_id, &self.rules.profile.calls), Vec::new());
        let name = Cow::Borrowed(result.name);
        let answers = Answers { id, name, called: None, is_error: result.is_error };
        self.add_result(&result, answers, Provenance::History, &mut moved);
        self.add_moved(moved, Provenance::History);
    }

    fn add_result(
        &mut self,
        result: &Said<'a>,
        answers: Answers<'a>,
        origin: Provenance,
        moved: &mut Vec<PlannedBlock<'a>>,
    ) {
        let start = self.blocks.len();
        if result.is_error && !self.rules.profile.calls.error_flag {
            self.blocks.push(PlannedBlock::made(fillers::FAILED));
        }
        let content = self.blocks.len();
        let later = self.add_content(result, Own::default());
        if !later.is_empty() {
            let detail = "a result's media follows in a user turn";
            self.report(RepairKind::MediaMoved, result.id, detail);
            moved.push(PlannedBlock::made([fillers::ATTACHED_BY, &answers.id, ":"].concat()));
        }
        if self.blocks.len() == content && later.is_empty() {
            let detail = "an empty result is sent as a short note";
            self.report(RepairKind::EmptyResult, result.id, detail);
            self.blocks.push(PlannedBlock::made(fillers::NO_OUTPUT));
        } else if self.blocks.len() == content {
            self.blocks.push(PlannedBlock::made(fillers::SEE_BELOW));
        }
        moved.extend(later);
        self.close(Role::Tool, origin, start).answers = Some(answers);
    }

    fn add_moved(&mut self, mut moved: Vec<PlannedBlock<'a>>, origin: Provenance) {
        if !moved.is_empty() {
            let start = self.blocks.len();
            self.blocks.append(&mut moved);
            self.close(Role::User, origin, start);
        }
    }
}
