//! Reading JSON that is cut off or slightly misspelt.

use std::fmt::Write;

use ce_core::Json;
use ce_core::json::{self, MAX_DEPTH};
use serde::de::IgnoredAny;

/// A value that was read leniently.
#[derive(Debug, Clone, PartialEq)]
pub struct Recovered {
    /// The value. Its keys keep their order, and its numbers their digits.
    pub json: Json,
    /// Whether the text ended before the value did.
    pub cut_off: bool,
}

/// Reads strict JSON, or else recovers the object, array or string that `text` starts with.
///
/// Recovery closes what is open, drops trailing commas and whatever follows the value, and accepts
/// raw control characters in strings. Nothing is read past 128 levels of nesting.
pub fn parse_lenient(text: &str) -> Option<Recovered> {
    if is_valid(text) {
        return Some(Recovered { json: json::from_str(text).ok()?, cut_off: false });
    }
    first_value(text).ok().map(|(recovered, _)| recovered)
}

/// Whether `text` is strict JSON within the nesting limit.
pub(super) fn is_valid(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok() && !nests_too_deep(text.as_bytes())
}

/// `json` must be valid. Strings, which are most of it, are skipped rather than walked.
fn nests_too_deep(json: &[u8]) -> bool {
    if json.len() <= 2 * MAX_DEPTH {
        return false;
    }
    let (mut depth, mut at) = (0, 0);
    while let Some(byte) = json.get(at) {
        at += 1;
        match byte {
            b'{' | b'[' if depth == MAX_DEPTH => return true,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let is_unescaped = |&quote: &usize| {
                    json[..at + quote].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 0
                };
                at += memchr::memchr_iter(b'"', &json[at..]).find(is_unescaped).unwrap_or(0) + 1;
            }
            _ => {}
        }
    }
    false
}

/// The object, array or string that `text` starts with, and what follows it; or why there is none.
pub(super) fn first_value(text: &str) -> Result<(Recovered, &str), String> {
    let (mut spelling, ending) = tidy(text.trim_start())?;
    if matches!(ending, Ending::BetweenStrings) {
        drop_unfinished_number(&mut spelling);
    }
    // The fixer takes it on trust that its input is the start of valid JSON.
    match serde_json::from_str::<IgnoredAny>(&spelling) {
        Ok(_) => {}
        Err(error) if error.is_eof() => spelling = partial_json_fixer::fix_json(&spelling),
        Err(error) => return Err(format!("not valid JSON: {error}")),
    }
    let json = json::from_str(spelling).map_err(|error| format!("not valid JSON: {error}"))?;
    Ok(match ending {
        Ending::Whole { rest } => (Recovered { json, cut_off: false }, rest),
        Ending::InString | Ending::BetweenStrings => (Recovered { json, cut_off: true }, ""),
    })
}

enum Ending<'a> {
    Whole { rest: &'a str },
    InString,
    BetweenStrings,
}

/// Copies the first value of `text`, escaping control characters and leaving out trailing commas.
fn tidy(text: &str) -> Result<(String, Ending<'_>), String> {
    if !text.starts_with(['{', '[', '"']) {
        return Err(NOT_AN_OBJECT.to_owned());
    }
    let mut tidied = String::new();
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            _ if escaped => escaped = false,
            '"' => in_string = !in_string,
            '\\' if in_string => escaped = true,
            ..' ' if in_string => {
                push_escaped(&mut tidied, character);
                continue;
            }
            _ if in_string => {}
            '{' | '[' if depth == MAX_DEPTH => {
                return Err(json::ReadError::too_deep().cause);
            }
            '{' | '[' => depth += 1,
            '}' | ']' => {
                depth -= 1;
                drop_trailing_comma(&mut tidied);
            }
            _ => {}
        }
        tidied.push(character);
        if depth == 0 && !in_string {
            return Ok((tidied, Ending::Whole { rest: characters.as_str() }));
        }
    }
    Ok((tidied, if in_string { Ending::InString } else { Ending::BetweenStrings }))
}

pub(super) const NOT_AN_OBJECT: &str = "not a JSON object";

fn push_escaped(json: &mut String, control: char) {
    match control {
        '\n' => json.push_str("\\n"),
        '\r' => json.push_str("\\r"),
        '\t' => json.push_str("\\t"),
        // Writing to a string cannot fail.
        other => _ = write!(json, "\\u{:04x}", u32::from(other)),
    }
}

fn drop_trailing_comma(json: &mut String) {
    if let Some(before) = json.trim_ascii_end().strip_suffix(',')
        && !before.trim_ascii_end().ends_with(['{', '['])
    {
        json.truncate(before.len());
    }
}

/// Turns `1.` and `1e-` into `1`. The fixer would too, in time quadratic in the number's length.
fn drop_unfinished_number(json: &mut String) {
    let unsigned = json.strip_suffix(['+', '-']).unwrap_or(json);
    let digits = unsigned.strip_suffix(['.', 'e', 'E']);
    let digits = digits.filter(|digits| digits.ends_with(|c: char| c.is_ascii_digit()));
    json.truncate(digits.unwrap_or(unsigned).len());
}
