//! A Messages body as a history.

use ce_core::json::ReadError;
use ce_core::{Json, Part, Role};

use super::read;
use crate::import::{History, Importer, Nearest, Row};
use crate::object::Object;

pub(super) const IMPORTER: Importer = Importer {
    conversation: "messages",
    signs: &["system"],
    is_row: |row| row.objects("content").iter().any(is_sign),
    reads_our_rows: false,
    body: |body, history| history.take_system(body, "system"),
    row,
    owns_block,
    block: read::add_block,
    part,
};

fn is_sign(block: &Object) -> bool {
    let kind = block.kind();
    owns_block(&kind) || block.has("source") && !kind.is_empty()
}

fn owns_block(kind: &str) -> bool {
    kind.ends_with("tool_use")
        || kind.ends_with("tool_result")
        || matches!(
            kind,
            "redacted_thinking" | "container_upload" | "compaction" | "mcp_tool_listing"
        )
}

#[expect(clippy::unnecessary_wraps, reason = "the importer asks for this signature")]
fn row(row: &Row, history: &mut History) -> Result<(), ReadError> {
    let blocks = row.list("content");
    if row.role() == Role::Assistant {
        history.add_blocks(&blocks);
        history.set_author(&row.text("model"));
    } else {
        history.add_user_blocks(row.role(), &blocks, user_block);
    }
    Ok(())
}

fn user_block(json: &Json, history: &mut History) -> Vec<Part> {
    let block = if json.may_contain("tool_result") { Object::of(json) } else { Object::default() };
    if block.kind() != "tool_result" {
        return history.parts(Some(json));
    }
    let content = history.parts(block.get("content"));
    history.answer(&block.text("tool_use_id"), &"".into(), content, block.is_true("is_error"));
    Vec::new()
}

fn part(block: &Object) -> Option<Nearest> {
    let (kind, source) = (block.kind(), block.object("source"));
    let labels = || Nearest::texts(["title", "context"].map(|key| block.text(key)));
    let text = |json: &Json| json.as_text().unwrap_or_else(|| Object::of(json).text("text"));
    let inner = |holder: &Object| {
        Nearest::texts(holder.list("content").iter().map(text).collect::<Vec<_>>())
    };
    Some(match (kind.as_str(), source.kind().as_str()) {
        ("text", _) if !block.list("citations").is_empty() => {
            Nearest::partly([Nearest::text(block.text("text"))])
        }
        ("search_result", _) => Nearest::partly(
            labels().chain(Nearest::texts([block.text("source")])).chain(inner(block)),
        ),
        ("image" | "document", "base64" | "url") => {
            let mime = source.text("media_type").or(&kind).clone();
            let media =
                Nearest::media(&mime, source.text("data").or(&source.text("url")), &"".into());
            let is_whole = block.without(&["type", "source", "cache_control"]).is_empty();
            Nearest { is_whole, ..Nearest::whole(labels().chain([media])) }
        }
        ("document", "text") => {
            Nearest::partly(labels().chain(Nearest::texts([source.text("data")])))
        }
        ("document", "content") => {
            let images = source.objects("content").into_iter().filter(|it| it.kind() == "image");
            let images = images.filter_map(|image| part(&image)).flat_map(|it| it.parts);
            Nearest::partly(labels().chain(inner(&source)).chain(images))
        }
        ("image" | "document", "file") => Nearest::partly([]),
        _ => return None,
    })
}
