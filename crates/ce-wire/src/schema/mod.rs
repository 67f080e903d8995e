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
    let given = schema.and_then(read).unwrap_or_default();
    let mut mended = if given.is_object() { given.clone() } else { json!({}) };
    nodes::mend(&mut mended, &given);

    let mut root = merge::plain_object(&mended);
    let renames = if rename_properties { rename(&mut root) } else { Renames::default() };
    let mut root = Value::Object(root);
    keep_targets(&mut root, mended);
    (root != given || !schema.is_some_and(Json::is_object))
        .then(|| Rewritten { schema: root.into(), renames })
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
fn keep_targets(root: &mut Value, mut original: Value) {
    let current = root.clone();
    let mut any_moved = false;
    nodes::visit(root, &mut |node| any_moved |= nodes::dangles(node, &current));
    if !any_moved {
        return;
    }
    if let Some(fields) = original.as_object_mut() {
        fields
            .retain(|key, _| !matches!(key.as_str(), "$defs" | "definitions" | "$schema" | "$id"));
    }
    if !root["$defs"].is_object() {
        root["$defs"] = json!({});
    }
    root["$defs"][ORIGINAL] = original;
    nodes::visit(root, &mut |node| {
        if nodes::dangles(node, &current)
            && let Some(Value::String(reference)) = node.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix('#')
        {
            *reference = format!("#/$defs/{ORIGINAL}{pointer}");
        }
    });
}
