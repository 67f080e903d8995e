//! When a model takes a setting.

use serde::{Deserialize, Serialize};

/// When a model takes `temperature`, `top_p` and `top_k`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Sampling {
    /// In any request.
    Always,
    /// Only if the effort, given or by default, is `none`.
    AtEffortNone,
    /// Only with thinking off.
    UnlessThinking,
    /// In no request.
    Never,
}

/// When a model takes tools on OpenAI's Chat Completions. Responses always takes them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ChatTools {
    /// In any request.
    Always,
    /// Only if the effort, given or by default, is `none`.
    AtEffortNone,
    /// In no request.
    Never,
}

/// When a model can be made to call a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ForcedTool {
    /// In any request.
    Always,
    /// Unless the request gives a thinking budget.
    UnlessManualThinking,
    /// Only with thinking off.
    UnlessThinking,
    /// In no request.
    Never,
}

/// The field of an assistant message in which a compatible host wants reasoning back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReasoningField {
    /// `reasoning_content`
    ReasoningContent,
    /// `reasoning`
    Reasoning,
}

impl ReasoningField {
    /// The field's name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::ReasoningContent => "reasoning_content",
            Self::Reasoning => "reasoning",
        }
    }
}
