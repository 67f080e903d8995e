use ce_core::{Tool, json};
use ce_tools::{Manifest, normalize, validate_manifests};
use serde_json::json;

use crate::raw;

#[test]
fn each_api_gives_one_tool_without_the_hosts_fields() {
    let stored = r#"{"identifier": "w", "type": "mcp", "meta": null, "systemRole": null, "x": 1, "api": [
        {"name": "get", "description": "Gets", "parameters": {"type":"object"},
         "url": "/get", "humanIntervention": "never", "defaultTimeoutMs": 5},
        {"name": "ping", "description": null, "parameters": null}]}"#;
    let manifest: Manifest = json::from_str(stored).unwrap();
    assert_eq!(
        json::to_string(&manifest.tools().collect::<Vec<_>>()),
        concat!(
            r#"[{"type":"function","function":{"name":"w____get____mcp","description":"Gets","#,
            r#""parameters":{"type":"object","required":[]}}},"#,
            r#"{"type":"function","function":{"name":"w____ping____mcp"}}]"#
        )
    );
    let saved = serde_json::to_string(&manifest).unwrap();
    assert_eq!(json::from_str::<Manifest>(saved).unwrap(), manifest);
}

fn normalized(schema: &ce_core::Json) -> ce_core::Json {
    normalize(Tool { parameters: Some(schema.clone()), ..Tool::default() }).parameters.unwrap()
}

#[test]
fn an_object_schema_gets_a_required_array() {
    for (schema, expected) in [
        (r#"{"type":"object"}"#, r#"{"type":"object","required":[]}"#),
        ("{ \"type\": \"object\"\r\n}", r#"{"type":"object","required":[]}"#),
        (r#"{"required":null,"type":"object"}"#, r#"{"required":[],"type":"object"}"#),
        (r#"{"type":"object","required":"a"}"#, r#"{"type":"object","required":[]}"#),
        (r#"{"type":"object","requir\u0065d":null}"#, r#"{"type":"object","required":[]}"#),
        (r#"{"type":"\u006fbject"}"#, r#"{"type":"\u006fbject","required":[]}"#),
        (r#"{"type":"x","type":"object"}"#, r#"{"type":"x","type":"object","required":[]}"#),
        (
            r#"{"type":"object","a\"required":[]}"#,
            r#"{"type":"object","a\"required":[],"required":[]}"#,
        ),
        (
            r#"{"type":"object","items":{"type":"object","required":["a"],"max":1.50}}"#,
            r#"{"type":"object","items":{"type":"object","required":["a"],"max":1.50},"required":[]}"#,
        ),
    ] {
        assert_eq!(normalized(&raw(schema)).compact(), expected);
    }
}

#[test]
fn other_schemas_are_shared_as_they_are() {
    for schema in [
        r#"{"type": "object", "required": ["a", "b"] }"#,
        r#"{"type":"object","required":["a[0]"]}"#,
        r#"{"required":[],"type":"object"}"#,
        r#"{"type":"array","items":{"type":"object"}}"#,
        r#"{"type":["object"]}"#,
        r#"{"type":"Object"}"#,
        r#"["object",null]"#,
        "{}",
        "true",
    ] {
        let schema = raw(schema);
        assert!(std::ptr::eq(normalized(&schema).as_str(), schema.as_str()), "{schema:?}");
    }
}

#[test]
fn validation_wants_a_string_identifier_and_some_api() {
    let valid = [json!({"identifier": "a", "api": [1]}), json!({"identifier": "", "api": [{}]})];
    let invalid = [
        json!({"identifier": "a", "api": []}),
        json!({"identifier": "a", "api": {}}),
        json!({"identifier": 1, "api": [{}]}),
        json!({"api": [{}]}),
        json!(null),
        json!([]),
    ];
    let sorted = validate_manifests([&valid[..1], &invalid, &valid[1..]].concat());
    assert_eq!((sorted.valid, sorted.invalid), (valid.to_vec(), invalid.to_vec()));
}

#[test]
fn an_mcp_listing_makes_a_manifest() {
    let result =
        r#"{"tools":[{"name":"find","description":"Finds","inputSchema":{"type":"object"}}]}"#;
    for listing in [result, &format!(r#"{{"jsonrpc":"2.0","id":1,"result":{result}}}"#)] {
        let tools: Vec<Tool> = Manifest::from_mcp("crm", listing).unwrap().tools().collect();
        let expected = Tool {
            rest: Vec::new(),
            name: "crm____find____mcp".into(),
            description: Some("Finds".into()),
            parameters: Some(raw(r#"{"type":"object","required":[]}"#)),
        };
        assert_eq!(tools, [expected]);
    }
    let error = Manifest::from_mcp("crm", r#"{"error":{"code":-32601}}"#).unwrap_err();
    assert_eq!(error.to_string(), "tools: expected a list of tools");
}
