//! Declaring a search in place of many tools.

use ce_core::json::{Writer, or_default};
use ce_core::{Context, CountTokens, EngineTools, Json, TargetCosts, Text, Tool};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{EngineTool, rank};
use crate::function::Function;
use crate::text_memo::{Question, TextMemo};

/// How many tools a search gives.
const FOUND: usize = 5;
/// What is declared in place of the hidden tools.
const STAND_INS: [EngineTool; 2] = [EngineTool::SearchTools, EngineTool::UseTool];

/// Lets the model search for tools, once they are too many to declare.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct ToolSearch {
    /// The names of the tools that stay declared, or their manifests' identifiers.
    #[serde(deserialize_with = "or_default")]
    pub keep: Vec<Text>,
}

/// If the tools take over `most_tokens` or pass the target's limit, hides all but those to `keep`.
pub fn hide_tools(
    context: &mut Context<'_>,
    keep: &[Text],
    most_tokens: usize,
    counter: &dyn CountTokens,
    costs: &dyn TargetCosts,
) {
    let mut tokens = 0;
    let is_over = |tool| {
        tokens += costs.tool(tool, counter);
        tokens > most_tokens
    };
    let is_taken = |tool: &Tool| STAND_INS.iter().any(|own| tool.name == own.name());
    let tools = &context.tools;
    if !(tools.len() > costs.most_tools() || tools.iter().any(is_over))
        || tools.iter().any(is_taken)
    {
        return;
    }
    let keep: &HashSet<&str> = &keep.iter().map(Text::as_str).collect();
    let Context { tools, engine_tools: EngineTools { own, hidden }, messages, .. } = context;
    let stays = |tool: &Tool| {
        tool.is_provided() || own.contains(&tool.name) || Function::named(&tool.name).is_in(keep)
    };
    hidden.extend(tools.extract_if(.., |tool| !stays(tool)));
    if hidden.is_empty() {
        return;
    }
    // A call is stored under its real name, and goes back as the model made it.
    let names: HashSet<&Text> = hidden.iter().map(|tool| &tool.name).collect();
    for message in messages {
        if message.role == ce_core::Role::Tool && names.contains(&message.name) {
            message.name = Text::from_static(EngineTools::USE_TOOL);
        }
        for call in message.calls.iter_mut().filter(|call| names.contains(call.function_name())) {
            let write = |writer: &mut Writer<'_>| {
                writer
                    .field("name", call.function_name())
                    .key("arguments")
                    .raw(call.arguments.or(&"{}".into()));
            };
            call.arguments = Json::written(|writer| _ = writer.object(write)).as_str().into();
            call.name = Text::from_static(EngineTools::USE_TOOL);
        }
    }
    for tool in STAND_INS {
        tool.offer(context);
    }
}

/// Stands for all that an answer depends on but the query.
pub(super) fn key<'a>(tools: impl Iterator<Item = &'a Tool>, memo: &TextMemo) -> u64 {
    tools.fold(0, |key, tool| {
        let schema = tool.parameters.as_ref().map_or("", Json::as_str);
        memo.key(Question::Tools(key, schema), [&tool.name].into_iter().chain(&tool.description))
    })
}

/// The best tools for a query, one a line. With none hidden, the declared ones are searched.
pub(super) fn answer(engine: &EngineTools, declared: &[Tool], query: &str) -> String {
    let tools = if engine.hidden.is_empty() { declared } else { &engine.hidden };
    let schema = |tool: &Tool| {
        tool.parameters.as_ref().and_then(|it| it.parse::<Value>().ok()).unwrap_or_default()
    };
    // A name says more than a word of the description.
    let about = |tool: &Tool| {
        let schema = schema(tool);
        let arguments = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys().map(String::as_str));
        let words = [&tool.name, &tool.name].into_iter().chain(&tool.description).map(Text::as_str);
        words.chain(arguments).collect::<Vec<_>>().join(" ")
    };
    let found = rank::best(&tools.iter().map(about).collect::<Vec<_>>(), query);
    let line = |&at: &usize| {
        let tool = &tools[at];
        json!({"name": tool.name, "description": tool.description, "parameters": schema(tool)})
            .to_string()
    };
    match found.iter().take(FOUND).map(line).collect::<Vec<_>>().join("\n") {
        lines if lines.is_empty() => "No tool matches. Try other words.".to_owned(),
        lines => lines,
    }
}
