//! Turning cards into the messages that they hold.

use std::mem::take;

use ce_core::{
    Attachments, Card, Content, Context, Message, Place, Repair, RepairKind, Role, Text, ToolCall,
    ToolResult, Trace,
};
use foldhash::HashMap;

use crate::emptiness::is_leftover;
use crate::report::Report;
use crate::user_text::disown_result;

pub(crate) const UNOPENED: &str = "left out messages that a card of this role does not hold";

/// Replaces each `agentCouncil` by its members' messages.
pub fn flatten_councils(context: &mut Context<'_>) {
    let counts = flatten(context, |message| message.role == Role::AgentCouncil);
    context.metadata.set("agentCouncilFlattenProcessed", counts.cards);
    context.metadata.set("agentCouncilMessagesFlattened", counts.cards);
    context.metadata.set("agentCouncilAssistantMessagesCreated", counts.assistants);
    context.metadata.set("agentCouncilToolMessagesCreated", counts.tools);
}

/// Replaces each `assistantGroup` and `supervisor` card by its steps and their results, and each
/// comparison by the chosen answer. A `compressedGroup` is followed by its pinned messages.
pub fn flatten_groups(context: &mut Context<'_>) {
    let counts = flatten(context, |message| {
        matches!(
            message.role,
            Role::AssistantGroup | Role::Supervisor | Role::Compare | Role::CompareGroup
        ) || holds_results(message)
            || message.role == Role::CompressedGroup && message.card.is_some()
    });
    context.metadata.set("groupMessagesFlattenProcessed", counts.cards);
    context.metadata.set("groupMessagesFlattened", counts.cards);
    context.metadata.set("assistantMessagesCreated", counts.assistants);
    context.metadata.set("toolMessagesCreated", counts.tools);
}

/// Replaces each `tasks` and `groupTasks` card by its entries, as `task` messages.
pub fn flatten_tasks(context: &mut Context<'_>) {
    let counts = flatten(context, |message| matches!(message.role, Role::Tasks | Role::GroupTasks));
    context.metadata.set("tasksFlattenProcessed", counts.cards);
    context.metadata.set("tasksMessagesFlattened", counts.cards);
    context.metadata.set("taskMessagesCreated", counts.tasks);
}

/// The index of the column of a `compare` that is sent.
pub(crate) fn chosen_column(card: &Card) -> Option<usize> {
    let columns = card.columns.as_ref().filter(|columns| !columns.is_empty())?;
    let active = card.active_column_id.non_empty();
    Some(
        columns
            .iter()
            .position(|column| active.is_some() && column.first().map(|m| &m.id) == active)
            .unwrap_or(0),
    )
}

fn holds_results(message: &Message) -> bool {
    let has_results = || message.calls.iter().any(|call| call.result.is_some());
    match message.role {
        Role::Assistant => message.card.is_some() || has_results(),
        Role::Supervisor | Role::AssistantGroup => message.card.is_none() && has_results(),
        _ => false,
    }
}

#[derive(Default)]
struct Counts {
    cards: usize,
    assistants: usize,
    tools: usize,
    tasks: usize,
}

fn flatten(context: &mut Context<'_>, selects: impl Fn(&Message) -> bool) -> Counts {
    if !context.messages.iter().any(&selects) {
        context.idle();
        return Counts::default();
    }
    let messages = take(&mut context.messages);
    let room = |message: &Message| 1 + message.calls.len();
    let room = messages.iter().map(|m| room(m) + m.nested().map(room).sum::<usize>()).sum();
    let mut flat = Flat {
        out: Vec::with_capacity(ce_core::internal::recurring_capacity(room)),
        repairs: &mut context.metadata.repairs,
        counts: Counts::default(),
    };
    for message in messages {
        if selects(&message) {
            let owner = Owner::of(&message);
            flat.message(message, &owner);
        } else {
            flat.out.push(message);
        }
    }
    context.messages = flat.out;
    flat.counts
}

/// What the messages inside a card take from it.
struct Owner {
    agent_id: Text,
    model: Text,
    trace: Trace,
    pinned: bool,
}

impl Owner {
    fn of(message: &Message) -> Self {
        Self {
            agent_id: message.agent_id.clone(),
            model: message.model.clone(),
            trace: message.trace,
            pinned: message.pinned,
        }
    }

    /// The owner for a message that has its own author, such as a council's member.
    fn member(&self, member: &Message) -> Self {
        Self { trace: self.trace, pinned: self.pinned || member.pinned, ..Self::of(member) }
    }

    fn trace(&self, stored_role: Role) -> Trace {
        Trace { stored_role, ..self.trace }
    }
}

struct Flat<'a> {
    out: Vec<Message>,
    repairs: &'a mut Vec<Repair>,
    counts: Counts,
}

impl Flat<'_> {
    fn message(&mut self, mut message: Message, owner: &Owner) {
        if holds_results(&message) {
            return self.step(message, owner);
        }
        let Some(mut card) = message.card.take_if(|card| is_container(message.role, card)) else {
            message.trace = owner.trace(message.role);
            message.pinned |= owner.pinned;
            return self.out.push(message);
        };
        let (before, id) = (self.out.len(), message.id.clone());
        match message.role {
            Role::CompressedGroup => {
                self.message(message, owner);
                self.pins(take(&mut card.pinned), owner);
                return self.report_unopened(&id, &card);
            }
            Role::AgentCouncil => self.members(card.members.take().unwrap_or_default(), owner),
            Role::Tasks | Role::GroupTasks => {
                self.tasks(card.tasks.take().unwrap_or_default(), owner);
            }
            Role::Compare | Role::CompareGroup => self.comparison(&id, &mut card, owner),
            _ => {
                if card.children.as_ref().is_none_or(Vec::is_empty) && !message.content.is_blank() {
                    self.step(message, owner);
                }
                self.steps(&mut card, owner);
            }
        }
        self.report_unopened(&id, &card);
        if self.out.len() > before {
            self.counts.cards += 1;
        } else {
            self.repairs.report(RepairKind::EmptyCard, &id, "removed a card with nothing in it");
        }
    }

    /// A message inside a card, with an author of its own. It is not counted as a card.
    fn inner(&mut self, message: Message, outer: &Owner) {
        let (owner, cards) = (outer.member(&message), self.counts.cards);
        self.message(message, &owner);
        self.counts.cards = cards;
    }

    fn report_unopened(&mut self, id: &Text, card: &Card) {
        if card.lists().any(|list| !list.is_empty()) {
            self.repairs.report(RepairKind::BlockDropped, id, UNOPENED);
        }
    }

    fn steps(&mut self, card: &mut Card, owner: &Owner) {
        let replies =
            take(&mut card.signal_callbacks).into_iter().chain(take(&mut card.task_completions));
        for step in card.children.take().unwrap_or_default().into_iter().chain(replies) {
            self.step(step, owner);
        }
    }

    fn members(&mut self, members: Vec<Message>, council: &Owner) {
        for member in members {
            if is_card(&member) {
                self.inner(member, council);
            } else {
                let owner = council.member(&member);
                self.step(member, &owner);
            }
        }
    }

    fn tasks(&mut self, tasks: Vec<Message>, owner: &Owner) {
        for task in tasks {
            if is_card(&task) {
                self.inner(task, owner);
            } else {
                self.counts.tasks += 1;
                let (pinned, trace) = (task.pinned || owner.pinned, owner.trace(Role::Task));
                self.out.push(Message { role: Role::Task, pinned, trace, ..task });
            }
        }
    }

    fn pins(&mut self, pins: Vec<Message>, summary: &Owner) {
        // They are part of the summary, not the conversation's first turn.
        let trace = Trace { place: Place::Added, ..summary.trace };
        let summary = Owner { trace, agent_id: Text::EMPTY, model: Text::EMPTY, ..*summary };
        for mut pin in pins {
            match pin.role {
                // Its call went into the summary, so as a result it would be dropped.
                Role::Tool => {
                    disown_result(&mut pin.content, |_| true);
                    pin.role = Role::Unknown;
                }
                Role::AssistantGroup if !is_card(&pin) => pin.role = Role::Assistant,
                _ => {}
            }
            self.inner(pin, &summary);
        }
    }

    fn comparison(&mut self, id: &Text, card: &mut Card, owner: &Owner) {
        let chosen = chosen_column(card).unwrap_or(0);
        let singles = card.children.take().into_iter().flatten().map(|child| vec![child]);
        let columns = card.columns.take().unwrap_or_else(|| singles.collect());
        if columns.len() > 1 {
            self.repairs.report(
                RepairKind::OtherAnswers,
                id,
                "sent only the chosen answer of a comparison",
            );
        }
        for mut message in columns.into_iter().nth(chosen).into_iter().flatten() {
            if message.role == Role::Absent {
                message.role = Role::Assistant;
            }
            let owner = owner.member(&message);
            self.message(message, &owner);
        }
    }

    /// One assistant message, then a tool message for each of its calls that has a result.
    fn step(&mut self, mut step: Message, owner: &Owner) {
        if is_card(&step) && !matches!(step.role, Role::AssistantGroup | Role::Supervisor) {
            return self.inner(step, owner);
        }
        if let Some(mut card) = step.card.take() {
            let id = step.id.clone();
            if !is_leftover(&step) {
                self.step(step, owner);
            }
            self.members(take(&mut card.council), owner);
            self.steps(&mut card, owner);
            return self.report_unopened(&id, &card);
        }
        step.role = Role::Assistant;
        step.pinned |= owner.pinned;
        step.trace = owner.trace(Role::Assistant);
        step.agent_id = owner.agent_id.clone();
        if step.model.is_empty() {
            step.model = owner.model.clone();
        }
        if matches!(step.content, Content::Absent) {
            step.content = Text::EMPTY.into();
        }
        let mut calls = take(&mut step.calls);
        hold_places(&mut calls);
        let at = self.out.len();
        self.out.push(step);
        self.out.extend(calls.iter_mut().filter_map(|call| result_message(call, owner)));
        self.counts.assistants += 1;
        self.counts.tools += self.out.len() - at - 1;
        self.out[at].calls = calls;
    }
}

fn is_card(message: &Message) -> bool {
    message.card.as_ref().is_some_and(|card| is_container(message.role, card))
}

fn is_container(role: Role, card: &Card) -> bool {
    match role {
        Role::CompressedGroup => !card.pinned.is_empty(),
        Role::AgentCouncil => card.members.is_some(),
        Role::Tasks | Role::GroupTasks => card.tasks.is_some(),
        Role::Compare | Role::CompareGroup => card.columns.is_some() || card.children.is_some(),
        Role::AssistantGroup | Role::Supervisor => {
            card.children.is_some()
                || !card.signal_callbacks.is_empty()
                || !card.task_completions.is_empty()
        }
        _ => false,
    }
}

/// Calls that share an id take their results in order, so an unanswered one gets an empty result
/// rather than that of a later call.
fn hold_places(calls: &mut [ToolCall]) {
    if calls.len() < 2 || calls.iter().all(|call| call.result.is_some()) {
        return;
    }
    // Only the first of some exact repeats is sent, so it takes the first result that any has.
    let mut firsts = HashMap::default();
    for at in 0..calls.len() {
        let ToolCall { id, identifier, api_name, arguments, .. } = &calls[at];
        let first =
            *firsts.entry([id, identifier, api_name, arguments].map(Text::clone)).or_insert(at);
        if calls[first].result.is_none() {
            calls[first].result = calls[at].result.take();
        }
    }
    let answered = calls.iter().enumerate().filter(|(_, call)| call.result.is_some());
    let last_answered: HashMap<Text, usize> =
        answered.map(|(at, call)| (call.id.clone(), at)).collect();
    for (at, call) in calls.iter_mut().enumerate() {
        if last_answered.get(&call.id).is_some_and(|&last| at < last) {
            call.result.get_or_insert_default();
        }
    }
}

fn result_message(call: &mut ToolCall, owner: &Owner) -> Option<Message> {
    let ToolResult { id, content, error, state } = *call.result.take()?;
    Some(Message {
        id,
        role: Role::Tool,
        content,
        error,
        tool_call_id: call.id.clone(),
        agent_id: owner.agent_id.clone(),
        plugin: Some(Box::new(call.plugin())),
        attachments: Attachments { images: state.images, ..Attachments::default() }.boxed(),
        trace: owner.trace(Role::Tool),
        ..Message::default()
    })
}
