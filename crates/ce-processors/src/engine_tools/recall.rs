//! Giving back what was cut.
//!
//! All the history before a call is searched, cut or not, so that the answer stays the same when
//! more is cut later.

use std::fmt::Write;

use ce_core::{Message, Passage, Role, Text};
use serde_json::Value;

use super::{Answering, rank};
use crate::recall_id::recall_id;
use crate::text_memo::Question;

/// The most bytes of a line that a search gives, and the most lines.
const LINE: usize = 240;
const LINES: usize = 12;

/// The key of the messages that have been read so far.
#[derive(Default)]
pub(super) struct Past {
    key: u64,
    read: usize,
}

impl Past {
    /// Each call must give no fewer messages than the last.
    pub(super) fn answer(
        &mut self,
        before: &[Message],
        spelt: &Text,
        arguments: &Value,
        answering: &Answering<'_>,
    ) -> Text {
        let Answering { memo, stretch, .. } = *answering;
        for message in stored(&before[self.read..]) {
            let id = recall_id(message);
            let arguments =
                message.calls.iter().flat_map(|call| [call.function_name(), &call.arguments]);
            self.key = memo.key(
                Question::History(self.key),
                [&id].into_iter().chain(words(message)).chain(arguments),
            );
        }
        self.read = before.len();
        memo.get_or_make(memo.key(Question::Recall(self.key, stretch), [spelt]), || {
            let [id, query] =
                ["id", "query"].map(|key| arguments[key].as_str().unwrap_or_default().trim());
            let is_named =
                |message: &&Message| id.is_empty() || recall_id(message) == id || message.id == id;
            let offset =
                arguments["offset"].as_u64().and_then(|it| it.try_into().ok()).unwrap_or(0);
            let texts: Vec<_> =
                stored(before).filter(is_named).map(|it| (recall_id(it), text(it))).collect();
            match (id, query) {
                ("", "") => "Give an id or a query.".to_owned(),
                _ if texts.is_empty() => "Nothing has that id. Try a query.".to_owned(),
                (_, "") => read(
                    &texts.into_iter().map(|it| it.1).collect::<Vec<_>>().join("\n"),
                    offset,
                    stretch,
                ),
                _ => search(&texts, query, stretch),
            }
        })
    }
}

/// The conversation itself. What was injected may have been withdrawn since.
fn stored(messages: &[Message]) -> impl Iterator<Item = &Message> {
    messages.iter().filter(|message| message.trace.index.is_some() && message.role != Role::System)
}

fn words(message: &Message) -> impl Iterator<Item = &Text> {
    let segments = message.content.passages().flat_map(Passage::segments);
    segments.filter(|segment| !segment.volatile).map(|segment| &segment.text)
}

fn text(message: &Message) -> String {
    let lasting = |passage: &Passage| -> String {
        passage.segments().iter().filter(|it| !it.volatile).map(|it| it.text.as_str()).collect()
    };
    let calls = message.calls.iter().filter(|call| !call.is_engines());
    let calls = calls.map(|call| format!("{}({})", call.function_name(), call.arguments));
    message
        .content
        .passages()
        .map(lasting)
        .filter(|it| !it.is_empty())
        .chain(calls)
        .collect::<Vec<_>>()
        .join("\n")
}

/// A stretch from `offset` characters in.
fn read(text: &str, offset: usize, bytes: usize) -> String {
    let Some((start, _)) = text.char_indices().nth(offset) else {
        return format!("It has only {} characters.", text.chars().count());
    };
    let end = text.floor_char_boundary(start + bytes);
    let next = (end < text.len())
        .then(|| format!("\n[More at offset {}.]", offset + text[start..end].chars().count()));
    text[start..end].to_owned() + &next.unwrap_or_default()
}

/// The best lines, each with where it is.
fn search(texts: &[(Text, String)], query: &str, bytes: usize) -> String {
    let (mut lines, mut places) = (Vec::new(), Vec::new());
    for (id, text) in texts {
        let mut offset = 0;
        for line in text.split_inclusive('\n').flat_map(|line| pieces(line, LINE.min(bytes / 2))) {
            places.push((id, offset));
            offset += line.chars().count();
            lines.push(line);
        }
    }
    let mut answer = String::new();
    for at in rank::best(&lines, query).into_iter().take(LINES) {
        let ((id, offset), line) = (places[at], lines[at].trim());
        if answer.is_empty() || answer.len() + line.len() + id.len() + 16 <= bytes {
            // Writing to a string cannot fail.
            let _ = writeln!(answer, "{id}, offset {offset}: {line}");
        }
    }
    if answer.is_empty() { "Nothing matches. Try other words.".to_owned() } else { answer }
}

/// A line in pieces of up to `bytes`, cut after a space where there is one.
fn pieces(mut line: &str, bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = line.ceil_char_boundary(bytes.max(1));
        let space = line[..most].rfind(' ').filter(|&at| most < line.len() && at >= most / 2);
        let piece;
        (piece, line) = line.split_at(space.map_or(most, |at| at + 1));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}
