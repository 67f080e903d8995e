//! A Responses body as a history. A run of the model's own items is one turn.

use ce_core::json::ReadError;
use ce_core::{FilePart, Part, Role, Text};

use super::{CLIENT_CALLS, CUSTOM_CALL, items};
use crate::import::{History, Importer, Nearest, Row};
use crate::object::{Object, json_of, text_of};
use crate::replay::Opaque;
use crate::reply::{Body, Draft};

pub(super) const IMPORTER: Importer = Importer {
    conversation: "input",
    signs: &[],
    is_row,
    reads_our_rows: false,
    body: |body, history| {
        history.is_partial = body.has("previous_response_id") || body.has("conversation");
        history.take_system(body, "instructions");
    },
    row,
    owns_block,
    block,
    part,
};

fn is_row(row: &Object) -> bool {
    let is_part = |part: &Object| {
        matches!(&*part.kind(), "input_text" | "output_text" | "input_image" | "input_file")
    };
    match row.kind().as_str() {
        // A whole reply of Anthropic's has this type too.
        "message" => !row.has("usage") && !row.has("stop_reason"),
        kind => owns_block(kind) || row.has("phase") || row.objects("content").iter().any(is_part),
    }
}

fn owns_block(kind: &str) -> bool {
    matches!(kind, "message" | "reasoning" | "compaction" | "item_reference" | "additional_tools")
        || ["_call", "_output"].iter().any(|end| kind.ends_with(end))
        || kind.starts_with("mcp_")
}

#[expect(clippy::unnecessary_wraps, reason = "the importer asks for this signature")]
fn row(row: &Row, history: &mut History) -> Result<(), ReadError> {
    let (kind, id) = (row.kind(), row.text("call_id"));
    let is_client_call = |kind: &str| {
        matches!(kind, "function_call" | CUSTOM_CALL)
            || CLIENT_CALLS.iter().any(|(known, ..)| *known == kind)
    };
    let is_result = kind.strip_suffix("_output").is_some_and(is_client_call)
        && !history.provider_calls.contains(&id)
        && (!history.is_partial || history.has_call(&id));
    match (kind.as_str(), row.role()) {
        _ if is_result => {
            let output = row.get("output");
            let parts = match output.filter(|_| kind == "shell_call_output") {
                Some(runs) => vec![Nearest::text(text_of(runs))],
                None => history.parts(output),
            };
            let id = id.or(&row.text("id")).clone();
            history.answer(&id, &Text::EMPTY, parts, row.text("status") == "failed");
        }
        // Some clients answer a search for tools as they would a function.
        ("function_call_output", _) if history.provider_calls.contains(&id) => {
            let answer = Opaque { answers: id, ..items::opaque(row) };
            let target = history.target();
            history.turn(Some(target)).open_apart(Body::Opaque(answer));
        }
        ("" | "message", role) if row.has("role") && role != Role::Assistant => {
            history.say(role, history.parts(row.get("content")));
        }
        _ => {
            let target = history.target();
            let draft = history.turn(Some(target));
            block(row, draft);
            if matches!(draft.last_body(), Some(Body::Call(_))) {
                history.expect(id);
            } else if is_client_call(&kind) || kind == "tool_search_call" {
                history.provider_calls.insert(id);
            }
        }
    }
    Ok(())
}

fn block(item: &Object, draft: &mut Draft) {
    let at = draft.open_apart(Body::Nothing);
    if !(item.has("role") && matches!(&*item.kind(), "" | "message")) {
        return items::put(item, at, true, draft);
    }
    let mut message = item.clone();
    message.set("type", json_of("message"));
    items::put(&message, at, true, draft);
    if let Some(text) = item.get("content").and_then(ce_core::Json::as_text) {
        draft.append(at, &text);
    }
}

fn part(part: &Object) -> Option<Nearest> {
    let (known, nearest): (&[&str], _) = match part.kind().as_str() {
        "input_image" if part.has("image_url") => {
            let (url, detail) = (part.text("image_url"), part.text("detail"));
            (&["image_url", "detail"], Part::Image { url, detail, signature: Text::EMPTY })
        }
        "input_image" => return Some(Nearest::partly([])),
        "input_file" => {
            let file_data = part.text("file_data").or(&part.text("file_url")).clone();
            let file = FilePart {
                filename: part.text("filename"),
                file_data,
                file_id: part.text("file_id"),
            };
            (&["file_data", "file_url", "file_id", "filename"], Part::File(file))
        }
        "input_audio" if part.has("audio_url") => {
            (&["audio_url"], Part::Audio(part.text("audio_url")))
        }
        _ => return None,
    };
    let is_whole = part.without(known).without(&["type", "prompt_cache_breakpoint"]).is_empty();
    Some(Nearest { is_whole, parts: vec![nearest] })
}
