//! The top-level fields that a request has no member for: OpenAI's settings, and unknown ones.

use std::fmt;
use std::sync::LazyLock;

use ce_core::json::Key;
use ce_core::{Json, Repair, RepairKind, Text};
use ce_wire::Settings;
use serde::de::value::{Error, StrDeserializer};
use serde::de::{self, DeserializeSeed, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::{Fields, Request};

/// LobeHub's fields that no prompt depends on.
const UNUSED: [&str; 1] = ["provider"];

/// The derived reader tells its keys to whatever it is asked to read from.
static KEYS: LazyLock<&[&str]> = LazyLock::new(|| {
    let mut keys = &[][..];
    let _ = Fields::deserialize(KeysOf(&mut keys));
    keys
});

/// The keys that a request has members for.
pub(super) fn field_keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().copied()
}

/// The keys that mean the same beside any shape.
pub(super) fn own_keys() -> impl Iterator<Item = &'static str> {
    field_keys().filter(|key| Settings::common_keys().all(|common| common != *key))
}

pub(super) fn is_setting(key: &str) -> bool {
    Settings::common_keys().any(|common| common == key)
}

impl Request {
    /// A repair for each top-level field that is not read.
    pub(crate) fn unread_fields(&self) -> impl Iterator<Item = Repair> {
        let unread =
            self.rest.iter().filter(|(key, _)| !is_setting(key) && !UNUSED.contains(&&**key));
        unread.map(|(key, _)| {
            let key = &key[..key.floor_char_boundary(64)];
            if Settings::AMBIGUOUS.contains(&key) {
                let detail = format!(
                    "`{key}` is sent only from `params`, or from a body whose API is named"
                );
                return Repair::new(RepairKind::UnknownField, &Text::EMPTY, detail).asked_for();
            }
            Repair::new(RepairKind::UnknownField, &Text::EMPTY, no_such_field(key))
        })
    }
}

/// Every key that is read.
pub(super) fn all_keys() -> impl Iterator<Item = &'static str> {
    field_keys().chain(Settings::common_keys())
}

pub(super) fn no_such_field(key: &str) -> String {
    let hint = nearest(key).map(|known| format!("; the nearest is `{known}`"));
    format!("`{key}` is no field of a request{}", hint.unwrap_or_default())
}

fn nearest(key: &str) -> Option<&'static str> {
    let key = key.to_lowercase();
    let likeness =
        all_keys().map(|known| (strsim::jaro_winkler(&key, &known.to_lowercase()), known));
    likeness.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > 0.85).map(|it| it.1)
}

/// A request as the derived reader gives it, with its other fields, before it is checked.
pub(super) struct Unchecked(pub(super) Request);

impl<'de> Deserialize<'de> for Unchecked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Sorter)
    }
}

struct Sorter;

impl<'de> Visitor<'de> for Sorter {
    type Value = Unchecked;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a request object or an array of messages")
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Unchecked, A::Error> {
        let mut known = Known { map, rest: Vec::new() };
        let mut request = Fields::deserialize(de::value::MapAccessDeserializer::new(&mut known))?;
        request.rest = known.rest;
        Ok(Unchecked(request))
    }
}

/// An object without the members that the derived reader has no field for.
struct Known<A> {
    map: A,
    rest: Vec<(Text, Json)>,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Unread(#[serde(deserialize_with = "Json::unread")] Json);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Known<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(Key(key)) = self.map.next_key()? {
            if KEYS.contains(&key.as_str()) {
                return seed.deserialize(StrDeserializer::new(&key)).map(Some);
            }
            let Unread(value) = self.map.next_value()?;
            self.rest.extend((!value.is_null()).then_some((key, value)));
        }
        Ok(None)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

struct KeysOf<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for KeysOf<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom("there is nothing to read"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
