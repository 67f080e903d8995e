//! The stored form of a message: each key, how it is read and how it is written.
//!
//! A row has some thirty possible keys and few of them set, so they are read straight into the
//! message. A derived struct of them all takes twice as long to fill.

use serde::de::{Error, IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer, Serialize};

use super::content::ByRole;
use super::metadata::is_default;
use super::{
    Content, File, MediaUpload, Message, MessageMetadata, Place, Plugin, Reasoning, Role,
    StoredUsage, ToolCall, ToolError, ToolState,
};
use crate::json::{capture, or_default, scalar};
use crate::{Json, Text};

/// Makes the key's enum, the reader, and the struct that is written and that the schema describes.
macro_rules! row {
    (
        |$map:ident, $message:ident, $later:ident, $card:ident, $uploads:ident|
        $($(#[$attribute:meta])* $key:literal $name:ident: $type:ty { read: $read:expr, write: $write:expr })*
    ) => {
        #[derive(Clone, Copy, Deserialize)]
        #[serde(field_identifier)]
        #[expect(non_camel_case_types, reason = "they are named as the fields are")]
        pub(super) enum Field {
            $(#[serde(rename = $key)] $name,)*
            /// One that only an importer reads.
            #[serde(alias = "parts", alias = "toolInvocations", alias = "experimental_attachments")]
            #[serde(alias = "function_call", alias = "reasoning_details", alias = "extra_content")]
            Foreign,
            #[serde(other)]
            Other,
        }

        impl Field {
            #[inline]
            pub(super) fn read<'de, A: MapAccess<'de>>(
                self,
                $map: &mut A,
                $message: &mut Message,
                $later: &mut Option<Box<Fallbacks>>,
            ) -> Result<(), A::Error> {
                let Message { attachments: $uploads, card: $card, .. } = $message;
                match self {
                    $(Self::$name => $read,)*
                    Self::Foreign => $message.source.is_foreign |= $map.next_value::<Option<IgnoredAny>>()?.is_some(),
                    Self::Other => $map.next_value::<IgnoredAny>().map(drop)?,
                }
                Ok(())
            }
        }

        /// A stored message or card, or a message in OpenAI's form.
        #[derive(Default, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
        #[serde(default)]
        pub(super) struct Row {
            $($(#[$attribute])* #[serde(rename = $key, skip_serializing_if = "is_default")] $name: $type,)*
        }

        impl From<Message> for Row {
            fn from(mut $message: Message) -> Self {
                let $card = *$message.card.take().unwrap_or_default();
                let $uploads = *$message.attachments.take().unwrap_or_default();
                Self { $($name: $write,)* }
            }
        }
    };
}

#[rustfmt::skip]
row! {
    |map, message, later, card, uploads|

    "id" id: Text {
        read: message.id = map.next_value::<Id>()?.0,
        write: message.id
    }
    /// Required, except on the steps of a card.
    "role" role: Option<Role> {
        read: message.role = map.next_value::<Option<_>>()?.unwrap_or_default(),
        write: Some(message.role).filter(|&role| role != Role::Absent)
    }
    /// A string or a list of parts. A result may be any JSON.
    #[cfg_attr(feature = "schema", schemars(with = "Json"))]
    "content" content: Option<Content> {
        read: {
            let by_role;
            AnyContent(message.content, by_role) = map.next_value()?;
            store(by_role, later, |to, by_role| to.by_role = Some(by_role));
        },
        write: Some(message.content)
    }
    "name" name: Text {
        read: message.name = map.next_value()?,
        write: message.name
    }
    "parentId" parent_id: Text {
        read: message.parent_id = map.next_value::<Id>()?.0,
        write: message.parent_id
    }
    "agentId" agent_id: Text {
        read: message.agent_id = map.next_value::<Id>()?.0,
        write: message.agent_id
    }
    "model" model: Text {
        read: message.model = map.next_value::<Id>()?.0,
        write: message.model
    }
    "tools" tools: Option<Vec<ToolCall>> {
        read: message.calls = map.next_value::<Option<_>>()?.unwrap_or_default(),
        write: non_empty(message.calls)
    }
    /// Calls in OpenAI's form. A non-empty `tools` replaces them.
    "tool_calls" tool_calls: Option<Vec<ToolCall>> {
        read: store(items(map)?, later, |to, calls| to.tool_calls = calls),
        write: None
    }
    "tool_call_id" tool_call_id: Text {
        read: message.tool_call_id = map.next_value::<Id>()?.0,
        write: message.tool_call_id
    }
    "plugin" plugin: Option<Box<Plugin>> {
        read: message.plugin = map.next_value()?,
        write: message.plugin
    }
    "pluginError" plugin_error: Option<ToolError> {
        read: message.error = map.next_value::<Failure>()?.0,
        write: message.error
    }
    "pluginState" plugin_state: ToolState {
        read: store(map.next_value()?, later, |to, state| to.plugin_state = state),
        write: ToolState { images: if message.role == Role::Tool { uploads.images.clone() } else { Vec::new() } }
    }
    "reasoning" reasoning: Option<Box<Reasoning>> {
        read: message.reasoning = map.next_value()?,
        write: message.reasoning
    }
    /// DeepSeek's name for `reasoning.content`.
    "reasoning_content" reasoning_content: Text {
        read: store(map.next_value()?, later, |to, text| to.reasoning_content = text),
        write: Text::EMPTY
    }
    /// Stands for absent content.
    "refusal" refusal: Text {
        read: store(map.next_value()?, later, |to, text| to.refusal = text),
        write: Text::EMPTY
    }
    "metadata" metadata: Option<Box<MessageMetadata>> {
        read: message.metadata = map.next_value()?,
        write: message.metadata.clone()
    }
    "usage" usage: Option<StoredUsage> {
        read: store(map.next_value()?, later, |to, usage| to.usage = Some(usage)),
        write: None
    }
    "agentName" agent_name: Text {
        read: store(map.next_value()?, later, |to, name| to.agent_name = name),
        write: message.metadata.map(|metadata| metadata.agent_name).unwrap_or_default()
    }
    "meta" meta: Option<Meta> {
        read: store(map.next_value()?, later, |to, meta| to.meta = meta),
        write: (message.trace.place != Place::History).then(|| Meta { system_injection: Some(true), ..Meta::default() })
    }
    "editorData" editor_data: Option<Json> {
        read: message.editor_data = map.next_value()?,
        write: message.editor_data
    }
    /// Whether no limit may cut it.
    "pinned" pinned: bool {
        read: message.pinned = map.next_value::<Json>()?.as_str() == "true",
        write: message.pinned
    }

    "imageList" image_list: Option<Vec<MediaUpload>> {
        read: store(items(map)?, uploads, |to, list| to.images = list),
        write: non_empty(uploads.images).filter(|_| message.role != Role::Tool)
    }
    "videoList" video_list: Option<Vec<MediaUpload>> {
        read: store(items(map)?, uploads, |to, list| to.videos = list),
        write: non_empty(uploads.videos)
    }
    "audioList" audio_list: Option<Vec<MediaUpload>> {
        read: store(items(map)?, uploads, |to, list| to.audios = list),
        write: non_empty(uploads.audios)
    }
    "fileList" file_list: Option<Vec<File>> {
        read: store(items(map)?, uploads, |to, list| to.files = list),
        write: non_empty(uploads.files)
    }

    "children" children: Option<Vec<Message>> {
        read: store(map.next_value()?, card, |to, List(list)| to.children = Some(list)),
        write: card.children
    }
    "members" members: Option<Vec<Message>> {
        read: store(map.next_value()?, card, |to, List(list)| to.members = Some(list)),
        write: card.members
    }
    "tasks" tasks: Option<Vec<Message>> {
        read: store(map.next_value()?, card, |to, List(list)| to.tasks = Some(list)),
        write: card.tasks
    }
    "columns" columns: Option<Vec<Vec<Message>>> {
        read: store(map.next_value()?, card, |to, list| to.columns = Some(list)),
        write: card.columns
    }
    "activeColumnId" active_column_id: Text {
        read: store(map.next_value()?, card, |to, Id(id)| to.active_column_id = id),
        write: card.active_column_id
    }
    "council" council: Option<Vec<Message>> {
        read: store(items(map)?, card, |to, list| to.council = list),
        write: non_empty(card.council)
    }
    "signalCallbacks" signal_callbacks: Option<Vec<Signal>> {
        read: store(items(map)?, card, |to, signals: Vec<Signal>| {
            to.signal_callbacks = signals.into_iter().flat_map(|signal| signal.callbacks).collect();
        }),
        write: non_empty(card.signal_callbacks).map(|callbacks| vec![Signal { callbacks }])
    }
    "taskCompletions" task_completions: Option<Vec<Message>> {
        read: store(items(map)?, card, |to, list| to.task_completions = list),
        write: non_empty(card.task_completions)
    }
    "pinnedMessages" pinned_messages: Option<Vec<Message>> {
        read: store(items(map)?, card, |to, list| to.pinned = list),
        write: non_empty(card.pinned)
    }
}

#[derive(Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    #[serde(skip_serializing_if = "is_default")]
    avatar: Text,
    system_injection: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    virtual_last_user: Option<bool>,
}

#[derive(Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
struct Signal {
    #[serde(deserialize_with = "or_default")]
    callbacks: Vec<Message>,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Id(#[serde(deserialize_with = "scalar")] Text);

#[derive(Deserialize)]
#[serde(transparent)]
struct Failure(#[serde(deserialize_with = "ToolError::read")] Option<ToolError>);

#[derive(Deserialize)]
#[serde(transparent)]
struct List(#[serde(deserialize_with = "super::read_messages")] Vec<Message>);

/// Content, and what the row's role may change about it.
struct AnyContent(Content, Option<ByRole>);

impl<'de> Deserialize<'de> for AnyContent {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        capture(deserializer, Content::of_any).map(|(content, by_role)| Self(content, by_role))
    }
}

/// Fields that stand in for others, and so wait until the whole row is read.
#[derive(Default)]
pub(super) struct Fallbacks {
    by_role: Option<ByRole>,
    tool_calls: Vec<ToolCall>,
    plugin_state: ToolState,
    reasoning_content: Text,
    refusal: Text,
    usage: Option<StoredUsage>,
    agent_name: Text,
    meta: Meta,
}

impl Fallbacks {
    pub(super) fn apply<E: Error>(self, message: &mut Message) -> Result<(), E> {
        if let Some(by_role) = self.by_role {
            let read = by_role.apply(message.role, &mut message.content);
            read.map_err(|error| E::custom(error.nested()))?;
        }
        if message.calls.is_empty() {
            message.calls = self.tool_calls;
        }
        if message.role == Role::Tool && !self.plugin_state.is_empty() {
            message.attachments.get_or_insert_default().images = self.plugin_state.images;
        }
        if !self.reasoning_content.is_empty() {
            message.reasoning.get_or_insert_default().content.get_or_insert(self.reasoning_content);
        }
        if !self.refusal.is_empty() && message.content.is_empty() {
            message.content = self.refusal.into();
        }
        if let Some(usage) = self.usage.filter(|usage| usage.total_output_tokens.is_some()) {
            message.metadata.get_or_insert_default().usage = Some(usage);
        }
        // A name is only ever shown beside an instruction, which is in the metadata.
        if let Some(metadata) = &mut message.metadata {
            metadata.agent_name = self.agent_name.or(&self.meta.avatar).clone();
        }
        if [self.meta.system_injection, self.meta.virtual_last_user].contains(&Some(true)) {
            message.trace.place = Place::Added;
        }
        Ok(())
    }
}

/// The next value as a list, unless that is `null` or empty.
#[inline]
fn items<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
    map: &mut A,
) -> Result<Option<Vec<T>>, A::Error> {
    Ok(map.next_value::<Option<Vec<T>>>()?.filter(|list| !list.is_empty()))
}

/// Puts a value in a box that is made only once there is something to put in it.
#[inline]
fn store<T, B: Default>(value: Option<T>, boxed: &mut Option<Box<B>>, put: impl FnOnce(&mut B, T)) {
    if let Some(value) = value {
        put(boxed.get_or_insert_default(), value);
    }
}

fn non_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}
