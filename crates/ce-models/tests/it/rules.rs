use ce_models::Effort::{self, High, Low, Max, Medium, Minimal, XHigh};
use ce_models::Model;
use serde_json::json;

use crate::check;

#[test]
fn claude() {
    check(&[
        (
            "claude-3-opus claude-3-5-sonnet",
            json!({"cacheMarkers": false, "manualThinking": false}),
        ),
        ("claude-3-5-haiku claude-3-7-sonnet", json!({"cacheMarkers": true})),
        ("claude-sonnet-4", json!({"temperatureWithTopP": true, "structuredOutput": false})),
        (
            "claude-opus-4-1 claude-haiku-4-5",
            json!({
            "sampling": "unlessThinking", "temperatureWithTopP": false, "efforts": [],
            "manualThinking": true, "adaptiveThinking": false, "limits/images": 100}),
        ),
        ("claude-opus-4-5", json!({"efforts": ["low", "medium", "high"], "strictTools": true})),
        (
            "claude-sonnet-4-6",
            json!({
            "efforts": ["low", "medium", "high", "max"], "adaptiveThinking": true,
            "forcedTool": "unlessManualThinking", "imageTokens/cap": 1568, "limits/images": 600}),
        ),
        (
            "claude-opus-4-7 claude-sonnet-5",
            json!({
            "sampling": "never", "manualThinking": false, "thinkingOffUpTo": "max",
            "forcedTool": "always", "boundThinking": false, "imageTokens/cap": 4784}),
        ),
        ("claude-opus-5", json!({"thinkingOffUpTo": "high", "boundThinking": false})),
        (
            "claude-fable-5",
            json!({
            "thinkingOffUpTo": null, "forcedTool": "always", "boundThinking": false}),
        ),
        (
            "claude-haiku-5-5",
            json!({
            "thinkingOffUpTo": "high", "forcedTool": "always", "boundThinking": true}),
        ),
        (
            "claude-fable-5-1 claude-mythos-preview claude-sonnet-5.5 claude-opus-5-6 claude-next",
            json!({"thinkingOffUpTo": null, "forcedTool": "never", "boundThinking": true,
                "efforts": ["low", "medium", "high", "xhigh", "max"]}),
        ),
        ("claude-opus-4-7", json!({"limits/imageBytes": 7_864_320})),
    ]);
}

#[test]
fn gpt() {
    check(&[
        (
            "gpt-3.5-turbo gpt-4 gpt-4-turbo",
            json!({
            "tokenizer": "cl100k_base", "structuredOutput": false}),
        ),
        (
            "gpt-4o gpt-4.1",
            json!({
            "tokenizer": "o200k_base", "efforts": [], "sampling": "always", "stopLimit": 4,
            "takesMaxTokens": true, "imageTokens": {"rule": "tiles", "base": 85, "tile": 170}}),
        ),
        ("gpt-4o-mini", json!({"imageTokens/base": 2833})),
        ("gpt-4.1-mini", json!({"imageTokens/factor": 1.62})),
        ("gpt-audio-1.5", json!({"media/audio": true, "media/image": false, "efforts": []})),
        (
            "o3 o4-mini",
            json!({
            "efforts": ["low", "medium", "high"], "sampling": "never", "stopLimit": 0,
            "takesMaxTokens": false, "penalties": false}),
        ),
        ("gpt-5", json!({"efforts": ["minimal", "low", "medium", "high"], "sampling": "never"})),
        ("gpt-5-chat-latest", json!({"efforts": [], "sampling": "always"})),
        (
            "gpt-5.1",
            json!({
            "efforts": ["none", "low", "medium", "high"], "defaultEffort": "none",
            "sampling": "atEffortNone", "chatTools": "always", "imageTokens/tile": 140}),
        ),
        ("gpt-5.4", json!({"chatTools": "atEffortNone", "defaultEffort": "none"})),
        ("gpt-5.5", json!({"defaultEffort": "medium", "cacheMarkers": false})),
        (
            "gpt-5.6-sol gpt-5.10 gpt-6-sol gpt-6.1-terra gpt-9",
            json!({
            "efforts": ["none", "low", "medium", "high", "xhigh", "max"],
            "effortsRefusedOnChat": ["max"], "chatTools": "atEffortNone", "cacheMarkers": true,
            "imageTokens/factor": 1.2}),
        ),
        (
            "gpt-6-astra gpt-6.1-sol gpt-6-rosalind gpt-7-sol",
            json!({
            "efforts": ["low", "medium", "high", "xhigh", "max"], "sampling": "never",
            "chatTools": "never", "responsesOnly": false, "stopLimit": 0}),
        ),
        (
            "gpt-5-codex gpt-5.5-pro o3-pro gpt-7-codex",
            json!({
            "responsesOnly": true, "chatTools": "never", "sampling": "never"}),
        ),
        ("gpt-5-pro", json!({"efforts": ["high"], "defaultEffort": "high"})),
    ]);
}

#[test]
fn gemini() {
    check(&[
        (
            "gemini-1.5-flash-8b gemini-2.0-flash",
            json!({
            "penalties": true, "manualThinking": false, "media/gif": false}),
        ),
        (
            "gemini-2.5-flash",
            json!({
            "penalties": false, "efforts": [], "thinkingOffUpTo": "max",
            "imagesInResults": false, "structuredOutputWithTools": false}),
        ),
        ("gemini-2.5-pro", json!({"leastThinkingBudget": 128, "thinkingOffUpTo": null})),
        (
            "gemini-3-flash-preview gemini-3.5-flash",
            json!({
            "efforts": ["minimal", "low", "medium", "high"], "sampling": "always",
            "imagesInResults": true, "structuredOutputWithTools": true}),
        ),
        ("gemini-3.1-pro-preview", json!({"efforts": ["low", "medium", "high"]})),
        (
            "gemini-3.7-flash gemini-4-argon gemini-9",
            json!({
            "efforts": ["low", "medium", "high"], "sampling": "never"}),
        ),
    ]);
}

#[test]
fn others() {
    check(&[
        (
            "deepseek-reasoner deepseek-v4-pro",
            json!({
            "media/image": false, "efforts": ["none", "low", "high", "max"],
            "forcedTool": "unlessThinking", "structuredOutput": false}),
        ),
        (
            "deepseek-flash kimi-k2.5 kimi-k3 moonshot.kimi-k2-thinking",
            json!({
            "reasoningField": "reasoning_content", "reasoningBesideCalls": true}),
        ),
        ("glm-5.2", json!({"reasoningField": "reasoning_content", "reasoningBesideCalls": false})),
        ("glm-5.3 kimi-k3", json!({"efforts": ["low", "high", "max"]})),
        ("gpt-oss:20b", json!({"reasoningField": "reasoning", "tokenizer": "o200k_base"})),
        ("mistral-medium-latest", json!({"efforts": ["none", "high"], "limits/images": 8})),
        ("mistral-large-latest mistral-small-2506 codestral-latest", json!({"efforts": []})),
        ("us.amazon.nova-pro-v1:0", json!({"cacheMarkers": true, "imagesInResults": true})),
        ("us.writer.palmyra-x4-v1:0", json!({"cacheMarkers": false, "imagesInResults": false})),
        ("grok-4.7", json!({"stopLimit": 0, "penalties": false})),
    ]);
}

#[test]
fn the_nearest_effort() {
    for (name, wanted, expected) in [
        ("gpt-4o", High, None),
        ("gpt-5", Effort::None, Some(Minimal)),
        ("gpt-5.1", Minimal, Some(Low)),
        ("gpt-5.1", Max, Some(High)),
        ("claude-opus-4-6", XHigh, Some(High)),
        ("deepseek-flash", Medium, Some(High)),
        ("mistral-small-latest", Minimal, Some(High)),
        ("mistral-small-latest", Effort::None, Some(Effort::None)),
        ("unknown", XHigh, Some(XHigh)),
    ] {
        assert_eq!(Model::named(name).nearest_effort(wanted), expected, "{name}: {wanted}");
    }
    for effort in Effort::ALL {
        assert_eq!(json!(effort), effort.as_str());
        assert_eq!(Effort::named(&effort.as_str().to_uppercase()), Some(effort));
    }
}

#[test]
fn thinking() {
    for (name, effort, stops, budget) in [
        ("gemini-2.5-flash", None, true, true),
        ("gemini-3.5-flash", None, false, false),
        ("claude-sonnet-4-5", Some(Max), true, true),
        ("claude-opus-5", None, true, false),
        ("claude-opus-5", Some(XHigh), false, false),
        ("mistral-large-latest", None, true, false),
        ("unknown", Some(Max), true, false),
    ] {
        let model = Model::named(name);
        let found = (model.can_stop_thinking(effort), model.effort_is_budget());
        assert_eq!(found, (stops, budget), "{name}");
    }
}

#[test]
fn many_images_must_be_smaller() {
    let limits = Model::named("claude-opus-5").limits;
    assert_eq!([limits.image_side, limits.many_images_side], [Some(8_000), Some(2_000)]);
}
