//! Matches the words of a name against patterns: lower case, with `-` for any separator and `#`
//! for any digit.

/// Names that differ only in case and separators are one name.
pub(crate) fn fold(byte: u8) -> u8 {
    static FOLDED: [u8; 256] = {
        let (mut table, mut byte) = ([u8::MAX; 256], 0);
        while byte < u8::MAX {
            table[byte as usize] = match byte {
                b'.' | b'_' | b'@' | b' ' => b'-',
                _ => byte.to_ascii_lowercase(),
            };
            byte += 1;
        }
        table
    };
    FOLDED[usize::from(byte)]
}

pub(crate) fn word_starts(id: &str) -> impl Iterator<Item = usize> {
    let mut in_word = false;
    id.bytes().enumerate().filter_map(move |(at, byte)| {
        let was = std::mem::replace(&mut in_word, byte.is_ascii_alphanumeric());
        (in_word && !was).then_some(at)
    })
}

/// Whether the text starts with the pattern, and its last word does not go on. A number may
/// follow a letter, as in `qwen3`.
pub(crate) fn begins(text: &[u8], pattern: &str) -> bool {
    text.split_at_checked(pattern.len()).is_some_and(|(start, rest)| {
        matches(start, pattern)
            && match (pattern.as_bytes().last(), rest.first()) {
                (Some(b'-'), _) | (_, None) => true,
                (Some(b'a'..=b'z'), Some(next)) => !next.is_ascii_alphabetic(),
                (_, Some(next)) => !next.is_ascii_alphanumeric(),
            }
    })
}

/// The text without that ending, if it has it.
pub(crate) fn without<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
    matches(end.as_bytes(), ending).then_some(rest)
}

/// The two are of one length.
fn matches(text: &[u8], pattern: &str) -> bool {
    text.iter().zip(pattern.bytes()).all(|(&byte, wanted)| match wanted {
        b'#' => byte.is_ascii_digit(),
        _ => fold(byte) == wanted,
    })
}

pub(crate) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}
