use ce_models::{Model, Tokens};
use serde_json::json;

use crate::check;

#[test]
fn costs() {
    for (name, [input, cache_read, cache_write, cache_write_1h, output], dollars) in [
        ("gpt-4o", [1_000, 2_000, 0, 0, 100], 0.006),
        ("gpt-4o", [0, 0, 1_000, 1_000, 0], 0.005),
        ("ft:gpt-4o-2024-08-06:acme::x1", [1_000, 0, 0, 0, 0], 0.003_75),
        ("claude-sonnet-4-5", [1_000; 5], 0.028_05),
        ("us.anthropic.claude-sonnet-4-6", [1_000, 0, 0, 0, 0], 0.003_3),
        ("claude-haiku-5-5", [100_000, 0, 0, 0, 1_000], 0.010_5),
        ("claude-haiku-5-5", [100_000, 1_000, 0, 0, 1_000], 0.052_55),
        ("qwen3-max", [100_000, 0, 0, 0, 0], 0.24),
        ("qwen3-max", [200_000, 0, 0, 0, 0], 0.6),
        ("minimax/minimax-m2:free", [u64::MAX; 5], 0.0),
    ] {
        let tokens = Tokens { input, cache_read, cache_write, cache_write_1h, output };
        let cost = Model::named(name).prices.unwrap().cost(tokens);
        assert!((cost - dollars).abs() < 1e-9, "{name}: {cost}");
    }
}

#[test]
fn none_are_made_up() {
    check(&[(
        "claude-opus-5-6 claude-opus-4-9 gpt-5.10 gpt-5-7 gpt-4o-ultra ft:gpt-5:acme::x1 gemini-9 \
         mistral-medium-2505 deepseek-chat-v3",
        json!({"prices": null}),
    )]);
}
