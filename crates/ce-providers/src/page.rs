//! What the user has open beside the chat: a page, a topic's document or the task manager.

use ce_core::Text;
use ce_core::json::{or_default, scalar};
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;
use crate::units;

const NODE_IDS: &str = "<instruction>Take node ids from here to change or remove nodes with modifyNodes.</instruction>";
const GUIDANCE: &str = "Edit this with lobe-agent-documents, never PageAgent. Use the snapshot \
    first, else readDocument (format \"xml\"). modifyNodes takes agent_document_id; without one, \
    look up document_id in listDocuments (scope \"currentTopic\").";

/// A page in the editor.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Page {
    /// Its text.
    pub markdown: Text,
    /// Its structure, with node ids.
    pub xml: Text,
    /// Its title and size.
    #[serde(deserialize_with = "or_default")]
    pub metadata: PageMetadata,
}

/// A page's title and size.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PageMetadata {
    /// The title.
    pub title: Text,
    /// The length. By default the Markdown's, in UTF-16 units.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub char_count: Option<i64>,
    /// The number of lines. By default the Markdown's.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub line_count: Option<i64>,
}

/// What was open when the run began.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct InitialContext {
    /// The page in the editor.
    pub page_editor: Option<Page>,
    /// The document that the topic is about.
    pub active_topic_document: Option<ActiveTopicDocument>,
    /// The task manager.
    pub task_manager: Option<TaskManager>,
}

/// The document that a topic is about.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ActiveTopicDocument {
    /// The document's id.
    #[serde(deserialize_with = "scalar")]
    pub document_id: Text,
    /// Its id among the agent's documents.
    #[serde(deserialize_with = "scalar")]
    pub agent_document_id: Text,
    /// Its title.
    pub title: Text,
    /// Its content.
    pub snapshot: Option<Page>,
}

/// What the task manager shows.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TaskManager {
    /// The same, as text for the model.
    pub context_prompt: Text,
}

/// What has changed since the run began.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct StepContext {
    /// The page as it is now. Only its `xml` is read.
    pub step_page_editor: Option<Page>,
}

/// Whether a page is open in the editor. `page` is the request's `pageContentContext`.
pub fn editor_is_on(page: Option<&Page>, initial: Option<&InitialContext>) -> bool {
    page.is_some() || initial.is_some_and(|initial| initial.page_editor.is_some())
}

/// The page in the editor, for `Slot::LastUser`: `page`, else the initial one with the step's XML.
pub fn editor(
    page: Option<&Page>,
    initial: Option<&InitialContext>,
    step: Option<&StepContext>,
) -> Option<Block> {
    let (page, xml) = if let Some(page) = page {
        (page, &page.xml)
    } else {
        let page = initial?.page_editor.as_ref()?;
        let newer = step.and_then(|step| step.step_page_editor.as_ref());
        (page, newer.map_or(&page.xml, |newer| newer.xml.or(&page.xml)))
    };
    Some(Block::tagged("current_page_context", |block| write_page(block, page, xml)))
}

/// The topic's document, for `Slot::LastUser`, unless a page is open in the editor.
pub fn active_topic_document(
    page: Option<&Page>,
    initial: Option<&InitialContext>,
) -> Option<Block> {
    let document = initial?.active_topic_document.as_ref()?;
    if document.document_id.is_empty() || editor_is_on(page, initial) {
        return None;
    }
    Some(Block::tagged("active_topic_document", |block| {
        let tag = block.tag("document").attr("document_id", &document.document_id);
        let tag = tag.optional("agent_document_id", &document.agent_document_id);
        tag.optional("title", &document.title).empty();
        if let Some(page) = &document.snapshot {
            block.tag("current_document_snapshot").lines(|b| write_page(b, page, &page.xml));
        } else {
            block.newline();
        }
        block.prose("guidance", GUIDANCE);
    }))
}

/// What the task manager shows, for `Slot::LastUser`.
pub fn task_manager(initial: &InitialContext) -> Option<Block> {
    let prompt = initial.task_manager.as_ref()?.context_prompt.non_empty()?;
    Some(Block::tagged("task_manager_context", |block| {
        block.newline().verbatim(prompt);
    }))
}

fn write_page(block: &mut Block, page: &Page, xml: &Text) {
    let Page { markdown, metadata, .. } = page;
    block.tag("current_page").attr("title", &metadata.title).lines(|block| {
        if !markdown.is_empty() {
            let count = |stored: Option<i64>, measure: fn(&str) -> usize| {
                stored.unwrap_or_else(|| measure(markdown).try_into().unwrap_or(i64::MAX))
            };
            let chars = count(metadata.char_count, units::length);
            let lines = count(metadata.line_count, |text| text.split('\n').count());
            block.tag("markdown").number("chars", chars).number("lines", lines).body(markdown);
        }
        if !xml.is_empty() {
            block.tag("doc_xml_structure").lines(|block| {
                block.line(NODE_IDS).newline().verbatim(xml);
            });
        }
    });
}
