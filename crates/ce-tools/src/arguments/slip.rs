//! The escaping slip: a model escapes the quote that should end a string, so the rest of the object
//! lands inside that string.

use ce_core::{Json, Text, json};
use indexmap::IndexSet;

use super::lenient::first_value;
use crate::members::Members;
use crate::parameters::required_keys;

/// Where the string should have ended.
const SEAM: &str = "\", ";

/// `None` if `object` has every key that `schema` requires, the repaired object if undoing the slip
/// supplies them, and otherwise the keys that are missing.
pub(super) fn complete(
    object: &Json,
    schema: Option<&Json>,
) -> Result<Option<Json>, IndexSet<Text>> {
    let required = schema.map(required_keys).unwrap_or_default();
    if required.is_empty() {
        return Ok(None);
    }
    let members = Members::of(object).unwrap_or_default();
    let missing: IndexSet<Text> =
        required.into_iter().filter(|key| !members.0.contains_key(key.as_str())).collect();
    if missing.is_empty() {
        return Ok(None);
    }
    let repaired = members.0.iter().find_map(|(key, value)| {
        let swallowed = swallowed_members(key, value, &missing)?;
        merge(&members, key, swallowed).to_json()
    });
    repaired.map(Some).ok_or(missing)
}

/// The members that `value` spells when it is read as the rest of an object, if they include all
/// that are missing.
fn swallowed_members(key: &str, value: &Json, missing: &IndexSet<Text>) -> Option<Members> {
    let value = value.as_text()?;
    if !value.split(SEAM).skip(1).filter_map(leading_key).any(|key| missing.contains(key)) {
        return None;
    }
    let read = |remainder: &str| {
        let spelling = format!("{{{}:\"{remainder}", json::to_string(key));
        let is_all = |rest: &str| !rest.contains(char::is_alphanumeric);
        let (object, _) =
            first_value(&spelling).ok().filter(|(it, rest)| !it.cut_off && is_all(rest))?;
        Members::of(&object.json)
            .filter(|found| missing.iter().all(|key| found.0.contains_key(key.as_str())))
    };
    read(&value).or_else(|| {
        let (own, others) = value.split_once("\", \\\"")?;
        let (own, others) = (own.strip_suffix('\\').unwrap_or(own), others.replace("\\\"", "\""));
        read(&format!("{own}{SEAM}\"{others}"))
    })
}

/// The KEY of text that starts with `"KEY":` or `\"KEY\":`.
fn leading_key(text: &str) -> Option<&str> {
    let quote = if text.starts_with('\\') { "\\\"" } else { "\"" };
    let (key, after) = text.strip_prefix(quote)?.split_once(quote)?;
    after.starts_with(':').then_some(key)
}

/// `original` with the member `key` replaced by those that it swallowed. Its other members win.
fn merge(original: &Members, key: &str, mut swallowed: Members) -> Members {
    swallowed.0.retain(|found, _| found == key || !original.0.contains_key(found));
    let mut merged = Members::default();
    for (name, value) in &original.0 {
        if name == key {
            merged.0.append(&mut swallowed.0);
        } else {
            merged.0.insert(name.clone(), value.clone());
        }
    }
    merged
}
