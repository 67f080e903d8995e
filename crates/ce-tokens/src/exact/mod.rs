//! Real tokenizers, and the cutting of long text that keeps them safe.
//!
//! Their splitting patterns run out of stack on a long run of one kind of character, and merging
//! within such a run is worse than linear. So they are only ever given a bounded piece.

#[cfg(feature = "huggingface")]
pub(crate) mod huggingface;
#[cfg(feature = "tiktoken")]
pub(crate) mod tiktoken;

use std::ops::Range;

const MAX_PIECE_BYTES: usize = 32 * 1024;

/// Sums `tokenize` over pieces of `text`. Cuts fall where a word ends, which no token spans, so the
/// sum is exact unless half a piece goes by without one.
fn count_in_pieces(text: &str, tokenize: impl Fn(&str) -> Option<usize>) -> usize {
    // What cannot be tokenised counts as its bytes, so that a budget errs on the safe side.
    let count = |piece: &str| tokenize(piece).unwrap_or(piece.len());
    let (mut rest, mut tokens) = (text, 0);
    while rest.len() > MAX_PIECE_BYTES {
        let end = rest.floor_char_boundary(MAX_PIECE_BYTES);
        // Some tokenizers add a space at the start of their input. Starting the next piece with
        // this one's last character, and subtracting that alone, cancels it.
        let shared = last_word_end(&rest[..end]).unwrap_or(end..end);
        tokens += count(&rest[..shared.end]).saturating_sub(count(&rest[shared.clone()]));
        rest = &rest[shared.start..];
    }
    tokens + count(rest)
}

/// The last character in the second half of `piece` after which a cut changes no token.
fn last_word_end(piece: &str) -> Option<Range<usize>> {
    let last_where = |is_end: fn(char, char) -> bool| {
        let backwards = piece.char_indices().rev().take_while(|&(at, _)| at >= piece.len() / 2);
        let mut pairs = backwards.clone().skip(1).zip(backwards);
        let ((start, _), (end, _)) = pairs.find(|&((_, last), (_, next))| is_end(last, next))?;
        Some(start..end)
    };
    // Every tokenizer splits before a space. Minified data and Chinese may have none.
    last_where(|last, next| next == ' ' && !last.is_whitespace()).or_else(|| {
        last_where(|last, next| {
            let is_punctuation = next.is_ascii_punctuation() || "、。，".contains(next);
            // An apostrophe may begin a contraction, which belongs to the word.
            last.is_alphanumeric() && (next.is_whitespace() || (is_punctuation && next != '\''))
        })
    })
}
