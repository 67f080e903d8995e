//! What each dialect takes.

use ce_core::{Repair, Role};
use serde_json::{Value, json};

use super::write::{self, Dialect};
use super::{read, reasoning};
use crate::RenderError;
use crate::apis::openai;
use crate::media::mime::{MP3, WAV};
use crate::media::{Kind, Source, tokens};
use crate::model::{Family, Model, Quirk};
use crate::object::Object;
use crate::params::{Choice, Params, Setting, Situation};
use crate::profile::{
    AfterResults, Api, CallRules, LateSystem, MediaRules, Paths, Pause, Profile, ReasoningRules,
    SettingRules, Signed, TurnRules,
};
use crate::tools::Callable;

pub(in crate::apis) static OPENAI: Api = Api {
    name: "openai-chat",
    profile: for_openai,
    write: |plan, writer| write::body(plan, Dialect::OpenAi, writer),
    write_tool: write::tool,
    reader: read::reader,
    own_tool: |tool| {
        let kind = tool.kind();
        let is_hosts = kind.contains(':') || HOSTS_TOOLS.contains(&kind.as_str());
        declared(tool, &["function", "custom"]).or_else(|| is_hosts.then(Vec::new))
    },
    paths: OPENAI_PATHS,
    read_choice: |value| {
        let listed = || Choice::named(value["allowed_tools"]["mode"].as_str()?);
        read_choice(value).or_else(listed).or_else(|| Choice::tool(&value["custom"]["name"]))
    },
};

pub(in crate::apis) static DEEPSEEK: Api = Api {
    name: "deepseek",
    profile: for_deepseek,
    write: |plan, writer| write::body(plan, Dialect::DeepSeek, writer),
    write_tool: write::tool,
    reader: read::reader,
    own_tool: |tool| declared(tool, &["function"]),
    paths: DIALECT_PATHS,
    read_choice,
};

pub(in crate::apis) static MISTRAL: Api = Api {
    name: "mistral",
    profile: for_mistral,
    write: |plan, writer| write::body(plan, Dialect::Mistral, writer),
    write_tool: write::tool,
    reader: read::reader,
    own_tool: |tool| {
        let is_own = matches!(&*tool.kind(), "image_generation" | "document_library" | "connector");
        declared(tool, &["function"]).or_else(|| is_own.then(Vec::new))
    },
    paths: DIALECT_PATHS,
    read_choice: |value| if value == "any" { Some(Choice::Any) } else { read_choice(value) },
};

/// The types of the tools that compatible hosts run, besides those like `host:tool`.
const HOSTS_TOOLS: [&str; 5] =
    ["browser_search", "code_interpreter", "builtin_function", "web_search", "x_search"];

const OPENAI_PATHS: Paths = &[
    (Setting::Limit, "max_completion_tokens"),
    (Setting::Limit, "max_tokens"),
    (Setting::Temperature, "temperature"),
    (Setting::TopP, "top_p"),
    (Setting::Stop, "stop"),
    (Setting::Stream, "stream"),
    (Setting::Choice, "tool_choice"),
    (Setting::Thinking, "thinking"),
];

/// The same, with only the older name of the output limit.
const DIALECT_PATHS: Paths = OPENAI_PATHS.split_at(1).1;

fn for_openai(model: &Model, params: &Params) -> Profile {
    let old_name =
        params.given(Setting::Limit).filter(|it| it.is_from_params && it.path == "max_tokens");
    let keeps_old_name = old_name.is_some() && !model.has(Quirk::NoMaxTokens);
    Profile {
        turns: TurnRules {
            user_at_both_ends: false,
            late_system: LateSystem::Stays,
            after_results: AfterResults::Nothing,
            participant_names: true,
            blocks_are_messages: false,
            files_need_text: false,
            pause: Pause::Never,
            own_part: |_| None,
            stand_in_answer: |_| None,
        },
        calls: CallRules {
            max_tools: 128,
            max_in_a_message: 128,
            short_ids: false,
            object_arguments: false,
            restricts_argument_names: false,
            error_flag: false,
            result_repeats_name: false,
            need_a_tool: false,
        },
        media: MediaRules {
            takes: |media| match media.kind {
                Kind::Image => media.is_usual_image(),
                Kind::Audio => media.is_inline() && matches!(media.mime.as_str(), WAV | MP3),
                Kind::File => media.source == Source::Upload || media.is_inline() && media.is_pdf(),
                Kind::Video => false,
            },
            fits_in_result: |_, _| false,
            from_assistant: false,
            image_tokens: tokens::as_openai,
        },
        reasoning: ReasoningRules {
            issuer: model.family.filter(|&family| family == Family::Google),
            takes: |thought| thought.is_from_this_model && thought.field != reasoning::UNSIGNED,
            signed: if model.is_at_openai { Signed::Nothing } else { Signed::Calls },
            stand_in_signature: None,
            opens_turn: false,
            binding: None,
        },
        marks: openai::marks(model, |role, blocks| {
            role != Role::Assistant || blocks.iter().any(|block| block.words().is_some())
        }),
        settings: SettingRules {
            names_model: true,
            conversation: "messages",
            system: None,
            paths: if keeps_old_name { DIALECT_PATHS } else { OPENAI_PATHS },
            needs_limit: false,
            max_temperature: 2,
            stop_is_list: false,
            can_force_tool: true,
            spell_choice,
            finish: finish_for_openai,
        },
    }
}

fn for_deepseek(model: &Model, params: &Params) -> Profile {
    let openai = for_openai(model, params);
    Profile {
        turns: openai.turns,
        calls: CallRules { max_tools: usize::MAX, max_in_a_message: usize::MAX, ..openai.calls },
        media: MediaRules {
            takes: crate::media::Media::is_usual_image,
            fits_in_result: |_, _| true,
            from_assistant: false,
            image_tokens: |_, _| 1_024,
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::DeepSeek),
            takes: |thought| !thought.text.is_empty(),
            signed: Signed::Nothing,
            ..openai.reasoning
        },
        marks: None,
        settings: SettingRules {
            paths: DIALECT_PATHS,
            can_force_tool: !deepseek_thinks(params),
            finish: |params, _, _| {
                ask_for_usage(params);
                Ok(())
            },
            ..openai.settings
        },
    }
}

fn for_mistral(model: &Model, params: &Params) -> Profile {
    let openai = for_openai(model, params);
    Profile {
        turns: TurnRules {
            user_at_both_ends: true,
            late_system: LateSystem::StaysBetweenUserAndAssistant,
            after_results: AfterResults::Bridge,
            participant_names: false,
            ..openai.turns
        },
        calls: CallRules { short_ids: true, ..openai.calls },
        media: MediaRules {
            takes: |media| {
                media.is_usual_image()
                    || media.is_pdf()
                    || media.kind == Kind::Audio && media.is_inline()
            },
            fits_in_result: |_, _| false,
            from_assistant: false,
            image_tokens: tokens::as_mistral,
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::Mistral),
            takes: |thought| thought.is_signed() || !thought.text.is_blank(),
            signed: Signed::Nothing,
            ..openai.reasoning
        },
        marks: None,
        settings: SettingRules {
            paths: DIALECT_PATHS,
            finish: |_, _, _| Ok(()),
            ..openai.settings
        },
    }
}

pub(super) fn deepseek_thinks(params: &Params) -> bool {
    match params.given(Setting::Thinking) {
        Some(thinking) => thinking.value["type"] != "disabled",
        None => params.get("reasoning_effort").is_none_or(|effort| effort != "none"),
    }
}

#[expect(clippy::unnecessary_wraps, reason = "the profile asks for this signature")]
fn finish_for_openai(
    params: &mut Params,
    situation: &Situation<'_>,
    _: &mut Vec<Repair>,
) -> Result<(), RenderError> {
    if situation.rules.model.has(Quirk::ToolsNeedNoEffort) && !situation.tools.is_empty() {
        params.fields.set_default("reasoning_effort", "none".into());
    }
    ask_for_usage(params);
    Ok(())
}

/// A stream has no usage unless it is asked for.
fn ask_for_usage(params: &mut Params) {
    if params.get("stream").is_some_and(|stream| stream == true) {
        params.fields.set_default("stream_options.include_usage", true.into());
    }
}

/// A tool that holds its fields under its type's name.
fn declared(tool: &Object, kinds: &[&str]) -> Option<Vec<Callable>> {
    let inner = kinds.iter().find_map(|kind| tool.get(kind).filter(|_| tool.kind() == *kind))?;
    Some(vec![Callable::declared(&Object::of(inner), &["parameters"])])
}

fn read_choice(value: &Value) -> Option<Choice> {
    match value.as_str() {
        Some(word @ ("auto" | "none" | "required")) => Choice::named(word),
        _ => Choice::tool(&value["function"]["name"]),
    }
}

#[expect(clippy::unnecessary_wraps, reason = "the profile asks for this signature")]
fn spell_choice(choice: &Choice) -> Option<Value> {
    Some(match choice {
        Choice::Auto => "auto".into(),
        Choice::None => "none".into(),
        Choice::Any => "required".into(),
        Choice::Tool(name) => json!({"type": "function", "function": {"name": name}}),
    })
}
