//! A body's fields, reached by dotted paths.

use serde_json::{Map, Value};

#[derive(Clone, Default)]
pub(crate) struct Fields(pub(super) Map<String, Value>);

impl Fields {
    pub(crate) fn get(&self, path: &str) -> Option<&Value> {
        let mut keys = path.split('.');
        let first = self.0.get(keys.next()?)?;
        keys.try_fold(first, |value, key| value.get(key))
    }

    /// Removes a field, and any object that this leaves empty.
    pub(crate) fn remove(&mut self, path: &str) -> Option<Value> {
        remove(&mut self.0, path)
    }

    /// Sets a top-level field, or those of its members that are not set.
    pub(super) fn merge(&mut self, key: String, value: Value) {
        merge(&mut self.0, key, value);
    }

    /// Sets a field, unless it is set or something other than an object is in its way.
    pub(crate) fn set_default(&mut self, path: &str, value: Value) {
        let (mut fields, mut path) = (&mut self.0, path);
        while let Some((key, rest)) = path.split_once('.') {
            let Value::Object(inner) = fields.entry(key).or_insert_with(|| Map::new().into())
            else {
                return;
            };
            (fields, path) = (inner, rest);
        }
        fields.entry(path).or_insert(value);
    }
}

fn remove(fields: &mut Map<String, Value>, path: &str) -> Option<Value> {
    let Some((key, rest)) = path.split_once('.') else { return fields.shift_remove(path) };
    let inner = fields.get_mut(key)?.as_object_mut()?;
    let removed = remove(inner, rest)?;
    if inner.is_empty() {
        fields.shift_remove(key);
    }
    Some(removed)
}

fn merge(fields: &mut Map<String, Value>, key: String, value: Value) {
    match (fields.get_mut(&key), value) {
        (Some(Value::Object(known)), Value::Object(members)) => {
            members.into_iter().for_each(|(key, value)| merge(known, key, value));
        }
        (Some(_), _) => {}
        (None, value) => drop(fields.insert(key, value)),
    }
}
