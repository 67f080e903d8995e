//! Saving a message with the fields that it has no types for.
//!
//! Keeping those fields would slow every build, and only saving needs them. So a message notes where
//! its row is, and saving lays what has changed since over that row.

use std::fmt;

use serde::ser::{Error, Serialize, Serializer};
use serde_json::{Map, Value};

use super::Message;
use super::row::Row;
use crate::Json;
use crate::json::Span;

/// Fields, and another spelling that must go when one of them changes.
const ALIASES: [(&[&str], &str); 4] = [
    (&["tools"], "tool_calls"),
    (&["reasoning"], "reasoning_content"),
    (&["content"], "refusal"),
    (&["apiName", "arguments"], "function"),
];

/// The JSON that a message was read from, if any. All sources compare equal.
#[derive(Clone, Default)]
pub struct StoredRow {
    pub(super) first_key: Option<Span>,
    pub(super) is_foreign: bool,
}

impl StoredRow {
    /// The row as it was read.
    pub fn row(&self) -> Option<Json> {
        self.first_key.as_ref()?.object_from_first_key()
    }

    /// Whether the row has a field that only an importer reads, such as `parts`.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }
}

impl PartialEq for StoredRow {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for StoredRow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = self.source.row();
        let Some((row, mut loaded)) =
            row.and_then(|row| Some((row.clone(), row.parse::<Self>().ok()?)))
        else {
            return Row::from(self.clone()).serialize(serializer);
        };
        if loaded == *self {
            return row.serialize(serializer);
        }
        forget_sources(&mut loaded);
        let typed = |message| serde_json::to_value(Row::from(message)).map_err(S::Error::custom);
        let row = row.parse().map_err(S::Error::custom)?;
        merge(row, &typed(loaded)?, typed(self.clone())?).serialize(serializer)
    }
}

fn forget_sources(message: &mut Message) {
    message.source = StoredRow::default();
    message.card.iter_mut().flat_map(|card| card.lists_mut()).flatten().for_each(forget_sources);
}

/// `row` with the changes from `before` to `now`, which are both in the typed form.
fn merge(row: Value, before: &Value, now: Value) -> Value {
    match (row, before, now) {
        (row, _, now) if *before == now => row,
        (Value::Object(row), Value::Object(before), Value::Object(now)) => {
            merge_fields(row, before, now).into()
        }
        (Value::Array(rows), Value::Array(before), Value::Array(now))
            if rows.len() == before.len() =>
        {
            merge_items(rows, before, now).into()
        }
        (.., now) => now,
    }
}

fn merge_fields(
    mut row: Map<String, Value>,
    before: &Map<String, Value>,
    now: Map<String, Value>,
) -> Map<String, Value> {
    let has_changed = |key: &&str| before.get(*key) != now.get(*key);
    let mut respelt = Vec::new();
    for (keys, alias) in ALIASES.into_iter().filter(|(keys, _)| keys.iter().any(has_changed)) {
        match (row.shift_remove(alias), keys) {
            (Some(calls), ["tools"]) if row.get("tools").and_then(|it| it.get(0)).is_none() => {
                row.insert("tools".to_owned(), calls);
            }
            (Some(_), _) => respelt.extend_from_slice(keys),
            (None, _) => {}
        }
    }
    row.retain(|key, _| now.contains_key(key) || !before.contains_key(key));
    for (key, value) in now {
        match (row.get_mut(&key), before.get(&key)) {
            (Some(stored), Some(before)) if !respelt.contains(&key.as_str()) => {
                *stored = merge(stored.take(), before, value);
            }
            (None, Some(before)) if *before == value && !respelt.contains(&key.as_str()) => {}
            _ => drop(row.insert(key, value)),
        }
    }
    row
}

/// An item is matched with its former self by its id or, in a list of unchanged length, its place.
fn merge_items(mut rows: Vec<Value>, before: &[Value], now: Vec<Value>) -> Vec<Value> {
    let ids = before.iter().enumerate().filter_map(|(at, item)| Some((item["id"].as_str()?, at)));
    let mut by_id: std::collections::HashMap<_, _> = ids.rev().collect();
    let is_aligned = before.len() == now.len();
    let merged = now.into_iter().enumerate().map(|(at, item)| {
        let former = match item["id"].as_str() {
            Some(id) => by_id.remove(id),
            None => Some(at).filter(|&at| {
                is_aligned && before[at]["id"].is_null() && before[at]["type"] == item["type"]
            }),
        };
        match former {
            Some(at) => merge(rows[at].take(), &before[at], item),
            None => item,
        }
    });
    merged.collect()
}
