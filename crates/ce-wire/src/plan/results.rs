//! Adding a step's results to a plan, under the ids that its calls were sent with.

use std::borrow::Cow;

use ce_core::{Role, Speaker, Text, ToolCall, Turn};
use foldhash::{HashMap, HashSet, HashSetExt};

use super::{Answers, Block, Origin, Plan, words};
use crate::names::{first_free, is_call_id, made_id};
use crate::{RenderError, Target};

/// Gives each call an id that the target takes and that no earlier call has.
pub(super) struct Ids {
    target: Target,
    /// Absent if no id has to change.
    taken: Option<HashSet<Text>>,
}

impl Ids {
    pub(super) fn new(turns: &[Turn], target: Target) -> Self {
        let is_refused = |turn: &Turn| matches!(&turn.speaker, Speaker::Tool(answer) if !is_call_id(&answer.call_id, target));
        Self {
            target,
            taken: turns.iter().any(is_refused).then(|| HashSet::with_capacity(turns.len())),
        }
    }

    pub(super) fn sent<'a>(&mut self, id: &'a Text) -> Cow<'a, Text> {
        let Some(taken) = &mut self.taken else { return Cow::Borrowed(id) };
        if is_call_id(id, self.target) && taken.insert(id.clone()) {
            return Cow::Borrowed(id);
        }
        let make = |salt| made_id(id.as_bytes(), salt);
        Cow::Owned(first_free(taken.len(), make, |made| taken.insert(made.clone())))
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
        origin: Origin,
    ) {
        let mut moved = Vec::new();
        for at in start..self.blocks.len() {
            let Some(call) = self.blocks[at].call() else { continue };
            let Some(result) = results.next() else { break };
            let is_error = matches!(&result.speaker, Speaker::Tool(answer) if answer.is_error);
            let answers = Answers { id: call.id.clone(), name: call.name.clone(), is_error };

            let start = self.blocks.len();
            if is_error && !self.rules.target.has_structured_calls() {
                self.blocks.push(Block::made(words::FAILED));
            }
            let (content, mut later) = (self.blocks.len(), Vec::new());
            self.add_content(result, false, &mut later);
            if !later.is_empty() {
                self.report("media_moved", &result.id, "a result's media follows in a user turn");
                moved.push(Block::made([words::ATTACHED_BY, &answers.id, ":"].concat()));
            }
            if self.blocks.len() == content && later.is_empty() {
                self.report("empty_result", &result.id, "an empty result is sent as a short note");
                self.blocks.push(Block::made(words::NO_OUTPUT));
            } else if self.blocks.len() == content {
                self.blocks.push(Block::made(words::SEE_BELOW));
            }
            moved.extend(later.into_iter().map(|media| Block::Media(media.into(), None)));
            self.close(Role::Tool, origin, start).answers = Some(answers);
        }
        if !moved.is_empty() {
            let start = self.blocks.len();
            self.blocks.append(&mut moved);
            self.close(Role::User, origin, start);
        }
    }
}
