//! When a document is loaded.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::HashSet;

use ce_core::json::or_default;
use ce_core::{Date, Json, Message, Text};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::pattern::{self, Haystack};
use super::{Document, keywords};

const DEFAULT_PRIORITY: f64 = 999.0;

/// When a document is loaded, in what order and how much of it.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct LoadRules {
    /// `by-keywords`, `by-regexp` or `by-time-range`. Any other means always.
    pub rule: Text,
    /// Words to find in the last user message, in any case.
    #[serde(deserialize_with = "or_default")]
    pub keywords: Vec<Text>,
    /// `any` (the default) or `all`.
    pub keyword_match_mode: Text,
    /// A JavaScript pattern to find in the last user message, in any case.
    pub regexp: Text,
    /// When the document applies.
    #[serde(deserialize_with = "or_default")]
    pub time_range: TimeRange,
    /// Lower comes first. Default 999.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub priority: Option<f64>,
    /// If positive, the most words that are sent.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub max_tokens: Option<f64>,
}

/// A span of time, ends included. A missing end is open.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TimeRange {
    /// The start.
    #[serde(deserialize_with = "bound")]
    pub from: Option<Date>,
    /// The end.
    #[serde(deserialize_with = "bound")]
    pub to: Option<Date>,
}

/// A form saves a date that was left out as `""`, which is missing and not unreadable.
fn bound<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let given = Option::<Json>::deserialize(deserializer)?.filter(|json| json.as_str() != "\"\"");
    given.map(|json| json.parse()).transpose().map_err(de::Error::custom)
}

enum Condition {
    Keywords,
    Pattern,
    Time,
}

impl LoadRules {
    fn condition(&self) -> Option<Condition> {
        match self.rule.as_str() {
            "by-keywords" => Some(Condition::Keywords),
            "by-regexp" => Some(Condition::Pattern),
            "by-time-range" => Some(Condition::Time),
            _ => None,
        }
    }

    pub(super) fn is_conditional(&self) -> bool {
        self.condition().is_some()
    }

    pub(super) fn priority(&self) -> f64 {
        // Adding zero makes -0 equal to 0 in a total order.
        self.priority.unwrap_or(DEFAULT_PRIORITY) + 0.0
    }

    /// Whether the rule holds, or why it cannot be judged.
    pub(super) fn matches(&self, occasion: &Occasion<'_>) -> Result<bool, &'static str> {
        match self.condition() {
            None => Ok(true),
            Some(Condition::Keywords) => Ok(self.has_keywords(occasion.found_keywords())),
            Some(Condition::Pattern) => {
                occasion.has_pattern(&self.regexp).ok_or("its pattern is invalid or too costly")
            }
            Some(Condition::Time) => {
                self.time_range.contains(occasion.now).ok_or("its time range cannot be read")
            }
        }
    }

    fn lower_case_keywords(&self) -> impl Iterator<Item = String> {
        self.keywords.iter().filter_map(|keyword| Some(keyword.non_empty()?.to_lowercase()))
    }

    fn has_keywords(&self, in_query: &HashSet<String>) -> bool {
        let mut found =
            self.lower_case_keywords().map(|keyword| in_query.contains(&keyword)).peekable();
        if self.keyword_match_mode == "all" {
            found.peek().is_some() && found.all(|found| found)
        } else {
            found.any(|found| found)
        }
    }
}

impl TimeRange {
    fn contains(&self, now: DateTime<Utc>) -> Option<bool> {
        let read = |end: Option<Date>| end.map_or(Some(now), Date::instant);
        Some((read(self.from)?..=read(self.to)?).contains(&now))
    }
}

/// How much text the patterns of one position may search in all, beyond a few passes over the
/// query.
const PATTERN_BYTES: usize = 64 << 20;
const PATTERN_PASSES: usize = 16;

/// What the rules of some documents are judged against. The query is only read if a rule needs it.
pub(super) struct Occasion<'a> {
    documents: &'a [&'a Document],
    messages: &'a [Message],
    now: DateTime<Utc>,
    found_keywords: OnceCell<HashSet<String>>,
    haystack: OnceCell<Haystack>,
    patterns_tried: Cell<usize>,
    patterns_skipped: Cell<usize>,
}

impl<'a> Occasion<'a> {
    pub(super) fn new(
        documents: &'a [&'a Document],
        messages: &'a [Message],
        now: DateTime<Utc>,
    ) -> Self {
        let (found_keywords, haystack, patterns_tried, patterns_skipped) = Default::default();
        Self {
            documents,
            messages,
            now,
            found_keywords,
            haystack,
            patterns_tried,
            patterns_skipped,
        }
    }

    /// How many patterns were not tried, because so many over so long a query take quadratic time.
    pub(super) fn patterns_skipped(&self) -> usize {
        self.patterns_skipped.get()
    }

    fn query(&self) -> Cow<'a, str> {
        let last = self.messages.iter().rfind(|message| message.is_from_user());
        last.map(|message| message.content.text()).unwrap_or_default()
    }

    fn found_keywords(&self) -> &HashSet<String> {
        self.found_keywords.get_or_init(|| {
            let wanted = self
                .documents
                .iter()
                .flat_map(|document| document.load_rules.lower_case_keywords());
            keywords::found_in(&self.query().to_lowercase(), wanted.collect())
        })
    }

    fn has_pattern(&self, source: &str) -> Option<bool> {
        let haystack = self.haystack.get_or_init(|| Haystack::new(&self.query()));
        let is_allowed =
            self.patterns_tried.get() < PATTERN_PASSES + PATTERN_BYTES / haystack.len().max(1);
        let counter = if is_allowed { &self.patterns_tried } else { &self.patterns_skipped };
        counter.update(|count| count + 1);
        if is_allowed { pattern::is_found(source, haystack) } else { Some(false) }
    }
}
