//! Mending each schema inside a schema.

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

pub(super) const TYPES: [&str; 7] =
    ["string", "object", "integer", "array", "number", "boolean", "null"];

/// Calls `look` on a schema and then on each schema inside it, but not on data such as `default`.
pub(super) fn visit(schema: &mut Value, look: &mut impl FnMut(&mut Map<String, Value>)) {
    let node = match schema {
        Value::Object(node) => node,
        Value::Array(list) => return list.iter_mut().for_each(|item| visit(item, look)),
        _ => return,
    };
    look(node);
    for (keyword, value) in node {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
                Value::Object(named),
            ) => named.values_mut().for_each(|child| visit(child, look)),
            (
                "items"
                | "prefixItems"
                | "additionalItems"
                | "contains"
                | "additionalProperties"
                | "propertyNames"
                | "unevaluatedProperties"
                | "unevaluatedItems"
                | "anyOf"
                | "oneOf"
                | "allOf"
                | "not"
                | "if"
                | "then"
                | "else",
                child,
            ) => visit(child, look),
            _ => {}
        }
    }
}

/// What a `$ref` points to within `root`.
pub(super) fn target<'a>(reference: &str, root: &'a Value) -> Option<&'a Value> {
    let pointer = reference.strip_prefix('#')?;
    root.pointer(pointer).or_else(|| root.pointer(&percent_decode_str(pointer).decode_utf8().ok()?))
}

/// Each `$ref` in `root`, or in `other`, that no provider could follow in `root`. An anchor is trusted.
pub(super) fn dangling(root: &mut Value, other: Option<&mut Value>) -> HashSet<String> {
    let mut references = HashSet::default();
    for schema in other.into_iter().chain([&mut *root]) {
        visit(schema, &mut |node| {
            references.extend(node.get("$ref").and_then(Value::as_str).map(str::to_owned));
        });
    }
    references.retain(|reference| {
        let is_anchor = reference.starts_with('#') && !reference.contains('/');
        !is_anchor && target(reference, root).is_none()
    });
    references
}

/// The schema as an object, with what is not JSON Schema mended, and `items` on every array.
pub(super) fn mended(mut schema: Value) -> Value {
    let (dangling, mut is_updated) = (dangling(&mut schema, None), false);
    visit(&mut schema, &mut |node| {
        node.retain(|keyword, value| match keyword.as_str() {
            "default" | "const" => true,
            "$ref" => value.as_str().is_some_and(|reference| !dangling.contains(reference)),
            "type" => mend_type(value),
            "required" => value.is_array(),
            "properties" => value.is_object(),
            _ => !value.is_null(),
        });
        if let Some(Value::Object(properties)) = node.get_mut("properties") {
            properties.values_mut().filter(|value| value.is_null()).for_each(|v| *v = json!({}));
        }
        is_updated |= update_draft(node);
        let is_array = node.get("type").is_some_and(|kind| names_type(kind, "array"));
        if is_array && !node.contains_key("items") {
            node.insert("items".to_owned(), json!({}));
        }
    });
    // An older draft's name would now be untrue.
    if let Some(root) = schema.as_object_mut().filter(|_| is_updated) {
        root.shift_remove("$schema");
    }
    if schema.is_object() { schema } else { json!({}) }
}

/// Whether `type` is this name, or lists it.
pub(super) fn names_type(kind: &Value, name: &str) -> bool {
    kind == name || kind.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == name))
}

/// Says in draft 2020-12 what older drafts said otherwise, and whether there was any such thing.
fn update_draft(node: &mut Map<String, Value>) -> bool {
    let mut is_old = false;
    if let Some(tuple) = node.get("items").filter(|items| items.is_array()).cloned() {
        is_old = true;
        let rest = node.shift_remove("additionalItems").unwrap_or_else(|| json!({}));
        node.insert("items".to_owned(), rest);
        if tuple != json!([]) {
            node.insert("prefixItems".to_owned(), tuple);
        }
    }
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(is_exclusive) = node.get(flag).and_then(Value::as_bool) {
            is_old = true;
            node.shift_remove(flag);
            let bound = is_exclusive.then(|| node.shift_remove(bound)).flatten();
            node.extend(bound.map(|bound| (flag.to_owned(), bound)));
        }
    }
    is_old
}

/// Respells a type from another language. `false` means that none is left.
fn mend_type(kind: &mut Value) -> bool {
    match kind {
        Value::Array(kinds) => {
            kinds.retain_mut(|kind| !kind.is_array() && mend_type(kind));
            return !kinds.is_empty();
        }
        Value::String(name) => {
            let lower = name.to_ascii_lowercase();
            let standard = match lower.as_str() {
                "str" => "string",
                "int" => "integer",
                "float" | "double" => "number",
                "bool" => "boolean",
                "list" => "array",
                "dict" => "object",
                other => other,
            };
            standard.clone_into(name);
        }
        _ => {}
    }
    TYPES.iter().any(|known| kind == known)
}
