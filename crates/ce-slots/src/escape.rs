//! All escaping: no input may close or forge an attribute, a tag or a marker.

use std::sync::LazyLock;

use ce_core::{Content, Passage, Text};
use foldhash::HashSet;

/// The outermost tags of all that the engine says in a user message.
const OWN_TAGS: &str = "active_topic_document agent_document agent_documents_index agent_knowledge \
    agent_management_context available_tools compressed_history_summary context.instruction \
    current_agent_context current_group_context current_page_context delivery_check_feedback \
    discord_context files_info group_context mentioned_agents next_actions onboarding_context plan \
    processing_warnings selected_skill_context selected_tool_context speaker task_manager_context \
    task_result todo_context tool_result tool_use topic_reference_context user_context_selections \
    user_memory user_page_selections variables";

static OWN: LazyLock<HashSet<&str>> = LazyLock::new(|| OWN_TAGS.split(' ').collect());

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
    escape_brackets(text, |at| is_marker(&text[at + 1..]) || closes(&text[at + 1..], holders))
}

/// Readies a model's or a tool's words to be sent as the user's, where no role sets them apart from
/// the engine's: the `<` of a wrapper marker, or of a tag of one of its blocks, becomes `&lt;`.
pub fn disown(content: &mut Content) {
    if !content.passages().flat_map(Passage::texts).any(|text| text.may_contain("<")) {
        return;
    }
    // A tag may be split between parts, which a model reads as one text.
    let whole: String = content.passages().flat_map(Passage::texts).map(Text::as_str).collect();
    let mut start = 0;
    for segment in content.passages_mut().flat_map(Passage::segments_mut) {
        let rest = &whole[start..];
        start += segment.text.len();
        let poses = |at: usize| is_marker(&rest[at + 1..]) || is_own_tag(&rest[at + 1..]);
        if let Some(text) = escape_brackets(&segment.text, poses) {
            segment.text = text;
        }
    }
}

/// `text` with `&lt;` for each `<` whose place is picked, if any is.
fn escape_brackets(text: &str, picks: impl Fn(usize) -> bool) -> Option<Text> {
    let mut out = String::new();
    let mut copied = 0;
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        if picks(at) {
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

fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':')
}

fn is_own_tag(after_bracket: &str) -> bool {
    let tag = after_bracket.strip_prefix('/').map_or(after_bracket, str::trim_start);
    let name = tag.split(|c| !continues_name(c)).next().unwrap_or_default();
    OWN.contains(name.to_ascii_lowercase().as_str())
}

fn closes(after_bracket: &str, holders: &[&str]) -> bool {
    after_bracket.strip_prefix('/').is_some_and(|name| {
        let mut rests = holders.iter().filter_map(|holder| after_word(name, holder));
        let may_follow = !holders.is_empty() && name.trim_start().is_empty();
        may_follow || rests.any(|rest| !rest.starts_with(continues_name))
    })
}
