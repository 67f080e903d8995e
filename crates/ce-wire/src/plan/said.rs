//! A message as the planner reads it. A prompt has turns, and a budget asks about messages.

use ce_core::{Content, Form, Json, Message, Reasoning, Role, Speaker, Text, ToolCall, Turn};

static NONE: Text = Text::EMPTY;

pub(crate) struct Said<'a> {
    pub(super) role: Role,
    pub(super) content: &'a Content,
    pub(super) name: &'a Text,
    pub(super) id: &'a Text,
    pub(super) calls: &'a [ToolCall],
    pub(super) reasoning: Option<&'a Reasoning>,
    pub(super) model: &'a Text,
    pub(super) replay: Option<&'a Json>,
    pub(super) is_error: bool,
    pub(super) is_old: bool,
}

impl<'a> From<&'a Turn> for Said<'a> {
    #[inline]
    fn from(turn: &'a Turn) -> Self {
        let step = if let Speaker::Assistant(step) = &turn.speaker { Some(step) } else { None };
        Self {
            role: turn.speaker.role(),
            content: &turn.content,
            name: &turn.name,
            id: &turn.id,
            calls: step.map_or(&[], |step| &step.calls),
            reasoning: step.and_then(|step| step.reasoning.as_deref()),
            model: step.map_or(&NONE, |step| &step.model),
            replay: step.and_then(|step| step.replay.as_ref()),
            is_error: matches!(&turn.speaker, Speaker::Tool(answer) if answer.is_error),
            is_old: turn.trace.form == Form::Old,
        }
    }
}

impl<'a> From<&'a Message> for Said<'a> {
    fn from(message: &'a Message) -> Self {
        Self {
            role: if message.role.is_flat() { message.role } else { Role::User },
            content: &message.content,
            name: &message.name,
            id: &message.id,
            calls: &message.calls,
            reasoning: message.reasoning.as_deref(),
            model: &message.model,
            replay: message.metadata.as_ref().and_then(|metadata| metadata.replay.as_ref()),
            is_error: message.error.is_some(),
            is_old: message.trace.form == Form::Old,
        }
    }
}
