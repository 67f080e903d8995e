//! Reading a stored message. A row has some thirty possible fields and few of them set, so they go
//! straight into the message: a derived struct of them all takes twice as long to fill.

use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::content::ByRole;
use super::{Content, Message, Place, Role, ToolCall, ToolError, ToolState, Usage};
use crate::json::{MAX_DEPTH, ReadError, Span, capture, is_shared, or_default, scalar, share};
use crate::{Json, Text};

/// Cards within cards. Each takes two levels of JSON, and the request around them takes three.
const MAX_CARD_DEPTH: usize = (MAX_DEPTH - 3) / 2;

#[derive(Clone, Copy, Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Key {
    Id,
    Role,
    Content,
    Name,
    ParentId,
    AgentId,
    Model,
    Tools,
    #[serde(rename = "tool_calls")]
    ToolCalls,
    #[serde(rename = "tool_call_id")]
    ToolCallId,
    Plugin,
    PluginError,
    PluginState,
    Reasoning,
    #[serde(rename = "reasoning_content")]
    ReasoningContent,
    Refusal,
    Metadata,
    Usage,
    AgentName,
    Meta,
    EditorData,
    Pinned,
    ImageList,
    VideoList,
    AudioList,
    FileList,
    Children,
    Members,
    Tasks,
    Columns,
    ActiveColumnId,
    Council,
    SignalCallbacks,
    TaskCompletions,
    PinnedMessages,
    #[serde(alias = "parts", alias = "toolInvocations", alias = "experimental_attachments")]
    #[serde(alias = "function_call", alias = "reasoning_details", alias = "extra_content")]
    Foreign,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Id(#[serde(deserialize_with = "scalar")] Text);

#[derive(Deserialize)]
#[serde(transparent)]
struct Failure(#[serde(deserialize_with = "ToolError::read")] Option<ToolError>);

/// Content, and what the row's role may change about it.
struct AnyContent(Content, Option<ByRole>);

impl<'de> Deserialize<'de> for AnyContent {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        capture(deserializer, Content::of_any).map(|(content, by_role)| Self(content, by_role))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    avatar: Text,
    system_injection: Option<bool>,
    virtual_last_user: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Signal {
    #[serde(deserialize_with = "or_default")]
    callbacks: Vec<Message>,
}

/// Fields that stand in for others, and so wait until the whole row is read.
#[derive(Default)]
struct Fallbacks {
    by_role: Option<ByRole>,
    tool_calls: Vec<ToolCall>,
    plugin_state: ToolState,
    reasoning_content: Text,
    refusal: Text,
    usage: Option<Usage>,
    agent_name: Text,
    meta: Meta,
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !is_shared() {
            return capture(deserializer, |row| row.parse());
        }
        let mut message = Self::default();
        deserializer.deserialize_map(Fill(&mut message))?;
        Ok(message)
    }
}

impl Message {
    /// For `#[serde(deserialize_with)]`: reads a list of messages, each in its place. Returning each
    /// through the layers of a deserializer would copy it several times.
    pub fn read_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Self>, D::Error> {
        deserializer.deserialize_seq(ListVisitor)
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct List(#[serde(deserialize_with = "Message::read_list")] Vec<Message>);

struct ListVisitor;

impl<'de> Visitor<'de> for ListVisitor {
    type Value = Vec<Message>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of messages")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
        let mut list = Vec::new();
        while seq.next_element_seed(Append(&mut list))?.is_some() {}
        Ok(list)
    }
}

struct Append<'a>(&'a mut Vec<Message>);

impl<'de> DeserializeSeed<'de> for Append<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        // Many cards hold one message, where a `Vec` would make room for four. A long list grows in
        // few steps, since each copies it and room that is never written costs no memory.
        if self.0.len() == self.0.capacity() {
            self.0.reserve_exact(1.max(3 * self.0.len()));
        }
        self.0.resize_with(self.0.len() + 1, Message::default);
        self.0.last_mut().map_or(Ok(()), |message| deserializer.deserialize_map(Fill(message)))
    }
}

/// Reads a key, and notes where it is.
struct FirstKey<'a>(&'a mut Option<Span>);

impl<'de> DeserializeSeed<'de> for FirstKey<'_> {
    type Value = Key;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Key, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for FirstKey<'_> {
    type Value = Key;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    #[inline]
    fn visit_str<E: Error>(self, key: &str) -> Result<Key, E> {
        *self.0 = share(key);
        Key::deserialize(StrDeserializer::new(key))
    }
}

struct Fill<'a>(&'a mut Message);

impl<'de> Visitor<'de> for Fill<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let message = self.0;
        let mut fallbacks: Option<Box<Fallbacks>> = None;
        let mut next = map.next_key_seed(FirstKey(&mut message.source.first_key))?;
        while let Some(key) = next {
            read_field(key, &mut map, message, &mut fallbacks)?;
            next = map.next_key()?;
        }
        message.trace.stored_role = message.role;
        if let Some(fallbacks) = fallbacks {
            if let Some(by_role) = &fallbacks.by_role {
                let read = by_role.apply(message.role, &mut message.content);
                read.map_err(|error| A::Error::custom(error.nested()))?;
            }
            fallbacks.apply(message);
        }
        if message.card.is_some() && card_depth(message) > MAX_CARD_DEPTH {
            return Err(A::Error::custom(ReadError::too_deep()));
        }
        Ok(())
    }
}

#[inline]
#[rustfmt::skip]
fn read_field<'de, A: MapAccess<'de>>(
    key: Key,
    map: &mut A,
    message: &mut Message,
    fallbacks: &mut Option<Box<Fallbacks>>,
) -> Result<(), A::Error> {
    let Message { attachments, card, .. } = message;
    match key {
        Key::Id => message.id = map.next_value::<Id>()?.0,
        Key::Role => message.role = map.next_value::<Option<_>>()?.unwrap_or_default(),
        Key::Content => {
            let by_role;
            AnyContent(message.content, by_role) = map.next_value()?;
            store(by_role, fallbacks, |to, by_role| to.by_role = Some(by_role));
        }
        Key::Name => message.name = map.next_value()?,
        Key::ParentId => message.parent_id = map.next_value::<Id>()?.0,
        Key::AgentId => message.agent_id = map.next_value::<Id>()?.0,
        Key::Model => message.model = map.next_value::<Id>()?.0,
        Key::Tools => message.calls = map.next_value::<Option<_>>()?.unwrap_or_default(),
        Key::ToolCallId => message.tool_call_id = map.next_value::<Id>()?.0,
        Key::Plugin => message.plugin = map.next_value()?,
        Key::PluginError => message.error = map.next_value::<Failure>()?.0,
        Key::Reasoning => message.reasoning = map.next_value()?,
        Key::Metadata => message.metadata = map.next_value()?,
        Key::Pinned => message.pinned = map.next_value::<Json>()?.as_str() == "true",
        Key::EditorData => message.editor_data = map.next_value()?,

        Key::ImageList => store(items(map)?, attachments, |to, list| to.images = list),
        Key::VideoList => store(items(map)?, attachments, |to, list| to.videos = list),
        Key::AudioList => store(items(map)?, attachments, |to, list| to.audios = list),
        Key::FileList => store(items(map)?, attachments, |to, list| to.files = list),

        Key::Children => store(map.next_value()?, card, |to, List(list)| to.children = Some(list)),
        Key::Members => store(map.next_value()?, card, |to, list| to.members = Some(list)),
        Key::Tasks => store(map.next_value()?, card, |to, list| to.tasks = Some(list)),
        Key::Columns => store(map.next_value()?, card, |to, list| to.columns = Some(list)),
        Key::ActiveColumnId => store(map.next_value()?, card, |to, Id(id)| to.active_column_id = id),
        Key::Council => store(items(map)?, card, |to, list| to.council = list),
        Key::TaskCompletions => store(items(map)?, card, |to, list| to.task_completions = list),
        Key::PinnedMessages => store(items(map)?, card, |to, list| to.pinned = list),
        Key::SignalCallbacks => store(items(map)?, card, |to, signals: Vec<Signal>| {
            to.signal_callbacks = signals.into_iter().flat_map(|signal| signal.callbacks).collect();
        }),

        Key::ToolCalls => store(items(map)?, fallbacks, |to, calls| to.tool_calls = calls),
        Key::PluginState => store(map.next_value()?, fallbacks, |to, state| to.plugin_state = state),
        Key::ReasoningContent => store(map.next_value()?, fallbacks, |to, text| to.reasoning_content = text),
        Key::Refusal => store(map.next_value()?, fallbacks, |to, text| to.refusal = text),
        Key::Usage => store(map.next_value()?, fallbacks, |to, usage| to.usage = Some(usage)),
        Key::AgentName => store(map.next_value()?, fallbacks, |to, name| to.agent_name = name),
        Key::Meta => store(map.next_value()?, fallbacks, |to, meta| to.meta = meta),

        Key::Foreign => message.source.is_foreign |= map.next_value::<Option<IgnoredAny>>()?.is_some(),
        Key::Other => map.next_value::<IgnoredAny>().map(drop)?,
    }
    Ok(())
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

impl Fallbacks {
    fn apply(self, message: &mut Message) {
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
    }
}

fn card_depth(message: &Message) -> usize {
    let depth = |inner: &Message| if inner.card.is_some() { 1 + card_depth(inner) } else { 1 };
    message.nested().map(depth).max().unwrap_or(0)
}
