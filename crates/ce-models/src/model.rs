//! An entry of the catalogue.

use serde::{Deserialize, Serialize};

use crate::{
    ChatTools, Counting, Effort, Efforts, Family, ForcedTool, ImageTokens, Limits, MediaTaken,
    Prices, ReasoningField, Sampling, Tokenizer,
};

/// All that is known of a model. The default is an unknown one, which refuses no setting.
///
/// It says what the model takes. What an API can carry is for that API's writer to know.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
#[allow(clippy::struct_excessive_bools)] // Independent facts, each a field of `modelInfo`.
pub struct Model {
    /// Its line of models.
    pub family: Option<Family>,
    /// OpenAI itself serves this exact name. `openai/gpt-5` and `gpt-oss` go to a compatible host.
    pub served_by_openai: bool,

    /// The most tokens of input and output together.
    pub context_window: Option<u32>,
    /// The most tokens of input, where that is less than the window.
    pub input_limit: Option<u32>,
    /// The most tokens of output, where that is less than the window.
    pub output_limit: Option<u32>,
    /// List prices.
    pub prices: Option<Prices>,
    /// Its vocabulary, if that is published.
    pub tokenizer: Option<Tokenizer>,
    /// What it bills beyond the text.
    pub counting: Counting,

    /// What it takes beside text.
    pub media: MediaTaken,
    /// Takes images inside a tool's result, on Gemini and Bedrock, which leave that to the model.
    pub images_in_results: bool,
    /// How it bills an image.
    pub image_tokens: Option<ImageTokens>,
    /// The most that a request may hold.
    pub limits: Limits,

    /// When it takes sampling settings.
    pub sampling: Sampling,
    /// Takes `temperature` and `top_p` in one request.
    pub temperature_with_top_p: bool,
    /// Takes frequency and presence penalties.
    pub penalties: bool,
    /// The most stop sequences. At 0 it refuses the field.
    pub stop_limit: Option<u32>,
    /// Takes `max_tokens` on Chat Completions, the older name of the output limit.
    pub takes_max_tokens: bool,

    /// Takes a thinking budget: Claude's `enabled`, Gemini's `thinkingBudget`.
    pub manual_thinking: bool,
    /// The least such budget, other than Gemini's 0 for off.
    pub least_thinking_budget: Option<u32>,
    /// The largest such budget, where that is less than the output limit.
    pub most_thinking_budget: Option<u32>,
    /// Takes Claude's `adaptive` thinking.
    pub adaptive_thinking: bool,
    /// The highest effort at which thinking can be turned off. `None` if it never can.
    pub thinking_off_up_to: Option<Effort>,
    /// Thinks if the request says nothing.
    pub thinks_by_default: bool,
    /// The efforts that it takes, Gemini's levels among them. `None` is unknown: send any.
    pub efforts: Option<Efforts>,
    /// Those of them that OpenAI's Chat Completions refuses.
    pub efforts_refused_on_chat: Efforts,
    /// The effort of a request that names none.
    pub default_effort: Option<Effort>,
    /// A signature holds only while all that came before it is unchanged.
    pub bound_thinking: bool,
    /// Where its maker's compatible API wants reasoning back.
    pub reasoning_field: Option<ReasoningField>,
    /// While it thinks, it refuses a message with calls that lacks that field.
    pub reasoning_beside_calls: bool,

    /// OpenAI serves it on Responses only.
    pub responses_only: bool,
    /// When it takes tools on OpenAI's Chat Completions.
    pub chat_tools: ChatTools,
    /// When it can be made to call a tool.
    pub forced_tool: ForcedTool,
    /// Takes a tool's `strict`.
    pub strict_tools: bool,
    /// Takes a schema for its output.
    pub structured_output: bool,
    /// Takes one in a request that has tools.
    pub structured_output_with_tools: bool,
    /// Takes explicit cache markers.
    pub cache_markers: bool,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            family: None,
            served_by_openai: false,
            context_window: None,
            input_limit: None,
            output_limit: None,
            prices: None,
            tokenizer: None,
            counting: Counting::default(),
            media: MediaTaken::default(),
            images_in_results: false,
            image_tokens: None,
            limits: Limits::default(),
            sampling: Sampling::Always,
            temperature_with_top_p: true,
            penalties: true,
            stop_limit: None,
            takes_max_tokens: true,
            manual_thinking: true,
            least_thinking_budget: None,
            most_thinking_budget: None,
            adaptive_thinking: true,
            thinking_off_up_to: Some(Effort::Max),
            thinks_by_default: false,
            efforts: None,
            efforts_refused_on_chat: Efforts::EMPTY,
            default_effort: None,
            bound_thinking: false,
            reasoning_field: None,
            reasoning_beside_calls: false,
            responses_only: false,
            chat_tools: ChatTools::Always,
            forced_tool: ForcedTool::Always,
            strict_tools: true,
            structured_output: true,
            structured_output_with_tools: true,
            cache_markers: false,
        }
    }
}

impl Model {
    /// The effort to send for `wanted`, or `None` if the model takes no effort.
    pub fn nearest_effort(&self, wanted: Effort) -> Option<Effort> {
        self.efforts.unwrap_or(Efforts::ALL).nearest(wanted)
    }

    /// Whether an effort has to be sent as a budget, as to Gemini 2.5 and Claude Sonnet 4.5.
    pub fn effort_is_budget(&self) -> bool {
        self.manual_thinking && self.efforts.is_some_and(Efforts::is_empty)
    }

    /// Whether it enforces a schema, but not in a request that has functions.
    pub fn schema_excludes_tools(&self) -> bool {
        self.structured_output && !self.structured_output_with_tools
    }

    /// Whether thinking can be turned off in a request with that effort, or with none.
    pub fn can_stop_thinking(&self, effort: Option<Effort>) -> bool {
        self.thinking_off_up_to.is_some_and(|most| effort.or(self.default_effort) <= Some(most))
    }
}
