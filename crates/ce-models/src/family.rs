//! Lines of models, and their vocabularies.

use serde::{Deserialize, Serialize};

/// A line of models that share rules, whoever hosts them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Family {
    /// GPT and the o-series, but not gpt-oss.
    OpenAi,
    /// Claude.
    Anthropic,
    /// Gemini.
    Google,
    /// DeepSeek's own models, but not those that it distilled into Llama and Qwen.
    DeepSeek,
    /// Mistral, Magistral, Codestral and their kin.
    Mistral,
    /// Amazon Nova.
    Nova,
    /// Meta's Llama.
    Llama,
    /// Writer's Palmyra.
    Writer,
    /// Alibaba's Qwen.
    Qwen,
    /// Moonshot's Kimi.
    Kimi,
    /// Z.ai's GLM.
    Glm,
    /// Grok.
    XAi,
    /// OpenAI's open models, which others serve.
    #[serde(rename = "gpt-oss")]
    GptOss,
    /// Google's open models.
    Gemma,
    /// The M series of that maker.
    MiniMax,
}

/// A published vocabulary. The first two are OpenAI's encodings. The others are named for the
/// first models that had them, and counting by one needs that model's `tokenizer.json`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Tokenizer {
    O200kBase,
    Cl100kBase,
    Llama3,
    Llama4,
    Qwen2,
    Qwen3_5,
    Gemma3,
    Tekken,
    DeepseekV3,
    KimiK2,
    KimiK3,
    Glm4,
}
