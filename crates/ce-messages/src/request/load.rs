//! Reading and saving a request.

use ce_core::json::{self, ReadError};
use ce_core::{Json, Role};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Fields, Request};

/// A request as the derived reader gives it, before it is checked.
#[derive(Deserialize)]
#[serde(transparent)]
struct Unchecked(#[serde(with = "Fields")] Request);

impl Request {
    /// Reads a request, or a bare array of messages. Its text stays in `json`, and a `String` is
    /// taken without a copy.
    pub fn from_json(json: impl Into<String>) -> Result<Self, ReadError> {
        Self::from_string(json.into())
    }

    /// Like [`from_json`](Self::from_json), from the bytes of a file.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, ReadError> {
        let text = json::decode(bytes)?;
        let mut json = String::with_capacity(ce_core::recurring_capacity(text.len()));
        json.push_str(&text);
        Self::from_string(json)
    }

    /// Not generic, so that the large parser is compiled once and not in each caller.
    #[inline(never)]
    fn from_string(json: String) -> Result<Self, ReadError> {
        let (request, root) = if json.trim_start_matches('\u{feff}').trim_start().starts_with('[') {
            let messages = json::from_str_as_text(json)?;
            (Box::new(Unchecked(Self { messages, ..Self::default() })), "")
        } else {
            // In a box, it is not copied by each layer that returns it.
            (json::from_str_as_text::<Box<Unchecked>>(json)?, "messages")
        };
        request.0.check(root)?;
        Ok(request.0)
    }

    fn check(&self, root: &str) -> Result<(), ReadError> {
        if let Some(at) = self.messages.iter().position(|message| message.role == Role::Absent) {
            return Err(ReadError::new(format!("{root}[{at}].role"), "a message needs a role"));
        }
        if self.now.is_some_and(|now| now.instant().is_none()) {
            return Err(ReadError::new("now", "expected epoch milliseconds or an ISO 8601 date"));
        }
        if self.params.as_ref().is_some_and(|params| !params.is_object()) {
            return Err(ReadError::new("params", "expected an object"));
        }
        Ok(())
    }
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
        let save = |request| {
            Fields::serialize(request, serde_json::value::Serializer).map_err(ser::Error::custom)
        };
        let empty = Self::default();
        let (mut saved, defaults) = (save(self)?, save(&empty)?);
        if let Some(fields) = saved.as_object_mut() {
            fields.retain(|key, value| key == "messages" || defaults[key] != *value);
        }
        saved.serialize(serializer)
    }
}
