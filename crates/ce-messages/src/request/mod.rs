//! The request: a conversation and all that configures its prompt.

mod fields;
mod load;
mod rest;
#[cfg(feature = "schema")]
mod schema;

use ce_core::{Date, Json, Layout, Message, Repair, Text, Tool};
use ce_processors::engine_tools::ToolSearch;
use ce_processors::{Budget, Capabilities, Compaction, FileContext, Variables};
use ce_providers::agent_builder::AgentBuilderContext;
use ce_providers::bot::BotPlatformContext;
use ce_providers::context::ContextBlock;
use ce_providers::discord::DiscordContext;
use ce_providers::documents::Document;
use ce_providers::group::AgentGroup;
use ce_providers::group_builder::GroupAgentBuilderContext;
use ce_providers::knowledge::Knowledge;
use ce_providers::management::AgentManagementContext;
use ce_providers::memory::UserMemory;
use ce_providers::onboarding::OnboardingContext;
use ce_providers::page::{InitialContext, Page, StepContext};
use ce_providers::plan::PlanTodo;
use ce_providers::selected::Selected;
use ce_providers::skills::SkillsConfig;
use ce_providers::system::EvalContext;
use ce_providers::tools::ToolDiscoveryConfig;
use ce_providers::topics::TopicReference;
use ce_wire::{CacheTtl, ImportedSettings, Settings, Target};
use serde::de::MapAccess;
use serde::{Deserialize, Serialize};

use crate::ToolsConfig;

/// Declares the request from a table: each field's key, name, type and, unless it reads `null` as
/// its default, its reader. serde's derived code for so many fields takes minutes to compile.
macro_rules! request {
    ($($(#[doc = $doc:literal])* $key:literal $field:ident: $type:ty $(= $read:path)?,)*) => {
        /// A conversation and all that configures its prompt. LobeHub's stored form loads unchanged,
        /// and so do other APIs' bodies and libraries' histories. It goes through serde both ways.
        #[derive(Debug, Clone, Default)]
        pub struct Request {
            $($(#[doc = $doc])* pub $field: $type,)*
            /// The other top-level fields. Those of an OpenAI chat request, such as
            /// `response_format`, reach each target in its own form. Any other is reported, and
            /// saved again.
            pub rest: Vec<(Text, Json)>,
            /// What went wrong while the request was gathered. It opens the build's repairs.
            pub repairs: Vec<Repair>,
        }

        /// The keys that a request has members for.
        const KEYS: &[&str] = &[$($key),*];

        impl Request {
            /// The field that has this key, if one does.
            fn field(&self, key: &str) -> Option<&dyn erased_serde::Serialize> {
                match key {
                    $($key => Some(&self.$field),)*
                    _ => None,
                }
            }

            /// Gives `other` the field that has this key, and takes its.
            fn swap_field(&mut self, other: &mut Self, key: &str) {
                match key {
                    $($key => std::mem::swap(&mut self.$field, &mut other.$field),)*
                    _ => {}
                }
            }

            /// Reads the next value if a field has this key, and then gives the key.
            fn read_field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<Option<&'static str>, A::Error> {
                Ok(Some(match key {
                    $($key => {
                        request!(@read map, &mut self.$field $(, $type, $read)?)?;
                        $key
                    })*
                    _ => return Ok(None),
                }))
            }
        }

        /// A conversation and all that configures its prompt. `null` reads as absent.
        #[cfg(feature = "schema")]
        #[derive(schemars::JsonSchema)]
        #[schemars(rename = "Request", extend("required" = ["messages"]))]
        #[expect(dead_code, reason = "only describes the JSON")]
        struct Described {
            $($(#[doc = $doc])* #[schemars(rename = $key)] $field: $type,)*
        }
    };
    (@read $map:ident, $field:expr) => { rest::read_or_default($map, $field) };
    (@read $map:ident, $field:expr, $type:ty, $read:path) => {{
        struct Value($type);
        impl<'de> Deserialize<'de> for Value {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $read(deserializer).map(Self)
            }
        }
        $map.next_value().map(|Value(value)| *$field = value)
    }};
}

request! {
    /// The conversation, oldest first.
    "messages" messages: Vec<Message> = ce_core::internal::read_messages,
    /// The model's id.
    "model" model: Text,
    /// The API that a [`Conversation`](crate::Conversation) writes for. Default the model's own.
    "to" to: Option<Target>,
    /// Overrides the catalogue's entry for the model, in the form that `ce models ID` prints.
    "modelInfo" model_info: Option<Json>,
    /// The model's name, for the model-info lines.
    "modelDisplayName" model_display_name: Text,
    /// The model's knowledge cutoff, for the same.
    "modelKnowledgeCutoff" model_knowledge_cutoff: Text,
    /// What the model can take.
    "capabilities" capabilities: Capabilities,
    /// Values for `{{name}}` placeholders.
    "variables" variables: Variables,
    /// Whether what a user typed may read variables and hold our wrapper. Default false.
    "trustUserText" trust_user_text: bool,
    /// Whether a repair that loses content or a setting is an error. Default false.
    "failOnLoss" fail_on_loss: bool,
    /// The caller's own blocks of data.
    "context" context: Vec<ContextBlock>,
    /// Any JSON, for the caller's own steps.
    "extensions" extensions: Option<Json>,
    /// Identifiers of more tools whose results may hold placeholders.
    "variableTools" variable_tools: Vec<Text>,
    /// The time for the date line and for document rules. Default the system clock.
    "now" now: Option<Date>,
    /// Whether the date line is sent. Default true.
    "enableSystemDate" enable_system_date: Option<bool>,
    /// The date's IANA time zone. Default `UTC`.
    "timezone" timezone: Text,
    /// The agent's persona.
    "systemRole" system_role: Text,
    /// A template for user turns, with `{{text}}` for the turn.
    "inputTemplate" input_template: Text,
    /// False turns off skills, agent documents and agent management. Default true.
    "enableAgentMode" enable_agent_mode: Option<bool>,
    /// Whether `historyCount` applies.
    "enableHistoryCount" enable_history_count: bool,
    /// How many groups of messages to keep. At 0 or less, only the current turn.
    "historyCount" history_count: Option<i64> = ce_core::json::whole,
    /// A summary of earlier history.
    "historySummary" history_summary: Text,
    /// Whether the step limit is reached, so that the model must answer without tools.
    "forceFinish" force_finish: bool,
    /// Whether and how attachments are described. Default on, with URLs.
    "fileContext" file_context: FileContext,
    /// Whether the user's reactions are passed on.
    "reactionFeedback" reaction_feedback: ReactionFeedback,
    /// Where blocks go. Default `classic`.
    "layout" layout: Option<Layout>,
    /// How long a target that offers the choice keeps its cache: `5m` or `1h`.
    "cacheTtl" cache_ttl: CacheTtl,
    /// How large the prompt may be.
    "budget" budget: Option<Budget>,
    /// When to ask for a summary of the history. It needs a budget.
    "compaction" compaction: Option<Compaction>,
    /// Lets the model search for tools, once they are too many to declare.
    "toolSearch" tool_search: Option<ToolSearch>,
    /// The manifests, and which are on.
    "toolsConfig" tools_config: ToolsConfig,
    /// More tools, under their own names, in OpenAI's or MCP's form.
    "tools" tools: Vec<Tool>,
    /// Installed tools that are not on yet.
    "toolDiscoveryConfig" tool_discovery_config: Option<ToolDiscoveryConfig>,
    /// The agent's skills.
    "skillsConfig" skills_config: SkillsConfig,
    /// Skills that the user picked for this turn.
    "selectedSkills" selected_skills: Vec<Selected>,
    /// Tools that the user picked for this turn.
    "selectedTools" selected_tools: Vec<Selected>,
    /// Files and knowledge bases.
    "knowledge" knowledge: Option<Knowledge>,
    /// The agent's documents.
    "agentDocuments" agent_documents: Vec<Document>,
    /// What is remembered of the user.
    "userMemory" user_memory: Option<UserMemory>,
    /// The group that the agent is in.
    "agentGroup" agent_group: Option<AgentGroup>,
    /// The plan and the todo list.
    "planTodo" plan_todo: Option<PlanTodo>,
    /// Other conversations that this one refers to.
    "topicReferences" topic_references: Vec<TopicReference>,
    /// The page, document or task manager that was open when the run began.
    "initialContext" initial_context: Option<InitialContext>,
    /// The page as it is at this step.
    "stepContext" step_context: Option<StepContext>,
    /// The open page. It takes precedence over the last two.
    "pageContentContext" page_content_context: Option<Page>,
    /// The agent being edited.
    "agentBuilderContext" agent_builder_context: Option<AgentBuilderContext>,
    /// The group being edited.
    "groupAgentBuilderContext" group_agent_builder_context: Option<GroupAgentBuilderContext>,
    /// The models, plugins and agents to manage.
    "agentManagementContext" agent_management_context: Option<AgentManagementContext>,
    /// The chat platform that the agent speaks on.
    "botPlatformContext" bot_platform_context: Option<BotPlatformContext>,
    /// The Discord server and channel.
    "discordContext" discord_context: Option<DiscordContext>,
    /// An evaluation's own instructions.
    "evalContext" eval_context: Option<EvalContext>,
    /// The state of onboarding.
    "onboardingContext" onboarding_context: Option<OnboardingContext>,
    /// An object merged into a target's body as it is.
    "params" params: Option<Json>,
    /// The settings of the body that the request was imported from.
    "imported" imported: Option<ImportedSettings>,
    /// OpenAI's `temperature`, which reaches each target under that target's name.
    "temperature" temperature: Option<Json>,
    /// OpenAI's `top_p`, which reaches each target under that target's name.
    "top_p" top_p: Option<Json>,
    /// OpenAI's `stop`, which reaches each target under that target's name.
    "stop" stop: Option<Json>,
    /// OpenAI's `stream`, which reaches each target under that target's name.
    "stream" stream: Option<Json>,
    /// OpenAI's `tool_choice`, which reaches each target under that target's name.
    "tool_choice" tool_choice: Option<Json>,
    /// OpenAI's `max_tokens`, which reaches each target under that target's name.
    "max_tokens" max_tokens: Option<Json>,
    /// OpenAI's `max_completion_tokens`, which reaches each target under that target's name.
    "max_completion_tokens" max_completion_tokens: Option<Json>,
}

/// Whether the user's emoji reactions are passed on to the model.
#[derive(Debug, Clone, Copy, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReactionFeedback {
    /// Default true.
    pub enabled: Option<bool>,
}

impl Request {
    /// The JSON Schema of a request.
    #[cfg(feature = "schema")]
    pub fn schema() -> serde_json::Value {
        schema::request()
    }

    /// What a target needs besides the prompt.
    pub fn settings(&self) -> Settings {
        let mut settings = self.given_settings();
        settings.reserve_output = self.budget.as_ref().map(|budget| {
            budget.reserve(self.window(&settings).unwrap_or(usize::MAX), settings.output_limit())
        });
        settings
    }

    /// The same without the budget's reserve, which takes reading them.
    pub(crate) fn given_settings(&self) -> Settings {
        let named = [
            ("temperature", &self.temperature),
            ("top_p", &self.top_p),
            ("stop", &self.stop),
            ("stream", &self.stream),
            ("tool_choice", &self.tool_choice),
            ("max_tokens", &self.max_tokens),
            ("max_completion_tokens", &self.max_completion_tokens),
        ];
        let named =
            named.into_iter().filter_map(|(key, json)| json.clone().map(|it| (key.into(), it)));
        let others = self.rest.iter().filter(|(key, _)| rest::is_setting(key)).cloned();
        Settings {
            model: self.model.clone(),
            model_info: self.model_info.clone(),
            params: self.params.clone(),
            common: named.chain(others).collect(),
            imported: self.imported.clone(),
            cache_ttl: self.cache_ttl,
            reserve_output: None,
            fail_on_loss: self.fail_on_loss,
        }
    }

    /// The budget's window, or else the model's.
    pub(crate) fn window(&self, settings: &Settings) -> Option<usize> {
        let given = self.budget.as_ref().map(|budget| budget.context_window).filter(|&it| it > 0);
        given.or_else(|| Some(settings.model_entry().ok()?.context_window? as usize))
    }

    /// Its `to`, or else the model's own API.
    pub(crate) fn target(&self) -> Target {
        self.to.unwrap_or_else(|| Target::for_model(&self.model))
    }

    pub(crate) fn tokenizer(&self) -> Text {
        self.budget.as_ref().map(|budget| budget.tokenizer.clone()).unwrap_or_default()
    }

    pub(crate) fn is_agent(&self) -> bool {
        self.enable_agent_mode != Some(false)
    }

    pub(crate) fn history_limit(&self) -> Option<usize> {
        let count = self.history_count.filter(|_| self.enable_history_count)?;
        Some(usize::try_from(count.max(0)).unwrap_or(usize::MAX))
    }
}
