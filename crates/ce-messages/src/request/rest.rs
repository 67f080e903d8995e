//! Sorting a request's top-level keys into its members, OpenAI's settings, and unknown ones.

use std::fmt;

use ce_core::json::Key;
use ce_core::{Json, Repair, RepairKind, Text};
use ce_wire::Settings;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{KEYS, Request};

/// LobeHub's fields that no prompt depends on.
const UNUSED: [&str; 1] = ["provider"];

/// The keys that mean the same beside any shape.
pub(super) fn own_keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().copied().filter(|key| Settings::common_keys().all(|common| common != *key))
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
    KEYS.iter().copied().chain(Settings::common_keys())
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

/// A request before it is checked. In a box, it is not copied by each layer that returns it.
pub(super) struct Unchecked(pub(super) Box<Request>);

impl<'de> Deserialize<'de> for Unchecked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Box::default()))
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Unread(#[serde(deserialize_with = "Json::unread")] Json);

impl<'de> Visitor<'de> for Unchecked {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a request object or an array of messages")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = Vec::with_capacity(16);
        while let Some(Key(key)) = map.next_key()? {
            match self.0.read_field(&key, &mut map)? {
                Some(key) if seen.contains(&key) => return Err(Error::duplicate_field(key)),
                Some(key) => seen.push(key),
                None => {
                    let Unread(value) = map.next_value()?;
                    self.0.rest.extend((!value.is_null()).then_some((key, value)));
                }
            }
        }
        if seen.contains(&"messages") { Ok(self) } else { Err(Error::missing_field("messages")) }
    }
}

#[inline(never)]
pub(super) fn read_or_default<'de, A: MapAccess<'de>, T: Deserialize<'de> + Default>(
    map: &mut A,
    field: &mut T,
) -> Result<(), A::Error> {
    map.next_value::<Option<T>>().map(|value| *field = value.unwrap_or_default())
}
