//! What each dialect takes.

use ce_core::Role;
use ce_models::{ChatTools, Efforts, Family, Model};

use super::settings::{self, NESTED_EFFORT, OLD_LIMIT, THINKING, read_choice};
use super::write::{self, Dialect};
use super::{import, read, reasoning};
use crate::apis::{Api, Pause, openai, spelling};
use crate::media::mime::{MP3, WAV};
use crate::media::{Media, MediaKind, Source, tokens};
use crate::object::Object;
use crate::params::Choice;
use crate::plan::PlannedBlock;
use crate::profile::{
    AfterResults, CallRules, LateSystem, MarkRules, MediaRules, Profile, ReasoningRules,
    SettingRules, TurnRules,
};
use crate::replay::Thought;
use crate::tools::Callable;

pub(in crate::apis) static OPENAI: Api = Api {
    name: "openai-chat",
    endpoint: super::endpoint::OPENAI,
    fit: |_| {},
    profile: |model, _| if model.served_by_openai { at_openai(model) } else { at_a_host(model) },
    write: |plan, writer| write::body(plan, Dialect::OpenAi, writer),
    write_tool: write::tool,
    reader: read::reader,
    own_tool: |tool| {
        let kind = tool.kind();
        let is_hosts = kind.contains(':') || HOSTS_TOOLS.contains(&kind.as_str());
        declared(tool, &["function", "custom"]).or_else(|| is_hosts.then(Vec::new))
    },
    paths: settings::ALL,
    read_choice: |value| {
        let listed = || Choice::named(value["allowed_tools"]["mode"].as_str()?);
        read_choice(value).or_else(listed).or_else(|| Choice::tool(&value["custom"]["name"]))
    },
    read_format: spelling::read_format,
    fields: settings::HOSTS_FIELDS,
    openai_fields: settings::OPENAI_FIELDS,
    stored_history: &[],
    tool_keys: &[],
    pause: Pause::Never,
    own_part: |_| None,
    stand_in_answer: |_| None,
    signs_parts: false,
    system_key: None,
    import: import::OURS,
};

pub(in crate::apis) static DEEPSEEK: Api = Api {
    name: "deepseek",
    endpoint: super::endpoint::DEEPSEEK,
    // Whatever the name, the rules are those of this API.
    fit: |model| {
        if !model.reasoning_beside_calls {
            *model = Model::named("deepseek");
        }
    },
    profile: |model, _| at_deepseek(model),
    write: |plan, writer| write::body(plan, Dialect::DeepSeek, writer),
    write_tool: write::tool,
    reader: read::reader,
    own_tool: |tool| declared(tool, &["function"]),
    paths: settings::DEEPSEEK,
    read_choice,
    read_format: spelling::read_format,
    fields: &["user_id"],
    openai_fields: &["logprobs", "top_logprobs", "stream_options"],
    stored_history: &[],
    tool_keys: &[],
    pause: Pause::Never,
    own_part: |_| None,
    stand_in_answer: |_| None,
    signs_parts: false,
    system_key: None,
    import: import::IMPORTER,
};

pub(in crate::apis) static MISTRAL: Api = Api {
    name: "mistral",
    endpoint: super::endpoint::MISTRAL,
    fit: |_| {},
    profile: |model, _| at_mistral(model),
    write: |plan, writer| write::body(plan, Dialect::Mistral, writer),
    write_tool: write::tool,
    reader: read::reader,
    own_tool: |tool| {
        let is_own = matches!(&*tool.kind(), "image_generation" | "document_library" | "connector");
        declared(tool, &["function"]).or_else(|| is_own.then(Vec::new))
    },
    paths: settings::MISTRAL,
    read_choice: |value| if value == "any" { Some(Choice::Any) } else { read_choice(value) },
    read_format: spelling::read_format,
    fields: &["safe_prompt", "prompt_mode", "guardrails", "service_tier"],
    openai_fields: &["metadata", "prediction", "prompt_cache_key"],
    stored_history: &[],
    tool_keys: &[],
    pause: Pause::Never,
    own_part: |_| None,
    stand_in_answer: |_| None,
    signs_parts: false,
    system_key: None,
    import: import::IMPORTER,
};

/// The types of the tools that compatible hosts run, besides those like `host:tool`.
const HOSTS_TOOLS: [&str; 5] =
    ["browser_search", "code_interpreter", "builtin_function", "web_search", "x_search"];

fn at_openai(model: &Model) -> Profile {
    Profile {
        turns: TurnRules {
            user_at_both_ends: false,
            late_system: LateSystem::Stays,
            after_results: AfterResults::Nothing,
            alternates: false,
            participant_names: true,
            blocks_are_messages: false,
            files_need_text: false,
        },
        calls: CallRules {
            max_tools: 128,
            max_in_a_message: 128,
            short_ids: false,
            object_arguments: false,
            restricts_argument_names: false,
            error_flag: false,
            result_repeats_name: false,
            answered_in_text: &[],
            need_a_tool: false,
            max_strict: usize::MAX,
        },
        media: MediaRules {
            takes: |media| match media.kind {
                MediaKind::Image => media.is_usual_image(),
                MediaKind::Audio => media.is_inline() && matches!(media.mime.as_str(), WAV | MP3),
                MediaKind::File => {
                    media.source == Source::Upload || media.is_inline() && media.is_pdf()
                }
                MediaKind::Video => false,
            },
            fits_in_result: |_, _| false,
            from_assistant: false,
            image_tokens: tokens::as_openai,
            images_in_a_turn: None,
            files: None,
        },
        reasoning: ReasoningRules {
            issuer: None,
            takes: is_as_it_came,
            signs_calls: false,
            stand_in_signature: None,
            opens_turn: false,
            binding: None,
        },
        marks: openai::marks(model, can_be_marked),
        settings: SettingRules {
            names_model: true,
            conversation: "messages",
            fills_system_key: false,
            paths: settings::OPENAI,
            also_taken: if model.takes_max_tokens { &[OLD_LIMIT] } else { &[] },
            needs_limit: false,
            max_temperature: 2,
            stop_is_list: false,
            tools: model.chat_tools,
            refused_efforts: model.efforts_refused_on_chat,
            spell_format: settings::spell_format,
            json_needs_the_word: true,
            forbid_parallel: None,
            spell_choice: settings::spell_choice,
            finish: settings::finish_for_openai,
        },
    }
}

/// A gateway or a local server, whose chat template may be of the strictest kind.
fn at_a_host(model: &Model) -> Profile {
    let Profile { turns, calls, media, reasoning, marks, settings } = at_openai(model);
    let (is_claude, is_gemini) =
        (model.family == Some(Family::Anthropic), model.family == Some(Family::Google));
    let reads_its_reasoning = model.reasoning_field.is_some();
    let claudes_marks = MarkRules { takes: can_be_marked, look_back: 20, most: 4, on_tools: false };
    Profile {
        turns: TurnRules {
            user_at_both_ends: true,
            late_system: LateSystem::BecomesUser,
            after_results: AfterResults::Bridge,
            alternates: true,
            ..turns
        },
        calls: CallRules {
            short_ids: model.family == Some(Family::Mistral),
            max_strict: if is_claude { 20 } else { usize::MAX },
            ..calls
        },
        media,
        reasoning: ReasoningRules {
            issuer: model.family.filter(|_| is_gemini || reads_its_reasoning),
            takes: if reads_its_reasoning {
                |thought| {
                    is_as_it_came(thought) || thought.field.is_empty() && !thought.text.is_empty()
                }
            } else {
                is_as_it_came
            },
            signs_calls: true,
            // The models that take images in results are those that demand signatures.
            stand_in_signature: (is_gemini && model.images_in_results)
                .then_some(spelling::UNSIGNED_CALL),
            ..reasoning
        },
        marks: marks.or((is_claude && model.cache_markers).then_some(claudes_marks)),
        settings: SettingRules {
            paths: settings::HOSTED,
            also_taken: if model.takes_max_tokens {
                &[THINKING, NESTED_EFFORT, OLD_LIMIT]
            } else {
                &[THINKING, NESTED_EFFORT]
            },
            max_temperature: if is_claude { 1 } else { 2 },
            // A gateway calls OpenAI's other API where it must.
            tools: ChatTools::Always,
            refused_efforts: Efforts::EMPTY,
            ..settings
        },
    }
}

fn at_deepseek(model: &Model) -> Profile {
    let openai = at_openai(model);
    Profile {
        turns: openai.turns,
        calls: CallRules { max_tools: usize::MAX, max_in_a_message: usize::MAX, ..openai.calls },
        media: MediaRules {
            takes: Media::is_usual_image,
            fits_in_result: |_, _| true,
            image_tokens: |_| 1_024,
            ..openai.media
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::DeepSeek),
            takes: |thought| !thought.text.is_empty(),
            ..openai.reasoning
        },
        marks: None,
        settings: SettingRules {
            paths: settings::DEEPSEEK,
            also_taken: &[THINKING],
            finish: settings::finish_for_deepseek,
            ..openai.settings
        },
    }
}

fn at_mistral(model: &Model) -> Profile {
    let openai = at_openai(model);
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
            takes: |media| match media.kind {
                MediaKind::Image => media.is_usual_image(),
                MediaKind::Audio => media.is_inline(),
                MediaKind::File => media.is_pdf() || media.source == Source::Link,
                MediaKind::Video => false,
            },
            image_tokens: tokens::as_mistral,
            ..openai.media
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::Mistral),
            takes: |thought| thought.is_signed() || !thought.text.is_blank(),
            ..openai.reasoning
        },
        marks: None,
        settings: SettingRules {
            paths: settings::MISTRAL,
            also_taken: &[],
            json_needs_the_word: false,
            finish: |_, _, _| Ok(()),
            ..openai.settings
        },
    }
}

fn is_as_it_came(thought: &Thought) -> bool {
    thought.is_from_this_model && thought.field != reasoning::UNSIGNED
}

fn can_be_marked(role: Role, blocks: &[PlannedBlock<'_>]) -> bool {
    role != Role::Assistant || blocks.iter().any(|block| block.words().is_some())
}

/// A tool that holds its fields under its type's name.
fn declared(tool: &Object, kinds: &[&str]) -> Option<Vec<Callable>> {
    let inner = kinds.iter().find_map(|kind| tool.get(kind).filter(|_| tool.kind() == *kind))?;
    Some(vec![Callable::declared(&Object::of(inner), &["parameters"])])
}
