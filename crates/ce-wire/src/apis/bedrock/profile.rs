//! What Converse takes, which depends on the model's family more than any other API does.

use ce_core::Repair;
use ce_models::Family::{Anthropic, GptOss, Llama, Mistral, Nova, Writer};
use ce_models::{ChatTools, Efforts, ForcedTool, Model};
use serde_json::{Value, json};

use super::{formats, import, read, write};
use crate::apis::{Api, Pause};
use crate::media::{Media, MediaKind, tokens};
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
    name: "bedrock",
    endpoint: super::endpoint::ENDPOINT,
    fit,
    profile,
    write: write::body,
    write_tool: write::tool,
    reader: read::reader,
    own_tool,
    paths: PATHS,
    read_choice,
    read_format: |value| {
        let described = &value["structure"]["jsonSchema"];
        Format::described(described, serde_json::from_str(described["schema"].as_str()?).ok()?)
    },
    fields: &[
        "system",
        "inferenceConfig",
        "toolConfig",
        "outputConfig",
        "additionalModelRequestFields",
        "additionalModelResponseFieldPaths",
        "guardrailConfig",
        "promptVariables",
        "requestMetadata",
        "performanceConfig",
        "serviceTier",
    ],
    openai_fields: &[],
    stored_history: &[],
    tool_keys: &[],
    pause: Pause::Never,
    own_part: |_| None,
    stand_in_answer: |_| None,
    signs_parts: false,
    system_key: Some("system"),
    import: import::IMPORTER,
};

pub(super) const CHOICE: &str = "toolConfig.toolChoice";

const MAX_IMAGE_BYTES: u32 = 3_750_000;
const MAX_DOCUMENT_BYTES: usize = 4_500_000;

/// The places that every model has, then these of the model's own, then any other of Converse's.
macro_rules! paths {
    ($($setting:ident $path:literal),* $(; $other:expr)?) => {
        &[
            (Setting::Limit, "inferenceConfig.maxTokens"),
            (Setting::Temperature, "inferenceConfig.temperature"),
            (Setting::TopP, "inferenceConfig.topP"),
            (Setting::Stop, "inferenceConfig.stopSequences"),
            (Setting::Choice, CHOICE),
            (Setting::Format, "outputConfig.textFormat"),
            $((Setting::$setting, concat!("additionalModelRequestFields.", $path)),)*
            $($other,)?
        ]
    };
}

const EFFORT: (Setting, &str) = (Setting::Effort, "outputConfig.effort");

const PATHS: Paths = paths![
    Thinking "thinking", Effort "output_config.effort", Effort "reasoning_effort",
    TopK "top_k", TopK "inferenceConfig.topK"; EFFORT
];

fn fit(model: &mut Model) {
    model.limits.image_bytes = Some(MAX_IMAGE_BYTES);
    // These are the rules of the makers' own APIs.
    if model.family != Some(Anthropic) {
        model.forced_tool = ForcedTool::Always;
    }
}

/// Where a family takes the settings that are its own. Converse refuses a field that a model lacks.
fn paths_for(model: &Model) -> Paths {
    match model.family {
        Some(Anthropic) => {
            paths![Thinking "thinking", Effort "output_config.effort", TopK "top_k"; EFFORT]
        }
        Some(GptOss) => paths![Effort "reasoning_effort"; EFFORT],
        Some(Nova) => paths![TopK "inferenceConfig.topK"],
        _ => paths![],
    }
}

fn profile(model: &Model, _: &Params) -> Profile {
    let family = model.family;
    let is_claude = family == Some(Anthropic);
    Profile {
        turns: TurnRules {
            user_at_both_ends: true,
            late_system: LateSystem::BecomesUser,
            after_results: match family {
                Some(Llama | Mistral | Writer) => AfterResults::Bridge,
                _ => AfterResults::BridgeBeforeFiles,
            },
            alternates: false,
            participant_names: false,
            blocks_are_messages: false,
            files_need_text: true,
        },
        calls: CallRules {
            max_tools: usize::MAX,
            max_in_a_message: usize::MAX,
            short_ids: family == Some(Mistral),
            object_arguments: true,
            restricts_argument_names: is_claude,
            error_flag: family != Some(Writer),
            result_repeats_name: false,
            answered_in_text: &[],
            need_a_tool: true,
            max_strict: 20,
        },
        media: MediaRules {
            takes: if is_claude { |media| is_still(media) && is_spelt(media) } else { is_spelt },
            fits_in_result: match family {
                Some(Anthropic | Llama) => |media, is_error| is_still(media) && !is_error,
                Some(Nova) => |media, _| media.kind == MediaKind::Image,
                Some(Mistral) => |media, _| media.kind == MediaKind::File,
                _ => |_, _| false,
            },
            from_assistant: false,
            images_in_a_turn: Some(20),
            files: Some(5),
            image_tokens: |image| tokens::as_claude(image).max(2_000),
        },
        reasoning: ReasoningRules {
            // An ARN may hide the family.
            issuer: family.or(Some(Anthropic)),
            takes: Thought::is_signed,
            signs_calls: false,
            stand_in_signature: None,
            opens_turn: is_claude,
            binding: is_claude
                .then_some(|plan, entry, writer| write::blocks(plan, entry, None, writer)),
        },
        marks: marks(model),
        settings: SettingRules {
            names_model: false,
            conversation: "messages",
            fills_system_key: true,
            paths: paths_for(model),
            also_taken: PATHS,
            needs_limit: false,
            max_temperature: 1,
            stop_is_list: true,
            tools: ChatTools::Always,
            refused_efforts: Efforts::EMPTY,
            spell_format,
            json_needs_the_word: false,
            forbid_parallel: is_claude.then_some(forbid_parallel),
            spell_choice: if matches!(family, Some(Anthropic | Nova)) {
                spell_choice
            } else {
                |_| None
            },
            finish: |params, _, repairs| {
                keep_only_choice(params, repairs);
                Ok(())
            },
        },
    }
}

/// The body's `toolConfig` is made from the tools, and has room for nothing else.
fn keep_only_choice(params: &mut Params, repairs: &mut Vec<Repair>) {
    let choice = params.fields.remove(CHOICE);
    params.drop_field(
        "toolConfig",
        "only its `toolChoice` is read; give tools in `params.tools`",
        repairs,
    );
    if let Some(choice) = choice {
        params.fields.set_default(CHOICE, choice);
    }
}

fn is_spelt(media: &Media) -> bool {
    formats::spelling(media).is_some()
        && (media.kind != MediaKind::File || media.bytes() <= MAX_DOCUMENT_BYTES)
}

fn spell_format(format: &Format) -> Vec<(&'static str, Value)> {
    let Format::Schema(shape) = format else { return Vec::new() };
    let mut described = shape.members();
    described.shift_remove("strict");
    described.insert("schema".to_owned(), shape.schema.to_string().into());
    let format = json!({"type": "json_schema", "structure": {"jsonSchema": described}});
    vec![("outputConfig.textFormat", format)]
}

/// Claude's own field, which may not have a type beside Converse's choice.
fn forbid_parallel(fields: &mut Fields) {
    if fields.get(CHOICE).is_none() {
        fields.set_default("additionalModelRequestFields.tool_choice.type", "auto".into());
    }
    fields.set_default(
        "additionalModelRequestFields.tool_choice.disable_parallel_tool_use",
        true.into(),
    );
}

fn is_still(media: &Media) -> bool {
    matches!(media.kind, MediaKind::Image | MediaKind::File)
}

fn marks(model: &Model) -> Option<MarkRules> {
    fn can_precede(blocks: &[PlannedBlock<'_>]) -> bool {
        match blocks.last() {
            Some(PlannedBlock::Media(media)) => media.kind == MediaKind::Image,
            last => matches!(last, Some(PlannedBlock::Text(..) | PlannedBlock::Call(_))),
        }
    }
    let takes: fn(_, &[PlannedBlock<'_>]) -> bool =
        match model.family.filter(|_| model.cache_markers)? {
            Anthropic => |_, blocks| can_precede(blocks),
            Nova => |role, blocks| {
                role != ce_core::Role::Tool
                    && can_precede(blocks)
                    && blocks.iter().all(|block| block.call().is_none())
            },
            _ => return None,
        };
    Some(MarkRules { takes, look_back: 20, most: 4, on_tools: model.family == Some(Anthropic) })
}

fn own_tool(tool: &Object) -> Option<Vec<Callable>> {
    if tool.has("systemTool") {
        return Some(Vec::new());
    }
    let spec = Object::of(tool.get("toolSpec")?);
    let schema = spec.object("inputSchema").get("json").cloned();
    Some(vec![Callable { schema, ..Callable::named(spec.text("name")) }])
}

fn read_choice(value: &Value) -> Option<Choice> {
    let (key, options) = value.as_object().filter(|it| it.len() == 1)?.iter().next()?;
    match key.as_str() {
        "auto" | "any" => Choice::named(key),
        "tool" => Choice::tool(&options["name"]),
        _ => None,
    }
}

fn spell_choice(choice: &Choice) -> Option<Value> {
    match choice {
        Choice::Auto => Some(json!({"auto": {}})),
        Choice::Any => Some(json!({"any": {}})),
        Choice::Tool(name) => Some(json!({"tool": {"name": name}})),
        Choice::None => None,
    }
}
