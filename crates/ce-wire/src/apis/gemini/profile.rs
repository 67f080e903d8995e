//! What `generateContent` takes.

use ce_core::Repair;
use ce_models::{ChatTools, Effort, Efforts, Family, Model};
use serde_json::{Value, json};

use super::{import, read, write};
use crate::RenderError;
use crate::apis::spelling::UNSIGNED_CALL;
use crate::apis::{Api, Pause};
use crate::media::MediaKind;
use crate::media::mime::{JPEG, PNG, WEBP};
use crate::object::Object;
use crate::params::{Choice, Format, Params, Setting, Situation, refused};
use crate::profile::{
    AfterResults, CallRules, LateSystem, MediaRules, Paths, Profile, ReasoningRules, SettingRules,
    TurnRules,
};
use crate::replay::Thought;
use crate::tools::Callable;

pub(in crate::apis) static API: Api = Api {
    name: "gemini",
    endpoint: super::endpoint::ENDPOINT,
    fit: |model| model.media.gif = Some(false),
    profile,
    write: write::body,
    write_tool: write::tool,
    reader: read::reader,
    own_tool,
    paths: PATHS,
    read_choice,
    read_format: |value| match value.as_str() {
        Some(JSON) => Some(Format::Json),
        Some(mime) => (mime == "text/plain").then_some(Format::Text),
        None => Format::described(&Value::Null, value.clone()),
    },
    fields: &[
        "systemInstruction",
        "generationConfig",
        "toolConfig",
        "safetySettings",
        "labels",
        "serviceTier",
        "store",
        "modelArmorConfig",
        "continuationToken",
    ],
    openai_fields: &[],
    stored_history: &["cachedContent"],
    tool_keys: &["response", "responseJsonSchema", "behavior"],
    pause: Pause::IsLeftOut,
    own_part: |_| None,
    stand_in_answer: |_| None,
    signs_parts: true,
    system_key: Some("systemInstruction"),
    import: import::IMPORTER,
};

const JSON: &str = "application/json";
const MIME: &str = "generationConfig.responseMimeType";
const SCHEMA: &str = "generationConfig.responseJsonSchema";
const MODE: &str = "toolConfig.functionCallingConfig.mode";

const PATHS: Paths = &[
    (Setting::Limit, "generationConfig.maxOutputTokens"),
    (Setting::Temperature, "generationConfig.temperature"),
    (Setting::TopP, "generationConfig.topP"),
    (Setting::Stop, "generationConfig.stopSequences"),
    (Setting::Choice, "toolConfig.functionCallingConfig"),
    (Setting::TopK, "generationConfig.topK"),
    (Setting::Seed, "generationConfig.seed"),
    (Setting::FrequencyPenalty, "generationConfig.frequencyPenalty"),
    (Setting::PresencePenalty, "generationConfig.presencePenalty"),
    (Setting::Count, "generationConfig.candidateCount"),
    (Setting::Effort, "generationConfig.thinkingConfig.thinkingLevel"),
    (Setting::Budget, "generationConfig.thinkingConfig.thinkingBudget"),
    (Setting::Format, MIME),
    (Setting::Format, SCHEMA),
    (Setting::Format, "generationConfig.responseSchema"),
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
            alternates: false,
            participant_names: false,
            blocks_are_messages: false,
            files_need_text: false,
        },
        calls: CallRules {
            max_tools: 512,
            max_in_a_message: usize::MAX,
            short_ids: false,
            object_arguments: true,
            restricts_argument_names: false,
            error_flag: true,
            result_repeats_name: true,
            answered_in_text: &[],
            need_a_tool: false,
            max_strict: usize::MAX,
        },
        media: MediaRules {
            takes: |media| match media.kind {
                MediaKind::Image if matches!(&*media.mime, "image/heic" | "image/heif") => {
                    media.is_reachable()
                }
                MediaKind::Image => media.is_usual_image(),
                MediaKind::Audio | MediaKind::Video => media.is_reachable(),
                MediaKind::File => {
                    media.is_pdf() || media.is_inline() && media.mime.starts_with("text/")
                }
            },
            fits_in_result: if model.images_in_results {
                |media, _| media.is_inline() && matches!(media.mime.as_str(), PNG | JPEG | WEBP)
            } else {
                |_, _| false
            },
            from_assistant: true,
            images_in_a_turn: None,
            files: None,
            image_tokens: |_| 1_120,
        },
        reasoning: ReasoningRules {
            issuer: Some(Family::Google),
            takes: Thought::is_signed,
            signs_calls: true,
            stand_in_signature: Some(UNSIGNED_CALL),
            opens_turn: false,
            binding: None,
        },
        marks: None,
        settings: SettingRules {
            names_model: false,
            conversation: "contents",
            fills_system_key: true,
            paths: PATHS,
            also_taken: &[],
            needs_limit: false,
            max_temperature: 2,
            stop_is_list: true,
            tools: ChatTools::Always,
            refused_efforts: Efforts::of(&[Effort::None]),
            spell_format: |format| match format {
                Format::Text => Vec::new(),
                Format::Json => vec![(MIME, JSON.into())],
                Format::Schema(shape) => vec![(MIME, JSON.into()), (SCHEMA, shape.schema.clone())],
            },
            json_needs_the_word: false,
            forbid_parallel: None,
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
    // Strictness is a mode of calling, which a forced call has already.
    if tools.offered.iter().any(|tool| tool.is_strict)
        && params.get(MODE).is_none_or(|it| it == "AUTO")
    {
        params.fields.remove(MODE);
        params.fields.set_default(MODE, "VALIDATED".into());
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
