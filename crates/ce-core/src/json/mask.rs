//! Hiding from the parser what slows it down.
//!
//! A parser stops at every escape, and prose, code and tool output have one every few dozen bytes:
//! that was a third of a build. Text is kept as it is spelt, so only the offsets of its ends matter.
//! The parser therefore reads an ASCII copy of the same length, in which the common escapes are
//! ordinary characters, and what it finds is taken from the original. It still checks all else.

use fearless_simd::{Level, dispatch};

use super::escape::FIRST_MASK;

/// What the parser sees for each higher byte, which leaves [`ESCAPE`] with one meaning.
const WIDE: u8 = FIRST_MASK;
/// What it sees for the backslash of an escape, and for an escaped quote or backslash.
const ESCAPE: u8 = FIRST_MASK + 1;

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
    bytes.chunks(bytes.len() / SAMPLES).filter(has_escape).nth(1)?;
    // Compiles the loop for each width of vector, and picks the widest that the processor has.
    Some(dispatch!(Level::new(), _simd => mask(bytes)))
}

/// Whether part of the copy hides an escape. The copy is in the cache, and the original may not be.
#[inline]
pub(super) fn hides_escape(masked: &str) -> bool {
    memchr::memchr(ESCAPE, masked.as_bytes()).is_some()
}

/// A backslash that follows no other one must start an escape, so no state is needed and the loop
/// is vectorised. A mask is as wrong outside a string as what it stands for.
#[inline(always)]
#[expect(clippy::inline_always, reason = "only inlined code gets the wider vectors")]
#[expect(clippy::needless_bitwise_bool, reason = "branches would prevent vectorising")]
fn mask(bytes: &[u8]) -> Vec<u8> {
    let is_syntax = |byte| (byte == b'"') | (byte == b'\\');
    let is_space = |byte| (byte == b'n') | (byte == b'r') | (byte == b't');
    let mut masked = Vec::with_capacity(crate::internal::recurring_capacity(bytes.len()));
    masked.extend_from_slice(&bytes[..2]);
    let windows = bytes.iter().zip(&bytes[1..]).zip(&bytes[2..]).zip(&bytes[3..]);
    masked.extend(windows.map(|(((&earlier, &previous), &byte), &next)| {
        let starts = (byte == b'\\') & (previous != b'\\') & (is_syntax(next) | is_space(next));
        let ends = is_syntax(byte) & (previous == b'\\') & (earlier != b'\\');
        byte.min(WIDE) | (u8::from(starts | ends) * ESCAPE)
    }));
    masked.extend(bytes.last());
    masked
}

#[test]
fn only_escapes_that_are_certain_are_masked() {
    let masked = mask(r#"{"a":"\n \" \\n \\\" \t \q \u0041 é \\"}"#.as_bytes());
    assert_eq!(
        String::from_utf8(masked).unwrap().replace(char::from(ESCAPE), "_"),
        r#"{"a":"_n __ __n __\" _t \q \u0041 ~~ __"}"#
    );
}
