//! The one string type, and the only place that knows whether text is still spelt as JSON.

mod traits;

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use compact_str::CompactString;
use memchr::memmem::Finder;

use crate::json::{Span, is_plain_name, unescape};
use crate::passed::SEED;

/// An immutable string that is cheap to clone. It dereferences to `str`.
///
/// Text read by [`json::from_str`](crate::json::from_str) points into its document and keeps that
/// alive. If it has escapes, the first look at it as a `str` decodes it. The methods defined here
/// avoid that, so prefer them on long text. `null` reads as the empty text.
#[derive(Clone)]
pub struct Text(Repr);

#[derive(Clone)]
enum Repr {
    Static(&'static str),
    /// A name or an id that needs no escaping, held inline: cloning it counts no reference.
    Short(CompactString),
    Owned(Arc<str>),
    /// The inside of a JSON string without escapes.
    Plain(Span),
    Escaped(Arc<Escaped>),
}

const _: () = assert!(size_of::<Option<Text>>() <= 24);

struct Escaped {
    /// A JSON string, quotes included.
    literal: Span,
    decoded: OnceLock<String>,
    /// Of the literal. Zero until it is asked for.
    hash: AtomicU64,
}

impl Escaped {
    fn inside(&self) -> &str {
        let literal = self.literal.as_str();
        literal.get(1..literal.len() - 1).unwrap_or_default()
    }

    /// Most long text has an escape, and a budget asks for its hash at every call.
    fn hash(&self) -> u64 {
        let mut hash = self.hash.load(Relaxed);
        if hash == 0 {
            hash = SEED.hash_one(self.literal.as_bytes());
            self.hash.store(hash, Relaxed);
        }
        hash
    }

    fn decoded(&self) -> &str {
        // The parser checked the literal and lone surrogates are gone, so decoding cannot fail.
        self.decoded.get_or_init(|| unescape(self.literal.as_str()))
    }
}

impl Text {
    /// The empty text.
    pub const EMPTY: Self = Self::from_static("");

    /// Wraps a literal.
    pub const fn from_static(text: &'static str) -> Self {
        Self(Repr::Static(text))
    }

    /// Copies a string.
    pub fn new(text: &str) -> Self {
        Self::short(text).unwrap_or_else(|| Self(Repr::Owned(text.into())))
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "returning it through memory stalls the processor")]
    pub(crate) fn short(text: &str) -> Option<Self> {
        let fits = text.len() <= size_of::<CompactString>() && is_plain_name(text.as_bytes());
        fits.then(|| Self(Repr::Short(CompactString::new(text))))
    }

    /// A JSON string, and whether it has escapes, if that is known.
    #[inline]
    pub(crate) fn from_literal(literal: Span, has_escapes: Option<bool>) -> Self {
        let search = || memchr::memchr(b'\\', literal.as_bytes()).is_some();
        if has_escapes.unwrap_or_else(search) {
            Self(Repr::Escaped(Arc::new(Escaped {
                literal,
                decoded: OnceLock::new(),
                hash: AtomicU64::new(0),
            })))
        } else {
            Self(Repr::Plain(literal.without_quotes()))
        }
    }

    /// The text, decoded if need be.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Repr::Static(text) => text,
            Repr::Short(text) => text,
            Repr::Owned(text) => text,
            Repr::Plain(span) => span.as_str(),
            Repr::Escaped(escaped) => escaped.decoded(),
        }
    }

    /// Whether there is no text at all.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !matches!(self.0, Repr::Escaped(_)) && self.stored_bytes().is_empty()
    }

    /// The text, unless it is empty.
    #[inline]
    pub fn non_empty(&self) -> Option<&Self> {
        (!self.is_empty()).then_some(self)
    }

    /// The text, or `fallback` if it is empty.
    pub fn or<'a>(&'a self, fallback: &'a Self) -> &'a Self {
        self.non_empty().unwrap_or(fallback)
    }

    /// Whether there is only whitespace.
    pub fn is_blank(&self) -> bool {
        self.trims_to("")
    }

    /// Whether the trimmed text is `short`.
    #[inline]
    pub fn trims_to(&self, short: &str) -> bool {
        // Most text starts with a letter, which settles it.
        let first = self.stored_bytes().first().filter(|it| it.is_ascii_graphic() && **it != b'\\');
        first.is_none_or(|first| short.as_bytes().first() == Some(first))
            && self.slowly_trims_to(short)
    }

    fn slowly_trims_to(&self, short: &str) -> bool {
        let (spelling, is_escaped) = self.stored();
        let first = match spelling.trim_start().as_bytes() {
            [b'\\', first @ (b'"' | b'\\'), ..] if is_escaped => Some(first),
            [b'\\', ..] | [] => None,
            [first, ..] => Some(first),
        };
        first.is_none_or(|first| short.as_bytes().first() == Some(first))
            && self.as_str().trim() == short
    }

    /// A quick test before a search: `false` means that the text does not contain `needle`.
    ///
    /// `needle` must be printable ASCII with no `"` or `\`, and must not start with `/`.
    pub fn may_contain(&self, needle: &str) -> bool {
        static ESCAPED_SLASH: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\\/"));
        let Repr::Escaped(escaped) = &self.0 else { return contains(self, needle) };
        if escaped.literal.may_hide_ascii() {
            return escaped.decoded().contains(needle);
        }
        let spelling = escaped.inside();
        contains(spelling, needle)
            || (needle.contains('/') && ESCAPED_SLASH.find(spelling.as_bytes()).is_some())
    }

    /// An upper bound on the length in bytes.
    pub fn max_len(&self) -> usize {
        self.stored_bytes().len()
    }

    /// Feeds the text to `hasher` as it is stored. Equal texts may differ here, and one text may
    /// from one process to the next, so this suits a cache and not a digest.
    #[inline]
    pub fn fingerprint(&self, hasher: &mut impl Hasher) {
        let bytes = self.stored_bytes();
        hasher.write_usize(bytes.len() << 1 | usize::from(matches!(self.0, Repr::Escaped(_))));
        match &self.0 {
            Repr::Escaped(escaped) => hasher.write_u64(escaped.hash()),
            _ if bytes.is_empty() => {}
            _ => hasher.write(bytes),
        }
    }

    /// `part`, a slice of [`as_str`](Self::as_str), as a text. It is shared where it can be.
    pub fn slice(&self, part: &str) -> Self {
        match &self.0 {
            Repr::Plain(span) => span.narrow(part).map(|span| Self(Repr::Plain(span))),
            _ => std::ptr::eq(part, self.as_str()).then(|| self.clone()),
        }
        .unwrap_or_else(|| Self::new(part))
    }

    /// The text with some runs replaced, or `None` if none was. It decodes only those runs.
    ///
    /// `find` gives the first run in a string. That string may still have JSON's escapes, so a run
    /// must start and end at ASCII punctuation other than `"`, `\` and `/`, such as braces.
    /// `replace` gets each run, and gives `None` to keep it.
    pub fn replace_runs<E>(
        &self,
        find: impl Fn(&str) -> Option<Range<usize>>,
        mut replace: impl FnMut(&str) -> Result<Option<Self>, E>,
    ) -> Result<Option<Self>, E> {
        let spelling = match &self.0 {
            Repr::Escaped(escaped) if !escaped.literal.may_hide_ascii() => Some(escaped.inside()),
            _ => None,
        };
        let source = spelling.unwrap_or_else(|| self.as_str());
        let quote = if spelling.is_some() { "\"" } else { "" };
        let mut out = String::new();
        let (mut copied, mut searched) = (0, 0);
        while let Some((run, found)) = find(&source[searched..])
            .and_then(|found| Some((source[searched..].get(found.clone())?, found)))
            && !run.is_empty()
        {
            let start = searched + found.start;
            searched += found.end;
            let decoded =
                (spelling.is_some() && run.contains('\\')).then(|| unescape(&format!("\"{run}\"")));
            let Some(value) = replace(decoded.as_deref().unwrap_or(run))? else { continue };
            if copied == 0 {
                out.reserve(source.len() + value.max_len() + 2);
                out.push_str(quote);
            }
            out.push_str(&source[copied..start]);
            let literal = spelling.map(|_| crate::json::to_string(&value));
            out.push_str(
                literal
                    .as_deref()
                    .map_or_else(|| value.as_str(), |literal| &literal[1..literal.len() - 1]),
            );
            copied = searched;
        }
        Ok((copied > 0).then(|| {
            out.extend([&source[copied..], quote]);
            if spelling.is_some() { Self::from_literal(Span::whole(out), None) } else { out.into() }
        }))
    }

    /// The same text, escaped once and for all. It suits one that is written many times.
    pub fn spelt(&self) -> Self {
        Self::from_literal(Span::whole(crate::json::to_string(self)), None)
    }

    /// The text without whitespace at its ends.
    pub fn trimmed(&self) -> Self {
        self.slice(self.as_str().trim())
    }

    /// A string that a parser found free of escapes.
    #[inline]
    pub(crate) fn from_plain(span: Span) -> Self {
        Self(Repr::Plain(span))
    }

    /// What goes between the quotes of a JSON string, if that is at hand.
    #[inline]
    pub(crate) fn json_spelling(&self) -> Option<&[u8]> {
        match &self.0 {
            Repr::Short(text) => Some(text.as_bytes()),
            Repr::Plain(span) => Some(span.as_bytes()),
            Repr::Escaped(escaped) => {
                let literal = escaped.literal.as_bytes();
                literal.get(1..literal.len() - 1)
            }
            Repr::Static(_) | Repr::Owned(_) => None,
        }
    }

    /// The bytes of [`stored`](Self::stored), had without reading them.
    #[inline]
    fn stored_bytes(&self) -> &[u8] {
        self.json_spelling().unwrap_or_else(|| self.as_str().as_bytes())
    }

    /// The text without decoding it, and whether that leaves escapes in it.
    #[inline]
    fn stored(&self) -> (&str, bool) {
        match &self.0 {
            Repr::Escaped(escaped) => (escaped.inside(), true),
            _ => (self.as_str(), false),
        }
    }
}

/// What is searched for starts with a character that most text lacks, so that is ruled out first.
fn contains(text: &str, needle: &str) -> bool {
    let start = needle.bytes().next().and_then(|first| memchr::memchr(first, text.as_bytes()));
    start.and_then(|start| text.get(start..)).is_some_and(|rest| rest.contains(needle))
}
