//! Counting for a model whose vocabulary is not at hand.

use crate::{Counter, Encoding};

/// `o200k_base`, and more for the kinds of text that other vocabularies split finer. A model's
/// margin comes on top.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StandIn {
    /// For Claude, which groups digits as OpenAI does.
    Claude,
    /// For a large vocabulary with a token for each digit, such as Gemini's.
    Large,
    /// For any other, which may also spell most scripts byte by byte.
    Small,
}

impl StandIn {
    /// Hundredths of a token for a digit inside a group of three, for a capital after another, and
    /// for each byte of a character after its first.
    fn surcharges(self) -> [usize; 3] {
        match self {
            Self::Claude => [0, 10, 15],
            Self::Large => [100, 0, 0],
            Self::Small => [100, 15, 60],
        }
    }
}

impl Counter for StandIn {
    fn count(&self, text: &str) -> usize {
        let [digit, capital, continuation] = self.surcharges();
        let (mut hundredths, mut digits, mut previous) = (0, 0, 0);
        for byte in text.bytes() {
            digits = if byte.is_ascii_digit() { digits % 3 + 1 } else { 0 };
            hundredths += match byte {
                _ if digits > 1 => digit,
                b'A'..=b'Z' if u8::is_ascii_uppercase(&previous) => capital,
                0x80..0xc0 => continuation,
                _ => 0,
            };
            previous = byte;
        }
        Encoding::O200kBase.count(text) + hundredths.div_ceil(100)
    }
}
