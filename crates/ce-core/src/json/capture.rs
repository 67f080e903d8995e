//! Taking a value from a deserializer as it is spelt.
//!
//! serde cannot hand a `Deserialize` impl the buffer that it reads from, so the document being read
//! is noted in a thread-local for the length of the parse.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error, Unexpected, Visitor};
use serde_json::value::RawValue;

use super::document::{SharedJson, Span};
use super::read::parse;
use crate::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parser {
    Serde,
    #[cfg(feature = "simd")]
    Sonic,
    /// Reading a [masked](super::mask) copy.
    #[cfg(feature = "simd")]
    SonicMasked,
}

thread_local! {
    static DOCUMENT: RefCell<Option<Arc<SharedJson>>> = const { RefCell::new(None) };
    /// The parser, and the address at which it sees the document's first byte.
    static PARSER: Cell<Option<(Parser, usize)>> = const { Cell::new(None) };
}

/// Marks a document as the one being read, until it is dropped.
pub(super) struct Reading(Option<Arc<SharedJson>>, Option<(Parser, usize)>);

impl Reading {
    /// `seen` is the whole document as the parser sees it.
    pub(super) fn begin(document: &Arc<SharedJson>, parser: Parser, seen: &[u8]) -> Self {
        Self(
            DOCUMENT.replace(Some(Arc::clone(document))),
            PARSER.replace(Some((parser, seen.as_ptr().addr()))),
        )
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        DOCUMENT.set(self.0.take());
        PARSER.set(self.1);
    }
}

/// The span of `part`, if the parser took that from the document being read.
#[inline]
pub(crate) fn share(part: &str) -> Option<Span> {
    let (_, base) = PARSER.get()?;
    DOCUMENT.with_borrow(|document| {
        Span::at(document.as_ref()?, part.as_ptr().addr().checked_sub(base)?, part.len())
    })
}

/// Whether one of our own parsers is reading, so that values can share its document.
#[inline]
pub(crate) fn is_shared() -> bool {
    PARSER.get().is_some()
}

/// Whether a string that the parser decodes may differ from the document's.
#[inline]
pub(super) fn is_masked() -> bool {
    #[cfg(feature = "simd")]
    return matches!(PARSER.get(), Some((Parser::SonicMasked, _)));
    #[cfg(not(feature = "simd"))]
    return false;
}

/// One valid JSON value, not yet interpreted.
#[derive(Clone)]
pub(crate) struct Captured {
    pub(super) span: Span,
    first_byte: u8,
    /// For a string, if the parser told us.
    has_escapes: Option<bool>,
}

impl Captured {
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "returning it through memory stalls the processor")]
    fn new(spelling: &str, has_escapes: Option<bool>) -> Self {
        Self {
            span: share(spelling).unwrap_or_else(|| Span::whole(spelling.to_owned())),
            first_byte: first_byte(spelling),
            has_escapes,
        }
    }

    #[inline]
    pub(crate) fn spelling(&self) -> &str {
        self.span.as_str()
    }

    #[inline]
    pub(crate) fn first_byte(&self) -> u8 {
        self.first_byte
    }

    pub(crate) fn may_contain(&self, word: &str) -> bool {
        self.span.may_contain(word)
    }

    /// The value must be a string.
    #[inline]
    pub(crate) fn into_text(self) -> Text {
        Text::from_literal(self.span, self.has_escapes)
    }

    pub(crate) fn into_json(self) -> super::Json {
        super::Json(self.span)
    }

    /// Reads the value as a `T`, now that its kind is known.
    pub(crate) fn parse<T: DeserializeOwned, E: Error>(&self) -> Result<T, E> {
        parse(&self.span).map_err(|error| E::custom(error.nested()))
    }
}

/// Takes the next value and lets `interpret` look at it.
#[inline]
pub(crate) fn capture<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    interpret: impl FnOnce(Captured) -> Result<T, D::Error>,
) -> Result<T, D::Error> {
    interpret(take(deserializer)?)
}

/// Inlined into each of some hundred fields, this would be megabytes of code.
#[inline(never)]
fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Captured, D::Error> {
    match PARSER.get() {
        Some((parser, _)) => deserializer.deserialize_newtype_struct(SPELLING, parser),
        None => copy(deserializer),
    }
}

/// The name by which the [guard](super::guard) is asked for a value or a key as it is spelt.
pub(super) const SPELLING: &str = "ce::Spelling";

impl<'de> Visitor<'de> for Parser {
    type Value = Captured;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a JSON value")
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<Captured, D::Error> {
        match self {
            #[cfg(feature = "simd")]
            Self::Sonic | Self::SonicMasked => {
                value.deserialize_newtype_struct(sonic::LAZY, sonic::Lazy)
            }
            Self::Serde => Ok(Captured::new(<&RawValue>::deserialize(value)?.get(), None)),
        }
    }

    /// A key has been decoded by now.
    fn visit_str<E: Error>(self, key: &str) -> Result<Captured, E> {
        Ok(Captured::new(&super::to_string(key), None))
    }
}

#[cold]
fn copy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Captured, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    let spelling = value.to_string();
    Ok(Captured {
        first_byte: first_byte(&spelling),
        span: Span::whole(spelling),
        has_escapes: None,
    })
}

#[inline]
fn first_byte(spelling: &str) -> u8 {
    spelling.bytes().next().unwrap_or(b'n')
}

/// Names the kind of value that starts with `first_byte`, for an error.
pub(crate) fn unexpected(first_byte: u8) -> Unexpected<'static> {
    Unexpected::Other(match first_byte {
        b'{' => "object",
        b'[' => "array",
        b'"' => "string",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    })
}

/// `sonic_rs::LazyValue` copies a string that has escapes, so this asks for the same slice by that
/// type's name. Were the name to change, the parse would fail and `serde_json` would take over.
#[cfg(feature = "simd")]
mod sonic {
    use serde::de::{Error, Visitor};

    use super::Captured;
    use crate::json::mask::hides_escape;

    pub(super) const LAZY: &str = "$sonic_rs::LazyValue";

    pub(super) struct Lazy;

    impl<'de> Visitor<'de> for Lazy {
        type Value = Captured;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("a JSON value")
        }

        #[inline]
        fn visit_str<E: Error>(self, spelling: &str) -> Result<Captured, E> {
            Ok(Captured::new(spelling, Some(true)))
        }

        #[inline]
        fn visit_borrowed_str<E: Error>(self, spelling: &'de str) -> Result<Captured, E> {
            let has_escapes =
                super::is_masked() && spelling.starts_with('"') && hides_escape(spelling);
            Ok(Captured::new(spelling, Some(has_escapes)))
        }
    }

    #[test]
    fn sonic_still_answers_to_the_name() {
        let span = super::Span::whole(r#"["a\nb","c"]"#.to_owned());
        let _reading = super::Reading::begin(
            span.document(),
            super::Parser::Sonic,
            span.document().as_bytes(),
        );
        let texts: Vec<crate::Text> = sonic_rs::from_str(span.as_str()).unwrap();
        assert_eq!(texts, ["a\nb", "c"]);
    }
}
