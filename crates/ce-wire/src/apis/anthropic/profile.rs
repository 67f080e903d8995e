//! What Messages takes.

use serde_json::{Value, json};

use super::{read, write};
use crate::media::{Kind, tokens};
use crate::model::{Family, Model, Quirk};
use crate::object::Object;
use crate::params::{Choice, Params, Setting};
use crate::plan::Block;
use crate::profile::{
    AfterResults, Api, CallRules, LateSystem, MarkRules, MediaRules, Paths, Pause, Profile,
    ReasoningRules, SettingRules, Signed, TurnRules,
};
use crate::replay::Thought;
use crate::tools::Callable;

pub(in crate::apis) static API: Api = Api {
    name: "anthropic",
    profile,
    write: write::body,
    write_tool: |tool, writer| write::tool(tool, None, writer),
    reader: read::reader,
    own_tool,
    paths: PATHS,
    read_choice,
};

const PATHS: Paths = &[
    (Setting::Limit, "max_tokens"),
    (Setting::Temperature, "temperature"),
    (Setting::TopP, "top_p"),
    (Setting::Stop, "stop_sequences"),
    (Setting::Stream, "stream"),
    (Setting::Choice, "tool_choice"),
    (Setting::Thinking, "thinking"),
];

fn profile(model: &Model, params: &Params) -> Profile {
    Profile {
        turns: TurnRules {
            user_at_both_ends: true,
            late_system: LateSystem::BecomesUser,
            after_results: AfterResults::Nothing,
            participant_names: false,
            blocks_are_messages: false,
            files_need_text: false,
            pause: Pause::GoesLast,
            own_part: |_| None,
            stand_in_answer: |_| None,
        },
        calls: CallRules {
            max_tools: usize::MAX,
            max_in_a_message: usize::MAX,
            short_ids: false,
            object_arguments: true,
            restricts_argument_names: true,
            error_flag: true,
            result_repeats_name: false,
            need_a_tool: false,
        },
        media: MediaRules {
            takes: |media| media.is_usual_image() || media.is_pdf(),
            fits_in_result: |media, is_error| media.kind == Kind::Image && !is_error,
            from_assistant: false,
            image_tokens: tokens::as_claude,
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::Anthropic),
            takes: match model.family {
                Some(Family::Anthropic) => Thought::is_signed,
                // Compatible servers sign nothing.
                _ => |thought| thought.is_signed() || thought.is_from_this_model,
            },
            signed: Signed::Nothing,
            stand_in_signature: None,
            opens_turn: true,
            binding: Some(|plan, entry, writer| write::blocks(plan, entry, None, false, writer)),
        },
        marks: Some(MarkRules {
            takes: |_, blocks| {
                !matches!(blocks.last(), Some(Block::Thought(_) | Block::Opaque(..)))
            },
            look_back: 20,
            on_tools: true,
        }),
        settings: SettingRules {
            names_model: true,
            conversation: "messages",
            system: Some("system"),
            paths: PATHS,
            needs_limit: true,
            max_temperature: 1,
            stop_is_list: true,
            can_force_tool: model.has(Quirk::ForcedTool) && !params.thinks_manually(),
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
