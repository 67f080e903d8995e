//! The engine's own tools. A reply stores only the call, and every build answers it from the
//! history before it.

mod declarations;
mod rank;
mod recall;
mod search;
mod skills;

use ce_core::{Context, Message, Segment, ToolCall};
use serde_json::Value;

use crate::function::is_open;
use crate::text_memo::{Question, TextMemo};
pub use declarations::EngineTool;
pub use search::{ToolSearch, hide_tools};
pub use skills::activate_skills;

/// The origin of the answers.
pub const ENGINE: &str = "engine";

/// Each look-up reads all that it searches, so only so many are answered, or up to twice that.
const LOOK_UPS: usize = 32;

/// What the answers come from, besides the context.
pub struct Answering<'a> {
    /// The most bytes of one answer of `recall`.
    pub stretch: usize,
    /// The answers that earlier builds made.
    pub memo: &'a TextMemo,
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
        let answer = match EngineTool::of(&call) {
            _ if count < stale => "[Old result removed.]".into(),
            Some(EngineTool::SearchTools) => {
                let all = || context.tools.iter().chain(&context.engine_tools.hidden);
                let key = *tools.get_or_insert_with(|| search::key(all(), answering.memo));
                let search =
                    || search::answer(&context.engine_tools, &context.tools, word("query"));
                answering.memo.get_or_make(
                    answering.memo.key(Question::Search(key), [&call.arguments]),
                    search,
                )
            }
            Some(EngineTool::Recall) => {
                past.answer(&context.messages[..step], &call.arguments, &arguments, answering)
            }
            // An earlier step answers the one, and a use is stored under the real tool's name.
            Some(EngineTool::ActivateSkill | EngineTool::UseTool) | None => {
                "This call has no answer.".into()
            }
        };
        context.messages[at].content = Segment::data(answer, ENGINE).into();
    }
}

/// The place of each open result, that of its step, and its call.
fn open_calls(messages: &[Message]) -> impl Iterator<Item = (usize, usize, &ToolCall)> {
    let calls = messages.iter().enumerate().flat_map(|(step, message)| {
        message.calls.iter().enumerate().map(move |(index, call)| (step + 1 + index, step, call))
    });
    calls.filter(|&(at, _, call)| call.is_engines() && messages.get(at).is_some_and(is_open))
}
