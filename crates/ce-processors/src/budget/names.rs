//! The paths and identifiers in a text: what an agent is likely to need again, letter for letter.

use std::ops::RangeInclusive;

const BYTES: RangeInclusive<usize> = 4..=160;

/// The most useful kind is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    Path,
    Identifier,
    Number,
}

/// Each name in the text, in order, repeats included.
pub(super) fn names(text: &str) -> impl Iterator<Item = (Name, &str)> {
    let is_between = |c: char| !(c.is_alphanumeric() || "_./-@".contains(c));
    let words = text.split(is_between).map(|word| word.trim_end_matches(['.', '/', '-', '@']));
    words.filter(|word| word.len() >= *BYTES.start()).flat_map(|word| {
        let is_whole = is_path(word) || is_code(word);
        let pieces = word.split(move |c: char| !(is_whole || c.is_alphanumeric() || c == '_'));
        pieces.filter(|it| BYTES.contains(&it.len())).filter_map(move |piece| match piece {
            _ if is_whole => Some((Name::Path, piece)),
            _ if piece.bytes().all(|byte| byte.is_ascii_digit()) => Some((Name::Number, piece)),
            _ => is_identifier(piece).then_some((Name::Identifier, piece)),
        })
    })
}

fn is_path(word: &str) -> bool {
    let Some((stem, end)) = word.rsplit_once('.') else { return word.matches('/').count() > 1 };
    let is_extension = (end.len() <= 3
        || ["json", "yaml", "toml", "html", "java", "xlsx", "docx"].contains(&end))
        && end.starts_with(|c: char| c.is_ascii_lowercase());
    word.contains('/') || is_extension && stem.len() > 2 && stem != "self" && stem != "this"
}

/// A booking code, a UUID or a date, which means nothing in pieces.
fn is_code(word: &str) -> bool {
    let has_digit = |piece: &str| piece.contains(|c: char| c.is_ascii_digit());
    word.is_ascii()
        && word.split_once('-').is_some_and(|(head, rest)| !head.is_empty() && has_digit(rest))
}

/// No word of prose has a digit, an underscore or a capital after a small letter.
fn is_identifier(word: &str) -> bool {
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    word.is_ascii()
        && (word.contains(|c: char| c == '_' || c.is_ascii_digit())
            || word.as_bytes().windows(2).any(is_hump))
}
