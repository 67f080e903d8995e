//! Turning the root of a schema into a plain object.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::nodes;

/// Keywords that a root may not have.
pub(super) const BANNED: [&str; 6] = ["anyOf", "oneOf", "allOf", "enum", "not", "$ref"];

/// How many branches and references deep properties are sought.
const MAX_DEPTH: usize = 64;

/// How many required names a branch passes up. With a limit, sharing a branch stays cheap.
const MAX_REQUIRED: usize = 128;

/// The root with the properties of its branches merged in. What that loses is said in words.
pub(super) fn plain_object(schema: Value) -> Map<String, Value> {
    let merged =
        BANNED.iter().any(|keyword| schema.get(keyword).is_some()).then(|| Merger::run(&schema));
    let properties =
        merged.as_ref().map_or(schema.get("properties"), |merged| merged.get("properties"));
    let is_bare = properties.and_then(Value::as_object).is_none_or(Map::is_empty);
    let is_other = schema["type"].as_str().is_some_and(|kind| kind != "object");
    let mut root = if let Value::Object(root) = schema { root } else { Map::new() };
    if is_bare && is_other {
        return wrapped(root);
    }
    if let Some(merged) = merged {
        root.retain(|keyword, _| !BANNED.contains(&keyword.as_str()));
        root.extend(merged);
        drop_spent_definitions(&mut root);
    }
    root.insert("type".to_owned(), "object".into());
    root.entry("properties").or_insert_with(|| json!({}));
    root
}

/// Definitions that were only there to be merged would be paid for twice.
fn drop_spent_definitions(root: &mut Map<String, Value>) {
    let defines = |keyword: &str| matches!(keyword, "$defs" | "definitions");
    let refers = |value: &Value| value.to_string().contains("\"$ref\"");
    if !root.iter().any(|(keyword, value)| !defines(keyword) && refers(value)) {
        root.retain(|keyword, _| !defines(keyword));
    }
}

/// Arguments are always an object, so any other type becomes its one property.
fn wrapped(schema: Map<String, Value>) -> Map<String, Value> {
    let (mut root, mut value): (Map<_, _>, Map<_, _>) = schema
        .into_iter()
        .partition(|(key, _)| matches!(key.as_str(), "$defs" | "definitions" | "$schema"));
    value.shift_remove("required");
    root.insert("type".to_owned(), "object".into());
    root.insert("properties".to_owned(), Value::from_iter([("value", value)]));
    root.insert("required".to_owned(), json!(["value"]));
    root
}

type Names<'a> = IndexSet<&'a str>;

#[derive(Default)]
struct Property<'a> {
    variants: Vec<&'a Value>,
    in_a_union: bool,
}

struct Merger<'a> {
    root: &'a Value,
    properties: IndexMap<&'a str, Property<'a>>,
    /// What each node requires, by address. No node is read twice, so cycles end.
    seen: HashMap<*const Value, Names<'a>>,
    notes: Vec<String>,
    /// The bytes that notes may still spend on names.
    room: usize,
}

impl<'a> Merger<'a> {
    /// The keywords that stand for the branches of `root`.
    fn run(root: &'a Value) -> Map<String, Value> {
        let (properties, seen) = (IndexMap::new(), HashMap::default());
        let mut merger = Self { root, properties, seen, notes: Vec::new(), room: 2_000 };
        let required = merger.absorb(root, false, 0);
        merger.finish(required)
    }

    /// Takes the properties of a node and its branches, and gives the names that it always requires.
    fn absorb(&mut self, node: &'a Value, in_a_union: bool, depth: usize) -> Names<'a> {
        if let Some(required) = self.seen.get(&std::ptr::from_ref(node)) {
            return required.clone();
        }
        if depth > MAX_DEPTH {
            return Names::new();
        }
        self.seen.insert(node, Names::new());
        for (name, schema) in node["properties"].as_object().into_iter().flatten() {
            let property = self.properties.entry(name).or_default();
            property.variants.push(schema);
            property.in_a_union |= in_a_union;
        }
        self.notes.extend(node["description"].as_str().map(str::to_owned));

        let mut required: Names<'a> = items(&node["required"]).filter_map(Value::as_str).collect();
        let referred = node["$ref"].as_str().and_then(|r| nodes::target(r, self.root));
        for part in referred.into_iter().chain(items(&node["allOf"])) {
            required.extend(self.absorb(part, in_a_union, depth + 1));
        }
        for keyword in ["anyOf", "oneOf"] {
            required.extend(self.absorb_union(&node[keyword], depth + 1));
        }
        for (keyword, words) in [("enum", "Must be one of"), ("not", "Must not match")] {
            self.notes.extend(node.get(keyword).map(|value| format!("{words} {value}.")));
        }
        if depth > 0 {
            required.truncate(MAX_REQUIRED);
            self.seen.insert(node, required.clone());
        }
        required
    }

    fn absorb_union(&mut self, branches: &'a Value, depth: usize) -> Names<'a> {
        // A branch for `null` or a scalar is one that arguments can never take.
        let objects = items(branches).filter(|b| b["type"].as_str().is_none_or(|t| t == "object"));
        let each: Vec<_> = objects.map(|branch| self.absorb(branch, true, depth)).collect();
        let mut shared = each.first().cloned().unwrap_or_default();
        shared.retain(|name| each.iter().all(|required| required.contains(name)));

        let choices: Vec<Vec<&str>> =
            each.iter().map(|required| required.difference(&shared).copied().collect()).collect();
        let length: usize = choices.iter().flatten().map(|name| name.len()).sum();
        if (1..=self.room).contains(&length) && choices.iter().all(|names| !names.is_empty()) {
            self.room -= length;
            let choices: Vec<_> = choices.iter().map(|names| names.join(" and ")).collect();
            self.notes.push(format!("Give {}.", choices.join(", or ")));
        }
        shared
    }

    fn finish(self, required: Names<'a>) -> Map<String, Value> {
        drop(self.seen);
        let mut root = Map::new();
        let properties = self.properties.into_iter().map(|(name, p)| (name.to_owned(), p.merged()));
        root.insert("properties".to_owned(), Value::Object(properties.collect()));
        if !required.is_empty() {
            root.insert("required".to_owned(), required.into_iter().collect());
        }
        if !self.notes.is_empty() {
            root.insert("description".to_owned(), self.notes.join("\n").into());
        }
        root
    }
}

impl Property<'_> {
    fn merged(mut self) -> Value {
        let mut distinct = HashSet::default();
        self.variants.retain(|variant| distinct.insert(variant.to_string()));
        match self.variants.as_slice() {
            [only] => (*only).clone(),
            several if self.in_a_union => json!({ "anyOf": several }),
            several => json!({ "allOf": several }),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
