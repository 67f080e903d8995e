//! What Converse takes, which depends on the model's family more than any other API does.

use serde_json::{Value, json};

use super::{formats, read, write};
use crate::media::{Kind, Media, tokens};
use crate::model::Family::{Anthropic, Llama, Mistral, Nova, Writer};
use crate::model::{Model, Quirk};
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
    name: "bedrock",
    profile,
    write: write::body,
    write_tool: write::tool,
    reader: read::reader,
    own_tool,
    paths: PATHS,
    read_choice,
};

const PATHS: Paths = &[
    (Setting::Limit, "inferenceConfig.maxTokens"),
    (Setting::Temperature, "inferenceConfig.temperature"),
    (Setting::TopP, "inferenceConfig.topP"),
    (Setting::Stop, "inferenceConfig.stopSequences"),
    (Setting::Choice, "toolConfig.toolChoice"),
    (Setting::Thinking, "additionalModelRequestFields.thinking"),
];

fn profile(model: &Model, params: &Params) -> Profile {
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
            participant_names: false,
            blocks_are_messages: false,
            files_need_text: true,
            pause: Pause::Never,
            own_part: |_| None,
            stand_in_answer: |_| None,
        },
        calls: CallRules {
            max_tools: usize::MAX,
            max_in_a_message: usize::MAX,
            short_ids: family == Some(Mistral),
            object_arguments: true,
            restricts_argument_names: is_claude,
            error_flag: family != Some(Writer),
            result_repeats_name: false,
            need_a_tool: true,
        },
        media: MediaRules {
            takes: if is_claude { |media| is_still(media) && is_spelt(media) } else { is_spelt },
            fits_in_result: match family {
                Some(Anthropic | Llama) => |media, is_error| is_still(media) && !is_error,
                Some(Nova) => |media, _| media.kind == Kind::Image,
                Some(Mistral) => |media, _| media.kind == Kind::File,
                _ => |_, _| false,
            },
            from_assistant: false,
            image_tokens: match family {
                Some(Mistral) => tokens::as_mistral,
                Some(Anthropic) => tokens::as_claude,
                _ => |image, model| tokens::as_claude(image, model).max(2_000),
            },
        },
        reasoning: ReasoningRules {
            // An ARN may hide the family.
            issuer: family.or(Some(Anthropic)),
            takes: Thought::is_signed,
            signed: Signed::Nothing,
            stand_in_signature: None,
            opens_turn: is_claude,
            binding: is_claude
                .then_some(|plan, entry, writer| write::blocks(plan, entry, None, writer)),
        },
        marks: marks(model),
        settings: SettingRules {
            names_model: false,
            conversation: "messages",
            system: Some("system"),
            paths: PATHS,
            needs_limit: is_claude && params.thinks_manually(),
            max_temperature: 1,
            stop_is_list: true,
            can_force_tool: !is_claude || model.has(Quirk::ForcedTool) && !params.thinks_manually(),
            spell_choice: if matches!(family, Some(Anthropic | Nova)) {
                spell_choice
            } else {
                |_| None
            },
            finish: |_, _, _| Ok(()),
        },
    }
}

fn is_spelt(media: &Media) -> bool {
    formats::spelling(media).is_some()
}

fn is_still(media: &Media) -> bool {
    matches!(media.kind, Kind::Image | Kind::File)
}

fn marks(model: &Model) -> Option<MarkRules> {
    fn can_precede(blocks: &[Block<'_>]) -> bool {
        match blocks.last() {
            Some(Block::Media(media)) => media.kind == Kind::Image,
            last => matches!(last, Some(Block::Text(..) | Block::Call(_))),
        }
    }
    let takes: fn(_, &[Block<'_>]) -> bool = match model.family? {
        Anthropic => |_, blocks| can_precede(blocks),
        Nova => |role, blocks| {
            role != ce_core::Role::Tool
                && can_precede(blocks)
                && blocks.iter().all(|block| block.call().is_none())
        },
        _ => return None,
    };
    Some(MarkRules { takes, look_back: 20, on_tools: model.family == Some(Anthropic) })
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
