//! A request's fields by name, for callers that have no struct.

use ce_core::json::ReadError;
use serde_json::{Map, Value};

use super::{Request, rest};

impl Request {
    /// Sets one field from JSON, and gives the field's own name. `name` may be in `snake_case` or
    /// `camelCase`, and `system` means `systemRole`. `null` gives the field its default.
    pub fn set(&mut self, name: &str, json: &str) -> Result<String, ReadError> {
        let key = key_for(name)?;
        let messages = if key == "messages" { "" } else { r#""messages":[],"# };
        let value: ce_core::Json = ce_core::json::from_str(json)?;
        let mut other = Self::from_json(format!(r#"{{{messages}"{key}":{}}}"#, value.as_str()))?;
        if key == "messages" {
            self.repairs = std::mem::take(&mut other.repairs);
        } else if value.is_object() && value.as_str().contains('_') {
            check_spelling(key, &value.parse()?, &other.get(key)?)?;
        }
        self.rest.retain(|(known, _)| known != key);
        self.rest.append(&mut other.rest);
        self.swap_field(&mut other, key);
        Ok(key.to_owned())
    }

    /// One field as JSON, under the same names.
    pub fn get(&self, name: &str) -> Result<Value, ReadError> {
        let key = key_for(name)?;
        let in_rest = || self.rest.iter().find(|(known, _)| known == key).map(|(_, it)| it as _);
        serde_json::to_value(self.field(key).or_else(in_rest))
            .map_err(|error| ReadError::new(key, error.to_string()))
    }
}

/// A caller who writes the field in `snake_case` will write its keys so too, and most fields would
/// pass over them.
fn check_spelling(field: &str, given: &Map<String, Value>, read: &Value) -> Result<(), ReadError> {
    let Some(read) = read.as_object() else { return Ok(()) };
    let was_read = |key: &str, value: &Value| {
        read.contains_key(key) || read.iter().any(|it| is_same_name(it.0, key) && it.1 == value)
    };
    match given.iter().find(|(key, it)| key.contains('_') && !it.is_null() && !was_read(key, it)) {
        Some((key, _)) => {
            Err(ReadError::new(field, format!("no key `{key}`; write it in camelCase")))
        }
        None => Ok(()),
    }
}

fn key_for(name: &str) -> Result<&'static str, ReadError> {
    let name = if name == "system" { "systemRole" } else { name };
    rest::all_keys()
        .find(|key| is_same_name(key, name))
        .ok_or_else(|| ReadError::new("", rest::no_such_field(name)))
}

fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}
