//! The stored form of a message, as it is written and as the schema describes it.

use serde::Serialize;

use super::{
    Attachments, Content, File, Media, Message, MessageMetadata, Place, Plugin, Reasoning, Role,
    ToolCall, ToolError, ToolState, Usage,
};
use crate::{Json, Text};

/// A stored message or card, or a message in OpenAI's form.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Row {
    #[serde(skip_serializing_if = "Text::is_empty")]
    id: Text,
    /// Required, except on the steps of a card.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    /// A string or a list of parts. A result may be any JSON.
    #[cfg_attr(feature = "schema", schemars(with = "Json"))]
    content: Content,
    #[serde(skip_serializing_if = "Text::is_empty")]
    name: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    parent_id: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    agent_id: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    model: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<Vec<ToolCall>>,
    /// Calls in OpenAI's form. A non-empty `tools` replaces them.
    #[serde(rename = "tool_calls", skip_serializing_if = "Option::is_none")]
    tool_calls: Option<Vec<ToolCall>>,
    #[serde(rename = "tool_call_id")]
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
    #[serde(rename = "reasoning_content", skip_serializing_if = "Text::is_empty")]
    reasoning_content: Text,
    /// Stands for absent content.
    #[serde(skip_serializing_if = "Text::is_empty")]
    refusal: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Box<MessageMetadata>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    #[serde(skip_serializing_if = "Text::is_empty")]
    agent_name: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    meta: Option<Meta>,
    #[serde(skip_serializing_if = "Option::is_none")]
    editor_data: Option<Json>,
    /// Whether no limit may cut it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pinned: bool,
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
    #[serde(skip_serializing_if = "Text::is_empty")]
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

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    #[serde(skip_serializing_if = "Text::is_empty")]
    avatar: Text,
    system_injection: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
struct Signal {
    callbacks: Vec<Message>,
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
            pinned: message.pinned,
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
