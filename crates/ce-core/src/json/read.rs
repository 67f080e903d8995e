//! From bytes to typed values, with errors that give the JSON path.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_path_to_error::Track;

use super::capture::{Parser, Reading};
use super::document::Span;
use super::guard::Guard;

/// The size of the largest document that is read: 256 MiB.
pub const MAX_BYTES: usize = 256 << 20;

/// How deep a field that is read may nest.
pub const MAX_DEPTH: usize = 128;

/// Leads the path of an error from a value that was parsed on its own.
const NESTED: char = '\u{1}';

/// Why a document cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{path}{}{cause}", if path.is_empty() { "" } else { ": " })]
pub struct ReadError {
    /// Where, such as `messages[1].tools`. Empty for the document as a whole.
    pub path: String,
    /// What is wrong there.
    pub cause: String,
}

impl ReadError {
    /// An error at `path`.
    pub fn new(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { path: path.into(), cause: cause.into() }
    }

    /// The error for input over [`MAX_BYTES`].
    pub fn too_large() -> Self {
        Self::new("", format!("the input is over the limit of {} MiB", MAX_BYTES >> 20))
    }

    /// The error for bytes that are not text in the named encoding.
    pub fn not_valid(encoding: &str) -> Self {
        Self::new("", format!("not valid {encoding}; save it as UTF-8"))
    }

    /// The error for nesting over [`MAX_DEPTH`].
    pub fn too_deep() -> Self {
        Self::new("", format!("nesting is over the limit of {MAX_DEPTH} levels"))
    }

    /// The error as a message from which the enclosing parse recovers the path.
    pub(crate) fn nested(&self) -> String {
        format!("{NESTED}{}{NESTED}{}", self.path, self.cause)
    }

    /// The error at `path` that a parser's message tells of.
    pub(crate) fn within(path: &str, message: &str) -> Self {
        Self::from_serde(path.to_owned(), &serde::de::Error::custom(message))
    }

    fn on_track(track: Track, error: &serde_json::Error) -> Self {
        Self::from_serde(track.path().to_string().trim_end_matches(['.', '?']).to_owned(), error)
    }

    fn from_serde(mut path: String, error: &serde_json::Error) -> Self {
        let mut cause = error.to_string();
        if error.is_data() {
            // The path says where; a column within one long line would not help.
            let position = format!(" at line {} column {}", error.line(), error.column());
            cause.truncate(cause.strip_suffix(&position).unwrap_or(&cause).len());
        }
        if let Some((inner, rest)) = cause.strip_prefix(NESTED).and_then(|c| c.split_once(NESTED)) {
            if !(path.is_empty() || inner.is_empty() || inner.starts_with('[')) {
                path.push('.');
            }
            path.push_str(inner);
            cause = rest.to_owned();
        }
        if cause.starts_with("recursion limit exceeded") {
            cause = Self::too_deep().cause;
        } else if !error.is_data() {
            cause.insert_str(0, "not valid JSON: ");
        }
        if let Some((cut, _)) = path.char_indices().nth(200) {
            path.replace_range(cut.., "…");
        }
        Self { path, cause }
    }
}

/// Bytes as text: UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    if bytes.len() > MAX_BYTES {
        return Err(ReadError::too_large());
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(ReadError::not_valid(encoding.name())),
    }
}

/// Reads a `T` from the bytes of a file.
pub fn from_slice<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ReadError> {
    from_str(decode(bytes)?)
}

/// Reads a `T` whose [`Text`]s and [`Json`]s share `json`. A `String` is taken without a copy.
///
/// A lone surrogate escape reads as U+FFFD. `T` must not hold those two types under
/// `#[serde(flatten)]` or `untagged`, which buffer the input.
///
/// [`Text`]: crate::Text
/// [`Json`]: super::Json
pub fn from_str<T: DeserializeOwned>(json: impl Into<String>) -> Result<T, ReadError> {
    parse(&document(json.into())?)
}

/// A document that can be read more than once, without a copy.
pub struct Input(Span);

impl Input {
    /// Takes the text, which need not be valid JSON.
    pub fn new(json: String) -> Result<Self, ReadError> {
        document(json).map(Self)
    }

    /// Whether the document is a list.
    pub fn is_list(&self) -> bool {
        self.0.as_str().trim_start().starts_with('[')
    }

    /// As [`from_str`].
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, ReadError> {
        parse(&self.0)
    }

    /// The same without the error, and faster on text with many escapes.
    pub fn read_quickly<T: DeserializeOwned>(&self) -> Option<T> {
        #[cfg(feature = "simd")]
        if let Some(masked) = super::mask::masked(self.0.as_str()) {
            let _reading = Reading::begin(self.0.document(), Parser::SonicMasked, &masked);
            if let Some(value) = parse_guarded(sonic_rs::Deserializer::from_slice(&masked)) {
                return Some(value);
            }
        }
        parse_quickly(&self.0)
    }
}

fn document(mut json: String) -> Result<Span, ReadError> {
    if json.len() > MAX_BYTES {
        return Err(ReadError::too_large());
    }
    if json.starts_with('\u{feff}') {
        json.remove(0);
    }
    Ok(Span::whole(json))
}

pub(super) fn parse<T: DeserializeOwned>(span: &Span) -> Result<T, ReadError> {
    parse_quickly(span).map_or_else(|| parse_with_path(span), Ok)
}

#[cfg(feature = "simd")]
fn parse_quickly<T: DeserializeOwned>(span: &Span) -> Option<T> {
    let _reading = Reading::begin(span.document(), Parser::Sonic, span.document().as_bytes());
    parse_guarded(sonic_rs::Deserializer::from_str(span.as_str()))
}

#[cfg(feature = "simd")]
#[inline(never)]
fn parse_guarded<T: DeserializeOwned>(
    mut parser: sonic_rs::Deserializer<sonic_rs::Read<'_>>,
) -> Option<T> {
    T::deserialize(Guard(&mut parser)).ok().filter(|_| parser.end().is_ok())
}

#[cfg(not(feature = "simd"))]
fn parse_quickly<T: DeserializeOwned>(span: &Span) -> Option<T> {
    let _reading = Reading::begin(span.document(), Parser::Serde, span.document().as_bytes());
    serde_json::from_str(span.as_str()).ok()
}

/// Tracking the path is slow, so it waits until there is an error to explain.
#[cold]
fn parse_with_path<T: DeserializeOwned>(span: &Span) -> Result<T, ReadError> {
    let _reading = Reading::begin(span.document(), Parser::Serde, span.document().as_bytes());
    let (mut parser, mut track) = (serde_json::Deserializer::from_str(span.as_str()), Track::new());
    let tracked = serde_path_to_error::Deserializer::new(&mut parser, &mut track);
    let value =
        T::deserialize(Guard(tracked)).map_err(|error| ReadError::on_track(track, &error))?;
    parser.end().map_err(|error| ReadError::from_serde(String::new(), &error))?;
    Ok(value)
}

/// The text of a valid JSON string.
pub(crate) fn unescape(literal: &str) -> String {
    #[cfg(feature = "simd")]
    return sonic_rs::from_str(literal).unwrap_or_default();
    #[cfg(not(feature = "simd"))]
    return serde_json::from_str(literal).unwrap_or_default();
}
