//! The engine's tools as a model is told of them.

use std::sync::LazyLock;

use ce_core::{Context, EngineTools, Text, Tool, ToolCall};

/// One of the engine's own tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineTool {
    /// Gives back what the budget or a summary took out.
    Recall,
    /// Gives a skill's text.
    ActivateSkill,
    /// Finds hidden tools.
    SearchTools,
    /// Calls one of them.
    UseTool,
}

static TOOLS: LazyLock<[Tool; 4]> = LazyLock::new(|| EngineTool::ALL.map(EngineTool::declaration));

impl EngineTool {
    const ALL: [Self; 4] = [Self::Recall, Self::ActivateSkill, Self::SearchTools, Self::UseTool];

    /// The name that the model calls it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Recall => "recall",
            Self::ActivateSkill => ToolCall::ACTIVATE_SKILL,
            Self::SearchTools => "searchTools",
            Self::UseTool => EngineTools::USE_TOOL,
        }
    }

    /// The tool that a call is of, if the engine answers that.
    pub(super) fn of(call: &ToolCall) -> Option<Self> {
        call.is_engines()
            .then(|| Self::ALL.into_iter().find(|tool| call.api_name == tool.name()))?
    }

    /// Declares it, unless the request has a tool of that name. Gives whether it did.
    pub fn offer(self, context: &mut Context<'_>) -> bool {
        // A manifest's `activateSkill` does the same job, where its `recall` may do any.
        let is_it = |tool: &Tool| match self {
            Self::ActivateSkill => ToolCall::split_name("", &tool.name).1 == self.name(),
            Self::Recall | Self::SearchTools | Self::UseTool => tool.name == self.name(),
        };
        let own = TOOLS.iter().find(|tool| tool.name == self.name());
        let Some(own) = own.filter(|_| !context.tools.iter().any(is_it)) else { return false };
        context.engine_tools.own.push(own.name.clone());
        context.tools.push(own.clone());
        true
    }

    fn declaration(self) -> Tool {
        let (description, schema) = match self {
            Self::Recall => (
                "Read what was removed or summarised earlier in this conversation: by id and character offset, or by searching with query.",
                r#"{"type":"object","properties":{"id":{"type":"string"},"offset":{"type":"integer"},"query":{"type":"string"}},"required":[]}"#,
            ),
            Self::ActivateSkill => (
                "Load one of the available skills.",
                r#"{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}"#,
            ),
            Self::SearchTools => (
                "Find more tools by keywords. Call them with useTool.",
                r#"{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}"#,
            ),
            Self::UseTool => (
                "Call a tool that searchTools found.",
                r#"{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}},"required":["name"]}"#,
            ),
        };
        Tool {
            name: self.name().into(),
            description: Some(Text::from_static(description).spelt()),
            parameters: ce_core::json::from_str(schema).ok(),
            ..Tool::default()
        }
    }
}
