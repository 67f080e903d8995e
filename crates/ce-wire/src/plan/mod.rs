//! A prompt reshaped for one target. Every decision is made here, so that a body's writer only
//! spells it out. The plan borrows its text from the prompt.

mod assistant;
mod binding;
mod digest;
mod marks;
mod results;
mod turns;

use std::borrow::Cow;
use std::ops::Range;

use ce_core::json::{WriteJson, Writer};
use ce_core::{Passage, Prompt, Repair, Role, Text};

use crate::media::Media;
use crate::params::Params;
use crate::replay::Thought;
use crate::rules::Rules;
use crate::tools::Toolset;
use crate::{RenderError, Settings, Target};

/// What the planner makes up.
pub(crate) mod words {
    pub(crate) const USER_BRIDGE: &str = "Continue.";
    pub(crate) const ASSISTANT_BRIDGE: &str = "OK.";
    pub(crate) const NO_OUTPUT: &str = "(no output)";
    pub(crate) const SEE_BELOW: &str = "(attached below)";
    pub(crate) const ATTACHED_BY: &str = "Returned by call ";
    pub(crate) const FAILED: &str = "Error:";
    /// Gemini's stand-in for a signature that it did not issue.
    pub(crate) const UNSIGNED: &str = "skip_thought_signature_validator";
}

pub(crate) struct Plan<'a> {
    pub(crate) rules: Rules,
    pub(crate) params: Params,
    pub(crate) tools: Toolset<'a>,
    pub(crate) entries: Vec<Entry<'a>>,
    blocks: Vec<Block<'a>>,
    /// The turns that had signed thinking, in order.
    links: Vec<binding::Link>,
    pub(crate) repairs: Vec<Repair>,
}

/// One message. It always has a block that is not a thought.
pub(crate) struct Entry<'a> {
    pub(crate) role: Role,
    pub(crate) origin: Origin,
    /// The participant, where the target takes one.
    pub(crate) name: Option<Text>,
    pub(crate) answers: Option<Answers<'a>>,
    /// Whether a cache marker goes at its end.
    pub(crate) marked: bool,
    blocks: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    History,
    /// Added by the engine, and there again in the next call.
    Added,
    /// Made to keep roles in an order that the target takes.
    Bridge,
    Tail,
}

/// The call that a result answers, as it is sent.
pub(crate) struct Answers<'a> {
    pub(crate) id: Cow<'a, Text>,
    pub(crate) name: Cow<'a, Text>,
    pub(crate) is_error: bool,
}

pub(crate) enum Block<'a> {
    /// With Gemini's signature or OpenAI's phase, if the target gets one.
    Text(Words<'a>, Option<Text>),
    /// With Gemini's signature.
    Media(Box<Media>, Option<Text>),
    Thought(Box<Thought>),
    Call(Call<'a>),
    /// A thought whose signature no longer holds.
    Withheld,
}

pub(crate) struct Call<'a> {
    pub(crate) id: Cow<'a, Text>,
    pub(crate) name: Cow<'a, Text>,
    /// An object on one line, for a target that takes one.
    pub(crate) arguments: Cow<'a, Text>,
    pub(crate) signature: Option<Text>,
}

#[derive(Clone)]
pub(crate) enum Words<'a> {
    Stored(&'a Passage),
    Made(Text),
}

impl Words<'_> {
    pub(crate) fn texts(&self) -> impl Iterator<Item = &Text> {
        let (segments, made) = match self {
            Self::Stored(passage) => (passage.segments(), None),
            Self::Made(text) => (&[][..], Some(text)),
        };
        segments.iter().map(|segment| &segment.text).chain(made)
    }
}

impl WriteJson for Words<'_> {
    fn write_json(&self, writer: &mut Writer<'_>) {
        match self {
            Self::Stored(passage) => writer.value(*passage),
            Self::Made(text) => writer.value(text),
        };
    }
}

impl<'a> Block<'a> {
    fn made(text: impl Into<Text>) -> Self {
        Self::Text(Words::Made(text.into()), None)
    }

    pub(crate) fn words(&self) -> Option<&Words<'a>> {
        if let Self::Text(words, _) = self { Some(words) } else { None }
    }

    pub(crate) fn call(&self) -> Option<&Call<'a>> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    pub(crate) fn thought(&self) -> Option<&Thought> {
        if let Self::Thought(thought) = self { Some(thought) } else { None }
    }
}

impl<'a> Plan<'a> {
    /// The tools and the turns, with the settings as they were given.
    pub(crate) fn outline(
        target: Target,
        prompt: &'a Prompt,
        settings: &Settings,
    ) -> Result<Self, RenderError> {
        let params = Params::read(settings)?;
        let mut repairs = Vec::new();
        let mut plan = Self {
            rules: Rules::new(target, params.model.clone()),
            params,
            tools: Toolset::new(&prompt.tools, target, &mut repairs)?,
            entries: Vec::with_capacity(prompt.messages.len() + 2),
            blocks: Vec::with_capacity(prompt.messages.len() * 3 / 2 + 2),
            links: Vec::new(),
            repairs,
        };
        turns::add_all(&mut plan, &prompt.messages)?;
        Ok(plan)
    }

    /// All that is sent.
    pub(crate) fn new(
        target: Target,
        prompt: &'a Prompt,
        settings: &Settings,
    ) -> Result<Self, RenderError> {
        let mut plan = Self::outline(target, prompt, settings)?;
        if plan.rules.model_name.is_blank() && target != Target::Gemini {
            return Err(RenderError::NoModel(target));
        }
        plan.withhold_unbound_thoughts();
        if plan.rules.has_marks() {
            plan.place_marks();
        }
        let situation = crate::params::Situation {
            rules: &plan.rules,
            tools: &plan.tools,
            forbid_calls: prompt.forbid_calls,
            has_system: !plan.split_system().0.is_empty(),
            in_thoughtless_loop: target == Target::Anthropic && plan.is_in_thoughtless_loop(),
        };
        plan.params.adapt(&situation, &mut plan.repairs)?;
        Ok(plan)
    }

    pub(crate) fn blocks(&self, entry: &Entry<'_>) -> &[Block<'a>] {
        &self.blocks[entry.blocks.clone()]
    }

    /// The leading system messages, and the rest.
    pub(crate) fn split_system(&self) -> (&[Entry<'a>], &[Entry<'a>]) {
        self.entries.split_at(self.entries.iter().take_while(|e| e.role == Role::System).count())
    }

    /// Whether the assistant is in a run of tool steps for which it gets no thinking back.
    fn is_in_thoughtless_loop(&self) -> bool {
        let steps = self.entries.iter().rev().filter(|entry| entry.role == Role::Assistant);
        let mut open = steps
            .map(|entry| self.blocks(entry))
            .take_while(|blocks| blocks.iter().any(|block| block.call().is_some()))
            .peekable();
        open.peek().is_some() && open.flatten().all(|block| block.thought().is_none())
    }

    fn report(&mut self, kind: &'static str, message_id: &Text, detail: impl Into<Text>) {
        self.repairs.push(Repair::new(kind, message_id, detail));
    }
}
