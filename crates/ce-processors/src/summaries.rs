//! The summaries that the engine asked for, as stored rows.

use ce_core::{
    Content, Context, Json, Message, Part, RepairKind, Role, SummaryBasis, SummaryNote, Text,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use twox_hash::XxHash3_128;

use crate::emptiness::is_leftover;
use crate::report::Report;

/// Removes every summary of the engine's but the newest that still holds for `agent`. It must see
/// the rows as they are stored. With `may_ask`, it leaves what a new summary needs in the context.
pub fn check_summaries(context: &mut Context<'_>, agent: &Text, may_ask: bool) {
    let last = context.messages.iter().rposition(|message| summary_note(message).is_some());
    let Some(end) = may_ask.then_some(context.messages.len()).or(last.map(|last| last + 1)) else {
        return context.idle();
    };
    let (mut digest, mut newest, mut last_summary) = (Digest::default(), None, None);
    let mut ignored = Vec::new();
    for (at, message) in context.messages[..end].iter().enumerate() {
        match summary_note(message) {
            None => digest.add(message),
            Some(note) if note.agent != *agent => {}
            Some(note) => {
                last_summary = message.trace.index;
                if note.digest == digest.text() && !message.content.is_blank() {
                    (newest, ignored) = (Some(at), Vec::new());
                } else if !note.digest.is_empty() {
                    let detail = "a summary is not sent, since its rows have changed";
                    ignored.report(RepairKind::SummaryIgnored, &message.id, detail);
                }
            }
        }
    }
    context.metadata.repairs.append(&mut ignored);
    let mut places = 0..;
    context.messages.retain(|message| places.next() == newest || summary_note(message).is_none());
    context.rows =
        may_ask.then(|| SummaryBasis { digest: digest.text(), agent: agent.clone(), last_summary });
}

/// A note that is damaged reads as that of a summary that failed.
pub(crate) fn summary_note(message: &Message) -> Option<SummaryNote> {
    let replay = message.replay().filter(|_| message.trace.stored_role == Role::CompressedGroup)?;
    let sound = replay.notes().and_then(|notes| notes.summary.clone());
    sound.or_else(|| has_summary_key(replay.json()).then(SummaryNote::default))
}

fn has_summary_key(replay: &Json) -> bool {
    #[derive(Deserialize)]
    struct Replay {
        notes: Notes,
    }
    #[derive(Deserialize)]
    struct Notes {
        summary: Option<IgnoredAny>,
    }

    replay.may_contain("summary")
        && replay.parse().is_ok_and(|Replay { notes }| notes.summary.is_some())
}

/// A digest of what rows say. It is a sum, so that it holds when an application regroups them into
/// cards, and leaves out what a database may change: ids, times, a link's query and the order of
/// keys. Stored summaries hold these digests: changing what is hashed makes them void.
#[derive(Default)]
struct Digest {
    sum: u128,
    /// How many questions there have been, which ties each row to its turn.
    turn: u64,
}

impl Digest {
    fn text(&self) -> Text {
        format!("{:032x}", self.sum).into()
    }

    fn add(&mut self, message: &Message) {
        let is_reply = matches!(message.role, Role::Assistant | Role::Absent);
        match message.role {
            // It is still sent, so no summary covers it.
            Role::System => return,
            _ if is_reply && is_leftover(message) => return,
            Role::Tool => self.add_content(&message.tool_call_id, &message.content),
            Role::User => {
                self.turn += 1;
                self.add_content("user", &message.content);
            }
            _ => self.add_content("", &message.content),
        }
        for call in &message.calls {
            self.add_item(&call.id, call.api_name.as_bytes());
            self.add_item(&call.id, call.arguments.as_bytes());
            call.result.iter().for_each(|result| self.add_content(&call.id, &result.content));
        }
        if let Some(all) = message.attachments.as_ref().filter(|_| message.role == Role::User) {
            for media in all.images.iter().chain(&all.videos).chain(&all.audios) {
                self.add_link(&media.url);
            }
            for file in &all.files {
                self.add_item(&file.name, file.content.as_bytes());
            }
        }
        message.nested().for_each(|inner| self.add(inner));
    }

    fn add_content(&mut self, owner: &str, content: &Content) {
        for passage in content.passages().filter(|passage| !passage.is_empty()) {
            self.add_item(owner, passage.to_str().as_bytes());
        }
        for part in content.parts() {
            match part {
                Part::Text { .. } | Part::Thinking { .. } => {}
                Part::Other(json) => {
                    let mut bytes = json.readable().into_owned().into_bytes();
                    bytes.sort_unstable();
                    self.add_item(owner, &bytes);
                }
                Part::Image { url, .. } | Part::Video(url) | Part::Audio(url) => self.add_link(url),
                Part::InputAudio { data, .. } => self.add_link(data),
                Part::File(file) => self.add_link(file.file_data.or(&file.file_id)),
            }
        }
    }

    fn add_link(&mut self, url: &str) {
        self.add_item("media", url.split_once('?').map_or(url, |(place, _)| place).as_bytes());
    }

    fn add_item(&mut self, owner: &str, bytes: &[u8]) {
        // A result may be stored after the next question.
        let turn = if matches!(owner, "" | "user" | "media") { self.turn } else { 0 };
        let seed = XxHash3_128::oneshot(owner.as_bytes()) >> 64;
        let item =
            XxHash3_128::oneshot_with_seed(u64::try_from(seed).unwrap_or_default() ^ turn, bytes);
        self.sum = self.sum.wrapping_add(item);
    }
}
