//! Reading a request or a history that is in another shape: any API's body, the AI SDK's messages or
//! LangChain's.

mod ai_sdk;
mod history;
mod langchain;
mod parts;
mod results;
mod shape;

use ce_core::json::ReadError;
use ce_core::{Json, Message, Part, Repair, Role, Text};
use serde::{Deserialize, Deserializer};

use crate::object::{Object, items_of, json_of};
use crate::reply::Draft;
use crate::{ImportedSettings, Settings, Target};
pub(crate) use history::{History, Row};
pub(crate) use parts::{ForeignBlock, Nearest};
pub use results::read_result;
pub use shape::{Shape, UnknownShape};

/// How one shape is read.
pub(crate) struct Importer {
    /// The key of a body's conversation.
    pub(crate) conversation: &'static str,
    /// The other top-level keys that give the shape away.
    pub(crate) signs: &'static [&'static str],
    /// Whether a message gives it away.
    pub(crate) is_row: fn(&Object) -> bool,
    /// Whether our own form extends it.
    pub(crate) reads_our_rows: bool,
    /// Takes the system text out of a body, and leaves `model` and `tools` as we read them.
    pub(crate) body: fn(&mut Object, &mut History),
    pub(crate) row: fn(&Row, &mut History) -> Result<(), ReadError>,
    /// Whether only this API has blocks of this type.
    pub(crate) owns_block: fn(&str) -> bool,
    /// Adds one of the assistant's blocks.
    pub(crate) block: fn(&Object, &mut Draft),
    /// Reads anyone else's block, if it is of this shape.
    pub(crate) part: fn(&Object) -> Option<Nearest>,
}

/// A request, or a bare list of messages, in any shape.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct Document {
    members: Object,
    is_list: bool,
}

/// A document in our terms.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Imported {
    /// The conversation, system text first.
    pub messages: Vec<Message>,
    /// The settings, if it was an API's body.
    pub settings: Option<ImportedSettings>,
    /// An object of all its other fields, with `model` and `tools` as we read them.
    pub rest: Json,
    /// What was left out.
    pub repairs: Vec<Repair>,
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let whole = Json::unread(deserializer)?;
        if whole.is_list() {
            return Ok(Self { members: Object::of_one("messages", whole), is_list: true });
        }
        let members = whole.parse().map_err(|error| serde::de::Error::custom(error.cause))?;
        Ok(Self { members, is_list: false })
    }
}

/// Whether what was read as our form may be in another, and so is worth a second look. It reads no
/// text. `keys` are the request's unknown ones.
#[doc(hidden)]
pub fn is_suspect<'a>(messages: &[Message], mut keys: impl Iterator<Item = &'a str>) -> bool {
    let is_sign = |key| Shape::BY_SIGNS.iter().any(|shape| shape.importer().signs.contains(&key));
    keys.any(is_sign) || messages.iter().any(is_strange)
}

#[inline]
fn is_strange(message: &Message) -> bool {
    let is_unread = |part: &Part| match part {
        // Any other JSON is a result like any.
        Part::Other(json) if message.role == Role::Tool => {
            message.tool_call_id.is_empty() && json.may_contain("tool-")
        }
        other => matches!(other, Part::Other(_)),
    };
    matches!(message.role, Role::Absent | Role::Unknown)
        || message.source.is_foreign()
        || message.content.parts().iter().any(is_unread)
        || message.calls.iter().any(|call| call.kind == "custom")
}

impl Document {
    /// Reads it as `shape`, or else as what its signs say. Rows in our own form may be among the
    /// others. `own_fields` are the top-level keys that are the caller's to read.
    pub fn import(self, shape: Option<Shape>, own_fields: &[&str]) -> Result<Imported, ReadError> {
        let Self { mut members, is_list } = self;
        let by_key = |shape: &&Shape| members.has(shape.importer().conversation);
        let holder = shape.iter().chain([&Shape::OURS]).chain(&Shape::BY_SIGNS).find(by_key);
        let key = holder.map(|shape| shape.importer().conversation);
        let key = key.ok_or_else(|| ReadError::new("", "missing field `messages`"))?;
        let root = if is_list { "" } else { key };
        let rows = rows(members.take(key), root)?;

        let signs: Vec<_> = rows.iter().map(|row| shape.or_else(|| Shape::of_row(row))).collect();
        let shows = |it: &&Shape| {
            let importer = it.importer();
            match key {
                "messages" => {
                    signs.contains(&Some(**it)) || importer.signs.iter().any(|key| members.has(key))
                }
                _ => importer.conversation == key,
            }
        };
        let whole = shape.or_else(|| Shape::BY_SIGNS.iter().find(shows).copied());
        // OpenAI's chat form is our own, unless it is named.
        let api = whole.filter(|it| shape.is_some() || *it != Shape::OURS).and_then(Shape::api);
        let whole = whole.unwrap_or(Shape::OURS);

        let mut history = History::new(whole, shape.is_some());
        (whole.importer().body)(&mut members, &mut history);
        history.model = members.text("model");
        for (index, (row, sign)) in rows.iter().zip(signs).enumerate() {
            history.add(row, sign.unwrap_or(whole)).map_err(|ReadError { path, cause }| {
                let dot = if path.is_empty() { "" } else { "." };
                ReadError::new(format!("{root}[{index}]{dot}{path}"), cause)
            })?;
        }
        let (messages, repairs) = history.finish();
        let is_unread = repairs.is_empty() && messages.iter().all(|it| it.role == Role::System);
        if shape.is_some() && is_unread && rows.iter().any(|row| row.role() != Role::System) {
            return Err(ReadError::new(
                root,
                "nothing in the history is in the shape that is named",
            ));
        }
        let settings = api.filter(|_| !is_list).map(|from| {
            let is_surely_a_body = shape.is_some() || key != "messages";
            let is_setting = |(key, value): &mut (Text, Json)| match key.as_str() {
                // LobeHub's names the provider, and a gateway's is an object.
                "provider" => shape.is_some() && value.is_object(),
                "store" => is_surely_a_body,
                key if own_fields.contains(&key) => false,
                key => {
                    shape.is_some() || from.has_setting(key) && !Settings::AMBIGUOUS.contains(&key)
                }
            };
            let settings = Object(members.0.extract_if(.., is_setting).collect());
            ImportedSettings { from, settings: settings.without(&[]).non_empty_json() }
        });
        members.set("messages", json_of(&[] as &[Json]));
        Ok(Imported { messages, settings, rest: members.to_json(), repairs })
    }
}

/// A string is one message of the user's, and one object is the only row.
fn rows(conversation: Option<Json>, root: &str) -> Result<Vec<Row>, ReadError> {
    let is_ours = matches!(root, "" | "messages");
    let items = match conversation {
        Some(list) if list.is_list() => {
            list.parse().map_err(|it| ReadError::new(root, it.cause))?
        }
        Some(one) if !is_ours => items_of(&one),
        _ => return Err(ReadError::new(root, "expected a list of messages")),
    };
    let row = |(index, json): (usize, Json)| match json.as_text() {
        _ if json.is_object() => Ok(Row::new(json)),
        Some(_) if !is_ours => Ok(Row::new(
            Object(vec![("role".into(), json_of("user")), ("content".into(), json)]).to_json(),
        )),
        _ => Err(ReadError::new(format!("{root}[{index}]"), "expected a message")),
    };
    items.into_iter().enumerate().map(row).collect()
}

impl Target {
    pub(crate) fn importer(self) -> &'static Importer {
        &self.api().import
    }
}
