//! A message, as it is stored and as processors reshape it.

mod attachments;
mod call;
mod content;
mod metadata;
mod part;
mod read;
mod reasoning;
mod replay;
mod role;
mod row;
mod source;

pub use attachments::{Attachments, File, Media};
pub use call::{Plugin, ToolCall, ToolError, ToolResult, ToolState};
pub use content::Content;
pub use metadata::{
    ContextSelection, LineRange, MessageMetadata, PageSelection, Reaction, Snapshot, TaskCallback,
    Usage,
};
pub use part::{FilePart, Part};
pub use reasoning::Reasoning;
pub use replay::StoredReplay;
pub use role::Role;
pub use source::Source;

use crate::{Json, Notes, STORED, Text};

/// A message or a card. It reads from LobeHub's stored form and from OpenAI's, and saving it
/// again loses no field.
///
/// An empty [`Text`] stands for an absent one. Rare fields are boxed, to keep a message small.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "row::Row"))]
pub struct Message {
    /// The row's id.
    pub id: Text,
    /// What kind of message or card this is.
    pub role: Role,
    /// The text or parts.
    pub content: Content,
    /// The participant's name, or for a result the function's.
    pub name: Text,
    /// The message that this one answers.
    pub parent_id: Text,
    /// The author, in a group.
    pub agent_id: Text,
    /// The model that wrote it.
    pub model: Text,
    /// The calls made: `tools`, or else `tool_calls`.
    pub calls: Vec<ToolCall>,
    /// For a result, the call that it answers.
    pub tool_call_id: Text,
    /// For a result, the function that ran.
    pub plugin: Option<Box<Plugin>>,
    /// For a result, how the call failed: `pluginError`.
    pub error: Option<ToolError>,
    /// The model's reasoning.
    pub reasoning: Option<Box<Reasoning>>,
    /// The stored `metadata`, with the row's `usage` and `agentName`.
    pub metadata: Option<Box<MessageMetadata>>,
    /// Uploads, and for a result the images of `pluginState`.
    pub attachments: Option<Box<Attachments>>,
    /// The messages inside a card.
    pub card: Option<Box<Card>>,
    /// The rich-text form of a user's message.
    pub editor_data: Option<Json>,
    /// Whether no limit may cut it, nor the step or card that it is or holds.
    pub pinned: bool,
    /// Where the message came from. It is not stored.
    pub trace: Trace,
    /// The row that it was read from, which has the fields that are not above.
    pub source: Source,
}

impl Message {
    /// A message with a role and content.
    pub fn new(role: Role, content: impl Into<Content>) -> Self {
        let trace = Trace { stored_role: role, ..Trace::default() };
        Self { role, content: content.into(), trace, ..Self::default() }
    }

    /// A `system` message.
    pub fn system(content: impl Into<Content>) -> Self {
        Self::new(Role::System, content)
    }

    /// A `user` message.
    pub fn user(content: impl Into<Content>) -> Self {
        Self::new(Role::User, content)
    }

    /// An `assistant` message.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self::new(Role::Assistant, content)
    }

    /// The result of a call.
    pub fn tool(call_id: impl Into<Text>, content: impl Into<Content>) -> Self {
        Self { tool_call_id: call_id.into(), ..Self::new(Role::Tool, content) }
    }

    /// Marks the message as one that the step `origin` made.
    pub fn made_by(mut self, origin: &'static str, place: Place) -> Self {
        self.trace.origin = origin;
        self.trace.place = place;
        self
    }

    /// Whether this is a person's turn: neither made by the engine nor turned into a `user` one.
    #[inline]
    pub fn is_from_user(&self) -> bool {
        self.role == Role::User
            && self.trace.place == Place::History
            && matches!(self.trace.stored_role, Role::User | Role::Absent)
    }

    /// The stored images, of the message or of the tool that it reports.
    pub fn images(&self) -> &[Media] {
        self.attachments.as_ref().map_or(&[], |attachments| &attachments.images)
    }

    /// Its `metadata.replay`.
    #[inline]
    pub fn replay(&self) -> Option<&StoredReplay> {
        self.metadata.as_ref()?.replay.as_ref()
    }

    /// What the build that this reply answered left for later ones.
    pub fn notes(&self) -> Option<&Notes> {
        self.replay()?.notes()
    }

    /// Whether this is a reply that the provider paused.
    pub fn is_paused(&self) -> bool {
        self.replay().is_some_and(StoredReplay::is_paused)
    }

    /// Whether it, or any message inside it, is pinned.
    pub fn holds_a_pin(&self) -> bool {
        self.pinned || self.nested().any(Self::holds_a_pin)
    }

    /// The messages directly inside a card.
    pub fn nested(&self) -> impl Iterator<Item = &Self> {
        self.card.iter().flat_map(|card| card.lists().flatten())
    }
}

/// The messages inside a card. An absent list and an empty one differ: a card with an empty list
/// is dropped, and one without it speaks through its own content.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Card {
    /// The steps of an `assistantGroup` or `supervisor`, or the alternatives of a `compareGroup`.
    pub children: Option<Vec<Message>>,
    /// The answers in an `agentCouncil`.
    pub members: Option<Vec<Message>>,
    /// The results in a `tasks` or `groupTasks`.
    pub tasks: Option<Vec<Message>>,
    /// The alternatives of a `compare`.
    pub columns: Option<Vec<Vec<Message>>>,
    /// The id of the chosen column's first message.
    pub active_column_id: Text,
    /// On a step, the members' answers to a broadcast.
    pub council: Vec<Message>,
    /// Replies to a running tool's output.
    pub signal_callbacks: Vec<Message>,
    /// Closing replies after a long-running tool ended.
    pub task_completions: Vec<Message>,
    /// Messages pinned inside a `compressedGroup`.
    pub pinned: Vec<Message>,
}

impl Card {
    /// Every list of messages in the card.
    pub fn lists(&self) -> impl Iterator<Item = &Vec<Message>> {
        let optional = [&self.children, &self.members, &self.tasks].into_iter().flatten();
        let plain = [&self.council, &self.signal_callbacks, &self.task_completions, &self.pinned];
        optional.chain(self.columns.iter().flatten()).chain(plain)
    }

    /// Every list of messages in the card, to change in place.
    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Message>> {
        let Self { children, members, tasks, columns, council, pinned, .. } = self;
        let plain = [council, &mut self.signal_callbacks, &mut self.task_completions, pinned];
        [children, members, tasks]
            .into_iter()
            .flatten()
            .chain(columns.iter_mut().flatten())
            .chain(plain)
    }
}

/// Where a message came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trace {
    /// The index of the input message that holds it. Absent if the engine made it.
    pub index: Option<u32>,
    /// The name of the step that made it, or [`STORED`].
    pub origin: &'static str,
    /// Its part in the prompt.
    pub place: Place,
    /// Its role before any step changed that.
    pub stored_role: Role,
    /// How much of it the budget has left.
    pub form: Form,
    /// Whether what follows its step may change, so that a cache marker is worth having there.
    pub is_edge: bool,
}

/// How much of a message the budget has left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    /// All of it.
    #[default]
    Whole,
    /// Less.
    Clipped,
    /// Less, and neither its reasoning nor what a provider's own tools did.
    Old,
}

impl Default for Trace {
    fn default() -> Self {
        Self {
            index: None,
            origin: STORED,
            place: Place::History,
            stored_role: Role::Absent,
            form: Form::Whole,
            is_edge: false,
        }
    }
}

/// A message's part in the prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Part of the conversation.
    History,
    /// The system message that the engine made, or the shared one before the first user message.
    Preamble,
    /// Made by the engine, elsewhere than in the preamble or the tail.
    Added,
    /// After the conversation, and gone or different in the next call. Cache markers go before it.
    Tail,
}
