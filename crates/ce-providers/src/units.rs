//! Lengths in UTF-16 code units, which is how stored counts and limits are given.

pub(crate) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The longest start of `text` that has at most `limit` units and splits no character.
pub(crate) fn prefix(text: &str, limit: usize) -> &str {
    let mut units = 0;
    let end = text.find(|c: char| {
        units += c.len_utf16();
        units > limit
    });
    &text[..end.unwrap_or(text.len())]
}
