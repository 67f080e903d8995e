//! A message, as it is stored and as processors reshape it.

mod attachments;
mod call;
mod card;
mod content;
mod metadata;
mod part;
mod read;
mod reasoning;
mod replay;
mod role;
mod row;
mod source;
mod trace;

pub use attachments::{Attachments, File, MediaUpload};
pub use call::{Plugin, ToolCall, ToolError, ToolResult, ToolState};
pub use card::Card;
pub use content::Content;
pub use metadata::{
    ContextSelection, LineRange, MessageMetadata, PageSelection, Reaction, Snapshot, StoredUsage,
    TaskCallback,
};
pub use part::{FilePart, Part};
pub use read::read_messages;
pub use reasoning::Reasoning;
pub use replay::StoredReplay;
pub use role::Role;
pub use source::StoredRow;
pub use trace::{Form, Place, Trace};

use crate::{Json, Notes, Text};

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
    pub source: StoredRow,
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
    pub fn images(&self) -> &[MediaUpload] {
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
