//! What Messages takes.

use ce_models::{ChatTools, Efforts, Family, ForcedTool, Model, Sampling};
use serde_json::{Value, json};

use super::{import, read, write};
use crate::apis::spelling::read_format;
use crate::apis::{Api, Pause};
use crate::media::{MediaKind, tokens};
use crate::object::Object;
use crate::params::{Choice, Fields, Format, Params, Setting};
use crate::plan::PlannedBlock;
use crate::profile::{
    AfterResults, CallRules, LateSystem, MarkRules, MediaRules, Paths, Profile, ReasoningRules,
    SettingRules, TurnRules,
};
use crate::replay::Thought;
use crate::tools::Callable;

pub(in crate::apis) static API: Api = Api {
    name: "anthropic",
    endpoint: super::endpoint::ENDPOINT,
    fit,
    profile,
    write: write::body,
    write_tool: |tool, writer| write::tool(tool, None, writer),
    reader: read::reader,
    own_tool,
    paths: PATHS,
    read_choice,
    read_format,
    fields: &[
        "system",
        "metadata",
        "service_tier",
        "container",
        "mcp_servers",
        "cache_control",
        "output_config",
        "context_management",
        "compaction",
        "resumption",
        "diagnostics",
        "speed",
        "inference_geo",
        "fallbacks",
    ],
    openai_fields: &[],
    stored_history: &[],
    tool_keys: &["defer_loading", "input_examples", "allowed_callers", "eager_input_streaming"],
    pause: Pause::GoesLast,
    own_part: |_| None,
    stand_in_answer: |_| None,
    signs_parts: false,
    system_key: Some("system"),
    import: import::IMPORTER,
};

const PATHS: Paths = &[
    (Setting::Limit, "max_tokens"),
    (Setting::Temperature, "temperature"),
    (Setting::TopP, "top_p"),
    (Setting::Stop, "stop_sequences"),
    (Setting::Stream, "stream"),
    (Setting::Choice, "tool_choice"),
    (Setting::Thinking, "thinking"),
    (Setting::TopK, "top_k"),
    (Setting::Effort, "output_config.effort"),
    (Setting::Format, "output_config.format"),
    (Setting::Format, "output_format"),
];

/// A name that says nothing may be a deployment of the newest Claude.
fn fit(model: &mut Model) {
    if model.family.is_none() {
        (model.bound_thinking, model.forced_tool) = (true, ForcedTool::Never);
        (model.sampling, model.least_thinking_budget) = (Sampling::UnlessThinking, Some(1_024));
    }
}

fn profile(model: &Model, _: &Params) -> Profile {
    Profile {
        turns: TurnRules {
            user_at_both_ends: true,
            late_system: LateSystem::StaysIfItMust,
            after_results: AfterResults::Nothing,
            alternates: false,
            participant_names: false,
            blocks_are_messages: false,
            files_need_text: false,
        },
        calls: CallRules {
            max_tools: usize::MAX,
            max_in_a_message: usize::MAX,
            short_ids: false,
            object_arguments: true,
            restricts_argument_names: true,
            error_flag: true,
            result_repeats_name: false,
            answered_in_text: &[],
            need_a_tool: false,
            max_strict: 20,
        },
        media: MediaRules {
            takes: |media| media.is_usual_image() || media.is_pdf() || media.text().is_some(),
            fits_in_result: |media, is_error| media.kind == MediaKind::Image && !is_error,
            from_assistant: false,
            images_in_a_turn: None,
            files: None,
            image_tokens: tokens::as_claude,
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::Anthropic),
            takes: match model.family {
                Some(Family::Anthropic) => Thought::is_signed,
                // Compatible servers sign nothing.
                _ => |thought| thought.is_signed() || thought.is_from_this_model,
            },
            signs_calls: false,
            stand_in_signature: None,
            opens_turn: true,
            binding: Some(|plan, entry, writer| write::blocks(plan, entry, None, false, writer)),
        },
        marks: Some(MarkRules {
            takes: |_, blocks| {
                !matches!(blocks.last(), Some(PlannedBlock::Thought(_) | PlannedBlock::Opaque(..)))
            },
            look_back: 20,
            most: 4,
            on_tools: true,
        }),
        settings: SettingRules {
            names_model: true,
            conversation: "messages",
            fills_system_key: true,
            paths: PATHS,
            also_taken: &[],
            needs_limit: true,
            max_temperature: 1,
            stop_is_list: true,
            tools: ChatTools::Always,
            refused_efforts: Efforts::EMPTY,
            spell_format: |format| match format {
                Format::Schema(shape) => {
                    vec![(
                        "output_config.format",
                        json!({"type": "json_schema", "schema": shape.schema}),
                    )]
                }
                Format::Text | Format::Json => Vec::new(),
            },
            json_needs_the_word: false,
            forbid_parallel: Some(forbid_parallel),
            spell_choice: |choice| {
                Some(match choice {
                    Choice::Auto => json!({"type": "auto"}),
                    Choice::None => json!({"type": "none"}),
                    Choice::Any => json!({"type": "any"}),
                    Choice::Tool(name) => json!({"type": "tool", "name": name}),
                })
            },
            finish: |_, _, _| Ok(()),
        },
    }
}

fn forbid_parallel(fields: &mut Fields) {
    fields.set_default("tool_choice.type", "auto".into());
    if fields.get("tool_choice.type").is_some_and(|kind| kind != "none") {
        fields.set_default("tool_choice.disable_parallel_tool_use", true.into());
    }
}

/// Anthropic's own tools have a date in their type, as in `bash_20250124`.
fn own_tool(tool: &Object) -> Option<Vec<Callable>> {
    let kind = tool.kind();
    let dated = kind.rsplit_once('_').filter(|(_, date)| date.len() == 8 && date.starts_with("20"));
    if let Some(set) = dated.and_then(|(name, _)| name.strip_suffix("_toolset")) {
        return Some(vec![Callable { is_set: true, ..Callable::named(kind.slice(set)) }]);
    }
    let is_own = dated.is_some()
        || kind == "mcp_toolset"
        || kind.starts_with("tool_search_tool_")
        || tool.0.iter().any(|(key, _)| key == "input_schema");
    is_own.then(|| vec![Callable::declared(tool, &["input_schema"])])
}

fn read_choice(value: &Value) -> Option<Choice> {
    match value["type"].as_str()? {
        "tool" => Choice::tool(&value["name"]),
        word @ ("auto" | "none" | "any") => Choice::named(word),
        _ => None,
    }
}
