//! A tool's schema in a form that targets accept.

mod merge;
mod nodes;
mod scan;
mod strict;

use ce_core::internal::Passed;
use ce_core::{Json, Text};
use ce_models::Family;
use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use crate::names::{first_free, is_property_name, made_name};
use crate::rules::Rules;
use strict::Subset;

/// Where parts of the original go that a `$ref` still points to.
const ORIGINAL: &str = "original-schema";

/// New names by old, or the reverse.
pub(crate) type Renames = HashMap<String, String>;

/// Why `strict` is left out of a schema that cannot be made so.
pub(crate) const NOT_STRICT: &str = "the schema allows what the model's strict mode cannot";

/// What a model demands of a schema, beyond what all do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demands {
    pub(crate) plain_names: bool,
    plain_patterns: bool,
    subset: Option<Subset>,
}

impl Demands {
    /// Only what changes the arguments' names.
    pub(crate) fn of_names(plain_names: bool) -> Self {
        Self { plain_names, ..Self::default() }
    }

    pub(crate) fn of_tool(rules: &Rules, is_strict: bool) -> Self {
        let plain_names = rules.profile.calls.restricts_argument_names;
        Self { plain_names, ..Self::of_output(rules, is_strict) }
    }

    pub(crate) fn of_output(rules: &Rules, is_strict: bool) -> Self {
        let subset = match rules.model.family {
            Some(Family::OpenAi) => Some(Subset::OpenAi),
            Some(Family::Anthropic) => Some(Subset::Claude),
            _ => None,
        };
        let plain_patterns = subset.is_some_and(|subset| is_strict || subset == Subset::OpenAi);
        Self { plain_names: false, plain_patterns, subset: subset.filter(|_| is_strict) }
    }

    pub(crate) fn has_subset(self) -> bool {
        self.subset.is_some()
    }

    /// Gives the schema, and whether it is within any subset that is demanded.
    fn meet(self, mut schema: Value) -> (Value, bool) {
        if self.plain_patterns {
            strict::describe_patterns(&mut schema);
        }
        match self.subset.map(|subset| strict::within(subset, schema.clone())) {
            Some(Some(strict)) => (strict, true),
            within => (schema, within.is_none()),
        }
    }
}

/// A schema that had to change, or that cannot be strict.
pub(crate) struct Rewritten {
    pub(crate) schema: Json,
    pub(crate) renames: Renames,
    pub(crate) is_changed: bool,
    pub(crate) can_be_strict: bool,
}

/// `None` means that a tool's schema can be sent as it is.
pub(crate) fn rewrite(schema: Option<&Json>, demands: Demands) -> Option<Rewritten> {
    static ACCEPTABLE: Passed = Passed::new();
    let is_acceptable = |schema: &Json| {
        let scan = || scan::is_acceptable(schema.as_str(), demands);
        ACCEPTABLE.check((schema.as_str(), demands.plain_names, demands.plain_patterns), scan)
    };
    if !demands.has_subset() && schema.is_some_and(is_acceptable) {
        return None;
    }
    // A tree takes many times the memory of its text, so it is read again rather than copied.
    let given = || schema.and_then(read).unwrap_or_default();
    let tree = given();
    let unchanged = schema.is_some_and(Json::is_object).then(|| tree.to_string());

    let mut root = merge::plain_object(nodes::mended(tree));
    let renames = if demands.plain_names { rename(&mut root) } else { Renames::default() };
    let mut root = Value::Object(root);
    keep_targets(&mut root, || nodes::mended(given()));
    // Merging can bring in properties from under keywords that the first mending did not enter.
    let (schema, can_be_strict) = demands.meet(nodes::mended(root));
    let schema = Json::from(schema);
    let is_changed = unchanged.as_deref() != Some(schema.as_str());
    (is_changed || !can_be_strict).then_some(Rewritten {
        schema,
        renames,
        is_changed,
        can_be_strict,
    })
}

/// An answer's schema as the model takes it, and whether it can be strict. Unlike a tool's, its root
/// cannot be reshaped, since nothing would undo that.
pub(crate) fn for_output(schema: &Value, demands: Demands) -> Option<(Value, bool)> {
    let schema = nodes::mended(schema.clone());
    let is_object =
        schema["type"] == "object" && !merge::BANNED.iter().any(|it| schema.get(it).is_some());
    let needs_object = demands.plain_patterns && demands.subset != Some(Subset::Claude);
    (is_object || !needs_object).then(|| demands.meet(schema))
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
