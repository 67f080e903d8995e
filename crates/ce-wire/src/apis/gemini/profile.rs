//! What `generateContent` takes.

use ce_core::Repair;
use serde_json::{Value, json};

use super::{read, write};
use crate::RenderError;
use crate::media::Kind;
use crate::media::mime::{JPEG, PNG, WEBP};
use crate::model::{Family, Model, Quirk};
use crate::object::Object;
use crate::params::{Choice, Params, Setting, Situation, refused};
use crate::profile::{
    AfterResults, Api, CallRules, LateSystem, MediaRules, Paths, Pause, Profile, ReasoningRules,
    SettingRules, Signed, TurnRules,
};
use crate::replay::Thought;
use crate::tools::Callable;

pub(in crate::apis) static API: Api = Api {
    name: "gemini",
    profile,
    write: write::body,
    write_tool: write::tool,
    reader: read::reader,
    own_tool,
    paths: PATHS,
    read_choice,
};

const PATHS: Paths = &[
    (Setting::Limit, "generationConfig.maxOutputTokens"),
    (Setting::Temperature, "generationConfig.temperature"),
    (Setting::TopP, "generationConfig.topP"),
    (Setting::Stop, "generationConfig.stopSequences"),
    (Setting::Choice, "toolConfig.functionCallingConfig"),
];

/// The tools that Google runs.
const BUILT_IN: &[&str] = &[
    "googleSearch",
    "googleSearchRetrieval",
    "googleMaps",
    "urlContext",
    "codeExecution",
    "fileSearch",
    "retrieval",
    "enterpriseWebSearch",
    "mcpServers",
];

fn profile(model: &Model, _: &Params) -> Profile {
    Profile {
        turns: TurnRules {
            user_at_both_ends: true,
            late_system: LateSystem::BecomesUser,
            after_results: AfterResults::Nothing,
            participant_names: false,
            blocks_are_messages: false,
            files_need_text: false,
            pause: Pause::IsLeftOut,
            own_part: |_| None,
            stand_in_answer: |_| None,
        },
        calls: CallRules {
            max_tools: 512,
            max_in_a_message: usize::MAX,
            short_ids: false,
            object_arguments: true,
            restricts_argument_names: false,
            error_flag: true,
            result_repeats_name: true,
            need_a_tool: false,
        },
        media: MediaRules {
            takes: |media| match media.kind {
                Kind::Image if matches!(&*media.mime, "image/heic" | "image/heif") => {
                    media.is_reachable()
                }
                Kind::Image => media.is_usual_image(),
                Kind::Audio | Kind::Video => media.is_reachable(),
                Kind::File => media.is_pdf(),
            },
            fits_in_result: if model.has(Quirk::ImagesInResults) {
                |media, _| media.is_inline() && matches!(media.mime.as_str(), PNG | JPEG | WEBP)
            } else {
                |_, _| false
            },
            from_assistant: true,
            image_tokens: |_, _| 1_120,
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::Google),
            takes: Thought::is_signed,
            signed: Signed::AnyPart,
            stand_in_signature: Some("skip_thought_signature_validator"),
            opens_turn: false,
            binding: None,
        },
        marks: None,
        settings: SettingRules {
            names_model: false,
            conversation: "contents",
            system: Some("systemInstruction"),
            paths: PATHS,
            needs_limit: false,
            max_temperature: 2,
            stop_is_list: true,
            can_force_tool: true,
            spell_choice: |choice| {
                Some(match choice {
                    Choice::Auto => json!({"mode": "AUTO"}),
                    Choice::None => json!({"mode": "NONE"}),
                    Choice::Any => json!({"mode": "ANY"}),
                    Choice::Tool(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
                })
            },
            finish,
        },
    }
}

fn finish(
    params: &mut Params,
    situation: &Situation<'_>,
    _: &mut Vec<Repair>,
) -> Result<(), RenderError> {
    let tools = situation.tools;
    let given: Vec<_> = tools.as_given.iter().map(Object::of).collect();
    let has = |keys: &[&str]| given.iter().any(|tool| keys.iter().any(|key| tool.has(key)));
    if has(BUILT_IN) && (!tools.offered.is_empty() || has(&["functionDeclarations"])) {
        params.fields.set_default("toolConfig.includeServerSideToolInvocations", true.into());
    }
    // Leaving out either side would hide text from the model, so the caller has to choose.
    let has_system = situation.has_system || params.get("systemInstruction").is_some();
    if params.get("cachedContent").is_some() && (has_system || !tools.is_empty()) {
        let cause = "Gemini takes no system text (the date line included) and no tools beside it";
        return Err(refused("params.cachedContent", cause));
    }
    Ok(())
}

fn own_tool(tool: &Object) -> Option<Vec<Callable>> {
    let declared = |it: &Object| Callable::declared(it, &["parametersJsonSchema", "parameters"]);
    let mut callables: Vec<_> = tool.objects("functionDeclarations").iter().map(declared).collect();
    // Its actions come as calls of functions that nobody declared.
    if tool.has("computerUse") {
        callables.push(Callable { is_set: true, ..Callable::named(Callable::ANY.into()) });
    }
    let is_own = !callables.is_empty() || BUILT_IN.iter().any(|key| tool.has(key));
    (is_own && !tool.has("type")).then_some(callables)
}

fn read_choice(value: &Value) -> Option<Choice> {
    let mode = value["mode"].as_str().filter(|_| value.get("type").is_none());
    match (Choice::named(mode?)?, value["allowedFunctionNames"].as_array().map(Vec::as_slice)) {
        (Choice::Any, Some([only])) => Choice::tool(only),
        (choice, _) => Some(choice),
    }
}
