//! A tool's schema in a form that targets accept.

mod merge;
mod nodes;
mod scan;

use ce_core::{Json, Text};
use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use crate::names::{first_free, is_property_name, made_name};

/// Where parts of the original go that a `$ref` still points to.
const ORIGINAL: &str = "original-schema";

/// New names by old, or the reverse.
pub(crate) type Renames = HashMap<String, String>;

/// A schema that had to change.
pub(crate) struct Rewritten {
    pub(crate) schema: Json,
    pub(crate) renames: Renames,
}

/// `None` means that the schema can be sent as it is.
pub(crate) fn rewrite(schema: Option<&Json>, rename_properties: bool) -> Option<Rewritten> {
    if schema.is_some_and(|schema| scan::is_acceptable(schema.as_str(), rename_properties)) {
        return None;
    }
    // A tree takes many times the memory of its text, so it is read again rather than copied.
    let given = || schema.and_then(read).unwrap_or_default();
    let tree = given();
    let unchanged = schema.is_some_and(Json::is_object).then(|| tree.to_string());

    let mut root = merge::plain_object(nodes::mended(tree));
    let renames = if rename_properties { rename(&mut root) } else { Renames::default() };
    let mut root = Value::Object(root);
    keep_targets(&mut root, || nodes::mended(given()));
    // Merging can bring in properties from under keywords that the first mending did not enter.
    let schema = Json::from(nodes::mended(root));
    (unchanged.as_deref() != Some(schema.as_str())).then_some(Rewritten { schema, renames })
}

/// Some servers give the schema as JSON text.
fn read(schema: &Json) -> Option<Value> {
    match serde_json::from_str(schema.as_str()).ok()? {
        Value::String(text) => serde_json::from_str(&text).ok(),
        value => Some(value),
    }
}

fn rename(root: &mut Map<String, Value>) -> Renames {
    let mut renames = Renames::default();
    let Some(Value::Object(properties)) = root.get_mut("properties") else { return renames };
    let mut taken: HashSet<Text> = properties.keys().map(Text::from).collect();
    for (name, schema) in std::mem::take(properties) {
        if is_property_name(&name) {
            properties.insert(name, schema);
            continue;
        }
        let make = |salt| made_name(&name, salt);
        let made = first_free(taken.len(), make, |made| taken.insert(made.clone())).to_string();
        properties.insert(made.clone(), schema);
        renames.insert(name, made);
    }
    for name in root.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(made) = name.as_str().and_then(|name| renames.get(name)) {
            *name = made.as_str().into();
        }
    }
    renames
}

/// Mends references to what the rewriting moved. One copy of the original serves them all.
fn keep_targets(root: &mut Value, original: impl FnOnce() -> Value) {
    if nodes::dangling(root, None).is_empty() {
        return;
    }
    let mut original = original();
    if let Some(fields) = original.as_object_mut() {
        fields
            .retain(|key, _| !matches!(key.as_str(), "$defs" | "definitions" | "$schema" | "$id"));
    }
    let moved = nodes::dangling(root, Some(&mut original));
    if !root["$defs"].is_object() {
        root["$defs"] = json!({});
    }
    root["$defs"][ORIGINAL] = original;
    nodes::visit(root, &mut |node| {
        if let Some(Value::String(reference)) = node.get_mut("$ref")
            && moved.contains(reference)
            && let Some(pointer) = reference.strip_prefix('#')
        {
            *reference = format!("#/$defs/{ORIGINAL}{pointer}");
        }
    });
}
