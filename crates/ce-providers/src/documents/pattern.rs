//! Searching for a JavaScript pattern in bounded time.

use std::cell::RefCell;
use std::collections::HashMap;

use super::translate::{Engine, stand_in, translate};

/// The memory that one compiled pattern may take.
const SIZE_LIMIT: usize = 1 << 20;
const BACKTRACK_LIMIT: usize = 2_000_000;
/// The time of a pattern that rereads text grows with the square of its limit.
const REREADING_LIMIT: usize = 20_000;
const CACHED_PATTERNS: usize = 64;
const LONGEST_CACHED: usize = 4096;

thread_local! {
    /// Compiling takes longer than a whole build, and an agent's patterns rarely change.
    static COMPILED: RefCell<HashMap<String, Option<Pattern>>> = RefCell::default();
}

/// Text as JavaScript sees it: one character for each UTF-16 unit.
pub(super) struct Haystack(String);

impl Haystack {
    pub(super) fn new(text: &str) -> Self {
        Self(text.encode_utf16().map(stand_in).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

/// Whether `source`, ignoring case, matches somewhere, unless it is invalid or passes a limit. An
/// empty pattern does not, and nothing matches in an empty haystack.
pub(super) fn is_found(source: &str, Haystack(text): &Haystack) -> Option<bool> {
    if source.is_empty() || text.is_empty() {
        return Some(false);
    }
    let search = |pattern: &Option<Pattern>| pattern.as_ref()?.is_match(text);
    if source.len() > LONGEST_CACHED {
        return search(&Pattern::compile(source));
    }
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(pattern) = compiled.get(source) {
            return search(pattern);
        }
        if compiled.len() == CACHED_PATTERNS {
            compiled.clear();
        }
        search(compiled.entry(source.to_owned()).or_insert(Pattern::compile(source)))
    })
}

enum Pattern {
    Linear(regex::Regex),
    Backtracking(fancy_regex::Regex),
}

impl Pattern {
    fn compile(source: &str) -> Option<Self> {
        let plain = translate(source, Engine::Linear)?;
        if !(plain.looks_around || plain.rereads) {
            let mut builder = regex::RegexBuilder::new(&plain.pattern);
            let built = builder.case_insensitive(true).size_limit(SIZE_LIMIT).build();
            return built.ok().map(Self::Linear);
        }
        let limit = if plain.rereads { REREADING_LIMIT } else { BACKTRACK_LIMIT };
        let tolled = translate(source, Engine::Backtracking)?;
        let mut builder = fancy_regex::RegexBuilder::new(&tolled.pattern);
        builder.case_insensitive(true).delegate_size_limit(SIZE_LIMIT).backtrack_limit(limit);
        builder.build().ok().map(Self::Backtracking)
    }

    fn is_match(&self, text: &str) -> Option<bool> {
        match self {
            Self::Linear(regex) => Some(regex.is_match(text)),
            Self::Backtracking(regex) => regex.is_match(text).ok(),
        }
    }
}
