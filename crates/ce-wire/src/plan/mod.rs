//! A prompt reshaped for one target. Every decision is made here, from the target's profile, so that
//! a body's writer only spells it out. The plan borrows its text from the prompt.

mod arrange;
mod assistant;
mod binding;
mod block;
mod content;
mod digest;
mod limits;
mod marks;
mod respell;
mod results;
mod returned;
mod roles;
mod said;
mod unfinished;

use ce_core::{Json, Message, Place, Prompt, Repair, RepairKind, Role, Speaker, Text, Turn};

use crate::RenderError;
use crate::params::{Lifetimes, Params, Situation};
use crate::rules::Rules;
use crate::tools::Toolset;
pub(crate) use block::{Answers, Entry, PlannedBlock, PlannedCall, Provenance, Words};
use results::Ids;
pub(crate) use said::Said;

/// What the planner makes up.
pub(crate) mod fillers {
    use ce_core::Text;

    pub(crate) const USER_BRIDGE: Text = Text::from_static("Continue.");
    pub(crate) const ASSISTANT_BRIDGE: Text = Text::from_static("OK.");
    pub(crate) const NO_OUTPUT: Text = Text::from_static("(no output)");
    pub(crate) const SEE_BELOW: Text = Text::from_static("(attached below)");
    pub(crate) const ATTACHED: Text = Text::from_static("(attached)");
    pub(crate) const ATTACHED_BY: &str = "Returned by call ";
    pub(crate) const FAILED: Text = Text::from_static("Error:");
}

pub(crate) struct Plan<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) params: Params,
    pub(crate) tools: Toolset<'a>,
    pub(crate) entries: Vec<Entry<'a>>,
    blocks: Vec<PlannedBlock<'a>>,
    ids: Ids,
    /// The turns that had signed thinking, in order.
    links: Vec<binding::Link>,
    /// Whether some turn was paused, or has an opaque block that pairs with another turn's.
    has_unfinished: bool,
    are_tools_marked: bool,
    lifetimes: Lifetimes,
    /// Settings for going on with the newest turn.
    resume: Option<Json>,
    /// The provider's own calls that the reply may answer.
    pub(crate) open: Vec<Text>,
    /// The digest that the reply's thinking is bound to, if one was made.
    pub(crate) digest: Text,
    pub(crate) repairs: Vec<Repair>,
}

impl<'a> Plan<'a> {
    fn empty(rules: &'a Rules, capacity: usize) -> Self {
        Self {
            rules,
            params: Params::default(),
            tools: Toolset::default(),
            entries: Vec::with_capacity(capacity),
            blocks: Vec::with_capacity(capacity * 3 / 2),
            ids: Ids::default(),
            links: Vec::new(),
            has_unfinished: false,
            are_tools_marked: false,
            lifetimes: Lifetimes::default(),
            resume: None,
            open: Vec::new(),
            digest: Text::EMPTY,
            repairs: Vec::new(),
        }
    }

    /// All that is sent. Making the digest reads the whole prompt, so without `wants_digest` it is
    /// made only where stored thinking has to be checked.
    pub(crate) fn new(
        rules: &'a Rules,
        params: Params,
        prompt: &'a Prompt,
        wants_digest: bool,
    ) -> Result<Self, RenderError> {
        let mut plan = Self { params, ..Self::empty(rules, prompt.messages.len() + 2) };
        plan.params.find_own(rules);
        let (given, from) =
            (plan.params.tools.as_deref().unwrap_or_default(), plan.params.imported_from);
        plan.tools = Toolset::new(&prompt.tools, given, from, rules, &mut plan.repairs)?;
        plan.ids = Ids::new(&prompt.messages, &rules.profile.calls);
        plan.add_turns(&prompt.messages)?;
        // A summary has no format, but its prompt keeps any line that the format added to the last.
        let unformatted =
            prompt.notes.summary.as_ref().map(|it| (it.output, plan.params.fields.clone()));
        plan.settle_format();
        if let Some((limit, fields)) = unformatted {
            plan.params.fields = fields;
            plan.params.ask_for_summary(limit);
        }
        plan.settle_unfinished();
        plan.settle_limits();
        plan.settle_roles();
        plan.declare_stand_in();
        plan.settle_bound_thoughts(wants_digest);
        plan.place_marks(prompt.notes.blocks.is_some() && prompt.notes.summary.is_none());
        let situation = Situation {
            rules,
            tools: &plan.tools,
            forbid_calls: prompt.forbid_calls,
            has_system: !plan.split_system().0.is_empty(),
            in_thoughtless_loop: rules.profile.reasoning.opens_turn
                && plan.is_in_thoughtless_loop(),
            resume: plan.resume.as_ref(),
        };
        plan.params.adapt(&situation, &mut plan.repairs)?;
        Ok(plan)
    }

    /// What is sent for one message, whatever its neighbours.
    pub(crate) fn of_message(rules: &'a Rules, message: &'a Message) -> Self {
        let (mut plan, said) = (Self::empty(rules, 2), Said::from(message));
        match said.role {
            Role::Assistant => plan.add_step(&said, &mut std::iter::empty(), Provenance::History),
            Role::Tool => plan.add_lone_result(said, &message.tool_call_id),
            _ => plan.add_message(&said, Provenance::History),
        }
        plan
    }

    fn add_turns(&mut self, turns: &'a [Turn]) -> Result<(), RenderError> {
        let tail = turns.iter().rev().take_while(|turn| turn.trace.place == Place::Tail).count();
        let mut rest = turns;
        while let [turn, after @ ..] = rest {
            rest = after;
            let origin = match turn.trace.place {
                _ if after.len() < tail => Provenance::Tail,
                Place::History => Provenance::History,
                Place::Added if turn.speaker == Speaker::User && has_block(turn) => {
                    Provenance::Settled
                }
                _ => Provenance::Added,
            };
            match &turn.speaker {
                Speaker::System | Speaker::User => self.add_message(&turn.into(), origin),
                Speaker::Assistant(step) => {
                    let is_result = |turn: &&Turn| matches!(turn.speaker, Speaker::Tool(_));
                    let results;
                    (results, rest) = after.split_at(after.iter().take_while(is_result).count());
                    let mut results = results::in_call_order(&step.calls, results)?;
                    self.add_step(&turn.into(), &mut results, origin);
                }
                Speaker::Tool(answer) => {
                    return Err(RenderError::Unpaired(answer.call_id.to_string()));
                }
            }
            let mut added = [turn].into_iter().chain(&after[..after.len() - rest.len()]);
            if let Some(last) = self.entries.last_mut() {
                last.is_edge |= added.any(|turn| turn.trace.is_edge);
            }
        }
        Ok(())
    }

    /// Adds to the system text what the format needs said.
    fn settle_format(&mut self) {
        let leading = self.split_system().0.len();
        // Only the start is searched, so that no later turn changes the system text.
        let mentions_json = || {
            let start = self
                .entries
                .iter()
                .take(leading + 1)
                .flat_map(|it| &self.blocks[it.blocks.clone()]);
            let mut texts = start.filter_map(PlannedBlock::words).flat_map(Words::texts);
            texts.any(|text| text.to_ascii_lowercase().contains("json"))
        };
        let (rules, has_tools) = (self.rules, !self.tools.is_empty());
        if let Some(text) =
            self.params.adapt_format(rules, has_tools, mentions_json, &mut self.repairs)
        {
            self.blocks.push(PlannedBlock::made(text));
            self.close(Role::System, Provenance::Added, self.blocks.len() - 1);
            self.entries[leading..].rotate_right(1);
        }
    }

    /// Declares a tool that does nothing, where past calls are refused without any.
    fn declare_stand_in(&mut self) {
        let is_call = |block: &PlannedBlock<'_>| {
            matches!(block, PlannedBlock::Call(_) | PlannedBlock::Opaque(..))
        };
        if self.rules.profile.calls.need_a_tool
            && self.tools.is_empty()
            && self.blocks.iter().any(is_call)
        {
            self.tools.declare_stand_in(self.rules);
            let detail = "a stand-in tool is declared, since past calls need one";
            self.report(RepairKind::ToolStandIn, &Text::EMPTY, detail);
        }
    }

    pub(crate) fn blocks(&self, entry: &Entry<'_>) -> &[PlannedBlock<'a>] {
        &self.blocks[entry.blocks.clone()]
    }

    /// The leading system messages, and the rest.
    pub(crate) fn split_system(&self) -> (&[Entry<'a>], &[Entry<'a>]) {
        self.entries.split_at(self.entries.iter().take_while(|e| e.role == Role::System).count())
    }

    /// Makes an entry of the blocks from `start` on.
    fn close(&mut self, role: Role, origin: Provenance, start: usize) -> &mut Entry<'a> {
        self.entries.push_mut(Entry {
            role,
            origin,
            name: None,
            answers: None,
            other_members: None,
            marked: false,
            is_edge: false,
            joins: false,
            paused: false,
            blocks: start..self.blocks.len(),
        })
    }

    /// Takes out of an entry the blocks that `goes` picks, given their place in the plan.
    fn remove_blocks(&mut self, entry: usize, goes: impl Fn(usize, &PlannedBlock<'_>) -> bool) {
        let range = &mut self.entries[entry].blocks;
        let mut end = range.start;
        for at in range.clone() {
            if !goes(at, &self.blocks[at]) {
                self.blocks.swap(end, at);
                end += 1;
            }
        }
        range.end = end;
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

    fn report(&mut self, kind: RepairKind, message_id: &Text, detail: impl Into<Text>) {
        self.repairs.push(Repair::new(kind, message_id, detail));
    }
}

fn has_block(turn: &Turn) -> bool {
    turn.content.passages().any(|text| text.segments().iter().any(|segment| segment.block > 0))
}
