//! Strings in place of other values, as some servers write every argument.

use std::collections::HashMap;

use ce_core::Json;
use ce_core::json::{self, MAX_DEPTH};
use serde_json::Value;

use crate::members::Members;

const STRING: u8 = 1;
const INTEGER: u8 = 2;
const FRACTION: u8 = 4;
const BOOLEAN: u8 = 8;
const ARRAY: u8 = 16;
const OBJECT: u8 = 32;

const TYPES: [(&str, u8); 7] = [
    ("string", STRING),
    ("integer", INTEGER),
    ("number", INTEGER | FRACTION),
    ("boolean", BOOLEAN),
    ("array", ARRAY),
    ("object", OBJECT),
    ("null", 0),
];

/// How many references and alternatives are followed in a row.
const MAX_HOPS: usize = 32;

/// The object with each string converted where the schema allows no string and the string spells
/// what it does allow. `None` if there is no such string.
pub(super) fn convert(object: &Json, schema: &Json) -> Option<Json> {
    let root: Value = serde_json::from_str(schema.as_str()).ok()?;
    let converted = Schemas { root: &root, known: HashMap::new() }.convert(object, &root, 0)?;
    // Reading it again holds it to the limit of nesting.
    json::from_str(converted.as_str()).ok()
}

/// What a schema allows.
#[derive(Clone, Copy)]
struct Allowed<'a> {
    types: u8,
    /// The schemas of an array and of an object, if only one alternative allows each.
    containers: [Option<&'a Value>; 2],
}

const ANYTHING: Allowed<'_> = Allowed { types: u8::MAX, containers: [None; 2] };

struct Schemas<'a> {
    root: &'a Value,
    /// By address, so that references which multiply are followed once.
    known: HashMap<*const Value, Allowed<'a>>,
}

impl<'a> Schemas<'a> {
    fn convert(&mut self, value: &Json, schema: &'a Value, depth: usize) -> Option<Json> {
        let Allowed { types, containers: [array, object] } = self.allowed(schema, 0);
        let depth = Some(depth + 1).filter(|&depth| depth < MAX_DEPTH)?;
        let mut changed = false;
        let mut replace = |this: &mut Self, slot: &mut Json, schema: &'a Value| {
            if let Some(converted) = this.convert(slot, schema, depth) {
                (*slot, changed) = (converted, true);
            }
        };
        match type_of(value.as_str()) {
            STRING if types & STRING == 0 => {
                let spelt: Json = json::from_str(value.as_text()?.trim()).ok()?;
                let inside = (type_of(spelt.as_str()) & types != 0).then_some(spelt)?;
                Some(self.convert(&inside, schema, depth).unwrap_or(inside))
            }
            ARRAY => {
                let (schema, mut items) = (array?, value.parse::<Vec<Json>>().ok()?);
                for (at, item) in items.iter_mut().enumerate() {
                    let listed = schema["prefixItems"].get(at).or(schema["items"].get(at));
                    replace(self, item, listed.unwrap_or(&schema["items"]));
                }
                changed.then(|| Json::written(|writer| _ = writer.value(&items)))
            }
            OBJECT => {
                // A key that a pattern matches is no additional one.
                let (schema, mut members) =
                    (object.or((depth == 1).then_some(schema))?, Members::of(value)?);
                let others = schema
                    .get("additionalProperties")
                    .filter(|_| schema.get("patternProperties").is_none());
                for (key, member) in &mut members.0 {
                    if let Some(schema) = schema["properties"].get(key).or(others) {
                        replace(self, member, schema);
                    }
                }
                changed.then(|| members.to_json())?
            }
            _ => None,
        }
    }

    fn allowed(&mut self, schema: &'a Value, hops: usize) -> Allowed<'a> {
        if let Some(&known) = self.known.get(&std::ptr::from_ref(schema)) {
            return known;
        }
        // A schema that leads back to itself finds this.
        self.known.insert(schema, ANYTHING);
        let allowed = (hops < MAX_HOPS).then(|| self.work_out(schema, hops + 1)).flatten();
        self.known.insert(schema, allowed.unwrap_or(ANYTHING));
        allowed.unwrap_or(ANYTHING)
    }

    fn work_out(&mut self, schema: &'a Value, hops: usize) -> Option<Allowed<'a>> {
        let each =
            |value: &'a Value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        if let Some(names) = schema.get("type") {
            let named = |name: &Value| TYPES.iter().find(|(known, _)| name == known).map(|it| it.1);
            let types = each(names).iter().try_fold(0, |all, name| Some(all | named(name)?))?;
            let containers = [ARRAY, OBJECT].map(|kind| (types & kind != 0).then_some(schema));
            return Some(Allowed { types, containers });
        }
        if let Some(values) =
            schema.get("enum").map(each).or(schema.get("const").map(std::slice::from_ref))
        {
            let types = values.iter().fold(0, |all, value| all | type_of(&value.to_string()));
            return Some(Allowed { types, containers: [None; 2] });
        }
        if let Some(pointer) = schema["$ref"].as_str() {
            return Some(self.allowed(self.root.pointer(pointer.strip_prefix('#')?)?, hops));
        }
        if let Some(parts) = schema["allOf"].as_array() {
            return parts
                .iter()
                .map(|part| self.allowed(part, hops))
                .find(|it| it.types != u8::MAX);
        }
        let alternatives = schema["anyOf"].as_array().or(schema["oneOf"].as_array())?;
        alternatives.iter().map(|alternative| self.allowed(alternative, hops)).reduce(|a, b| {
            let only = |at: usize, kind| {
                a.containers[at].or(b.containers[at]).filter(|_| a.types & b.types & kind == 0)
            };
            Allowed { types: a.types | b.types, containers: [only(0, ARRAY), only(1, OBJECT)] }
        })
    }
}

fn type_of(json: &str) -> u8 {
    match json.as_bytes().first() {
        Some(b'"') => STRING,
        Some(b'[') => ARRAY,
        Some(b'{') => OBJECT,
        Some(b't' | b'f') => BOOLEAN,
        Some(b'n') | None => 0,
        Some(_) if json.contains(['.', 'e', 'E']) => FRACTION,
        Some(_) => INTEGER,
    }
}
