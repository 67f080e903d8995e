use ce_core::json;
use ce_tools::{EnableRules, Manifest, ToolsEngine, ToolsRequest};
use serde_json::{Value, json};

use crate::{manifest, names, texts};

fn engine() -> ToolsEngine {
    ToolsEngine::new(["a", "b", "c"].map(|id| manifest(id, &["f"], "")))
        .default_tool_ids(["c", "b"])
}

fn request(fields: &Value) -> ToolsRequest {
    json::from_str(fields.to_string()).unwrap()
}

#[test]
fn candidates_are_the_ids_and_then_the_defaults() {
    for (fields, expected) in [
        (json!({"toolIds": null}), &["c", "b"][..]),
        (json!({"toolIds": ["b", "a", "b"]}), &["b", "a", "c"]),
        (json!({"toolIds": ["a", "a"], "skipDefaultTools": true}), &["a"]),
        (json!({"toolIds": ["b"], "excludeDefaultToolIds": ["b", "c"]}), &["b"]),
    ] {
        let generated = engine().generate(&request(&fields));
        assert_eq!(generated.enabled_tool_ids, expected);
        let expected_names: Vec<String> = expected.iter().map(|id| format!("{id}____f")).collect();
        assert_eq!(names(&engine().tools(&request(&fields)).unwrap()), expected_names);
    }
}

#[test]
fn each_filtered_tool_has_the_first_reason_that_applies() {
    let engine = engine().function_call_checker(|model, provider| (model, provider) == ("m", "p"));
    let engine = engine.enable_checker(|plugin| {
        assert_eq!((plugin.model, plugin.provider), ("m", "p"));
        plugin.context["on"] == plugin.plugin_id
    });
    let generate = |model| {
        let fields =
            json!({"toolIds": ["x"], "model": model, "provider": "p", "context": {"on": "b"}});
        serde_json::to_value(engine.generate(&request(&fields))).unwrap()
    };
    let filtered = |id, reason| json!({"id": id, "reason": reason});
    assert_eq!(generate("m")["enabledManifests"][0]["identifier"], "b");
    assert_eq!(
        generate("m")["filteredTools"],
        json!([filtered("x", "not_found"), filtered("c", "disabled")])
    );
    let all =
        [filtered("x", "not_found"), filtered("c", "incompatible"), filtered("b", "incompatible")];
    assert_eq!(
        generate("old"),
        json!({"enabledManifests": [], "enabledToolIds": [], "filteredTools": all})
    );
}

#[test]
fn a_manifest_without_apis_is_enabled_and_gives_no_list() {
    let generated = ToolsEngine::new([manifest("a", &[], "")]).generate(&ToolsRequest::new(["a"]));
    assert_eq!((generated.tools, generated.enabled_tool_ids), (None, texts(&["a"])));
}

#[test]
fn manifests_can_be_edited_and_queried() {
    let ids = |engine: &ToolsEngine| engine.manifests().keys().cloned().collect::<Vec<_>>();
    let newer = manifest("a", &["g"], "");
    let repeated =
        ToolsEngine::new([manifest("a", &[], ""), manifest("b", &[], ""), newer.clone()]);
    assert_eq!((ids(&repeated), repeated.get("a")), (texts(&["a", "b"]), Some(&newer)));

    let mut engine = engine().enable_checker(|_| false);
    let queried = engine.manifests_with_defaults(&texts(&["a", "x", "b"]));
    assert_eq!(queried.iter().map(|found| &*found.identifier).collect::<Vec<_>>(), ["a", "b", "c"]);
    engine.insert(manifest("d", &[], ""));
    engine.remove("a");
    assert_eq!(ids(&engine), ["b", "c", "d"]);
    engine.replace_all([newer]);
    assert_eq!(ids(&engine), ["a"]);
}

#[test]
fn the_name_generator_can_be_replaced() {
    let engine = engine().name_generator(|Manifest { identifier, .. }, api| {
        format!("{identifier}_{}", api.name).into()
    });
    assert_eq!(names(&engine.tools(&ToolsRequest::default()).unwrap()), ["c_f", "b_f"]);
}

#[test]
fn the_first_enable_rule_that_decides_wins() {
    let rules = || EnableRules::default().rule("a", true).rule("b", false);
    let only_b = |rules: EnableRules| rules.platform_filter(|plugin| Some(plugin.plugin_id == "b"));
    for (rules, explicit, expected) in [
        (EnableRules::default(), false, &[][..]),
        (rules(), true, &["a"]),
        (rules().allow_explicit_activation(), false, &["a"]),
        (rules().platform_filter(|_| None), false, &["a"]),
        (only_b(rules()), false, &["b"]),
        (only_b(rules()).allow_explicit_activation(), true, &["a", "c", "b"]),
    ] {
        let engine = engine().enable_checker(move |plugin| rules.allows(plugin));
        let fields = json!({"toolIds": ["a"], "context": {"isExplicitActivation": explicit}});
        assert_eq!(engine.generate(&request(&fields)).enabled_tool_ids, expected);
    }
}
