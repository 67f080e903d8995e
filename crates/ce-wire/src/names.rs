//! Names and ids in place of those that a target refuses.
//!
//! A replacement depends only on what it replaces, so it is the same on every call.

use ce_core::Text;

use crate::profile::CallRules;

const MAX_NAME: usize = 64;
const MAX_ID: usize = 40;
const SUFFIX: usize = 6;

/// The length of a made id, which is the only one that Mistral takes.
const MADE_ID: usize = 9;

const WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        byte += 1;
    }
    table
};

fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

fn is_word(text: &str, max_len: usize) -> bool {
    (1..=max_len).contains(&text.len()) && text.bytes().all(is_word_byte)
}

fn starts_like_a_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// Whether every target takes the name of a tool.
pub(crate) fn is_tool_name(name: &str) -> bool {
    is_word(name, MAX_NAME) && starts_like_a_name(name)
}

pub(crate) fn is_participant_name(name: &str) -> bool {
    is_word(name, MAX_NAME)
}

/// Whether Anthropic takes the name of an argument.
pub(crate) fn is_property_name(name: &str) -> bool {
    (1..=MAX_NAME).contains(&name.len()) && name.bytes().all(|b| is_word_byte(b) || b == b'.')
}

pub(crate) fn is_call_id(id: &str, rules: &CallRules) -> bool {
    if rules.short_ids {
        id.len() == MADE_ID && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
    } else {
        is_word(id, MAX_ID)
    }
}

/// A name that is valid for any use and still reads like `name`. Another `salt` gives another.
pub(crate) fn made_name(name: &str, salt: usize) -> Text {
    let mut made = String::with_capacity(MAX_NAME);
    if !starts_like_a_name(name) {
        made.push('_');
    }
    let readable =
        name.chars().map(|c| if u8::try_from(c).is_ok_and(is_word_byte) { c } else { '_' });
    made.extend(readable.take(MAX_NAME - 1 - SUFFIX - made.len()));
    made.truncate(made.trim_end_matches('_').len());
    made.push('_');
    made.extend(digits(name.as_bytes(), salt).take(SUFFIX));
    made.into()
}

/// A call id that every target takes. Another `salt` gives another.
pub(crate) fn made_id(seed: &[u8], salt: usize) -> Text {
    let mut id = String::with_capacity(MADE_ID);
    id.extend(digits(seed, salt).take(MADE_ID));
    id.into()
}

/// The first value that `claim` accepts. `make` is tried with salt 0, then from `taken` on, so that
/// many clashes do not all try the same salts.
pub(crate) fn first_free(
    taken: usize,
    make: impl Fn(usize) -> Text,
    mut claim: impl FnMut(&Text) -> bool,
) -> Text {
    std::iter::once(0)
        .chain(taken.max(1)..usize::MAX)
        .map(make)
        .find(|made| claim(made))
        .unwrap_or_default()
}

/// FNV-1a in base 62. Changing it would change the bytes of cached prompts.
fn digits(bytes: &[u8], salt: usize) -> impl Iterator<Item = char> {
    const ALPHABET: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let step = |hash: u64, value: u64| (hash ^ value).wrapping_mul(0x0100_0000_01b3);
    let seed = step(0xcbf2_9ce4_8422_2325, salt as u64);
    let mut hash = bytes.iter().fold(seed, |hash, &byte| step(hash, byte.into()));
    hash ^= hash >> 32;
    std::iter::repeat_with(move || {
        let digit = ALPHABET[(hash % 62) as usize];
        hash /= 62;
        digit.into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_names_are_valid_and_readable() {
        let long = "a".repeat(200);
        for (name, start) in [
            ("notes.read", "notes_read_"),
            ("3d", "_3d_"),
            ("labels[]", "labels_"),
            ("查询", "_"),
            ("", "_"),
            (&long, "aaaa"),
        ] {
            let made = made_name(name, 0);
            assert!(is_tool_name(&made) && made.starts_with(start), "{made}");
            assert_ne!(made, made_name(name, 1));
        }
    }
}
