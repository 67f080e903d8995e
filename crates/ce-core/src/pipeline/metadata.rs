//! What processors record about a run.

use serde_json::Value;

use crate::Repair;
use crate::json::{WriteJson, Writer};

/// About as many as the default pipeline records.
const USUAL_FACTS: usize = 40;
const SEEN_BUCKETS: usize = 64;

/// A recorded value. Counts are the common case and need no JSON tree.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Fact {
    /// A count.
    Count(usize),
    /// Yes or no.
    Flag(bool),
    /// Named counts.
    Counts(Vec<(&'static str, usize)>),
    /// Anything else.
    Json(Box<Value>),
}

impl From<usize> for Fact {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<bool> for Fact {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<const N: usize> From<[(&'static str, usize); N]> for Fact {
    fn from(counts: [(&'static str, usize); N]) -> Self {
        Self::Counts(counts.into())
    }
}

impl From<Value> for Fact {
    fn from(value: Value) -> Self {
        Self::Json(Box::new(value))
    }
}

impl WriteJson for Fact {
    fn write_json(&self, writer: &mut Writer<'_>) {
        match self {
            Self::Count(count) => writer.value(count),
            Self::Flag(flag) => writer.value(flag),
            Self::Counts(counts) => writer.object(|writer| {
                for (key, count) in counts {
                    writer.escaped_key(key).value(count);
                }
            }),
            Self::Json(value) => writer.value(&**value),
        };
    }
}

/// Facts under any key that a processor chooses, and the repairs.
#[derive(Debug, Clone, PartialEq)]
pub struct Metadata {
    facts: Vec<(&'static str, Fact)>,
    /// Nearly every key is new, which this shows without comparing it to all the others.
    seen: [bool; SEEN_BUCKETS],
    /// All that was removed, renamed or made up, in order.
    pub repairs: Vec<Repair>,
}

impl Metadata {
    /// Records a fact, in place of an earlier one with that key.
    #[inline]
    pub fn set(&mut self, key: &'static str, fact: impl Into<Fact>) {
        *self.entry(key) = fact.into();
    }

    /// Adds to the count `name` among the named counts under `key`.
    pub fn add(&mut self, key: &'static str, name: &'static str, count: usize) {
        match self.entry(key) {
            Fact::Counts(counts) => match counts.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += count,
                None => counts.push((name, count)),
            },
            other => *other = [(name, count)].into(),
        }
    }

    /// The fact under a key.
    pub fn get(&self, key: &str) -> Option<&Fact> {
        self.iter().find(|(known, _)| *known == key).map(|(_, fact)| fact)
    }

    /// The count under a key, or with `key.name` one of its named counts.
    pub fn count(&self, path: &str) -> Option<usize> {
        let (key, name) = path.split_once('.').unwrap_or((path, ""));
        match self.get(key)? {
            Fact::Count(count) => Some(*count),
            Fact::Counts(counts) => counts.iter().find(|(known, _)| *known == name).map(|c| c.1),
            Fact::Flag(_) | Fact::Json(_) => None,
        }
    }

    /// The facts, in the order that they were first recorded.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Fact)> {
        self.facts.iter().map(|(key, fact)| (*key, fact))
    }

    #[inline]
    fn entry(&mut self, key: &'static str) -> &mut Fact {
        let hash = key
            .bytes()
            .rev()
            .step_by(5)
            .take(3)
            .fold(key.len(), |hash, b| hash * 7 + usize::from(b));
        let may_be_known = std::mem::replace(&mut self.seen[hash % SEEN_BUCKETS], true);
        let known = may_be_known.then(|| self.facts.iter().position(|(known, _)| *known == key));
        match known.flatten() {
            Some(at) => &mut self.facts[at].1,
            None => &mut self.facts.push_mut((key, Fact::Count(0))).1,
        }
    }
}

impl Default for Metadata {
    fn default() -> Self {
        let facts = Vec::with_capacity(USUAL_FACTS);
        Self { facts, seen: [false; SEEN_BUCKETS], repairs: Vec::new() }
    }
}

impl WriteJson for Metadata {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            for (key, fact) in &self.facts {
                writer.escaped_key(key).value(fact);
            }
            writer.field("repairs", &self.repairs);
        });
    }
}
