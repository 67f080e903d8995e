//! The agent's files and knowledge bases.

use ce_core::Text;
use ce_core::json::{or_default, scalar};
use ce_slots::Block;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;

/// What the agent has been given to know.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Knowledge {
    /// Files, which are sent whole.
    #[serde(deserialize_with = "or_default")]
    pub file_contents: Vec<FileContent>,
    /// Collections, which the model searches.
    #[serde(deserialize_with = "or_default")]
    pub knowledge_bases: Vec<KnowledgeBase>,
}

/// A file and its text.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct FileContent {
    /// The file's id.
    #[serde(deserialize_with = "scalar")]
    pub file_id: Text,
    /// Its name.
    pub filename: Text,
    /// Its text.
    pub content: Text,
    /// Why it could not be read. It is shown instead of the text.
    pub error: Text,
}

/// A collection that can be searched.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct KnowledgeBase {
    /// Its id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub name: Text,
    /// What it holds.
    pub description: Text,
}

/// The files and a list of the knowledge bases, for `Slot::BeforeFirstUser`.
pub fn block(knowledge: &Knowledge) -> Option<Block> {
    let Knowledge { file_contents: files, knowledge_bases: bases } = knowledge;
    let instruction = match (files.is_empty(), bases.is_empty()) {
        (true, true) => return None,
        (false, true) => "Read these files directly. There is no knowledge base.",
        (true, false) => "Query these knowledge bases with searchKnowledgeBase.",
        (false, false) => "Read files directly. Query knowledge bases with searchKnowledgeBase.",
    };
    let count = Some("totalCount");
    Some(Block::tagged("agent_knowledge", |block| {
        block.tag("instruction").text(instruction);
        block.list(0, "files", count, files, |block, file| {
            let tag = block.tag("file").attr("id", &file.file_id).attr("name", &file.filename);
            match file.error.non_empty() {
                Some(error) => tag.attr("error", error).empty(),
                None => tag.body(&file.content),
            }
        });
        block.list(0, "knowledge_bases", count, bases, |block, base| {
            let tag = block.tag("knowledge_base").attr("id", &base.id).attr("name", &base.name);
            tag.optional("description", &base.description).empty();
        });
    }))
}
