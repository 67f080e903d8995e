use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use ce_core::json;
use ce_tools::ActivationSource::{Device, Discovery, Mention};
use ce_tools::{
    Activation, Executor, ManifestLoader, ManifestMap, OperationToolSet, ResolvedToolSet,
    StepSignals, StepToolDelta, ToolResolver, ToolSource, ToolsEngine, ToolsRequest,
};
use serde_json::json;

use crate::{manifest, names, texts};

/// `a` and `b` are on, and `off` is only installed.
fn operation() -> OperationToolSet {
    let engine = ToolsEngine::new([manifest("a", &["f", "g"], ""), manifest("b", &["f"], "")]);
    let mut operation = OperationToolSet::from(engine.generate(&ToolsRequest::new(["a", "b"])));
    operation.manifest_map.insert("off".into(), manifest("off", &["f"], ""));
    operation.executor_map.insert("a".into(), Executor::Server);
    operation
}

fn resolve(delta: &StepToolDelta, allowed: Option<&[&str]>) -> ResolvedToolSet {
    ToolResolver::default().resolve(&operation(), delta, &[], allowed.map(texts).as_deref())
}

fn ids(manifests: &ManifestMap) -> Vec<&str> {
    manifests.keys().map(ce_core::Text::as_str).collect()
}

#[test]
fn signals_make_the_delta() {
    let local = manifest("local", &["ls"], "");
    let device = |id: &'static str, manifest| StepSignals {
        active_device_id: id.into(),
        local_system_manifest: Some(manifest),
        ..StepSignals::default()
    };
    let signals = StepSignals {
        mentioned_tool_ids: texts(&["a", "off", "x"]),
        force_finish: true,
        ..device("laptop", local.clone())
    };
    let expected = StepToolDelta {
        activated_tools: vec![
            Activation::new("local", Some(local.clone()), Device),
            Activation::new("off", Some(manifest("off", &["f"], "")), Mention),
            Activation::new("x", None, Mention),
        ],
        deactivated_tool_ids: texts(&["*"]),
    };
    assert_eq!(StepToolDelta::new(&operation(), &signals), expected);
    for quiet in [device("", local), device("laptop", manifest("a", &[], ""))] {
        let delta = StepToolDelta::new(&operation(), &quiet);
        assert_eq!(serde_json::to_value(delta).unwrap(), json!({"activatedTools": []}));
    }
}

#[test]
fn a_plugin_that_is_off_leaves_no_instructions() {
    let set = resolve(&StepToolDelta::default(), None);
    assert_eq!(ids(&set.manifest_map), ["a", "b"]);
    assert_eq!(set.prompt_manifest_map, set.manifest_map);
}

#[test]
fn activations_add_tools_once_with_their_source() {
    let on = |id, kind, source| Activation::new(id, Some(manifest(id, &["f"], kind)), source);
    let delta = |activated_tools| StepToolDelta { activated_tools, ..StepToolDelta::default() };
    let accumulated: Vec<_> = delta(vec![on("m", "mcp", Device)]).accumulate(3).collect();
    assert_eq!(accumulated[0].activated_at_step, Some(3));
    let now = delta(vec![
        on("d", "", Device),
        on("m", "", Mention),
        on("a", "mcp", Mention),
        on("off", "", Mention),
        on("new", "", Discovery),
        Activation::new("x", None, Mention),
    ]);
    let mut operation = operation();
    operation.source_map.insert("off".into(), ToolSource::LobehubSkill);
    let set = ToolResolver::default().resolve(&operation, &now, &accumulated, None);
    assert_eq!(set.enabled_tool_ids, ["a", "b", "m", "d", "off", "new"]);
    assert_eq!(names(&set.tools)[3..], ["m____f____mcp", "d____f", "off____f", "new____f"]);
    assert_eq!(
        serde_json::to_value(set.source_map).unwrap(),
        json!({"a": "builtin", "b": "builtin", "off": "lobehubSkill", "m": "mcp", "d": "client", "new": "builtin"})
    );
}

#[test]
fn deactivated_plugins_still_resolve_late_calls() {
    for (off, left, tools) in [("*", &[][..], &[][..]), ("a", &["b"], &["b____f"])] {
        let delta =
            StepToolDelta { deactivated_tool_ids: texts(&[off]), ..StepToolDelta::default() };
        let set = resolve(&delta, None);
        assert_eq!(set.enabled_tool_ids, left);
        assert_eq!(ids(&set.prompt_manifest_map), left);
        assert_eq!(names(&set.tools), tools);
        assert_eq!(ids(&set.manifest_map), ["a", "b"]);
        assert_eq!((set.source_map.len(), set.executor_map.len()), (2, 1));
    }
}

#[test]
fn an_allow_list_narrows_the_prompt_only() {
    let narrowed = ce_tools::Manifest { system_role: "".into(), ..manifest("a", &["g"], "") };
    for (allowed, prompt) in [
        (&[][..], vec![]),
        (&["b____f"], vec![manifest("b", &["f"], "")]),
        (&["a____g"], vec![narrowed]),
    ] {
        let set = resolve(&StepToolDelta::default(), Some(allowed));
        assert_eq!(names(&set.tools), allowed);
        assert_eq!(set.enabled_tool_ids, ids(&set.prompt_manifest_map));
        assert_eq!(set.prompt_manifest_map.into_values().collect::<Vec<_>>(), prompt);
        assert_eq!(set.manifest_map["a"], operation().manifest_map["a"]);
    }
}

#[test]
fn repeats_are_removed_and_absent_lists_are_empty() {
    let stored = r#"{"enabledToolIds": ["a", "a"], "manifestMap": null, "sourceMap": {"a": "composio"},
        "tools": [{"name": "f", "description": "first"}, {"name": "f"}]}"#;
    let operation: OperationToolSet = json::from_str(stored).unwrap();
    let set = ToolResolver::default().resolve(&operation, &StepToolDelta::default(), &[], None);
    assert_eq!((set.enabled_tool_ids, &*set.tools), (texts(&["a"]), &operation.tools[..1]));
    assert_eq!(set.source_map["a"], ToolSource::Composio);
}

#[test]
fn custom_names_are_added_and_removed() {
    let resolver = ToolResolver::default().name_generator(|_, api| api.name.clone());
    let on = |id| Activation::new(id, Some(manifest(id, &[id], "")), Mention);
    let delta = StepToolDelta {
        activated_tools: vec![on("x"), on("y")],
        deactivated_tool_ids: texts(&["x"]),
    };
    assert_eq!(
        names(&resolver.resolve(&OperationToolSet::default(), &delta, &[], None).tools),
        ["y"]
    );
}

#[test]
fn a_loader_fills_in_manifests_without_a_runtime() {
    fn finish<T>(future: impl Future<Output = T> + Send) -> T {
        match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => output,
            Poll::Pending => panic!("nothing here waits"),
        }
    }

    let loader: Arc<dyn ManifestLoader> = Arc::new(operation().manifest_map);
    let signals = StepSignals { mentioned_tool_ids: texts(&["b", "x"]), ..StepSignals::default() };
    let mut delta = StepToolDelta::new(&OperationToolSet::default(), &signals);
    finish(delta.load_manifests(&*loader)).unwrap();
    let manifests: Vec<_> = delta.activated_tools.into_iter().map(|tool| tool.manifest).collect();
    assert_eq!(manifests, [Some(manifest("b", &["f"], "")), None]);
}

#[test]
fn nameless_tools_are_no_repeats() {
    let tools =
        r#"[{"type": "web_search"}, {"type": "code_interpreter"}, {"name": "f"}, {"name": "f"}]"#;
    let tools: Vec<ce_core::Tool> = ce_core::json::from_str(tools).unwrap();
    let operation = OperationToolSet { tools: tools.clone(), ..OperationToolSet::default() };
    let step = ToolResolver::default().resolve(&operation, &StepToolDelta::default(), &[], None);
    assert_eq!(step.tools, tools[..3]);
}
