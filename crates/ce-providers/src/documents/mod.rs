//! The agent's own documents, sent in full or listed in an index.

mod full;
mod index;
mod keywords;
mod pattern;
mod rules;
mod translate;

use ce_core::json::{or_default, scalar};
use ce_core::{Context, Date, Layout, Repair, RepairKind, Text};
use ce_slots::{Block, Slot, place_all};
use serde::{Deserialize, Serialize};

pub use rules::{LoadRules, TimeRange};

use crate::markup::unless_blank;
use rules::Occasion;

/// One of the agent's documents.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    /// What `readDocument` takes.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its file name.
    pub filename: Text,
    /// Its title.
    pub title: Text,
    /// Its text.
    pub content: Text,
    /// Its size, for when `content` is not sent.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub content_char_count: Option<i64>,
    /// Where it goes: `before-system`, `system-append`, `system-replace`, `before-first-user` (the
    /// default), `after-first-user` or `context-end`. With any other it is never injected.
    pub load_position: Text,
    /// `always` (in full), `progressive` (in the index; the default) or `disabled`.
    pub policy_load: Text,
    /// `raw` (the default), or `file` to put it in an element.
    pub policy_load_format: Text,
    /// When it is loaded, in what order and how much of it.
    #[serde(deserialize_with = "or_default")]
    pub load_rules: LoadRules,
    /// Where it came from. The content of one from the `web` is data, and the index only counts it.
    pub source_type: Text,
    /// The id of its folder.
    #[serde(deserialize_with = "scalar")]
    pub parent_id: Text,
    /// That folder's title.
    pub folder_title: Text,
    /// When it last changed.
    pub updated_at: Option<Date>,
}

/// A place for documents. Each is a step of its own, since other injectors run between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// In a `system` message ahead of the usual one.
    BeforeSystem,
    /// At the end of the system message.
    SystemAppend,
    /// In place of the system message's text.
    SystemReplace,
    /// In the shared message before the first user message.
    BeforeFirstUser,
    /// In a `system` message after the first user message.
    AfterFirstUser,
    /// In a `system` message at the end.
    ContextEnd,
}

impl Position {
    fn of(document: &Document) -> Option<Self> {
        Some(match document.load_position.as_str() {
            "before-system" => Self::BeforeSystem,
            "system-append" => Self::SystemAppend,
            "system-replace" => Self::SystemReplace,
            "before-first-user" | "" => Self::BeforeFirstUser,
            "after-first-user" => Self::AfterFirstUser,
            "context-end" => Self::ContextEnd,
            _ => return None,
        })
    }

    fn is_unknown(document: &Document) -> bool {
        let is_never_sent = matches!(document.load_position.as_str(), "manual" | "on-demand");
        Self::of(document).is_none() && !is_never_sent && document.policy_load != "disabled"
    }

    /// An index alone never replaces the system message.
    fn slot(self, has_full: bool) -> Slot {
        match self {
            Self::BeforeSystem => Slot::BeforeSystem,
            Self::SystemReplace if has_full => Slot::ReplaceSystem,
            Self::SystemAppend | Self::SystemReplace => Slot::System,
            Self::BeforeFirstUser => Slot::BeforeFirstUser,
            Self::AfterFirstUser => Slot::AfterFirstUser,
            Self::ContextEnd => Slot::SystemAtEnd,
        }
    }
}

/// Adds the documents of one position whose rules match. The cache layout sends the index in the
/// tail, and documents that a rule chose after the question.
pub fn inject(context: &mut Context<'_>, documents: &[Document], position: Position) {
    if documents.is_empty() {
        return context.idle();
    }
    let is_due = |d: &&Document| Position::of(d) == Some(position) && d.policy_load != "disabled";
    let due: Vec<_> = documents.iter().filter(is_due).collect();
    let occasion = Occasion::new(&due, &context.messages, context.now);
    let mut unjudged = Vec::new();
    let is_chosen = |&document: &&Document| {
        document.load_rules.matches(&occasion).unwrap_or_else(|why| {
            unjudged.push(skipped(document, why));
            false
        })
    };
    let mut chosen: Vec<_> = due.iter().copied().filter(is_chosen).collect();
    let patterns_skipped = occasion.patterns_skipped();
    context.metadata.repairs.append(&mut unjudged);
    // They have no step of their own, so the default position's reports them.
    if position == Position::BeforeFirstUser {
        let lost = documents.iter().filter(|document| Position::is_unknown(document));
        let why = |it: &Document| format!("`{}` is no position", it.load_position);
        context.metadata.repairs.extend(lost.map(|document| skipped(document, &why(document))));
    }
    if let skipped @ 1.. = patterns_skipped {
        let detail = format!("the query is too long to try the last {skipped} document patterns");
        context.repair(RepairKind::PatternsSkipped, &Text::EMPTY, detail);
    }
    chosen.sort_by(|a, b| a.load_rules.priority().total_cmp(&b.load_rules.priority()));
    let (mut full, listed): (Vec<_>, Vec<_>) =
        chosen.into_iter().partition(|document| document.policy_load == "always");
    full.retain(|document| full::has_text(document));

    let placed =
        |full: &[&Document], listed| (position.slot(!full.is_empty()), block(full, listed));
    if context.layout == Layout::Classic {
        return place_all(context, [placed(&full, &listed)]);
    }
    let is_for_turn =
        |it: &&Document| position != Position::SystemReplace && it.load_rules.is_conditional();
    let (for_turn, always): (Vec<_>, Vec<_>) = full.into_iter().partition(is_for_turn);
    let [always, (slot, for_turn), (index_slot, index)] =
        [placed(&always, &[]), placed(&for_turn, &[]), placed(&[], &listed)];
    place_all(
        context,
        [
            always,
            (slot, for_turn.map(Block::for_turn)),
            (index_slot, index.map(|it| it.named("index"))),
        ],
    );
}

fn skipped(document: &Document, why: &str) -> Repair {
    let detail =
        format!("the document `{}` is not sent: {why}", document.filename.or(&document.id));
    Repair::new(RepairKind::DocumentSkipped, &Text::EMPTY, detail)
}

fn block(full: &[&Document], listed: &[&Document]) -> Option<Block> {
    let mut block = Block::new();
    for document in full {
        full::write(block.newline(), document);
    }
    if !listed.is_empty() {
        index::write(block.newline(), listed);
    }
    let changes = !listed.is_empty() || full.iter().any(|d| d.load_rules.is_conditional());
    unless_blank(if changes { block.volatile() } else { block })
}
