//! The tokenizers of open models.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io, panic};

use serde::de::IgnoredAny;
use tokenizers::Tokenizer;

use super::count_in_pieces;
use crate::Counter;

/// An exact counter made from a Hugging Face `tokenizer.json`.
///
/// It counts the text alone: the file's truncation, padding and framing tokens are off, and the
/// text of a special token is ordinary text.
///
/// ```
/// use ce_tokens::{Counter, HuggingFace};
///
/// let tokenizer = HuggingFace::from_bytes(
///     r#"{"model": {"type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]}}"#,
/// )?;
/// assert_eq!(tokenizer.count("abba"), 3);
/// # Ok::<(), ce_tokens::TokenizerError>(())
/// ```
pub struct HuggingFace(Box<Tokenizer>);

/// Why a `tokenizer.json` cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum TokenizerError {
    /// The file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// It does not describe a tokenizer.
    #[error("not a usable tokenizer.json: {0}")]
    Invalid(String),
}

impl HuggingFace {
    /// Loads a `tokenizer.json`.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, TokenizerError> {
        let path = path.as_ref();
        let bytes =
            fs::read(path).map_err(|cause| TokenizerError::Read { path: path.into(), cause })?;
        Self::from_bytes(bytes)
    }

    /// Loads the contents of a `tokenizer.json`.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self, TokenizerError> {
        let json = ce_core::json::decode(bytes.as_ref()).map_err(invalid)?;
        // The library panics on some damage. Broken JSON, such as half a download, is the likely
        // kind and is refused first, so that no panic is printed.
        serde_json::from_str::<IgnoredAny>(&json).map_err(invalid)?;
        let mut tokenizer = panic::catch_unwind(|| json.parse::<Tokenizer>())
            .map_err(|_| invalid("its merges or its normalizer are damaged"))?
            .map_err(invalid)?;
        tokenizer.with_truncation(None).map_err(invalid)?.with_padding(None);
        tokenizer.set_encode_special_tokens(true);
        Ok(Self(Box::new(tokenizer)))
    }
}

fn invalid(cause: impl fmt::Display) -> TokenizerError {
    TokenizerError::Invalid(cause.to_string())
}

impl Counter for HuggingFace {
    fn count(&self, text: &str) -> usize {
        count_in_pieces(text, |piece| Some(self.0.encode_fast(piece, false).ok()?.len()))
    }
}

/// Leaves out the vocabulary, which runs to megabytes.
impl fmt::Debug for HuggingFace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HuggingFace").finish_non_exhaustive()
    }
}
