//! Finding `<refer_topic>` tags.

use ce_core::{Content, Message, Text};
use indexmap::IndexMap;

use super::TopicReference;

const OPENING: &str = "<refer_topic";

/// The topics that the messages' string contents refer to, in order of first appearance. Each has
/// its id and the last name that it was given.
pub fn parse(messages: &[Message]) -> Vec<TopicReference> {
    let mut titles: IndexMap<Text, Text> = IndexMap::new();
    for message in messages {
        let Content::Text(passage) = &message.content else { continue };
        // An editor may have put a backslash before the `_`, but not within these.
        if !passage.texts().any(|text| text.may_contain(&OPENING[..6])) {
            continue;
        }
        for tag in tags(&without_editor_escapes(&passage.to_str())) {
            let Some(id) = attribute(tag, "id") else { continue };
            let title = titles.entry(Text::new(id)).or_default();
            if let Some(name) = attribute(tag, "name") {
                *title = Text::new(name);
            }
        }
    }
    let reference =
        |(topic_id, topic_title)| TopicReference { topic_id, topic_title, ..Default::default() };
    titles.into_iter().map(reference).collect()
}

fn without_editor_escapes(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if !piece.starts_with(['<', '>', '_', '*', '[', ']', '(', ')', '#', '`', '~', '|']) {
            out.push('\\');
        }
        out.push_str(piece);
    }
    out
}

/// The attributes of each whole tag.
fn tags(text: &str) -> Vec<&str> {
    let mut tags = Vec::new();
    // Where a tag ends depends only on whether an odd number of quotes precedes it. Once one has no
    // end, no later one of that parity has, so the text is searched to its end at most twice.
    let mut endless = [false; 2];
    let (mut counted, mut quotes, mut taken) = (0, 0, 0);
    for (at, _) in text.match_indices(OPENING) {
        let rest = &text[at + OPENING.len()..];
        if at < taken || !rest.starts_with(char::is_whitespace) {
            continue;
        }
        quotes += text[counted..at].matches('"').count();
        counted = at;
        if endless[quotes % 2] {
            continue;
        }
        match tag_end(rest) {
            Some(end) => {
                tags.push(&rest[..end]);
                taken = at + OPENING.len() + end;
            }
            None => endless[quotes % 2] = true,
        }
    }
    tags
}

fn tag_end(rest: &str) -> Option<usize> {
    let mut quoted = false;
    rest.bytes().position(|byte| {
        quoted ^= byte == b'"';
        byte == b'>' && !quoted
    })
}

/// The value of the first attribute called `name`, unless it is empty.
fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let mut pieces = tag.split('"');
    while let Some((before, value)) = pieces.next().zip(pieces.next()) {
        let key = before.trim_end().strip_suffix('=');
        if key.and_then(|key| key.split_whitespace().next_back()) == Some(name) {
            return Some(value).filter(|value| !value.is_empty());
        }
    }
    None
}
