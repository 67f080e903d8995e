//! Why a file is not a skill.

use ce_core::json::ReadError;

/// Why a file is not a skill.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// It is not text.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// It does not start with front matter.
    #[error("no front matter: start with `---`, then `name:` and `description:`, then `---`")]
    NoFrontMatter,
    /// Its front matter never ends.
    #[error("the front matter has no closing `---` line")]
    UnclosedFrontMatter,
    /// This key is absent or empty.
    #[error("the front matter has no `{0}`")]
    Missing(&'static str),
    /// This key's value is not text.
    #[error("cannot read `{0}` as text; put its value in matching quotes")]
    NotText(&'static str),
}
