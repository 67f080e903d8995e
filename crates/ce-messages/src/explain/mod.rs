//! What is in a prompt, who put it there, and why the cache missed.

mod caching;
mod diff;
mod run;
mod segments;

use std::sync::Arc;
use std::time::Duration;

use ce_core::{Date, Fact, Layout, Metadata, Notes, Prompt, Repair, Role, Stats, Text};
use ce_wire::{Settings, Target};
use serde::Serialize;

use crate::budget::{self, Overflow};
use crate::counting::Chosen;
use crate::{Built, Engine, Error, Request};
pub use caching::TIME;
pub use diff::Diff;
pub use run::{CallReport, MOST_CALLS, RunReport, Total};

/// The origin of tool definitions.
pub const TOOLS: &str = "tools";
/// The origin of what is in no segment.
pub const FRAMING: &str = "framing";

/// A prompt, segment by segment.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// All that is sent, in the order that a provider reads it: tools, then messages.
    pub segments: Vec<PromptSegment>,
    /// What was removed, renamed or made up.
    pub repairs: Vec<Repair>,
    /// What is in no segment: the tokens around each message, and the provider's hidden prompts.
    pub framing_tokens: usize,
    /// The segments and the framing.
    pub counted_tokens: usize,
    /// The same as a budget has it, corrected by the provider's last bill.
    pub total_tokens: usize,
    /// What the budget's cuts saved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Cut>,
    /// The budget's limit, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// The comparison with an earlier prompt, from [`Engine::explain_change`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    /// The time of each step.
    #[serde(skip)]
    pub durations: Vec<(&'static str, Duration)>,
    #[serde(skip)]
    layout: Layout,
    #[serde(skip)]
    caching: caching::Caching,
    #[serde(skip)]
    notes: Notes,
}

/// What explaining a prompt takes of its request.
#[derive(Debug, Clone)]
pub(crate) struct Circumstances {
    pub(crate) settings: Arc<Settings>,
    tokenizer: Text,
    layout: Layout,
    now: Option<Date>,
}

impl Circumstances {
    pub(crate) fn of(request: &Request) -> Self {
        let layout = request.layout.unwrap_or_default();
        Self {
            settings: request.settings().into(),
            tokenizer: request.tokenizer(),
            layout,
            now: request.now,
        }
    }
}

/// One kind of cut.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cut {
    /// What it cut, such as `old forms`.
    pub name: &'static str,
    /// How much smaller it made the prompt.
    pub saved_tokens: usize,
}

/// A piece of a prompt with one origin.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PromptSegment {
    /// The index of its message in the prompt. Absent for a tool definition.
    pub message: Option<usize>,
    /// That message's role.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// That message's stored id. May be empty.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub message_id: Text,
    /// The step that put it there, or `history`, `wrapper` or `tools`.
    pub origin: &'static str,
    /// What it is.
    pub kind: PromptSegmentKind,
    /// Its size.
    pub tokens: usize,
    /// Whether it can change from one call to the next.
    pub volatile: bool,
    /// The text that is sent, or for media a description.
    pub text: Text,
    /// What a comparison goes by, where that is more than `text`.
    #[serde(skip)]
    identity: Text,
}

/// What a segment is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PromptSegmentKind {
    /// A tool definition.
    Tool,
    /// A message's text.
    Text,
    /// A tool call.
    Call,
    /// Reasoning, which costs nothing where the target does not take it back.
    Reasoning,
    /// An image, a video, audio or a file.
    Media,
}

impl PromptSegmentKind {
    /// The kind as it is printed.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Text => "text",
            Self::Call => "call",
            Self::Reasoning => "reasoning",
            Self::Media => "media",
        }
    }
}

impl Explanation {
    /// The tokens of each origin, largest first.
    pub fn by_origin(&self) -> Vec<(&'static str, usize)> {
        let mut totals = indexmap::IndexMap::new();
        for segment in &self.segments {
            *totals.entry(segment.origin).or_insert(0) += segment.tokens;
        }
        totals.insert(FRAMING, self.framing_tokens);
        totals.sorted_by(|_, a, _, b| b.cmp(a)).collect()
    }
}

impl Engine {
    /// Builds `request` and explains the prompt. With a target, its costs and repairs apply.
    pub fn explain(&self, request: &Request, target: Option<Target>) -> Result<Explanation, Error> {
        let built = match self.build_as_sent(request, target) {
            Err(Error::OverBudget(_)) => {
                let mut lenient = self.clone();
                let step = budget::step(Arc::clone(&self.memory), Overflow::IsShown);
                // That step is there, since it failed.
                let _ = lenient.pipeline.replace(budget::STEP, step);
                lenient.build_as_sent(request, target)?
            }
            built => built?,
        };
        let Built { prompt, metadata, stats, .. } = built;
        self.explain_prompt(&prompt, &metadata, &stats, &Circumstances::of(request), target)
    }

    pub(crate) fn explain_prompt(
        &self,
        prompt: &Prompt,
        metadata: &Metadata,
        stats: &Stats,
        given: &Circumstances,
        target: Option<Target>,
    ) -> Result<Explanation, Error> {
        let (costs, counter) = (ce_wire::costs_for(target, &given.settings), self.counter(given)?);
        let segments = segments::split(prompt, &counter, &costs);
        let in_segments: usize = segments.iter().map(|segment| segment.tokens).sum();
        let counted = prompt.notes.size.as_ref().map(|size| size.counted);
        let counted = counted.unwrap_or_else(|| segments::total(prompt, &counter, &costs));
        let saved = match metadata.get("budgetSaved") {
            Some(Fact::Counts(saved)) => saved.as_slice(),
            _ => &[],
        };
        Ok(Explanation {
            total_tokens: metadata.count("budget.tokens").unwrap_or(counted),
            framing_tokens: counted.saturating_sub(in_segments),
            counted_tokens: counted,
            segments,
            limit: metadata.count("budget.limit"),
            cuts: saved.iter().map(|&(name, saved_tokens)| Cut { name, saved_tokens }).collect(),
            repairs: metadata.repairs.clone(),
            diff: None,
            durations: stats.durations.clone(),
            layout: given.layout,
            caching: caching::Caching::new(given, target, prompt),
            notes: prompt.notes.clone(),
        })
    }

    /// Like [`explain`](Self::explain), with where the prefix shared with `previous` ends and why.
    pub fn explain_change(
        &self,
        previous: &Request,
        request: &Request,
        target: Option<Target>,
    ) -> Result<Explanation, Error> {
        let (before, mut after) = (self.explain(previous, target)?, self.explain(request, target)?);
        after.diff =
            Some(diff::compare(&before, &after, &self.counter(&Circumstances::of(request))?));
        Ok(after)
    }

    fn build_as_sent(&self, request: &Request, target: Option<Target>) -> Result<Built, Error> {
        match target {
            Some(target) => self.render_into(request, target, &mut Vec::new()),
            None => self.build(request),
        }
    }

    fn counter(&self, given: &Circumstances) -> Result<Chosen<'_>, Error> {
        self.memory.counters.choose(&given.tokenizer, &given.settings.model_entry()?)
    }
}
