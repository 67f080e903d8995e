//! Deciding whether a call may run, and with what.

use ce_core::{Json, Text};
use serde_json::{Map, Value};

use super::lenient::{NOT_AN_OBJECT, first_value, is_valid};
use super::{empty_object, slip, typed};

/// How many times over arguments may have been encoded as a string.
const MAX_ENCODINGS: usize = 3;

/// The arguments of a call that may run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Arguments {
    /// The arguments, in the model's order. An integer past 64 bits is rounded to a float here.
    pub object: Map<String, Value>,
    /// The same object as text, in which every number keeps its digits.
    pub json: Json,
    /// Whether what the model wrote had to be mended.
    pub repaired: bool,
}

/// Why a call must not run. The message is meant for the model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ArgumentsError {
    /// The text ends before the arguments do.
    #[error("the arguments were cut off")]
    Truncated,
    /// The arguments are whole but unusable, for this reason.
    #[error("{0}")]
    Invalid(String),
}

/// Reads the arguments of a call that is about to run, given its tool's schema.
///
/// Arguments that are whole but misspelt are repaired: encoded twice, fenced, followed by a copy of
/// themselves, with a trailing comma or a raw control character, with required keys inside a string
/// value, or with a string for a value of another type. Empty ones are `{}`. No repair discards
/// what could be an argument, and ones that were cut off are never returned, even if they could be
/// closed: half a file must not be written. Of the schema, only the top-level `required` is
/// checked.
pub fn read_arguments(
    arguments: &str,
    parameters: Option<&Json>,
) -> Result<Arguments, ArgumentsError> {
    let written = arguments.trim();
    let json = whole_object(written, MAX_ENCODINGS)?;
    let misspelt = !(written.is_empty() || written.starts_with('{') && is_valid(written));
    let completed = slip::complete(&json, parameters).map_err(|missing| {
        let keys: Vec<String> = missing.iter().map(|key| format!("`{key}`")).collect();
        ArgumentsError::Invalid(format!("missing required {}", keys.join(", ")))
    })?;
    let typed =
        parameters.and_then(|schema| typed::convert(completed.as_ref().unwrap_or(&json), schema));
    let repaired = misspelt || completed.is_some() || typed.is_some();
    let json = typed.or(completed).unwrap_or(json);
    Ok(Arguments { object: to_map(&json)?, json, repaired })
}

fn whole_object(text: &str, encodings_left: usize) -> Result<Json, ArgumentsError> {
    let text = text.trim();
    if matches!(text, "" | "null") {
        return Ok(empty_object());
    }
    let (first, rest) =
        first_value(without_opening_fence(text)).map_err(ArgumentsError::Invalid)?;
    if first.cut_off {
        return Err(ArgumentsError::Truncated);
    }
    let object = if first.json.is_object() {
        first.json
    } else if encodings_left > 0
        && let Ok(encoded) = first.json.parse::<Text>()
    {
        whole_object(&encoded, encodings_left - 1)?
    } else {
        return Err(ArgumentsError::Invalid(NOT_AN_OBJECT.to_owned()));
    };
    only_copies_follow(&object, rest)?;
    Ok(object)
}

/// The closing fence needs no care: it is junk after the value.
fn without_opening_fence(text: &str) -> &str {
    if !text.starts_with(['`', '~']) {
        return text;
    }
    text.trim_start_matches(['`', '~', ' ']).trim_start_matches(char::is_alphanumeric)
}

/// Anything else may be arguments that an early brace cut off, or the object that the model meant.
fn only_copies_follow(object: &Json, rest: &str) -> Result<(), ArgumentsError> {
    let (mut rest, mut first) = (without_junk(rest), None);
    while !rest.is_empty() {
        let stray = || ArgumentsError::Invalid("the object closes before the text ends".to_owned());
        let (next, after) =
            first_value(rest).ok().filter(|_| rest.starts_with('{')).ok_or_else(stray)?;
        if next.cut_off {
            return Err(ArgumentsError::Truncated);
        }
        if to_map(&next.json) != *first.get_or_insert_with(|| to_map(object)) {
            return Err(ArgumentsError::Invalid("two different objects; send one".to_owned()));
        }
        rest = without_junk(after);
    }
    Ok(())
}

/// Skips what can hold no argument: closing brackets, fences, and a template's closing tokens.
fn without_junk(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || "}],;`~".contains(c));
        let token = text.strip_prefix("</").or_else(|| text.strip_prefix("<|"));
        let after = token
            .map(|it| it.trim_start_matches(|c: char| c.is_alphanumeric() || "_-|".contains(c)));
        match after.and_then(|after| after.strip_prefix('>')) {
            Some(after) => text = after,
            None => return text,
        }
    }
}

fn to_map(object: &Json) -> Result<Map<String, Value>, ArgumentsError> {
    serde_json::from_str(object.as_str())
        .map_err(|error| ArgumentsError::Invalid(error.to_string()))
}
