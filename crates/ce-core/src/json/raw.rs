//! A JSON value kept as it is spelt.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::document::Span;
use super::read::{MAX_DEPTH, ReadError, parse};
use super::{Writer, capture};
use crate::Text;

/// A valid JSON value that passes through unparsed, such as a tool's schema. Cheap to clone.
#[derive(Clone)]
pub struct Json(pub(super) Span);

impl Json {
    /// The value as it was spelt, whitespace included.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// The value without whitespace between its tokens.
    pub fn compact(&self) -> Cow<'_, str> {
        let compact: Vec<u8> = tokens(self.as_str())
            .filter(|&(byte, quoted)| quoted || !byte.is_ascii_whitespace())
            .map(|(byte, _)| byte)
            .collect();
        if compact.len() == self.as_str().len() {
            return Cow::Borrowed(self.as_str());
        }
        String::from_utf8(compact).map_or(Cow::Borrowed(self.as_str()), Cow::Owned)
    }

    /// The value as text for a model: compact, and `é` where a writer spelt `\u00e9`, which costs
    /// several tokens. Numbers keep their digits.
    pub fn readable(&self) -> Cow<'_, str> {
        let compact = self.compact();
        if !compact.contains("\\u") {
            return compact;
        }
        let (mut text, mut start, mut was_quoted) = (String::new(), 0, false);
        for (at, (_, quoted)) in tokens(&compact).enumerate() {
            if quoted && !was_quoted {
                text.push_str(&compact[start..at]);
                start = at;
            } else if was_quoted && !quoted {
                let literal = &compact[start..=at];
                let respelt = serde_json::from_str::<Value>(literal).map(|it| it.to_string());
                text.push_str(respelt.as_deref().unwrap_or(literal));
                start = at + 1;
            }
            was_quoted = quoted;
        }
        (text + &compact[start..]).into()
    }

    /// Reads the value as a `T`, which shares its text.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ReadError> {
        parse(&self.0)
    }

    /// A quick test before parsing: `false` means that no key or string contains `word`, which
    /// must be printable ASCII with no `"`, `\` or `/`.
    pub fn may_contain(&self, word: &str) -> bool {
        self.0.may_contain(word)
    }

    /// Whether the value is an object.
    pub fn is_object(&self) -> bool {
        self.as_str().starts_with('{')
    }

    /// Whether the value is a list.
    pub fn is_list(&self) -> bool {
        self.as_str().starts_with('[')
    }

    /// For `#[serde(deserialize_with)]`: takes a value that is only kept, however deep it nests.
    pub fn unread<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        capture(deserializer, |value| Ok(Self(value.span)))
    }

    /// Whether the value is `null`.
    pub fn is_null(&self) -> bool {
        self.0.as_bytes() == b"null"
    }

    /// The string, if the value is one. It shares the value's bytes.
    pub fn as_text(&self) -> Option<Text> {
        self.0.as_bytes().starts_with(b"\"").then(|| Text::from_literal(self.0.clone(), None))
    }

    /// The one value that `write` writes.
    pub fn written(write: impl FnOnce(&mut Writer<'_>)) -> Self {
        let mut out = Vec::new();
        write(&mut Writer::new(&mut out));
        let json = String::from_utf8(out).ok().filter(|json| !json.is_empty());
        Self(Span::whole(json.unwrap_or_else(|| "null".to_owned())))
    }

    fn is_too_deep(&self) -> bool {
        let spelling = self.as_str();
        // `{` and `[` differ in one bit.
        let opens = |chunk: &[u8]| {
            usize::from(chunk.iter().map(|b| u8::from(b | 0x20 == b'{')).sum::<u8>())
        };
        if spelling.len() <= 2 * MAX_DEPTH
            || spelling.as_bytes().chunks(224).map(opens).sum::<usize>() <= MAX_DEPTH
        {
            return false;
        }
        let mut depth = 0;
        tokens(spelling).filter(|&(_, quoted)| !quoted).any(|(byte, _)| {
            depth += usize::from(matches!(byte, b'{' | b'['));
            depth -= usize::from(matches!(byte, b'}' | b']'));
            depth > MAX_DEPTH
        })
    }
}

/// Each byte of valid JSON, and whether it is inside a string.
fn tokens(json: &str) -> impl Iterator<Item = (u8, bool)> {
    let (mut quoted, mut escaped) = (false, false);
    json.bytes().map(move |byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        (byte, quoted)
    })
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        Self(Span::whole(value.to_string()))
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self::from(&value)
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.compact() == other.compact()
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        super::write::serialize_spelling(self.compact().into(), serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Self::unread(deserializer)?;
        if json.is_too_deep() {
            return Err(de::Error::custom(ReadError::too_deep()));
        }
        Ok(json)
    }
}

crate::schema_like!(Json, Value);
