//! The JSON form of a message, and the way between it and [`Message`].

use serde::{Deserialize, Serialize};

use super::{
    Attachments, Card, Content, File, Media, Message, MessageMetadata, Place, Plugin, Reasoning,
    Role, ToolCall, ToolError, ToolState, Trace, Usage,
};
use crate::json::{MAX_DEPTH, ReadError, or_default, scalar};
use crate::{Json, Text};

/// Cards within cards. Each takes two levels of JSON, and the request around them takes three.
const MAX_CARD_DEPTH: usize = (MAX_DEPTH - 3) / 2;

/// A stored message or card, or a message in OpenAI's form.
#[derive(Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(default, rename_all = "camelCase", expecting = "a message")]
pub(super) struct Row {
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Text::is_empty")]
    id: Text,
    /// Required, except on the steps of a card.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    content: Content,
    #[serde(skip_serializing_if = "Text::is_empty")]
    name: Text,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Text::is_empty")]
    parent_id: Text,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Text::is_empty")]
    agent_id: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    model: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<Vec<ToolCall>>,
    /// Calls in OpenAI's form. A non-empty `tools` replaces them.
    #[serde(rename = "tool_calls", skip_serializing_if = "Option::is_none")]
    tool_calls: Option<Vec<ToolCall>>,
    #[serde(rename = "tool_call_id", deserialize_with = "scalar")]
    #[serde(skip_serializing_if = "Text::is_empty")]
    tool_call_id: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<Box<Plugin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin_error: Option<ToolError>,
    #[serde(skip_serializing_if = "ToolState::is_empty")]
    plugin_state: ToolState,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Box<Reasoning>>,
    /// DeepSeek's name for `reasoning.content`.
    #[serde(rename = "reasoning_content", skip_serializing)]
    reasoning_content: Text,
    /// Stands for absent content.
    #[serde(skip_serializing)]
    refusal: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Box<MessageMetadata>>,
    #[serde(skip_serializing)]
    usage: Option<Usage>,
    #[serde(skip_serializing_if = "Text::is_empty")]
    agent_name: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    meta: Option<Meta>,
    #[serde(skip_serializing_if = "Option::is_none")]
    editor_data: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image_list: Option<Vec<Media>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    video_list: Option<Vec<Media>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    audio_list: Option<Vec<Media>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_list: Option<Vec<File>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    children: Option<Vec<Message>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    members: Option<Vec<Message>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tasks: Option<Vec<Message>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<Vec<Vec<Message>>>,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Text::is_empty")]
    active_column_id: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    council: Option<Vec<Message>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal_callbacks: Option<Vec<Signal>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    task_completions: Option<Vec<Message>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pinned_messages: Option<Vec<Message>>,
}

#[derive(Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    #[serde(skip_serializing)]
    avatar: Text,
    #[serde(deserialize_with = "or_default")]
    system_injection: bool,
    #[serde(deserialize_with = "or_default", skip_serializing)]
    virtual_last_user: bool,
}

#[derive(Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
struct Signal {
    #[serde(deserialize_with = "or_default")]
    callbacks: Vec<Message>,
}

impl Row {
    fn take_card(&mut self) -> Option<Box<Card>> {
        let has = |list: &Option<Vec<Message>>| list.as_ref().is_some_and(|list| !list.is_empty());
        let is_card = [&self.children, &self.members, &self.tasks]
            .iter()
            .any(|list| list.is_some())
            || [&self.council, &self.task_completions, &self.pinned_messages].into_iter().any(has)
            || self.columns.is_some()
            || self.signal_callbacks.is_some();
        is_card.then(|| {
            let signals = self.signal_callbacks.take().into_iter().flatten();
            Box::new(Card {
                children: self.children.take(),
                members: self.members.take(),
                tasks: self.tasks.take(),
                columns: self.columns.take(),
                active_column_id: std::mem::take(&mut self.active_column_id),
                council: self.council.take().unwrap_or_default(),
                signal_callbacks: signals.flat_map(|signal| signal.callbacks).collect(),
                task_completions: self.task_completions.take().unwrap_or_default(),
                pinned: self.pinned_messages.take().unwrap_or_default(),
            })
        })
    }

    fn take_metadata(&mut self) -> Option<Box<MessageMetadata>> {
        let mut metadata = self.metadata.take();
        if let Some(usage) = self.usage.filter(|usage| usage.total_output_tokens.is_some()) {
            metadata.get_or_insert_default().usage = Some(usage);
        }
        // A name is only ever shown beside an instruction, which is in the metadata.
        if let Some(metadata) = &mut metadata {
            let avatar = self.meta.as_ref().map(|meta| &meta.avatar);
            metadata.agent_name =
                self.agent_name.non_empty().or(avatar).cloned().unwrap_or_default();
        }
        metadata
    }

    fn take_attachments(&mut self) -> Option<Box<Attachments>> {
        let images = match self.role {
            Some(Role::Tool) => std::mem::take(&mut self.plugin_state.images),
            _ => self.image_list.take().unwrap_or_default(),
        };
        Attachments {
            images,
            videos: self.video_list.take().unwrap_or_default(),
            audios: self.audio_list.take().unwrap_or_default(),
            files: self.file_list.take().unwrap_or_default(),
        }
        .boxed()
    }
}

fn card_depth(card: &Card) -> usize {
    let inner =
        card.lists().flatten().map(|message| 1 + message.card.as_deref().map_or(0, card_depth));
    inner.max().unwrap_or(0)
}

impl TryFrom<Row> for Message {
    type Error = ReadError;

    #[inline]
    fn try_from(mut row: Row) -> Result<Self, ReadError> {
        let card = row.take_card();
        if card.as_deref().is_some_and(|card| card_depth(card) > MAX_CARD_DEPTH) {
            return Err(ReadError::too_deep());
        }
        let (metadata, attachments) = (row.take_metadata(), row.take_attachments());
        if !row.reasoning_content.is_empty() {
            row.reasoning.get_or_insert_default().content.get_or_insert(row.reasoning_content);
        }
        if !row.refusal.is_empty() && row.content.is_empty() {
            row.content = row.refusal.into();
        }
        let role = row.role.unwrap_or_default();
        let injected = row.meta.is_some_and(|meta| meta.system_injection || meta.virtual_last_user);
        let place = if injected { Place::Added } else { Place::History };
        Ok(Self {
            id: row.id,
            role,
            content: row.content,
            name: row.name,
            parent_id: row.parent_id,
            agent_id: row.agent_id,
            model: row.model,
            calls: row
                .tools
                .filter(|tools| !tools.is_empty())
                .or(row.tool_calls)
                .unwrap_or_default(),
            tool_call_id: row.tool_call_id,
            plugin: row.plugin,
            error: row.plugin_error,
            reasoning: row.reasoning,
            metadata,
            attachments,
            card,
            editor_data: row.editor_data,
            trace: Trace { place, stored_role: role, ..Trace::default() },
        })
    }
}

fn non_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}

impl From<Message> for Row {
    fn from(message: Message) -> Self {
        let card = *message.card.unwrap_or_default();
        let Attachments { images, videos, audios, files } =
            *message.attachments.unwrap_or_default();
        let (images, tool_images) =
            if message.role == Role::Tool { (Vec::new(), images) } else { (images, Vec::new()) };
        let injected = message.trace.place != Place::History;
        Self {
            id: message.id,
            role: Some(message.role).filter(|&role| role != Role::Absent),
            content: message.content,
            name: message.name,
            parent_id: message.parent_id,
            agent_id: message.agent_id,
            model: message.model,
            tools: non_empty(message.calls),
            tool_call_id: message.tool_call_id,
            plugin: message.plugin,
            plugin_error: message.error,
            plugin_state: ToolState { images: tool_images },
            reasoning: message.reasoning,
            agent_name: message.metadata.as_ref().map(|m| m.agent_name.clone()).unwrap_or_default(),
            metadata: message.metadata,
            meta: injected.then(|| Meta { system_injection: true, ..Meta::default() }),
            editor_data: message.editor_data,
            image_list: non_empty(images),
            video_list: non_empty(videos),
            audio_list: non_empty(audios),
            file_list: non_empty(files),
            children: card.children,
            members: card.members,
            tasks: card.tasks,
            columns: card.columns,
            active_column_id: card.active_column_id,
            council: non_empty(card.council),
            signal_callbacks: non_empty(card.signal_callbacks)
                .map(|callbacks| vec![Signal { callbacks }]),
            task_completions: non_empty(card.task_completions),
            pinned_messages: non_empty(card.pinned),
            ..Self::default()
        }
    }
}
