//! The engine's own tools. A reply stores only the call, and every build answers it from the
//! history before it.

mod rank;
mod recall;
mod search;

use std::sync::LazyLock;

use ce_core::{Context, EngineTools, Message, Segment, Text, Tool, ToolCall};
use serde_json::Value;

use crate::ShortForms;
pub(crate) use recall::recall_id;
pub use search::{ToolSearch, hide_tools};

/// Gives back what the budget or a summary took out.
pub const RECALL: &str = "recall";
/// Gives a skill's text.
pub const ACTIVATE_SKILL: &str = "activateSkill";
const SEARCH_TOOLS: &str = "searchTools";
pub(crate) const NO_SUCH_SKILL: &str = "There is no such skill.";

/// The origin of the answers.
pub const ENGINE: &str = "engine";

/// Each look-up reads all that it searches, so only so many are answered, or up to twice that.
const LOOK_UPS: usize = 32;

/// Each tool's name, description and schema.
const DECLARATIONS: [(&str, &str, &str); 4] = [
    (
        RECALL,
        "Read what was removed or summarised earlier in this conversation: by id and character offset, or by searching with query.",
        r#"{"type":"object","properties":{"id":{"type":"string"},"offset":{"type":"integer"},"query":{"type":"string"}},"required":[]}"#,
    ),
    (
        ACTIVATE_SKILL,
        "Load one of the available skills.",
        r#"{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}"#,
    ),
    (
        SEARCH_TOOLS,
        "Find more tools by keywords. Call them with useTool.",
        r#"{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}"#,
    ),
    (
        "useTool",
        "Call a tool that searchTools found.",
        r#"{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}},"required":["name"]}"#,
    ),
];

static TOOLS: LazyLock<[Tool; 4]> = LazyLock::new(|| {
    DECLARATIONS.map(|(name, description, schema)| Tool {
        name: name.into(),
        description: Some(Text::from_static(description).spelt()),
        parameters: ce_core::json::from_str(schema).ok(),
        ..Tool::default()
    })
});

/// Declares one of the engine's tools, unless the request has one of that name. Gives whether it did.
pub fn offer_engine_tool(context: &mut Context<'_>, name: &str) -> bool {
    let is_it = |tool: &Tool| match name {
        ACTIVATE_SKILL => tool.name.rsplit(ce_tools::SEPARATOR).take(2).any(|it| it == name),
        _ => tool.name == name,
    };
    let own = TOOLS.iter().find(|tool| tool.name == name);
    let Some(own) = own.filter(|_| !context.tools.iter().any(is_it)) else { return false };
    context.engine_tools.own.push(own.name.clone());
    context.tools.push(own.clone());
    true
}

/// Gives each of the engine's `activateSkill` calls its result, which is the text that `skill` has for
/// a name. It runs before cards are flattened, so that later steps treat that like any activation.
pub fn activate_skills(context: &mut Context<'_>, skill: impl Fn(&str) -> Option<Text>) {
    fn answer(messages: &mut [Message], skill: &dyn Fn(&str) -> Option<Text>) {
        for message in messages {
            for call in message
                .calls
                .iter_mut()
                .filter(|it| is_engines(it) && it.api_name == ACTIVATE_SKILL)
            {
                let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
                let text =
                    arguments["name"].as_str().and_then(skill).unwrap_or(NO_SUCH_SKILL.into());
                call.result.get_or_insert_default().content = text.into();
            }
            message
                .card
                .iter_mut()
                .flat_map(|card| card.lists_mut())
                .for_each(|list| answer(list, skill));
        }
    }
    answer(&mut context.messages, &skill);
    context.idle();
}

/// What the answers come from, besides the context.
pub struct Answering<'a> {
    /// The most bytes of one answer of `recall`.
    pub stretch: usize,
    /// The answers that earlier builds made.
    pub forms: &'a ShortForms,
}

/// Fills the results that [`pair_results`](crate::pair_results) left open for the engine's calls.
pub fn answer_engine_calls(context: &mut Context<'_>, answering: &Answering<'_>) {
    let open: Vec<_> =
        open_calls(&context.messages).map(|(at, step, call)| (at, step, call.clone())).collect();
    let stale = open.len().saturating_sub(LOOK_UPS) / LOOK_UPS * LOOK_UPS;
    let (mut past, mut tools) = (recall::Past::default(), None);
    for (count, (at, step, call)) in open.into_iter().enumerate() {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let word = |key| arguments[key].as_str().unwrap_or_default();
        let answer = match call.api_name.as_str() {
            _ if count < stale => "[Old result removed.]".into(),
            SEARCH_TOOLS => {
                let all = || context.tools.iter().chain(&context.engine_tools.hidden);
                let key = *tools.get_or_insert_with(|| search::key(all(), answering.forms));
                let search =
                    || search::answer(&context.engine_tools, &context.tools, word("query"));
                answering.forms.get_or_make(answering.forms.key(key, [&call.arguments]), search)
            }
            _ => past.answer(&context.messages[..step], &call.arguments, &arguments, answering),
        };
        context.messages[at].content = Segment::data(answer, ENGINE).into();
    }
}

/// The place of each open result, that of its step, and its call.
fn open_calls(messages: &[Message]) -> impl Iterator<Item = (usize, usize, &ToolCall)> {
    let calls = messages.iter().enumerate().flat_map(|(step, message)| {
        message.calls.iter().enumerate().map(move |(index, call)| (step + 1 + index, step, call))
    });
    calls.filter(|&(at, _, call)| is_engines(call) && messages.get(at).is_some_and(is_open))
}

pub(crate) fn is_engines(call: &ToolCall) -> bool {
    call.identifier.is_empty() && call.kind == EngineTools::KIND
}

/// Whether a result is one that the engine gives.
pub(crate) fn is_open(result: &Message) -> bool {
    result.trace.index.is_none()
        && result.plugin.as_ref().is_some_and(|it| it.kind == EngineTools::KIND)
}
