//! OpenAI's encodings by another library.

use std::collections::HashSet;

use super::count_in_pieces;
use crate::Counter;

/// One of OpenAI's encodings, counted by tiktoken-rs. The counts are those of `Encoding`, which is
/// faster.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TiktokenRs {
    /// GPT-4o and all since.
    O200kBase,
    /// GPT-3.5, GPT-4 and the embedding models.
    Cl100kBase,
}

impl Counter for TiktokenRs {
    fn count(&self, text: &str) -> usize {
        let table = match self {
            Self::O200kBase => tiktoken_rs::o200k_base_singleton(),
            Self::Cl100kBase => tiktoken_rs::cl100k_base_singleton(),
        };
        let special_tokens = HashSet::new();
        count_in_pieces(text, |piece| table.count(piece, &special_tokens).ok())
    }
}
