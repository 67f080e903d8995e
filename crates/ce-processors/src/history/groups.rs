//! Which messages belong together, so that a history limit keeps or drops them as one.

use ce_core::{Message, Role};
use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

use crate::calls::Pairing;

type Indices = SmallVec<[usize; 2]>;

/// For each message, the index at which its group starts. A message in two groups gets the later.
pub(super) fn assign(messages: &[Message]) -> Vec<usize> {
    let tree = Tree::new(messages);
    let mut groups = vec![None; messages.len()];
    let mut tasks_grouped = vec![false; messages.len()];
    for (at, message) in messages.iter().enumerate() {
        let is_free = groups[at].is_none();
        let mut members = vec![at];
        if is_free && message.role == Role::Assistant && !message.calls.is_empty() {
            members = tree.chain(at, &groups);
        } else if tree.is_council(at) {
            for &child in &tree.children[at] {
                members.push(child);
                members.extend(&tree.results[child]);
            }
        } else if !is_free {
            continue;
        } else if message.metadata.as_ref().is_some_and(|metadata| metadata.compare) {
            members.extend(&tree.children[at]);
        } else if let Some(parent) = tree.parents[at].filter(|_| message.role == Role::Task)
            && !std::mem::replace(&mut tasks_grouped[parent], true)
            && tree.has_parallel_tasks(parent)
        {
            members.extend(tree.tasks(parent).chain([parent]));
        }
        for member in members {
            groups[member] = Some(at);
        }
    }
    groups.into_iter().flatten().collect()
}

struct Tree<'a> {
    messages: &'a [Message],
    parents: Vec<Option<usize>>,
    children: Vec<Indices>,
    /// For an assistant message, the tool messages that answer it.
    results: Vec<Indices>,
}

impl<'a> Tree<'a> {
    fn new(messages: &'a [Message]) -> Self {
        // An id that recurs names its nearest earlier holder, else its first.
        let mut by_id = HashMap::with_capacity(messages.len());
        by_id.extend(messages.iter().enumerate().rev().map(|(at, m)| (m.id.as_str(), at)));
        let mut parents = Vec::with_capacity(messages.len());
        let mut children = vec![Indices::new(); messages.len()];
        for (at, message) in messages.iter().enumerate() {
            let parent = match message.parent_id.non_empty() {
                Some(id) => by_id.get(id.as_str()).copied().filter(|&parent| parent != at),
                None => at.checked_sub(1),
            };
            if let Some(parent) = parent {
                children[parent].push(at);
            }
            parents.push(parent);
            by_id.insert(&message.id, at);
        }

        let tool_named = |id: &str| {
            by_id.get(id).copied().filter(|&at| !id.is_empty() && messages[at].role == Role::Tool)
        };
        let pairing = Pairing::new(messages);
        let mut claimed = vec![false; messages.len()];
        let mut results = vec![Indices::new(); messages.len()];
        for slot in &pairing.slots {
            let call = &messages[slot.message].calls[slot.call];
            let result = tool_named(&call.result_message_id)
                .or(slot.result)
                .or_else(|| tool_named(&call.id));
            results[slot.message]
                .extend(result.filter(|&at| !std::mem::replace(&mut claimed[at], true)));
        }
        Self { messages, parents, children, results }
    }

    fn is_council(&self, at: usize) -> bool {
        let message = &self.messages[at];
        message.role == Role::Tool && message.metadata.as_ref().is_some_and(|m| m.agent_council)
    }

    fn tasks(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.children[parent]
            .iter()
            .copied()
            .filter(|&child| self.messages[child].role == Role::Task)
    }

    fn has_parallel_tasks(&self, parent: usize) -> bool {
        self.tasks(parent).nth(1).is_some()
    }

    /// An assistant message, its results, and the steps of the same agent that continue them.
    fn chain(&self, start: usize, groups: &[Option<usize>]) -> Vec<usize> {
        let agent = &self.messages[start].agent_id;
        let mut members = Vec::new();
        let mut next = Some(start);
        while let Some(step) = next {
            members.push(step);
            members.extend(&self.results[step]);
            if self.messages[step].calls.is_empty() {
                break;
            }
            let below_results = self.results[step]
                .iter()
                .filter(|&&result| !self.is_council(result) && !self.has_parallel_tasks(result))
                .filter_map(|&result| self.children[result].first());
            next = below_results.chain(&self.children[step]).copied().find(|&child| {
                let message = &self.messages[child];
                let is_free = child > step && groups[child].is_none();
                is_free && message.role == Role::Assistant && message.agent_id == *agent
            });
        }
        members
    }
}
