//! A result that is not text: what MCP's `tools/call` returned, or any JSON.

use ce_core::{Content, Json, Message, Part, Repair, RepairKind, Text, ToolError};

use super::history::content_of;
use super::{ForeignBlock, Nearest, parts};
use crate::media::inline_part;
use crate::object::{Object, json_of, text_of};

/// All that a `CallToolResult` may have.
const RESULT_KEYS: [&str; 6] =
    ["content", "structuredContent", "isError", "_meta", "meta", "resultType"];

/// The same for a result that waits for input, and for a JSON-RPC response.
const WAITING_KEYS: [&str; 2] = ["inputRequests", "requestState"];
const RESPONSE_KEYS: [&str; 4] = ["jsonrpc", "id", "result", "error"];

/// What any block may have, and what each type has beside that.
const BLOCK_KEYS: [&str; 5] = ["type", "annotations", "_meta", "meta", "cache_control"];
const KEYS_BY_TYPE: [(&str, &[&str]); 5] = [
    ("text", &["text"]),
    ("image", &["data", "mimeType"]),
    ("audio", &["data", "mimeType"]),
    ("resource", &["resource"]),
    ("resource_link", &["name", "title", "uri", "description", "mimeType", "size", "icons"]),
];

/// What a tool gave.
#[derive(Default)]
pub(crate) struct Outcome {
    /// Absent if the tool still waits for input.
    pub(crate) parts: Option<Vec<Part>>,
    pub(crate) is_error: bool,
    /// How many blocks were meant for the user alone.
    pub(crate) withheld: usize,
}

impl Outcome {
    /// An MCP result's content, a string, or any other value as JSON text.
    pub(crate) fn of(value: &Json) -> Self {
        let as_text =
            || Self { parts: Some(vec![Nearest::text(text_of(value))]), ..Self::default() };
        Self::of_mcp(&Object::of(value)).unwrap_or_else(as_text)
    }

    /// The same where a tool that gave nothing has still answered.
    pub(super) fn of_any(value: Option<&Json>) -> Self {
        value.map_or_else(|| Self { parts: Some(Vec::new()), ..Self::default() }, Self::of)
    }

    fn of_mcp(result: &Object) -> Option<Self> {
        if result.has("jsonrpc") && result.without(&RESPONSE_KEYS).is_empty() {
            let Some(error) = result.get("error") else {
                return Some(Self::of(result.get("result")?));
            };
            let members = Object::of(error);
            let said = members.get("message").filter(|_| !members.has("data")).unwrap_or(error);
            return Some(Self { is_error: true, ..Self::of(said) });
        }
        let others = result.without(&RESULT_KEYS);
        if result.text("resultType") == "input_required" {
            return others.without(&WAITING_KEYS).is_empty().then(Self::default);
        }
        let structured = result.get("structuredContent");
        let has_content = result.get("content").map_or(structured.is_some(), Json::is_list);
        if !has_content || !others.is_empty() {
            return None;
        }
        let mut outcome = Self { is_error: result.is_true("isError"), ..Self::default() };
        let (mut parts, blocks) = (Vec::new(), result.list("content"));
        let has_signs = || result.has("isError") || blocks.iter().any(has_signs_of_mcp);
        let mut is_mcp = false;
        for block in &blocks {
            if outcome.add_block(&Object::of(block), &mut parts).is_none() {
                is_mcp = is_mcp || has_signs();
                parts.push(is_mcp.then(|| Nearest::text(text_of(block)))?);
            }
        }
        // It usually repeats the text.
        if parts.iter().filter_map(Part::passage).all(ce_core::Passage::is_blank) {
            parts.extend(structured.map(|json| Nearest::text(text_of(json))));
        }
        Some(Self { parts: Some(parts), ..outcome })
    }

    /// Adds one of MCP's blocks, or gives `None` for any other.
    fn add_block(&mut self, block: &Object, parts: &mut Vec<Part>) -> Option<()> {
        let audience = block.object("annotations").list("audience");
        if !(audience.is_empty() || audience.iter().any(|role| text_of(role) == "assistant")) {
            self.withheld += 1;
            return Some(());
        }
        let (kind, resource) = (block.kind(), block.object("resource"));
        let (_, keys) = KEYS_BY_TYPE.iter().find(|(known, _)| kind == *known)?;
        let part = match kind.as_str() {
            "text" => Nearest::text(block.get("text")?.as_text()?),
            "image" | "audio" => {
                inline_part(&block.get("mimeType")?.as_text()?, &block.get("data")?.as_text()?)
            }
            "resource" if resource.has("blob") => {
                let uri = resource.text("uri");
                let name = uri.slice(uri.rsplit('/').next().unwrap_or_default());
                Nearest::media(&resource.text("mimeType"), &resource.text("blob"), &name)
            }
            "resource" => line(&[resource.text("uri"), resource.get("text")?.as_text()?], ":\n"),
            "resource_link" => line(
                &[block.text("name"), block.get("uri")?.as_text()?, block.text("description")],
                " ",
            ),
            _ => return None,
        };
        let others = block.without(&BLOCK_KEYS).without(keys).non_empty_json();
        if others.is_some() && part.passage().is_some() {
            return None;
        }
        // As JSON text, media would be useless, so the members that no shape knows follow it.
        let others = others.filter(|_| parts::typed(block, &block.to_json()).is_none());
        parts.push(part);
        parts.extend(others.map(|json| Nearest::text(text_of(&json))));
        Some(())
    }

    /// A list of blocks in any shape. If none is one, it is a list of someone's rows.
    pub(super) fn of_parts(given: &[Part]) -> Self {
        if let [Part::Other(json)] = given
            && let whole = Object::of(json)
            && let Some(value) =
                whole.get("value").filter(|_| whole.kind() == "json" && whole.0.len() == 2)
        {
            return Self::of(value);
        }
        let (mut outcome, mut parts, mut rows) = (Self::default(), Vec::new(), Vec::new());
        for part in given {
            let Part::Other(json) = part else {
                parts.push(part.clone());
                continue;
            };
            let block = Object::of(json);
            if ForeignBlock::read(&block).is_some_and(|kept| !is_an_answer(&kept)) {
                parts.push(part.clone());
            } else if outcome.add_block(&block, &mut parts).is_none() {
                // One of our own types is left unread only if reading it would lose a key.
                let is_row = parts::own(json).is_some();
                let typed = if is_row { None } else { parts::foreign(&block) };
                parts.extend(typed.unwrap_or_else(|| {
                    rows.push(json);
                    vec![Nearest::text(text_of(json))]
                }));
            }
        }
        if !rows.is_empty() && rows.len() == given.len() {
            parts = vec![Nearest::text(text_of(&json_of(&rows)))];
        }
        Self { parts: Some(parts), ..outcome }
    }
}

/// Whether a block says who it is for, or has media. Its result must not become one JSON text.
fn has_signs_of_mcp(block: &Json) -> bool {
    let block = Object::of(block);
    block.object("annotations").has("audience")
        || block.has("mimeType") && block.has("data")
        || block.object("resource").has("blob")
}

fn line(texts: &[Text], between: &str) -> Part {
    let texts: Vec<_> = texts.iter().filter(|text| !text.is_empty()).map(Text::as_str).collect();
    Nearest::text(texts.join(between).into())
}

/// Whether its API would take a block for the user's answer to a request, such as one for approval.
/// That is not for a tool to give.
fn is_an_answer(kept: &ForeignBlock) -> bool {
    (kept.target.api().own_part)(&Object::of(&kept.block)).is_some()
}

/// Turns a tool message's JSON into text and media, and says whether there was any. MCP's blocks and
/// whole results are read, and any other value becomes its JSON text.
#[inline]
pub fn read_result(message: &mut Message, repairs: &mut Vec<Repair>) -> bool {
    let has_json = message.content.parts().iter().any(|part| matches!(part, Part::Other(_)));
    if has_json {
        convert(message, repairs);
    }
    has_json
}

fn convert(message: &mut Message, repairs: &mut Vec<Repair>) {
    let Outcome { parts, is_error, withheld } = Outcome::of_parts(message.content.parts());
    message.content = parts.map_or(Content::Absent, content_of);
    if is_error {
        message.error.get_or_insert_with(|| ToolError { message: message.content.to_text() });
    }
    if withheld > 0 {
        let detail = "a result's blocks for the user alone are left out";
        repairs.push(Repair::new(RepairKind::BlockDropped, &message.id, detail).asked_for());
    }
}
