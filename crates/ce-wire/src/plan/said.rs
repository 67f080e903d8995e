//! A message as the planner reads it. A prompt has turns, and a budget asks about messages.

use std::hash::{Hash, Hasher};

use ce_core::{
    Content, Form, Message, Reasoning, Role, Speaker, StoredReplay, Text, ToolCall, Turn,
};

static NONE: Text = Text::EMPTY;

pub(crate) struct Said<'a> {
    pub(super) role: Role,
    pub(super) content: &'a Content,
    pub(super) name: &'a Text,
    pub(super) id: &'a Text,
    pub(super) calls: &'a [ToolCall],
    pub(super) reasoning: Option<&'a Reasoning>,
    pub(super) model: &'a Text,
    pub(super) replay: Option<&'a StoredReplay>,
    pub(super) is_error: bool,
    pub(super) is_old: bool,
    /// Whether it is a result that can hold nothing but text.
    pub(super) only_text: bool,
}

impl Said<'_> {
    /// Feeds `hasher` all that its plan depends on. It gives up on a list of parts, whose media
    /// would take longer to hash than to plan.
    pub(crate) fn fingerprint(&self, hasher: &mut impl Hasher) -> Option<()> {
        // The id goes only into repairs.
        let Self {
            role,
            content,
            name,
            id: _,
            calls,
            reasoning,
            model,
            replay,
            is_error,
            is_old,
            only_text,
        } = *self;
        let segments = match content {
            Content::Text(passage) => passage.segments(),
            Content::Absent => &[],
            Content::Parts(_) => return None,
        };
        (role as u8, is_error, is_old, only_text, reasoning.is_some(), segments.len(), calls.len())
            .hash(hasher);
        let mut add = |text: &Text| text.fingerprint(hasher);
        [name, model].into_iter().chain(segments.iter().map(|it| &it.text)).for_each(&mut add);
        let of_calls = calls
            .iter()
            .flat_map(|it| [&it.id, it.function_name(), &it.arguments, &it.thought_signature]);
        of_calls.for_each(&mut add);
        reasoning.into_iter().flat_map(|it| [it.text(), &it.signature]).for_each(add);
        replay.map(|replay| replay.json().as_str()).hash(hasher);
        Some(())
    }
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
            only_text: false,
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
            replay: message.replay(),
            is_error: message.error.is_some(),
            is_old: message.trace.form == Form::Old,
            only_text: false,
        }
    }
}
