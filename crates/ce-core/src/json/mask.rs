//! Hiding the commonest escapes from the parser.
//!
//! A parser stops at every escape, and prose, code and tool output have one every few dozen bytes:
//! that was a third of a build. Text is kept as it is spelt, so only the offsets of its ends matter.
//! The parser therefore reads a copy of the same length in which `\n` and `\"` are ordinary
//! characters, and what it finds is taken from the original. It still checks all else.

/// Above this, the copy's memory matters more than the time.
const MAX_BYTES: usize = 32 << 20;

const SAMPLES: usize = 8;
const SAMPLE_BYTES: usize = 256;

/// The masked copy, unless there are too few escapes to pay for it, as among inline images.
pub(super) fn masked(json: &str) -> Option<Vec<u8>> {
    let bytes = json.as_bytes();
    if !(SAMPLE_BYTES..=MAX_BYTES).contains(&bytes.len()) {
        return None;
    }
    let has_escape =
        |part: &&[u8]| memchr::memchr(b'\\', &part[..part.len().min(SAMPLE_BYTES)]).is_some();
    bytes.chunks(bytes.len() / SAMPLES).filter(has_escape).nth(1).map(|_| mask(bytes))
}

/// A backslash that follows no other one must start an escape, so no state is needed and the loop
/// is vectorised. Adding two makes a backslash `^` and a quote `$`, which are as wrong outside a
/// string as the escapes were.
#[expect(clippy::needless_bitwise_bool, reason = "branches would prevent vectorising")]
fn mask(bytes: &[u8]) -> Vec<u8> {
    let mut masked = Vec::with_capacity(crate::recurring_capacity(bytes.len()));
    masked.extend_from_slice(&bytes[..2]);
    let windows = bytes.iter().zip(&bytes[1..]).zip(&bytes[2..]).zip(&bytes[3..]);
    masked.extend(windows.map(|(((&earlier, &previous), &byte), &next)| {
        let starts = (byte == b'\\') & (previous != b'\\') & ((next == b'n') | (next == b'"'));
        let ends = (byte == b'"') & (previous == b'\\') & (earlier != b'\\');
        byte.wrapping_add(2 * u8::from(starts | ends))
    }));
    masked.extend(bytes.last());
    masked
}

#[test]
fn only_escapes_that_are_certain_are_masked() {
    let masked = mask(br#"{"a":"\n \" \\n \\\" \t \\"}"#);
    assert_eq!(String::from_utf8(masked).unwrap(), r#"{"a":"^n ^$ \\n \\\" \t \\"}"#);
}
