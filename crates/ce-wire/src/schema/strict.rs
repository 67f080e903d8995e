//! The parts of JSON Schema that OpenAI's and Anthropic's models compile.

use serde_json::{Map, Value};

use super::nodes;

/// What Claude refuses in a strict schema.
const BOUNDS: [&str; 12] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
    "contains",
];

/// What neither takes in one.
const CONDITIONS: [&str; 5] =
    ["not", "if", "dependentRequired", "dependentSchemas", "patternProperties"];

/// Whose strict mode a schema is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subset {
    OpenAi,
    Claude,
}

/// Whether a pattern has look-around, a back-reference or a Unicode class.
pub(super) fn is_unusual(pattern: &str) -> bool {
    let mut rest = pattern.as_bytes();
    loop {
        rest = match rest {
            [] => return false,
            [b'\\', b'p' | b'P' | b'1'..=b'9' | b'k', ..]
            | [b'(', b'?', b'=' | b'!', ..]
            | [b'(', b'?', b'<', b'=' | b'!', ..] => return true,
            [b'\\', _, after @ ..] | [_, after @ ..] => after,
        };
    }
}

/// Puts each unusual pattern in words.
pub(super) fn describe_patterns(schema: &mut Value) {
    nodes::visit(schema, &mut |node| {
        if node.get("pattern").and_then(Value::as_str).is_some_and(is_unusual) {
            describe(node, "pattern");
        }
        let keys = node.get("patternProperties").and_then(Value::as_object);
        if keys.is_some_and(|keys| keys.keys().any(|key| is_unusual(key))) {
            describe(node, "patternProperties");
            // It would now shut out the keys that the patterns let in.
            node.shift_remove("additionalProperties");
        }
    });
}

/// The schema within the subset, unless that would rule out answers that it allows. Closing an
/// object that lists its properties is taken to rule out none.
pub(super) fn within(subset: Subset, mut schema: Value) -> Option<Value> {
    let (mut fits, mut is_root) = (true, true);
    nodes::visit(&mut schema, &mut |node| {
        if !node.contains_key("anyOf")
            && let Some(branches) = node.shift_remove("oneOf")
        {
            node.insert("anyOf".to_owned(), branches);
        }
        fits &= !CONDITIONS.iter().any(|keyword| node.contains_key(*keyword));
        if has_type(node, "object") {
            let is_listed = is_root || node.contains_key("properties");
            let others = node.entry("additionalProperties").or_insert((!is_listed).into());
            fits &= *others == false;
        }
        match subset {
            Subset::OpenAi => {
                let is_typed = ["type", "anyOf", "$ref", "enum", "const"]
                    .iter()
                    .any(|it| node.contains_key(*it));
                fits &= is_typed && !node.contains_key("allOf") && requires_all(node);
            }
            Subset::Claude => {
                let least = node.get("minItems").and_then(Value::as_u64).filter(|&least| least > 1);
                for keyword in BOUNDS.into_iter().chain(least.map(|_| "minItems")) {
                    describe(node, keyword);
                }
            }
        }
        is_root = false;
    });
    fits.then_some(schema)
}

fn has_type(node: &Map<String, Value>, name: &str) -> bool {
    node.get("type").is_some_and(|kind| nodes::names_type(kind, name))
}

fn requires_all(node: &Map<String, Value>) -> bool {
    let required = node.get("required").and_then(Value::as_array).into_iter().flatten();
    let required: foldhash::HashSet<&str> = required.filter_map(Value::as_str).collect();
    let properties = node.get("properties").and_then(Value::as_object).into_iter().flatten();
    properties.map(|(name, _)| name).all(|name| required.contains(name.as_str()))
}

/// Moves a keyword into the description, where the model still reads it.
fn describe(node: &mut Map<String, Value>, keyword: &str) {
    let Some(value) = node.shift_remove(keyword) else { return };
    let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let before = node.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = format!("{before} ({keyword}: {value})").trim_start().to_owned();
    node.insert("description".to_owned(), description.into());
}
