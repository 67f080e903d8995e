//! Replacing the placeholders of one text.

use std::ops::Range;

use ce_core::Text;
use foldhash::HashMap;

use super::clocks::Clocks;
use super::{DEFAULT_DEPTH, Variables};

/// The most text that variables may add to one request: 16 MiB.
pub const MAX_ADDED_BYTES: usize = 16 << 20;

/// Variables or the input template would add more than [`MAX_ADDED_BYTES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("variables add more text than the limit of {} MiB", MAX_ADDED_BYTES >> 20)]
pub struct TooMuchText;

/// The text added so far.
#[derive(Default)]
pub(crate) struct Growth(usize);

impl Growth {
    pub(crate) fn add(&mut self, bytes: usize) -> Result<(), TooMuchText> {
        self.0 = self.0.saturating_add(bytes);
        if self.0 > MAX_ADDED_BYTES { Err(TooMuchText) } else { Ok(()) }
    }
}

/// Each placeholder, from `{{` to the next `}}`, with its trimmed name.
pub(crate) fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let pair_after = |from: usize, brace: u8| {
        let rest = &text.as_bytes()[from..];
        memchr::memchr_iter(brace, rest)
            .find(|&at| rest.get(at + 1) == Some(&brace))
            .map(|at| from + at)
    };
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = pair_after(from, b'{')?;
        let end = pair_after(start + 2, b'}')?;
        from = end + 2;
        Some((start..from, text[start + 2..end].trim()))
    })
}

/// Fills a template from `variables`. A variable that fails is empty, and an unknown one stays.
pub fn render_template(template: &str, variables: &Variables) -> Result<String, TooMuchText> {
    let mut expander = Expander::new(variables, DEFAULT_DEPTH);
    expander.failed_are_empty = true;
    Ok(expander.expand(&Text::new(template))?.as_deref().unwrap_or(template).to_owned())
}

pub(super) struct Expander<'a> {
    variables: &'a Variables,
    depth: usize,
    failed_are_empty: bool,
    /// Whether values go into an element's escaped text.
    pub(super) escapes: bool,
    /// Every name met so far, so that a generator runs once.
    values: HashMap<String, Option<Result<Text, String>>>,
    growth: Growth,
    pub(super) clocks: Option<Clocks>,
    /// Unknown names, in order of first appearance.
    pub(super) unknown: Vec<String>,
    /// The name and error of each failed placeholder, until the caller takes them.
    pub(super) failures: Vec<(String, String)>,
}

impl<'a> Expander<'a> {
    pub(super) fn new(variables: &'a Variables, depth: usize) -> Self {
        Self {
            variables,
            depth,
            failed_are_empty: false,
            escapes: false,
            values: HashMap::default(),
            growth: Growth::default(),
            clocks: None,
            unknown: Vec::new(),
            failures: Vec::new(),
        }
    }

    /// The text with its placeholders filled, if any was.
    pub(super) fn expand(&mut self, text: &Text) -> Result<Option<Text>, TooMuchText> {
        let mut expanded: Option<Text> = None;
        for _ in 0..self.depth {
            match self.pass(expanded.as_ref().unwrap_or(text))? {
                Some(next) => expanded = Some(next),
                None => break,
            }
        }
        Ok(expanded)
    }

    fn pass(&mut self, text: &Text) -> Result<Option<Text>, TooMuchText> {
        text.replace_runs(
            |text| placeholders(text).next().map(|(range, _)| range),
            |placeholder| {
                let value = self.value(placeholder[2..placeholder.len() - 2].trim());
                let Some(value) = value.filter(|value| value != placeholder) else {
                    return Ok(None);
                };
                self.growth.add(value.len().saturating_sub(placeholder.len()))?;
                Ok(Some(value))
            },
        )
    }

    fn value(&mut self, name: &str) -> Option<Text> {
        if !self.values.contains_key(name) {
            let value = self.variables.evaluate(name);
            if value.is_none() {
                self.unknown.push(name.to_owned());
            }
            let mut is_held = |it: &Result<Text, String>| {
                self.clocks
                    .as_mut()
                    .zip(it.as_ref().ok())
                    .is_some_and(|(all, it)| all.holds_back(name, it))
            };
            self.values.insert(name.to_owned(), value.filter(|value| !is_held(value)));
        }
        match self.values.get(name)?.as_ref()? {
            Ok(value) if self.escapes => Some(ce_slots::escape(value)),
            Ok(value) => Some(value.clone()),
            Err(_) if self.failed_are_empty => Some(Text::EMPTY),
            Err(error) => {
                if !self.failures.iter().any(|(failed, _)| failed == name) {
                    self.failures.push((name.to_owned(), error.clone()));
                }
                None
            }
        }
    }
}
