//! The families with few rules.

use super::{ANY, Rule, always_thinks, takes, takes_schemas};
use crate::Effort::{self, High, Low, Max, Medium};
use crate::ReasoningField::{Reasoning, ReasoningContent};
use crate::{Counting, ForcedTool, ImageTokens, Tokenizer};

pub(super) const DEEPSEEK: &[Rule] = &[
    (ANY, &[], |m| {
        (m.tokenizer, m.reasoning_field) = (Some(Tokenizer::DeepseekV3), Some(ReasoningContent));
        m.image_tokens = Some(ImageTokens::Fixed { tokens: 1_024 });
    }),
    (ANY, &["chat", "reasoner", "r1", "v3", "v4-pro"], |m| m.media.image = Some(false)),
];

pub(super) const DEEPSEEK_API: &[Rule] = &[
    (ANY, &[], |m| {
        (m.media.pdf, m.media.audio, m.media.video) = (Some(false), Some(false), Some(false));
        (m.thinks_by_default, m.default_effort) = (true, Some(High));
        (m.reasoning_beside_calls, m.forced_tool) = (true, ForcedTool::UnlessThinking);
        takes(m, &[Effort::None, Low, High, Max]);
        takes_schemas(m, false);
        m.counting = Counting { request: 110, ..Counting::lean(240, 0) };
    }),
    (ANY, &["chat"], |m| (m.thinks_by_default, m.default_effort) = (false, Some(Effort::None))),
];

pub(super) const MISTRAL: &[Rule] = &[
    (ANY, &[], |m| {
        m.tokenizer = Some(Tokenizer::Tekken);
        m.image_tokens = Some(ImageTokens::Squares { cap: 3_025 });
    }),
    (ANY, &["7b", "mixtral", "2402", "large-2407", "large-2411"], |m| m.tokenizer = None),
];

pub(super) const MISTRAL_API: &[Rule] = &[
    (ANY, &[], |m| {
        (m.limits.images, m.media.video) = (Some(8), Some(false));
        m.counting = Counting::lean(20, 2_000);
        (m.manual_thinking, m.adaptive_thinking) = (false, false);
    }),
    (ANY, &["medium", "small"], |m| takes(m, &[Effort::None, High])),
    // Releases are named by year and month.
    (ANY, &["23##", "24##", "25##"], |m| takes(m, &[])),
];

pub(super) const KIMI: &[Rule] = &[
    ((2, 0), &[], |m| {
        (m.tokenizer, m.reasoning_field) = (Some(Tokenizer::KimiK2), Some(ReasoningContent));
    }),
    ((3, 0), &[], |m| m.tokenizer = Some(Tokenizer::KimiK3)),
];

pub(super) const KIMI_API: &[Rule] = &[
    ((2, 0), &["thinking"], |m| (m.thinks_by_default, m.reasoning_beside_calls) = (true, true)),
    ((2, 5), &[], |m| (m.thinks_by_default, m.reasoning_beside_calls) = (true, true)),
];

pub(super) const GLM: &[Rule] = &[((4, 0), &[], |m| {
    (m.tokenizer, m.reasoning_field) = (Some(Tokenizer::Glm4), Some(ReasoningContent));
})];

pub(super) const NOVA: &[Rule] = &[
    (ANY, &[], |m| {
        (m.cache_markers, m.images_in_results) = (true, true);
        m.counting = Counting::lean(400, 2_000);
    }),
    (ANY, &["micro"], |m| (m.media.image, m.media.video) = (Some(false), Some(false))),
];

pub(super) const LLAMA: &[Rule] = &[
    ((3, 0), &[], |m| (m.tokenizer, m.images_in_results) = (Some(Tokenizer::Llama3), true)),
    ((4, 0), &[], |m| m.tokenizer = Some(Tokenizer::Llama4)),
    (ANY, &["deepseek"], |m| m.tokenizer = Some(Tokenizer::Llama3)),
];

pub(super) const QWEN: &[Rule] = &[
    (ANY, &[], |m| m.tokenizer = Some(Tokenizer::Qwen2)),
    ((3, 5), &[], |m| m.tokenizer = Some(Tokenizer::Qwen3_5)),
    (ANY, &["deepseek"], |m| m.tokenizer = Some(Tokenizer::Qwen2)),
];

pub(super) const GEMMA: &[Rule] = &[((3, 0), &[], |m| m.tokenizer = Some(Tokenizer::Gemma3))];

pub(super) const GROK: &[Rule] = &[
    ((3, 0), &["mini"], |m| m.stop_limit = Some(0)),
    ((4, 0), &[], |m| (m.stop_limit, m.penalties) = (Some(0), false)),
    (ANY, &["code"], |m| (m.stop_limit, m.penalties) = (Some(0), false)),
];

pub(super) const GPT_OSS: &[Rule] = &[(ANY, &[], |m| {
    (m.tokenizer, m.media.image) = (Some(Tokenizer::O200kBase), Some(false));
    (m.reasoning_field, m.default_effort) = (Some(Reasoning), Some(Medium));
    takes(m, &[Low, Medium, High]);
    always_thinks(m);
})];
