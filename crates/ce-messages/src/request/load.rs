//! Reading and saving a request.

use ce_core::internal::{Input, recurring_capacity};
use ce_core::json::{self, ReadError};
use ce_core::{Content, Json, Message, Part, Repair, RepairKind, Role};
use ce_wire::import::{Document, Shape, is_suspect};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::{Map, Value};

use super::rest::{Unchecked, own_keys};
use super::{KEYS, Request};

impl Request {
    /// Reads a request, or a bare array of messages, in our form or in any [`Shape`] that its signs
    /// give away. Its text stays in `json`, and a `String` is taken without a copy.
    pub fn from_json(json: impl Into<String>) -> Result<Self, ReadError> {
        Self::from_string(json.into(), None)
    }

    /// Like [`from_json`](Self::from_json), from the bytes of a file.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, ReadError> {
        let text = json::decode(bytes)?;
        let mut json = String::with_capacity(recurring_capacity(text.len()));
        json.push_str(&text);
        Self::from_string(json, None)
    }

    /// Like [`from_json`](Self::from_json), for a shape that is known. All of a body's settings
    /// are then kept for its own API, also those that we have not heard of.
    pub fn import(json: impl Into<String>, shape: impl Into<Shape>) -> Result<Self, ReadError> {
        Self::from_string(json.into(), Some(shape.into()))
    }

    /// Not generic, so that the large parser is compiled once and not in each caller.
    #[inline(never)]
    fn from_string(json: String, shape: Option<Shape>) -> Result<Self, ReadError> {
        let input = Input::new(json)?;
        let bare = |messages| Unchecked(Box::new(Self { messages, ..Self::default() }));
        let ours = match shape {
            Some(_) => None,
            None if input.is_list() => input.read_quickly().map(bare),
            None => input.read_quickly(),
        };
        let mut request = match ours {
            Some(ours) if !is_suspect(&ours.0.messages, ours.0.rest.iter().map(|it| &*it.0)) => {
                *ours.0
            }
            ours => Self::read_any(&input, shape, ours)?,
        };
        request.check(if input.is_list() { "" } else { "messages" })?;
        let unread = request.messages.iter().filter(|it| says_nothing(it));
        request.repairs.extend(unread.filter_map(|message| {
            let detail = format!(
                "a message has no `content`, and its `{}` is not read",
                stray_field(message)?
            );
            Some(Repair::new(RepairKind::BlockDropped, &message.id, detail))
        }));
        Ok(request)
    }

    #[cold]
    fn read_any(
        input: &Input,
        shape: Option<Shape>,
        ours: Option<Unchecked>,
    ) -> Result<Self, ReadError> {
        let Some(document) = input.read_quickly::<Document>() else {
            // Our own reader says what is wrong, and passes over a field too deep to be looked into.
            return match ours {
                Some(ours) => Ok(*ours.0),
                None if input.is_list() => {
                    input.read().map(|messages| Self { messages, ..Self::default() })
                }
                None => input.read().map(|Unchecked(request)| *request),
            };
        };
        let imported = document.import(shape, &own_keys().collect::<Vec<_>>())?;
        let mut request = *imported.rest.parse::<Unchecked>()?.0;
        if imported.settings.is_some() {
            request.enable_system_date.get_or_insert(false);
        }
        let (messages, repairs) = (imported.messages, imported.repairs);
        Ok(Self { messages, repairs, imported: request.imported.or(imported.settings), ..request })
    }

    fn check(&self, root: &str) -> Result<(), ReadError> {
        if let Some(at) = self.messages.iter().position(|message| message.role == Role::Absent) {
            return Err(ReadError::new(format!("{root}[{at}].role"), "a message needs a role"));
        }
        let mut spoken = self.messages.iter().filter(|message| message.role != Role::System);
        let hides_something =
            |it: &Message| !it.content.parts().is_empty() || stray_field(it).is_some();
        if spoken.clone().all(says_nothing) && spoken.any(hides_something) {
            let cause = "nothing in the history can be read: no message has `content` or a known shape's parts";
            return Err(ReadError::new(root, cause));
        }
        if self.now.is_some_and(|now| now.instant().is_none()) {
            return Err(ReadError::new("now", "expected epoch milliseconds or an ISO 8601 date"));
        }
        if self.params.as_ref().is_some_and(|params| !params.is_object()) {
            return Err(ReadError::new("params", "expected an object"));
        }
        if self.model_info.is_some()
            && let Err(ce_wire::RenderError::Setting(error)) = self.settings().model_entry()
        {
            return Err(error);
        }
        Ok(())
    }
}

fn says_nothing(message: &Message) -> bool {
    let is_unknown = |part: &Part| matches!(part, Part::Other(json) if !json.may_contain("opaque"));
    let has_no_content = match &message.content {
        Content::Absent => true,
        Content::Text(_) => false,
        Content::Parts(parts) => message.role != Role::Tool && parts.iter().all(is_unknown),
    };
    has_no_content
        && message.calls.is_empty()
        && message.card.is_none()
        && message.attachments.is_none()
        && message.reasoning.is_none()
        && message.metadata.is_none()
}

/// The field where the words of a row with no `content` might be.
fn stray_field(message: &Message) -> Option<String> {
    const BOOKKEEPING: [&str; 12] = [
        "role",
        "id",
        "parentId",
        "agentId",
        "tool_call_id",
        "name",
        "model",
        "provider",
        "createdAt",
        "updatedAt",
        "error",
        "pluginError",
    ];
    let row: Map<String, Value> = message.source.row()?.parse().ok()?;
    let may_hold_words = |(key, value): &(&String, &Value)| {
        let has_letters = || value.to_string().contains(char::is_alphanumeric);
        (value.is_string() || value.is_array() || value.is_object())
            && has_letters()
            && !BOOKKEEPING.contains(&key.as_str())
    };
    row.iter().find(may_hold_words).filter(|_| !row.contains_key("content")).map(|it| it.0.clone())
}

/// The same as [`Request::from_json`], but for a copy of the text.
impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(Json::deserialize(deserializer)?.as_str()).map_err(de::Error::custom)
    }
}

/// Fields at their defaults are left out, and so are lazy variables.
impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut map, empty) = (serializer.serialize_map(None)?, Self::default());
        for &key in KEYS {
            let saved = |it: &Self| json::serialize(&it.field(key)).map_err(ser::Error::custom);
            if key == "messages" || saved(self)? != saved(&empty)? {
                map.serialize_entry(key, &self.field(key))?;
            }
        }
        self.rest.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.end()
    }
}
