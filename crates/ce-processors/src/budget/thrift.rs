//! Giving old forms before the window is full, when that pays.
//!
//! Leaving old steps whole costs a little on every call, and shortening them rewrites the cache once.
//! So the *edge* before which steps are old moves when the first has added up to the second.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cuts::OLD_FORMS;
use super::groups::Standing;
use super::ledger::Shortened;
use super::walk::Walk;

/// How many of the newest steps stay whole.
const FRESH_STEPS: usize = 5;
/// Keeps the search for them short in a history of only questions.
const LOOK_BACK: usize = 64;
/// Hundredths of the plain price: for a token read from the cache, and what writing it costs more.
const READ: usize = 10;
const REWRITE: usize = 115;

/// Whether old steps are shortened before the window is full: `false`, `true` or `"lean"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Value", into = "Value")]
#[non_exhaustive]
pub enum Thrift {
    /// Only the limit causes cuts.
    #[default]
    Off,
    /// Old steps get their old forms when that pays.
    On,
    /// Their arguments are clipped too.
    Lean,
}

impl From<Thrift> for Value {
    fn from(thrift: Thrift) -> Self {
        if thrift == Thrift::Lean { "lean".into() } else { (thrift == Thrift::On).into() }
    }
}

impl TryFrom<Value> for Thrift {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let spelt =
            [Self::Off, Self::On, Self::Lean].into_iter().find(|&it| Value::from(it) == value);
        spelt.ok_or(r#"expected true, false or "lean""#)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Thrift {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Thrift".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"enum": [false, true, "lean"]})
    }
}

/// What leaving the steps after the edge whole has cost.
#[derive(Default)]
pub(super) struct Rent {
    /// In hundredths of a token.
    paid: usize,
    /// The old forms that moving the edge would give, and what they would save.
    forms: Vec<(usize, Shortened)>,
    saving: usize,
    /// The cached tokens from the first of those on.
    cached: usize,
    /// How many groups of the past the forms are for.
    reach: usize,
    /// Where the edge was before this call moved it.
    moved_from: Option<usize>,
}

impl Walk<'_> {
    /// Called after each group, with its size and whether the model is called next.
    pub(super) fn be_thrifty(&mut self, is_call: bool, tokens: usize) {
        if self.ledger.fitting.budget.thrift == Thrift::Off {
            return;
        }
        if is_call {
            self.prepare_forms(tokens);
            let rent = &mut self.rent;
            (rent.moved_from, rent.paid) = (None, rent.paid + READ * rent.saving);
            if rent.saving > 0 && rent.paid >= REWRITE * rent.cached.saturating_sub(rent.saving) {
                self.move_edge();
            }
        }
        self.rent.cached += if self.rent.forms.is_empty() { 0 } else { tokens };
    }

    fn prepare_forms(&mut self, uncached: usize) {
        let steps = self
            .past
            .iter()
            .enumerate()
            .rev()
            .take(LOOK_BACK)
            .filter(|(_, group)| group.is_reply());
        let fresh = FRESH_STEPS - usize::from(self.newest.is_some());
        let end = steps.map(|(index, _)| index + 1).nth(fresh).unwrap_or(0);
        for index in self.rent.reach.max(self.progress[OLD_FORMS])..end {
            let group = self.past[index].clone();
            // A copy before the edge would take more of the cache with it than it saves.
            let is_behind =
                group.standing == Standing::Superseded && Some(group.range.start) < self.edge();
            let forms = if group.standing == Standing::Fixed || is_behind {
                Vec::new()
            } else {
                self.old_forms(&group)
            };
            if let Some(&(first, _)) = forms.first().filter(|_| self.rent.forms.is_empty()) {
                let reached = self.newest.iter().chain(&self.question).map(|it| it.range.end).max();
                self.rent.cached =
                    self.ledger.tokens(first..reached.unwrap_or(first)).saturating_sub(uncached);
            }
            self.rent.saving +=
                forms.iter().map(|(at, form)| self.ledger.saving(*at, form)).sum::<usize>();
            self.rent.forms.extend(forms);
            self.rent.reach = index + 1;
        }
    }

    pub(super) fn move_edge(&mut self) {
        let moved_from = self.edge();
        let Rent { forms, reach, .. } =
            std::mem::replace(&mut self.rent, Rent { moved_from, ..Rent::default() });
        self.ledger.cut = "thrift";
        for (at, form) in forms {
            self.ledger.accept(at, form);
        }
        self.progress[OLD_FORMS] = self.progress[OLD_FORMS].max(reach);
    }

    /// The first message of the last old step.
    fn edge(&self) -> Option<usize> {
        let old = self.past[..self.progress[OLD_FORMS]]
            .iter()
            .rev()
            .take(LOOK_BACK)
            .find(|it| it.is_reply());
        old.map(|group| group.range.start).filter(|&at| !self.ledger.is_dropped(at))
    }

    /// Where cache markers go: at the edge, and where the cache has it if it has just moved.
    pub(super) fn edges(&self) -> [Option<usize>; 2] {
        let is_on = self.ledger.fitting.budget.thrift != Thrift::Off;
        [self.rent.moved_from, self.edge()].map(|edge| edge.filter(|_| is_on))
    }
}
