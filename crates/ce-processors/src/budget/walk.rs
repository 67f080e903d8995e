//! Choosing when to cut, with no stored state.
//!
//! The walk replays the conversation from its start, and cuts wherever the running total crosses
//! the limit. The next call replays the same history and so makes the same cuts.

use std::ops::Range;

use ce_core::{Message, Passage, Place, Role, Text};
use foldhash::{HashMap, HashSet};

use super::OverBudget;
use super::calls::Calls;
use super::correction::Correction;
use super::cut_kind::{Cut, Progress};
use super::form::is_result;
use super::groups::{Group, Standing};
use super::ledger::{Clip, Ledger};
use super::rent::Rent;
use super::stubs::Shown;

pub(super) struct Walk<'a> {
    pub(super) ledger: Ledger<'a>,
    pub(super) keep_tools: HashSet<&'a str>,
    /// The size past which one message is clipped.
    pub(super) largest: usize,
    /// The tokens of what the walk has not reached.
    ahead: usize,
    /// Those of them in the question's wrapper.
    pub(super) late: usize,
    /// The tokens so far of system text, tools and pins.
    pub(super) fixed: usize,
    /// Injected data and the opening, so far.
    pub(super) staying: Vec<usize>,
    pub(super) question: Option<Group>,
    /// What has come since the model was last called, unless that is the question.
    pub(super) newest: Option<Group>,
    /// The groups that cuts may reach, oldest first. A question comes after the rest of its turn.
    pub(super) past: Vec<Group>,
    pub(super) progress: Progress,
    pub(super) shown: Shown,
    pub(super) rent: Rent,
    pub(super) calls: Calls,
    /// For each block, the message that has its newest copy so far.
    copies: HashMap<u32, usize>,
    correction: Correction,
}

impl<'a> Walk<'a> {
    pub(super) fn new(ledger: Ledger<'a>) -> Self {
        let (budget, limit) = (ledger.setup.budget, ledger.setup.limit);
        Self {
            keep_tools: budget.keep_tools.iter().map(Text::as_str).collect(),
            largest: budget.max_tool_result_tokens.unwrap_or(limit / 4),
            ahead: ledger.total() - ledger.base,
            late: 0,
            fixed: ledger.base,
            staying: Vec::new(),
            question: None,
            newest: None,
            past: Vec::new(),
            progress: Progress::default(),
            shown: Shown::default(),
            rent: Rent::default(),
            calls: Calls::default(),
            copies: HashMap::default(),
            correction: Correction::default(),
            ledger,
        }
    }

    pub(super) fn replay(&mut self, groups: &[Group]) -> Result<(), OverBudget> {
        let last_question = groups.iter().rfind(|group| group.is_question).map(|it| it.range.start);
        for group in groups {
            if self.ledger.messages[group.range.start].role == Role::Assistant {
                self.calls.add_reply(group.range.start, self.limit().saturating_sub(self.size()));
            }
            self.ahead -= self.ledger.tokens(group.range.clone());
            if let Some(at) = last_question.filter(|&at| at == group.range.start) {
                self.late = self.late_tokens(at);
                self.ahead += self.late;
            }
            self.reach(group.clone());
        }
        self.ahead -= self.late;
        self.correction.since += std::mem::take(&mut self.late);
        self.cut_if_over(true);
        if self.uncuttable() <= self.limit() {
            self.cut_what_stays();
        }
        if self.size() > self.limit() { Err(self.over_budget(groups)) } else { Ok(()) }
    }

    /// A small wrapper that changes from call to call counts last, so that it moves no earlier cut.
    fn late_tokens(&self, question: usize) -> usize {
        let mut segments =
            self.ledger.messages[question].content.passages().flat_map(Passage::segments);
        let tokens = segments.any(|it| it.volatile).then(|| self.ledger.wrapper_tokens(question));
        tokens.filter(|&tokens| tokens <= self.ledger.setup.limit / 4).unwrap_or(0)
    }

    fn reach(&mut self, group: Group) {
        let (range, standing) = (group.range.clone(), group.standing);
        let messages = self.ledger.messages;
        let size = messages[range.start].notes().and_then(|notes| notes.size.as_ref());
        let size = size.filter(|size| size.model == *self.ledger.setup.model);
        self.correction = size.and_then(Correction::new).unwrap_or(self.correction);

        for at in
            range.clone().filter(|&at| standing != Standing::Fixed && is_result(&messages[at]))
        {
            self.ledger.clip(Cut::LongResults, at, Clip::Text, self.largest);
        }
        let tokens = self.ledger.tokens(range.clone());
        self.correction.since += tokens;
        let is_call = group.is_question || is_result(&messages[range.end - 1]);
        if group.is_question {
            self.past.extend(self.newest.take());
            let asked = self.question.replace(group);
            self.staying.extend(
                asked.iter().filter(|it| it.standing == Standing::Opening).map(|it| it.range.start),
            );
            self.past.extend(asked);
        } else if standing == Standing::Injected {
            self.supersede(range.start);
            self.staying.extend(range);
        } else if standing == Standing::Opening {
            self.staying.extend(range);
            self.past.push(group);
        } else if messages[range.start].role != Role::System {
            self.past.extend(self.newest.replace(group));
        }
        self.fixed += if standing == Standing::Fixed { tokens } else { 0 };
        self.be_thrifty(is_call, tokens);
        self.cut_if_over(standing == Standing::Injected);
    }

    /// Lets cuts reach the messages of which this one supersedes the last block.
    fn supersede(&mut self, at: usize) {
        let messages = self.ledger.messages;
        let blocks = |at: usize| {
            let segments = messages[at].content.passages().flat_map(Passage::segments);
            segments.map(|segment| segment.block).filter(|&block| block > 0)
        };
        let mut older: Vec<_> =
            blocks(at).filter_map(|block| self.copies.insert(block, at)).collect();
        older.sort_unstable();
        older.dedup();
        older.retain(|&old| blocks(old).all(|block| self.copies.get(&block) != Some(&old)));
        self.staying.retain(|at| older.binary_search(at).is_err());
        let group =
            |at| Group { range: at..at + 1, standing: Standing::Superseded, is_question: false };
        self.past.extend(older.into_iter().map(group));
    }

    /// The size that the prompt had when the conversation was at this point.
    pub(super) fn size(&self) -> usize {
        self.ledger.total().saturating_sub(self.ahead)
    }

    pub(super) fn corrected(&self, size: usize) -> usize {
        self.correction.apply(size)
    }

    /// The limit by our own count. However wrong a stored bill is, a short question still goes out.
    pub(super) fn limit(&self) -> usize {
        let limit = self.ledger.setup.limit;
        self.correction.allowed(limit).max(limit.min(self.fixed + limit / 20))
    }

    /// The messages of a group that is not pinned.
    pub(super) fn loose(group: Option<&Group>) -> Range<usize> {
        group.filter(|it| it.standing != Standing::Fixed).map_or(0..0, |it| it.range.clone())
    }

    /// The size of the system text, the tools, the pins and the question's own words.
    pub(super) fn uncuttable(&self) -> usize {
        let own =
            |at| self.ledger.tokens(at..at + 1).saturating_sub(self.ledger.wrapper_tokens(at));
        self.fixed + Self::loose(self.question.as_ref()).map(own).sum::<usize>()
    }

    fn over_budget(&self, groups: &[Group]) -> OverBudget {
        let (messages, tools) = (self.ledger.messages, self.ledger.tools);
        let fixed = groups.iter().filter(|it| it.standing == Standing::Fixed);
        let parts =
            fixed.flat_map(|it| it.range.clone()).chain(Self::loose(self.question.as_ref()));
        let largest = parts.map(|at| (self.ledger.tokens(at..at + 1), at)).max();
        let (largest, largest_tokens) = match largest.filter(|&(tokens, _)| tokens >= tools) {
            Some((tokens, at)) => (describe(&messages[at]), tokens),
            None => ("the tool definitions".to_owned(), tools),
        };
        let tokens = self.uncuttable().max(self.correction.apply(self.uncuttable()));
        OverBudget { limit: self.ledger.setup.limit, tokens, largest, largest_tokens }
    }
}

fn describe(message: &Message) -> String {
    let role = message.role.as_str();
    match (message.trace.index, message.id.non_empty()) {
        (Some(index), Some(id)) => format!("the {role} message {id:?} at messages[{index}]"),
        (Some(index), None) => format!("the {role} message at messages[{index}]"),
        (None, _) if message.trace.place == Place::Preamble => format!("the {role} message"),
        (None, _) => format!("the injected {role} message that {} began", message.trace.origin),
    }
}
