//! All escaping: no input may close or forge an attribute, a tag or a marker.

use ce_core::Text;

/// Which characters become entities.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entities {
    /// `&`, `<` and `>`.
    Element,
    /// `"` too.
    Attribute,
    /// `'` too.
    All,
}

pub(crate) fn push_escaped(out: &mut String, text: &str, entities: Entities) {
    // Most text is an id or a name, which this rules out without a branch for each byte.
    let has_entity = |byte| matches!(byte, b'&' | b'<' | b'>' | b'"' | b'\'');
    if !text.bytes().fold(false, |found, byte| found | has_entity(byte)) {
        return out.push_str(text);
    }
    let mut copied = 0;
    for (at, byte) in text.bytes().enumerate().filter(|&(_, byte)| has_entity(byte)) {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' if entities != Entities::Element => "&quot;",
            b'\'' if entities == Entities::All => "&apos;",
            _ => continue,
        };
        out.push_str(&text[copied..at]);
        out.push_str(entity);
        copied = at + 1;
    }
    out.push_str(&text[copied..]);
}

/// `text` with `&`, `<` and `>` escaped.
pub fn escape(text: &str) -> Text {
    let mut out = String::new();
    push_escaped(&mut out, text, Entities::Element);
    out.into()
}

/// `text` as written, except that the `<` of a wrapper marker, or of a closing tag of one of
/// `holders`, becomes `&lt;`. Case and spacing are ignored, as a model would ignore them. One that
/// the next text could complete counts too.
pub fn guard(text: &Text, holders: &[&str]) -> Text {
    guarded(text, holders).unwrap_or_else(|| text.clone())
}

/// What [`guard`] gives, unless that is `text`.
pub(crate) fn guarded(text: &Text, holders: &[&str]) -> Option<Text> {
    let suspect = text.may_contain("<")
        && (text.may_contain("<!--") || (!holders.is_empty() && text.may_contain("</")));
    if !suspect {
        return None;
    }
    let mut out = String::new();
    let mut copied = 0;
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let rest = &text[at + 1..];
        if is_marker(rest) || closes(rest, holders) {
            out.push_str(&text[copied..at]);
            out.push_str("&lt;");
            copied = at + 1;
        }
    }
    (copied > 0).then(|| (out + &text[copied..]).into())
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.trim_start().split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then_some(rest)
}

/// Also if the text ends between a marker's words, since parts are joined by white space.
fn is_marker(after_bracket: &str) -> bool {
    let Some(comment) = after_bracket.strip_prefix("!--") else { return false };
    let mut rest = after_word(comment, "END").unwrap_or(comment);
    for word in ["SYSTEM", "CONTEXT"] {
        let Some(after) = after_word(rest, word) else { return rest.trim_start().is_empty() };
        rest = after;
    }
    true
}

fn closes(after_bracket: &str, holders: &[&str]) -> bool {
    let continues_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':');
    after_bracket.strip_prefix('/').is_some_and(|name| {
        let mut rests = holders.iter().filter_map(|holder| after_word(name, holder));
        let may_follow = !holders.is_empty() && name.trim_start().is_empty();
        may_follow || rests.any(|rest| !rest.starts_with(continues_name))
    })
}
