//! What Responses takes.

use ce_core::Role;
use ce_models::{ChatTools, Efforts, Family, Model};
use serde_json::{Map, Value, json};

use super::{CLIENT_CALLS, LOCAL_SHELL_CALL, PATCH_CALL, SHELL_CALL, import, read, write};
use crate::apis::{Api, Pause, openai, spelling};
use crate::media::{MediaKind, Source, tokens};
use crate::object::Object;
use crate::params::{Choice, Format, Params, Setting};
use crate::profile::{
    AfterResults, CallRules, LateSystem, MediaRules, Paths, Profile, ReasoningRules, SettingRules,
    TurnRules,
};
use crate::replay::{Opaque, Thought};
use crate::tools::Callable;

pub(in crate::apis) static API: Api = Api {
    name: "openai-responses",
    endpoint: super::endpoint::ENDPOINT,
    // DeepSeek's Responses takes the strict tools that its chat API refuses.
    fit: |model| model.strict_tools |= model.family == Some(Family::DeepSeek),
    profile,
    write: write::body,
    write_tool: write::tool,
    reader: read::reader,
    own_tool,
    paths: PATHS,
    read_choice,
    read_format: spelling::read_format,
    fields: &[
        "instructions",
        "include",
        "reasoning",
        "text",
        "truncation",
        "background",
        "context_management",
        "prompt",
        "max_tool_calls",
        "conversation",
        "stream_options",
    ],
    openai_fields: &[
        "user",
        "metadata",
        "store",
        "service_tier",
        "safety_identifier",
        "top_logprobs",
        "moderation",
        "prompt_cache_key",
        "prompt_cache_retention",
        "prompt_cache_options",
    ],
    stored_history: &["previous_response_id"],
    tool_keys: &["defer_loading", "allowed_callers", "async", "output_schema"],
    pause: Pause::Never,
    own_part,
    stand_in_answer,
    signs_parts: false,
    system_key: Some("instructions"),
    import: import::IMPORTER,
};

const PATHS: Paths = &[
    (Setting::Limit, "max_output_tokens"),
    (Setting::Temperature, "temperature"),
    (Setting::TopP, "top_p"),
    (Setting::Stream, "stream"),
    (Setting::Choice, "tool_choice"),
    (Setting::Parallel, "parallel_tool_calls"),
    (Setting::Effort, "reasoning.effort"),
    (Setting::Format, "text.format"),
    (Setting::Verbosity, "text.verbosity"),
];

/// The types of the tools that the provider runs or waits on. A date like `_2025_08_26` may follow.
const BUILT_IN: &[&str] = &[
    "web_search",
    "web_search_preview",
    "file_search",
    "tool_search",
    "x_search",
    "computer",
    "computer_use",
    "computer_use_preview",
    "mcp",
    "code_interpreter",
    "image_generation",
    "programmatic_tool_calling",
    "clock",
    "video_read",
];

/// The items that answer what a reply waits for, each with the key of the id that it answers.
pub(super) const ANSWERS: [(&str, &str); 3] = [
    ("mcp_approval_response", "approval_request_id"),
    ("computer_call_output", "call_id"),
    ("tool_search_output", "call_id"),
];

fn profile(model: &Model, params: &Params) -> Profile {
    let is_imported = params.imported_from.is_some_and(|from| from.name() == API.name);
    let is_stored = params.get("store").map_or(is_imported, |store| store == true);
    Profile {
        turns: TurnRules {
            user_at_both_ends: false,
            late_system: LateSystem::Stays,
            after_results: AfterResults::Nothing,
            alternates: false,
            participant_names: false,
            blocks_are_messages: true,
            files_need_text: false,
        },
        calls: CallRules {
            max_tools: usize::MAX,
            max_in_a_message: usize::MAX,
            short_ids: false,
            object_arguments: false,
            restricts_argument_names: false,
            error_flag: false,
            result_repeats_name: false,
            answered_in_text: &[SHELL_CALL, LOCAL_SHELL_CALL, PATCH_CALL],
            need_a_tool: false,
            max_strict: usize::MAX,
        },
        media: MediaRules {
            takes: |media| match media.kind {
                MediaKind::Image => media.is_usual_image(),
                MediaKind::Audio => media.is_inline(),
                MediaKind::File => media.source != Source::Unusable,
                MediaKind::Video => false,
            },
            fits_in_result: |_, _| true,
            from_assistant: false,
            images_in_a_turn: None,
            files: None,
            image_tokens: tokens::as_openai,
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::OpenAi),
            takes: match (model.served_by_openai, is_stored) {
                (true, false) => is_encrypted,
                (true, true) => |thought| !thought.id.is_empty(),
                (false, _) => |thought| {
                    is_encrypted(thought) || thought.is_from_this_model && is_readable(thought)
                },
            },
            signs_calls: false,
            stand_in_signature: None,
            opens_turn: false,
            binding: None,
        },
        marks: openai::marks(model, |role, blocks| {
            role != Role::Assistant && blocks.iter().any(|block| block.opaque().is_none())
        }),
        settings: SettingRules {
            names_model: true,
            conversation: "input",
            fills_system_key: false,
            paths: PATHS,
            also_taken: &[],
            needs_limit: false,
            max_temperature: 2,
            stop_is_list: false,
            tools: ChatTools::Always,
            refused_efforts: Efforts::EMPTY,
            spell_format,
            json_needs_the_word: true,
            forbid_parallel: None,
            spell_choice: |choice| {
                Some(match choice {
                    Choice::Auto => "auto".into(),
                    Choice::None => "none".into(),
                    Choice::Any => "required".into(),
                    Choice::Tool(name) => json!({"type": "function", "name": name}),
                })
            },
            finish: |params, situation, repairs| {
                // This API's streams have their usage unasked, and it refuses the option.
                params.fields.remove("stream_options.include_usage");
                openai::drop_unusable(params, situation, repairs);
                Ok(())
            },
        },
    }
}

fn spell_format(format: &Format) -> Vec<(&'static str, Value)> {
    let (kind, members) = match format {
        Format::Text => return Vec::new(),
        Format::Json => ("json_object", Map::new()),
        Format::Schema(shape) => ("json_schema", shape.members()),
    };
    vec![("text.format", [("type".to_owned(), kind.into())].into_iter().chain(members).collect())]
}

fn is_encrypted(thought: &Thought) -> bool {
    thought.is_signed() && !thought.id.is_empty()
}

/// Whether a compatible server gave the reasoning itself, or a signature of its own for it.
fn is_readable(thought: &Thought) -> bool {
    !thought.id.is_empty() && (!thought.text.is_empty() || thought.other_members.is_some())
}

fn own_tool(tool: &Object) -> Option<Vec<Callable>> {
    let kind = tool.kind();
    let undated = kind.len().checked_sub(11).and_then(|at| kind.split_at_checked(at));
    let undated = undated.filter(|(_, date)| date.starts_with("_20")).map_or(&*kind, |it| it.0);
    let declared = |tool: &Object| Callable::declared(tool, &["parameters"]);
    match undated {
        "function" | "custom" if tool.has("name") && !tool.has("input_schema") => {
            Some(vec![declared(tool)])
        }
        "namespace" => Some(tool.objects("tools").iter().map(declared).collect()),
        _ if CLIENT_CALLS.iter().any(|&(_, name, _)| kind == name) => {
            Some(vec![Callable::named(kind)])
        }
        _ => (BUILT_IN.contains(&undated) || kind.contains(':')).then(Vec::new),
    }
}

fn read_choice(value: &Value) -> Option<Choice> {
    match (value.as_str().or(value["mode"].as_str()), value["type"].as_str()) {
        (Some(word @ ("auto" | "none" | "required")), _) => Choice::named(word),
        (_, Some("function" | "custom")) => Choice::tool(&value["name"]),
        _ => None,
    }
}

fn own_part(part: &Object) -> Option<Opaque> {
    let (_, key) = ANSWERS.into_iter().find(|(kind, _)| part.kind() == *kind)?;
    Some(Opaque { answers: part.text(key), ..Opaque::new(part.to_json()) })
}

fn stand_in_answer(item: &Object) -> Option<Value> {
    match item.kind().as_str() {
        "mcp_approval_request" => Some(
            json!({"type": "mcp_approval_response", "approval_request_id": item.text("id"), "approve": false}),
        ),
        "tool_search_call" => Some(
            json!({"type": "tool_search_output", "call_id": item.text("call_id"), "execution": "client", "tools": []}),
        ),
        _ => None,
    }
}
