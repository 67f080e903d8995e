//! The one place that guarantees that every call is followed by exactly one result.

use std::mem::take;

use ce_core::{
    Content, Context, Message, Place, Repair, RepairKind, Role, Segment, Text, ToolCall, ToolError,
};
use foldhash::{HashMap, HashSet, HashSetExt};

use super::Pairing;
use crate::function::is_open;
use crate::report::Report;

const FAILED: &str = r#"{"error":"Tool call failed","success":false,"synthetic":true}"#;

/// Afterwards each call has an id of its own and is followed directly by exactly one result, in
/// call order, and there are no other tool messages. Other messages keep their order. A call of
/// one of the engine's own tools gets an empty result, to be filled later.
pub fn pair_results(context: &mut Context<'_>) {
    let step = context.step();
    let original = context.messages.len();
    let removed = if is_paired(&context.messages) { 0 } else { rebuild(context) };
    for result in
        context.messages.iter_mut().filter(|m| m.role == Role::Tool && m.content.is_empty())
    {
        super::fall_back_on_error(result);
        if matches!(result.content, Content::Absent) && !is_open(result) {
            result.content = Segment::data(Text::from_static(FAILED), step).into();
            result.error.get_or_insert_with(ToolError::default);
            let detail =
                format!("reported call {} as failed, as it has no result", result.tool_call_id);
            context.metadata.repairs.report(RepairKind::MissingResult, &result.id, detail);
        } else if result.content.is_empty() {
            result.content = Text::EMPTY.into();
        }
    }
    let counts = [
        ("originalCount", original),
        ("reorderedCount", context.messages.len()),
        ("removedInvalidTools", removed),
    ];
    context.metadata.set("toolMessageReorder", counts);
}

/// Whether the history is sound already, as nearly all are.
fn is_paired(messages: &[Message]) -> bool {
    let mut ids = HashSet::with_capacity(messages.iter().map(|message| message.calls.len()).sum());
    let mut open: &[ToolCall] = &[];
    for message in messages {
        match (message.role, open.split_first()) {
            (Role::Tool, Some((call, rest)))
                if call.id == message.tool_call_id
                    && !call.id.is_empty()
                    && ids.insert(call.id.as_str()) =>
            {
                open = rest;
            }
            (Role::Tool, _) | (_, Some(_)) => return false,
            (Role::Assistant, None) => open = &message.calls,
            (_, None) => {}
        }
    }
    open.is_empty()
}

/// Returns how many results were dropped.
fn rebuild(context: &mut Context<'_>) -> usize {
    let step = context.step();
    let repairs = &mut context.metadata.repairs;
    let pairing = Pairing::new(&context.messages);
    let places = places(&context.messages, &pairing);
    let mut slots = pairing.slots.into_iter();
    let mut ids = Ids::new(&context.messages);
    let mut stored: Vec<Option<Message>> =
        take(&mut context.messages).into_iter().map(Some).collect();
    let out = &mut context.messages;
    out.reserve(stored.len() + slots.len());
    for at in 0..stored.len() {
        let Some(mut message) = stored[at].take_if(|message| message.role != Role::Tool) else {
            continue;
        };
        let calls =
            if message.role == Role::Assistant { take(&mut message.calls) } else { Vec::new() };
        let (id, position) = (message.id.clone(), out.len());
        let mut report = |kind, detail: String| repairs.report(kind, &id, detail);
        let mut previous = at;
        out.push(message);
        for (mut call, slot) in calls.into_iter().zip(slots.by_ref()) {
            if slot.is_repeat {
                report(RepairKind::RepeatedCall, format!("removed a repeat of call {}", call.id));
                continue;
            }
            if let Some(fresh) = ids.claim(&call.id) {
                report(RepairKind::CallRenamed, format!("gave call {:?} the id {fresh}", call.id));
                call.id = fresh;
            }
            let result = slot.result.and_then(|result| stored[result].take());
            if let Some(found) = slot.result {
                if places[found] != places[previous] + 1 {
                    report(
                        RepairKind::ResultMoved,
                        format!("moved the result of call {} to its place", call.id),
                    );
                }
                previous = found;
            }
            let mut result = result.unwrap_or_else(|| Message {
                id: id.clone(),
                name: call.function_name().clone(),
                plugin: call.is_engines().then(|| Box::new(call.plugin())),
                ..Message::new(Role::Tool, Content::Absent).made_by(step, Place::Added)
            });
            result.tool_call_id = call.id.clone();
            out[position].calls.push(call);
            out.push(result);
        }
    }
    let before = repairs.len();
    repairs.extend(stored.into_iter().flatten().map(|result| {
        let disabled = result.tool_call_id.strip_suffix(super::disabled::MARK);
        let id = disabled.unwrap_or(&result.tool_call_id);
        let why = if disabled.is_some() {
            "whose tool is disabled"
        } else {
            "which answers no open call"
        };
        let repair = Repair::new(
            RepairKind::OrphanResult,
            &result.id,
            format!("removed a result for {id:?}, {why}"),
        );
        if disabled.is_some() { repair.asked_for() } else { repair }
    }));
    repairs.len() - before
}

/// Each message's place among those that stay: closing the gap of a dropped result is no move.
fn places(messages: &[Message], pairing: &Pairing) -> Vec<usize> {
    let mut places: Vec<_> = messages.iter().map(|m| usize::from(m.role != Role::Tool)).collect();
    for result in pairing.slots.iter().filter(|slot| !slot.is_repeat).filter_map(|s| s.result) {
        places[result] = 1;
    }
    for at in 1..places.len() {
        places[at] += places[at - 1];
    }
    places
}

/// Hands out call ids that are unique in the request.
struct Ids {
    /// Every id of the request, and whether a call has been given it yet.
    taken: HashMap<Text, bool>,
    last_suffix: HashMap<Text, usize>,
    position: usize,
}

impl Ids {
    fn new(messages: &[Message]) -> Self {
        let calls = messages.iter().flat_map(|message| &message.calls);
        let taken = calls.map(|call| (call.id.clone(), false)).collect();
        Self { taken, last_suffix: HashMap::default(), position: 0 }
    }

    /// A new id for the next call, if its own is empty or given away.
    fn claim(&mut self, id: &Text) -> Option<Text> {
        self.position += 1;
        let base = match id.non_empty() {
            Some(id) if self.taken.insert(id.clone(), true) != Some(true) => return None,
            Some(id) => id.clone(),
            None => format!("call_at_{}", self.position).into(),
        };
        let suffix = self.last_suffix.entry(base.clone()).or_insert(1);
        let mut fresh = base.clone();
        while self.taken.contains_key(&fresh) {
            *suffix += 1;
            fresh = format!("{base}_{suffix}").into();
        }
        self.taken.insert(fresh.clone(), true);
        Some(fresh)
    }
}
