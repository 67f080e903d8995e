//! Which result answers which call.

use ce_core::{Message, Role};
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use smallvec::SmallVec;

/// One call, by position, with the tool message that answers it.
pub(crate) struct CallSlot {
    pub(crate) message: usize,
    pub(crate) call: usize,
    pub(crate) result: Option<usize>,
    /// Whether the same message has made exactly this call already.
    pub(crate) is_repeat: bool,
}

/// Every call of a history, in order.
pub(crate) struct Pairing {
    pub(crate) slots: Vec<CallSlot>,
}

/// The calls of one message that share an id, and the results that go to them.
#[derive(Default)]
struct Claim {
    message: usize,
    slots: SmallVec<[usize; 1]>,
    results: SmallVec<[usize; 1]>,
}

impl Pairing {
    pub(crate) fn new(messages: &[Message]) -> Self {
        let mut slots = Vec::new();
        let mut claims: Vec<Claim> = Vec::new();
        let mut by_call: HashMap<&str, SmallVec<[usize; 1]>> = HashMap::new();
        let mut by_maker: HashMap<(usize, &str), SmallVec<[usize; 1]>> = HashMap::new();
        // A message's id is hashed once, however many calls it makes.
        let mut makers: HashMap<&str, usize> = HashMap::new();
        for (at, message) in messages.iter().enumerate().filter(|(_, m)| m.role == Role::Assistant)
        {
            let maker = *makers.entry(&message.id).or_insert(at);
            let mut seen = HashSet::new();
            for (index, call) in message.calls.iter().enumerate() {
                let same_id = by_call.entry(&call.id).or_default();
                if same_id.last().is_none_or(|&claim| claims[claim].message != at) {
                    same_id.push(claims.len());
                    by_maker.entry((maker, &call.id)).or_default().push(claims.len());
                    claims.push(Claim { message: at, ..Claim::default() });
                }
                claims[same_id[same_id.len() - 1]].slots.push(slots.len());
                let whole = (&call.id, &call.identifier, &call.api_name, &call.arguments);
                let is_repeat = message.calls.len() > 1 && !seen.insert(whole);
                slots.push(CallSlot { message: at, call: index, result: None, is_repeat });
            }
        }

        let mut early = Vec::new();
        for (at, result) in messages.iter().enumerate().filter(|(_, m)| m.role == Role::Tool) {
            let nearest_before = |candidates: &[usize]| {
                candidates[..candidates.partition_point(|&claim| claims[claim].message < at)]
                    .last()
                    .copied()
            };
            let id = result.tool_call_id.as_str();
            let named = result
                .parent_id
                .non_empty()
                .and_then(|parent| by_maker.get(&(*makers.get(parent.as_str())?, id)));
            let named = named.and_then(|makers| nearest_before(makers).or(makers.first().copied()));
            match named.or_else(|| nearest_before(by_call.get(id)?)) {
                Some(claim) => claims[claim].results.push(at),
                None => early.push((at, id)),
            }
        }

        // A result that comes before every call with its id goes to the first one still unanswered.
        for candidates in by_call.values_mut() {
            candidates.reverse();
        }
        for (at, id) in early {
            let Some(candidates) = by_call.get_mut(id) else { continue };
            while candidates.last().is_some_and(|&claim| claims[claim].is_answered()) {
                candidates.pop();
            }
            if let Some(&claim) = candidates.last() {
                claims[claim].results.push(at);
            }
        }

        for claim in claims {
            claim.hand_out(&mut slots);
        }
        Self { slots }
    }
}

impl Claim {
    fn is_answered(&self) -> bool {
        self.results.len() >= self.slots.len()
    }

    /// Results go to the calls in order. A repeated call takes one only if there is one for each.
    fn hand_out(mut self, slots: &mut [CallSlot]) {
        if !self.is_answered() {
            self.slots.retain(|slot| !slots[*slot].is_repeat);
        }
        self.results.sort_unstable();
        for (slot, result) in self.slots.into_iter().zip(self.results) {
            slots[slot].result = Some(result);
        }
    }
}
