//! A JSON document that values share, and the spans that point into it.

use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

pub(crate) struct SharedJson {
    json: String,
    /// Whether some printable ASCII character is spelt `\u00XX`, which a search would miss.
    hides_ascii: bool,
}

impl SharedJson {
    /// Replaces each lone surrogate escape by U+FFFD, so that any string in the document can be
    /// passed on as it is spelt.
    pub(super) fn new(mut json: String) -> Arc<Self> {
        static UNICODE_ESCAPE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\\u"));
        let mut hides_ascii = false;
        let mut from = 0;
        while let Some(found) = UNICODE_ESCAPE.find(&json.as_bytes()[from..]) {
            let at = from + found;
            from = at + 2;
            let backslashes = json.as_bytes()[..at].iter().rev().take_while(|&&b| b == b'\\');
            if backslashes.count() % 2 == 1 {
                continue;
            }
            match escaped_unit(&json, at) {
                Some(0x20..0x7f) => hides_ascii = true,
                Some(0xd800..0xdc00)
                    if matches!(escaped_unit(&json, at + 6), Some(0xdc00..0xe000)) =>
                {
                    from = at + 12;
                }
                Some(0xd800..0xe000) => json.replace_range(at + 2..at + 6, "fffd"),
                _ => {}
            }
        }
        Arc::new(Self { json, hides_ascii })
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        self.json.as_bytes()
    }
}

fn escaped_unit(json: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

#[derive(Clone)]
pub(crate) struct Span {
    document: Arc<SharedJson>,
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub(super) fn at(document: &Arc<SharedJson>, start: usize, length: usize) -> Option<Self> {
        let end = start.checked_add(length).filter(|&end| end <= document.json.len())?;
        let (start, end) = (start.try_into().ok()?, end.try_into().ok()?);
        Some(Self { document: Arc::clone(document), start, end })
    }

    /// A document of its own, for a value that did not come from one.
    pub(crate) fn whole(json: String) -> Self {
        let document = SharedJson::new(json);
        let end = document.json.len().try_into().unwrap_or_default();
        Self { document, start: 0, end }
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        self.document.json.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    /// Unlike [`as_str`](Self::as_str), this does not read the text to check where it is cut.
    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.document.as_bytes().get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    pub(crate) fn narrow(&self, part: &str) -> Option<Self> {
        let start = part.as_ptr().addr().checked_sub(self.document.json.as_ptr().addr())?;
        Self::at(&self.document, start, part.len())
            .filter(|inner| self.start <= inner.start && inner.end <= self.end)
    }

    #[inline]
    pub(crate) fn without_quotes(self) -> Self {
        Self { start: self.start + 1, end: self.end.saturating_sub(1), ..self }
    }

    pub(super) fn with_quotes(self) -> Self {
        Self { start: self.start.saturating_sub(1), end: self.end + 1, ..self }
    }

    /// The object whose first key's inside this is.
    pub(crate) fn object_from_first_key(&self) -> Option<super::Json> {
        let json = &self.document.json;
        let before = json.get(..self.start as usize)?.strip_suffix('"')?;
        let start = before.trim_ascii_end().strip_suffix('{')?.len();
        let mut values =
            serde_json::Deserializer::from_str(&json[start..]).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Self::at(&self.document, start, values.byte_offset()).map(super::Json)
    }

    pub(crate) fn may_hide_ascii(&self) -> bool {
        self.document.hides_ascii
    }

    pub(super) fn may_contain(&self, word: &str) -> bool {
        self.as_str().contains(word) || (self.may_hide_ascii() && self.as_str().contains("\\u00"))
    }

    pub(super) fn document(&self) -> &Arc<SharedJson> {
        &self.document
    }
}
