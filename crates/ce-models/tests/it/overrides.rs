use ce_models::{ImageTokens, Model, Tokens, ids};
use serde_json::json;

#[test]
fn what_is_printed_for_one_model_overrides_any_other() {
    let bases = ["gpt-5.5", "claude-haiku-5-5", "unknown"].map(Model::named);
    for (id, base) in ids().chain(["unknown"; 3]).zip(bases.iter().cycle()) {
        let model = Model::named(id);
        let printed = serde_json::to_string(&model).unwrap();
        assert_eq!(serde_json::from_str::<Model>(&printed).unwrap(), model, "{id}");
        assert_eq!(base.with(&serde_json::from_str(&printed).unwrap()), Ok(model), "{id}");
    }
}

#[test]
fn a_subset_changes_only_itself() {
    let base = Model::named("gpt-5");
    let overrides =
        json!({"media": {"pdf": false}, "imageTokens": {"tile": 9}, "outputLimit": null});
    let mut expected = base;
    (expected.media.pdf, expected.output_limit) = (Some(false), None);
    expected.image_tokens = Some(ImageTokens::Tiles { base: 70, tile: 9 });
    assert_eq!(base.with(&overrides), Ok(expected));
    assert_eq!(base.with(&json!(null)), Ok(base));
}

#[test]
fn a_smaller_window_takes_the_place_of_the_input_limit() {
    let model = Model::named("gpt-5").with(&json!({"contextWindow": 8_000})).unwrap();
    assert_eq!((model.context_window, model.input_limit), (Some(8_000), None));
}

#[test]
fn two_prices_are_enough() {
    let model = Model::default().with(&json!({"prices": {"input": 1, "output": 2}})).unwrap();
    let tokens = Tokens { cache_read: 1_000_000, output: 1_000_000, ..Tokens::default() };
    assert!((model.prices.unwrap().cost(tokens) - 3.0).abs() < 1e-9);
}

#[test]
fn errors_name_the_fault() {
    let tier = json!({"above": 1, "input": 1, "output": 1});
    for (overrides, start) in [
        (json!("gpt-5"), "modelInfo: expected an object"),
        (json!({"window": 1}), "modelInfo.window: unknown field `window`"),
        (json!({"media": {"smell": true}}), "modelInfo.media: unknown field `smell`"),
        (json!({"media": []}), "modelInfo.media: expected an object"),
        (json!({"efforts": ["ultra"]}), "modelInfo.efforts: unknown variant `ultra`"),
        (json!({"penalties": true, "stopLimit": "4"}), "modelInfo.stopLimit: invalid type"),
        (json!({"contextWindow": 0}), "modelInfo.contextWindow: expected more than 0"),
        (json!({"prices": {"input": -1}}), "modelInfo.prices: expected no negative"),
        (json!({"prices": {"tiers": vec![tier; 4]}}), "modelInfo.prices: at most 3 tiers"),
        (json!({"imageTokens": {"rule": "fixed"}}), "modelInfo.imageTokens: missing field"),
    ] {
        let error = Model::named("gpt-4o").with(&overrides).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}
