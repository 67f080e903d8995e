//! OpenAI's encodings.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use ce_models::{Model, Tokenizer};

use super::count_in_pieces;
use crate::Counter;

/// One of OpenAI's encodings, as an exact counter. Its table is loaded by the first count.
///
/// Text such as `<|endoftext|>` is ordinary text.
///
/// ```
/// use ce_tokens::{Counter, Encoding};
///
/// assert_eq!(Encoding::for_model("openai/gpt-5.2"), Some(Encoding::O200kBase));
/// assert_eq!(Encoding::O200kBase.count("Hello, world!"), 4);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// `o200k_base`: GPT-4o and all since.
    O200kBase,
    /// `cl100k_base`: GPT-3.5, GPT-4 and the embedding models.
    Cl100kBase,
}

impl Encoding {
    /// The encoding of an OpenAI model, by the catalogue of `ce-models`. It loads nothing.
    pub fn for_model(model: &str) -> Option<Self> {
        match Model::named(model).tokenizer? {
            Tokenizer::O200kBase => Some(Self::O200kBase),
            Tokenizer::Cl100kBase => Some(Self::Cl100kBase),
            _ => None,
        }
    }

    /// The name that OpenAI gives it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::O200kBase => "o200k_base",
            Self::Cl100kBase => "cl100k_base",
        }
    }
}

impl Counter for Encoding {
    fn count(&self, text: &str) -> usize {
        let table = match self {
            Self::O200kBase => tiktoken_rs::o200k_base_singleton(),
            Self::Cl100kBase => tiktoken_rs::cl100k_base_singleton(),
        };
        let special_tokens = HashSet::new();
        count_in_pieces(text, |piece| table.count(piece, &special_tokens).ok())
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A name that is not an [`Encoding`]'s.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown encoding `{0}`: expected `o200k_base` or `cl100k_base`")]
pub struct UnknownEncoding(String);

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(name: &str) -> Result<Self, UnknownEncoding> {
        [Self::O200kBase, Self::Cl100kBase]
            .into_iter()
            .find(|encoding| encoding.as_str() == name)
            .ok_or_else(|| UnknownEncoding(name.to_owned()))
    }
}
