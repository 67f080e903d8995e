use ce_core::{Text, Tool};
use ce_tools::{
    ArgumentsError, NameResolver, normalize, parse_lenient, read_arguments, sanitize_arguments,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{manifest, raw};

fn value() -> impl Strategy<Value = Value> {
    let word = || {
        let words =
            ["type", "object", "required", "\"required\":[", "]", "a\\", "é\n😀", "{,}", ""];
        prop::sample::select(words.to_vec()).prop_map(str::to_owned)
    };
    let scalars =
        vec![json!(null), json!(true), json!(false), json!(0), json!(-12), json!(1.5e-30)];
    let leaf = prop_oneof![prop::sample::select(scalars), word().prop_map(Value::from)];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((word(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn assert_sanitises_to_json(text: &str) {
    let mended = sanitize_arguments(&Text::new(text));
    let sent = mended.as_deref().unwrap_or(text);
    assert!(serde_json::from_str::<serde::de::IgnoredAny>(sent).is_ok(), "{text} gave {sent}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_name_is_valid_and_resolves_back(
        identifier in "[a-c_-]{1,70}|[a-c_@/é😀 ]{1,9}",
        apis in prop::collection::btree_set("[a-c_-]{0,70}|[ab_.查]{0,9}", 1..5),
        kind in "|builtin|default|standalone|markdown|mcp|[a-z.]{1,40}",
    ) {
        let plugin = manifest(&identifier, &apis.iter().map(String::as_str).collect::<Vec<_>>(), &kind);
        let offered: Vec<Text> = plugin.tools().map(|tool| tool.name).collect();
        let resolver = NameResolver::new([&plugin], Some(&offered));
        for (name, api) in offered.iter().zip(&apis) {
            let limit = if kind.len() <= "standalone".len() { 63 } else { 64 };
            prop_assert!(name.len() <= limit);
            prop_assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-'));
            let found = resolver.resolve(name).unwrap();
            prop_assert_eq!((&*found.identifier, &*found.api_name), (&*identifier, &**api));
            prop_assert!(found.in_manifests && found.offered);
        }
    }

    #[test]
    fn every_prefix_sanitises_to_json_and_none_runs(value in value(), pretty: bool) {
        let object = json!({"first": 1, "then": value});
        let text = if pretty { format!("{object:#}") } else { object.to_string() };
        let text = text.replace('😀', "\\ud83d\\ude00");
        for (end, _) in text.char_indices().skip(1) {
            let prefix = &text[..end];
            assert_sanitises_to_json(prefix);
            prop_assert_eq!(read_arguments(prefix, None), Err(ArgumentsError::Truncated), "{}", prefix);
            let kept: Value = parse_lenient(prefix).unwrap().json.parse().unwrap();
            prop_assert!(!prefix.contains('1') || kept["first"] == 1);
        }
        prop_assert_eq!(Value::from(read_arguments(&text, None).unwrap().object), object);
    }

    #[test]
    fn any_text_sanitises_to_json(text in r#"[\[{"`]([\[\]{}",:\\ \n1e.é-]|"a"|tru|\\u12){0,12}"#) {
        assert_sanitises_to_json(&text);
        if let Ok(read) = read_arguments(&text, None) {
            prop_assert!(read.json.is_object());
        }
    }

    #[test]
    fn normalising_agrees_with_editing_a_tree(key in r#"required|x"required|items"#, member in value()) {
        let mut schema = json!({"type": "object", key: member});
        let tool = normalize(Tool { parameters: Some(raw(&schema.to_string())), ..Tool::default() });
        if !schema["required"].is_array() {
            schema["required"] = json!([]);
        }
        prop_assert_eq!(tool.parameters.unwrap(), schema.into());
    }
}
