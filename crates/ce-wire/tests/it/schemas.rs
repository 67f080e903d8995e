//! Rewriting a tool's schema.

use ce_wire::Target::Anthropic;
use serde_json::{Map, Value, json};

use crate::support::*;

/// The schema that is sent, and whether a repair says so.
fn sent(schema: &Value) -> (Value, bool) {
    let prompt = prompt(json!([user("u")]), json!([{"name": "t", "parameters": schema}]));
    let (body, repairs) = render(Anthropic, &prompt, &usual(Anthropic));
    (body["tools"][0]["input_schema"].clone(), repairs == ["schema_rewritten"])
}

fn object(properties: impl Into<Value>) -> Value {
    json!({"type": "object", "properties": properties.into()})
}

#[test]
fn a_sound_schema_is_untouched() {
    for schema in [
        object(
            json!({"type": {"type": "string"}, "items": {"type": ["array", "null"], "items": {}}}),
        ),
        object(
            json!({"a": {"default": {"type": "array", "x": null}, "description": "say \"array\": {"}}),
        ),
        object(json!({"a": {"anyOf": [{"$ref": "#"}, {"type": "null"}], "default": null}})),
        json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/A%20B"}}, "$defs": {"A B": {}}}),
        json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"$ref": "#/$defs/A"}}}),
    ] {
        assert_eq!(sent(&schema), (schema.clone(), false));
    }
}

#[test]
fn a_refused_schema_keeps_its_meaning() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let base = json!({"properties": {"id": number}, "required": ["id"]});
    let with_base = |kind: &str| {
        json!({"allOf": [{"$ref": "#/$defs/Base"},
        {"properties": {"kind": {"const": kind}}, "required": ["kind"]}]})
    };
    for (schema, expected) in [
        (Value::Null, object(json!({}))),
        (json!(true), object(json!({}))),
        (json!({"properties": null, "required": null}), object(json!({}))),
        (object(json!({"a": text})).to_string().into(), object(json!({"a": text}))),
        (
            json!({"type": ["object", "null"], "properties": {"a": text}}),
            object(json!({"a": text})),
        ),
        (
            json!({"type": "OBJECT", "properties": {"a": {"type": "int", "required": true}, "b": {"type": "any"}}}),
            object(json!({"a": number, "b": {}})),
        ),
        (
            object(json!({"items": {"type": "array", "items": {"type": ["array", "null"]}}})),
            object(
                json!({"items": {"type": "array", "items": {"type": ["array", "null"], "items": {}}}}),
            ),
        ),
        (
            object(json!({"a": {"$ref": "#/$defs/Gone", "title": "A"}})),
            object(json!({"a": {"title": "A"}})),
        ),
        (
            json!({"type": "array", "items": text}),
            json!({"type": "object", "properties": {"value": {"type": "array", "items": text}}, "required": ["value"]}),
        ),
        (
            json!({"$ref": "#/$defs/Base", "$defs": {"Base": base}}),
            json!({"type": "object", "properties": {"id": number}, "required": ["id"]}),
        ),
        (
            json!({"anyOf": [base, {"properties": {"path": text}, "required": ["path"]}, {"type": "null"}]}),
            json!({"type": "object", "properties": {"id": number, "path": text}, "description": "Give id, or path."}),
        ),
        (
            json!({"oneOf": [with_base("a"), with_base("b")], "$defs": {"Base": base}}),
            json!({"type": "object", "required": ["id", "kind"],
                "properties": {"id": number, "kind": {"anyOf": [{"const": "a"}, {"const": "b"}]}}}),
        ),
        (
            json!({"type": "object", "properties": {}, "not": {"required": ["a"]}}),
            json!({"type": "object", "properties": {}, "description": "Must not match {\"required\":[\"a\"]}."}),
        ),
    ] {
        assert_eq!(sent(&schema), (expected, true), "{schema}");
    }
}

#[test]
fn a_reference_follows_what_was_moved() {
    for schema in [
        object(json!({"a b": {"title": "A"}, "c": {"$ref": "#/properties/a b"}})),
        json!({"anyOf": [object(json!({"a": {"title": "A"}, "c": {"$ref": "#/anyOf/0/properties/a"}}))]}),
    ] {
        let (sent, _) = sent(&schema);
        let reference = sent["properties"]["c"]["$ref"].as_str().unwrap();
        assert_eq!(sent.pointer(&reference[1..]), Some(&json!({"title": "A"})), "{sent}");
    }
}

#[test]
fn references_that_double_or_loop_do_not_grow() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/D{}", (n + 1) % 5_000)});
        (format!("D{n}"), json!({"anyOf": [next, next], "properties": {format!("p{n}"): {}}}))
    };
    let schema =
        json!({"$ref": "#/$defs/D0", "$defs": (0..5_000).map(level).collect::<Map<_, _>>()});
    let (sent, _) = sent(&schema);
    assert_eq!(sent["properties"]["p20"], json!({}));
    assert!(sent.to_string().len() < schema.to_string().len());
}

#[test]
fn properties_merged_from_under_an_unknown_keyword_are_mended_too() {
    let pet = json!({"properties": {"a": {"$ref": 5}, "b": {"type": "list"}}});
    let schema = json!({"components": {"Pet": pet}, "$ref": "#/components/Pet"});
    assert_eq!(
        sent(&schema).0["properties"],
        json!({"a": {}, "b": {"type": "array", "items": {}}})
    );
}
