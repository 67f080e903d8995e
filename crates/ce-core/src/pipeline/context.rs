//! What processors work on.

use std::time::SystemTime;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Metadata;
use crate::{
    EngineTools, Message, Notes, Repair, RepairKind, STORED, Spot, TargetCosts, Text, Tool,
};

/// Where blocks of context go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Whatever can change goes last, so that one call's prompt begins the next.
    Cache,
    /// Every block goes where LobeHub puts it.
    #[default]
    Classic,
}

/// A block that the cache layout keeps track of from call to call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlacedBlock {
    /// The step that placed it, and what tells it from that step's others.
    pub key: Text,
    /// Where it goes if no earlier call is known.
    pub spot: Spot,
    /// Whether it is the conversation's own state, of which old copies may be kept.
    pub is_state: bool,
}

/// What a new summary needs to know of the stored rows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SummaryBasis {
    /// Their digest.
    pub digest: Text,
    /// The agent that is about to answer.
    pub agent: Text,
    /// The index of its newest summary, good or not.
    pub last_summary: Option<u32>,
}

/// The state that a pipeline passes from one processor to the next.
pub struct Context<'a> {
    /// The input, which never changes.
    pub initial: &'a [Message],
    /// The messages so far.
    pub messages: Vec<Message>,
    /// The tools to offer.
    pub tools: Vec<Tool>,
    /// Which of them are the engine's own, and which others they stand for.
    pub engine_tools: EngineTools,
    /// The blocks that segments refer to.
    pub blocks: Vec<PlacedBlock>,
    /// Set if a summary may be asked for.
    pub rows: Option<SummaryBasis>,
    /// What the steps so far recorded.
    pub metadata: Metadata,
    /// What the reply is to store for later builds.
    pub notes: Notes,
    /// Where blocks of context go.
    pub layout: Layout,
    /// The time that steps go by, so that none reads a clock.
    pub now: DateTime<Utc>,
    /// What the target adds to the prompt, for a budget.
    pub costs: Option<&'a dyn TargetCosts>,
    /// Whether what a user typed may hold placeholders and our wrapper.
    pub trust_user_text: bool,
    pub(super) step: &'static str,
    pub(super) abort_reason: Option<String>,
    pub(super) idle: bool,
}

impl<'a> Context<'a> {
    /// A context whose messages are a copy of `initial`. The copy shares all text.
    pub fn new(initial: &'a [Message]) -> Self {
        // With room for the few messages that injectors add.
        let mut messages = Vec::with_capacity(initial.len() + 4);
        messages.extend_from_slice(initial);
        Self { initial, ..Self::from_messages(messages) }
    }

    /// A context that takes the messages themselves, and so has no `initial` ones.
    pub fn from_messages(mut messages: Vec<Message>) -> Self {
        for (message, index) in messages.iter_mut().zip(0..) {
            message.trace.index = Some(index);
            message.trace.stored_role = message.role;
        }
        Self {
            initial: &[],
            messages,
            tools: Vec::new(),
            engine_tools: EngineTools::default(),
            blocks: Vec::new(),
            rows: None,
            metadata: Metadata::default(),
            notes: Notes::default(),
            layout: Layout::Classic,
            now: SystemTime::now().into(),
            costs: None,
            trust_user_text: false,
            step: STORED,
            abort_reason: None,
            idle: false,
        }
    }

    /// The name of the running processor: the origin of whatever it adds.
    #[inline]
    pub fn step(&self) -> &'static str {
        self.step
    }

    /// Reports something that was removed, renamed or made up. `message_id` may be empty.
    pub fn repair(
        &mut self,
        kind: impl Into<RepairKind>,
        message_id: &Text,
        detail: impl Into<Text>,
    ) {
        self.metadata.repairs.push(Repair::new(kind, message_id, detail));
    }

    /// Ends the run after this processor, keeping its changes.
    pub fn abort(&mut self, reason: impl Into<String>) {
        self.abort_reason = Some(reason.into());
    }

    /// Says that the running processor had nothing to do, so its time is zero. Reading the clock
    /// would take longer than the step did.
    #[inline]
    pub fn idle(&mut self) {
        self.idle = true;
    }
}
