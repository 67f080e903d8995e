//! A JSON object that is read a member at a time.
//!
//! Providers add fields and kinds of block every month, and compatible servers bend the rest, so
//! their JSON is looked into rather than loaded into structs. What is not asked for keeps its
//! spelling, and can go back as it came.

use std::fmt;

use ce_core::json::{Key, WriteJson, Writer};
use ce_core::{Json, Text};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The members of an object. A key is found in `snake_case` and `camelCase` alike, since SDKs dump
/// their own language's spelling, and a null member reads as absent.
#[derive(Debug, Clone, Default)]
pub(crate) struct Object(pub(crate) Vec<(Text, Json)>);

impl Object {
    /// The members of `json`: none, if it is no object.
    pub(crate) fn of(json: &Json) -> Self {
        json.is_object().then(|| json.parse().ok()).flatten().unwrap_or_default()
    }

    pub(crate) fn of_one(key: &'static str, value: Json) -> Self {
        Self(vec![(key.into(), value)])
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &(Text, Json)> {
        self.0.iter().filter(|(_, value)| !value.is_null())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members().next().is_none()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Json> {
        let found = self.0.iter().find(|(known, value)| same_key(known, key) && !value.is_null());
        found.map(|(_, value)| value)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.as_str() == "true")
    }

    /// A string, or any other value as JSON text.
    pub(crate) fn text(&self, key: &str) -> Text {
        self.get(key).map(text_of).unwrap_or_default()
    }

    pub(crate) fn kind(&self) -> Text {
        self.text("type")
    }

    /// A count, also one that is spelt `8.0` or `"8"`.
    pub(crate) fn count(&self, key: &str) -> Option<u64> {
        self.get(key)?.as_str().trim_matches('"').split('.').next()?.parse().ok()
    }

    pub(crate) fn object(&self, key: &str) -> Self {
        self.get(key).map(Self::of).unwrap_or_default()
    }

    pub(crate) fn list(&self, key: &str) -> Vec<Json> {
        self.get(key).map(items_of).unwrap_or_default()
    }

    pub(crate) fn objects(&self, key: &str) -> Vec<Self> {
        let all_objects = self.get(key).and_then(|list| list.parse().ok());
        all_objects.unwrap_or_else(|| self.list(key).iter().map(Self::of).collect())
    }

    pub(crate) fn set(&mut self, key: &str, value: Json) {
        match self.0.iter_mut().find(|(known, _)| same_key(known, key)) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((Text::new(key), value)),
        }
    }

    /// Removes a member, and gives it unless it is null.
    pub(crate) fn take(&mut self, key: &str) -> Option<Json> {
        let taken = self.0.extract_if(.., |(known, _)| same_key(known, key));
        taken.map(|(_, value)| value).filter(|value| !value.is_null()).last()
    }

    fn is_among(key: &str, keys: &[&str]) -> bool {
        keys.iter().any(|known| same_key(known, key))
    }

    /// The members with these keys, under these spellings.
    pub(crate) fn only(&self, keys: &[&str]) -> Self {
        Self(keys.iter().filter_map(|key| Some((Text::new(key), self.get(key)?.clone()))).collect())
    }

    /// The members that are not null and have none of these keys.
    pub(crate) fn without(&self, keys: &[&str]) -> Self {
        let stays = |(known, _): &&(Text, Json)| !Self::is_among(known, keys);
        Self(self.members().filter(stays).cloned().collect())
    }

    pub(crate) fn to_json(&self) -> Json {
        json_of(self)
    }

    /// The object, if it has a member.
    pub(crate) fn non_empty_json(&self) -> Option<Json> {
        (!self.is_empty()).then(|| self.to_json())
    }
}

/// A string, or any other value as JSON text.
pub(crate) fn text_of(value: &Json) -> Text {
    value.as_text().unwrap_or_else(|| value.readable().into())
}

/// The items of a list. Any other value is its one item.
pub(crate) fn items_of(value: &Json) -> Vec<Json> {
    let items = value.is_list().then(|| value.parse().ok()).flatten();
    items.unwrap_or_else(|| vec![value.clone()])
}

/// The texts as one, which is shared if there is only one.
pub(crate) fn joined(texts: Vec<Text>) -> Text {
    match <[Text; 1]>::try_from(texts) {
        Ok([only]) => only,
        Err(texts) => texts.iter().map(Text::as_str).collect::<String>().into(),
    }
}

/// What a repair calls a block: its type, or else its first key.
pub(crate) fn name_of(block: &Json) -> Text {
    let block = Object::of(block);
    let name = block.get("type").and_then(Json::as_text);
    let name = name.or_else(|| Some(block.members().next()?.0.clone())).unwrap_or_default();
    name.slice(&name[..name.floor_char_boundary(64)])
}

pub(crate) fn json_of(value: &(impl WriteJson + ?Sized)) -> Json {
    Json::written(|writer| _ = writer.value(value))
}

fn same_key(a: &str, b: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    a == b || a.as_bytes().first() == b.as_bytes().first() && letters(a).eq(letters(b))
}

impl WriteJson for Object {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            for (key, value) in &self.0 {
                writer.escaped_key(key).value(value);
            }
        });
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members)
    }
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Object;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
        let mut members = Vec::with_capacity(8);
        while let Some((Key(key), value)) = map.next_entry()? {
            members.push((key, value));
        }
        Ok(Object(members))
    }
}
