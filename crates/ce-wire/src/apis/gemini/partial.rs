//! Arguments that Vertex streams a value at a time, each under a path such as `$.a[0].b`.

use ce_core::json::MAX_DEPTH;
use serde_json::{Map, Value};

use crate::object::Object;

/// Adds one of a call's `partialArgs`. It gives nothing if the path leads nowhere.
pub(super) fn add(arguments: &mut Value, partial: &Object) -> Option<()> {
    let slot = find(arguments, &partial.text("jsonPath"))?;
    let other = partial.get("numberValue").or_else(|| partial.get("boolValue"));
    match (slot, partial.get("stringValue").map(crate::object::text_of)) {
        (Value::String(so_far), Some(more)) => so_far.push_str(&more),
        (slot, Some(text)) => *slot = text.as_str().into(),
        (slot, None) if other.is_some() => *slot = serde_json::from_str(other?.as_str()).ok()?,
        // The place is null if it is new.
        (_, None) => {}
    }
    Some(())
}

/// The place that a path names, made if need be. A list grows by one item at a time.
fn find<'v>(mut value: &'v mut Value, path: &str) -> Option<&'v mut Value> {
    let mut rest = path.strip_prefix('$').unwrap_or(path);
    for _ in 0..MAX_DEPTH {
        let (key, after) = match rest.as_bytes() {
            [] => return Some(value),
            [b'[', b'\'', ..] => rest[2..].split_once("']")?,
            [b'[', b'"', ..] => rest[2..].split_once("\"]")?,
            [b'[', ..] => {
                let (index, after) = rest[1..].split_once(']')?;
                (value, rest) = (item(value, index.parse().ok()?)?, after);
                continue;
            }
            _ => {
                let named = rest.strip_prefix('.').unwrap_or(rest);
                named.split_at(named.find(['.', '[']).unwrap_or(named.len()))
            }
        };
        if value.is_null() {
            *value = Map::new().into();
        }
        (value, rest) = (value.as_object_mut()?.entry(key).or_insert(Value::Null), after);
    }
    None
}

fn item(value: &mut Value, index: usize) -> Option<&mut Value> {
    if value.is_null() {
        *value = Value::Array(Vec::new());
    }
    let items = value.as_array_mut()?;
    if index == items.len() {
        items.push(Value::Null);
    }
    items.get_mut(index)
}
