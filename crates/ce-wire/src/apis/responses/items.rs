//! An output item as a block of the draft.

use ce_core::Text;

use super::profile::ANSWERS;
use super::{CLIENT_CALLS, CUSTOM_CALL, LOCAL_SHELL_CALL, PATCH_CALL};
use crate::apis::openai::{INPUT_END, INPUT_START, escaped};
use crate::media::inline_part;
use crate::object::{Object, joined};
use crate::replay::{Opaque, TextBlock, Thought};
use crate::reply::{Body, Draft, Written};

/// Members that a request must have, even as null.
const NULLABLE: [&str; 3] = ["code", "outputs", "result"];

/// Puts an item in its place in the draft.
pub(super) fn put(item: &Object, at: usize, is_done: bool, draft: &mut Draft) {
    let (kind, parts) = (item.kind(), item.objects("content"));
    let texts = parts.iter().map(|part| part.text("text").or(&part.text("refusal")).clone());
    let content = joined(texts.collect());
    let (body, text) = match kind.as_str() {
        "message" => {
            let citations = parts.iter().flat_map(|part| part.list("annotations")).collect();
            (
                Body::Text(TextBlock {
                    phase: item.text("phase"),
                    citations,
                    ..TextBlock::default()
                }),
                content,
            )
        }
        "reasoning" => {
            let thought = Thought {
                id: item.text("id"),
                summary: item.objects("summary").iter().map(|part| part.text("text")).collect(),
                other_members: item.only(&["signature", "format"]).non_empty_json(),
                ..Thought::new(&content, &item.text("encrypted_content"))
            };
            let shown = thought.texts().map(Text::as_str).collect::<Vec<_>>().join("\n\n");
            (Body::Thought(thought), shown.into())
        }
        "function_call" => (call(item, "", item.text("name")), item.text("arguments")),
        CUSTOM_CALL => {
            let end = if is_done { INPUT_END } else { Text::EMPTY };
            let arguments = joined(vec![INPUT_START, escaped(&item.text("input")), end]);
            (call(item, &kind, item.text("name")), arguments)
        }
        _ => match CLIENT_CALLS.iter().find(|(known, ..)| kind == *known) {
            // A shell in a container is the provider's to run.
            Some(&(_, name, key)) if !item.object("environment").has("container_id") => {
                let arguments = is_done.then(|| item.object(key).without(&[]).to_json());
                let arguments = arguments.map(|it| Text::new(it.as_str())).unwrap_or_default();
                (call(item, &kind, name.into()), arguments)
            }
            _ => (image(item).unwrap_or_else(|| Body::Opaque(opaque(item))), Text::EMPTY),
        },
    };
    draft.replace(at, body);
    // A finished item that lacks its text leaves what was streamed.
    if !text.is_empty() {
        draft.settle(at, &text);
    }
}

fn call(item: &Object, kind: &str, name: Text) -> Body {
    let required: &[&str] = match kind {
        LOCAL_SHELL_CALL => &["id", "status"],
        PATCH_CALL => &["status"],
        _ => &[],
    };
    let mut written = Written::new(item.text("call_id"), name);
    written.called.kind = Text::new(kind);
    written.called.other_members = item
        .only(&[&["namespace", "caller", "environment", "async"], required].concat())
        .non_empty_json();
    Body::Call(written)
}

/// A generated image is part of the answer.
fn image(item: &Object) -> Option<Body> {
    let (data, format) = (item.text("result"), item.text("output_format"));
    let is_image = item.kind() == "image_generation_call" && !data.is_empty() && format != "svg";
    is_image.then(|| {
        let part = inline_part(&format!("image/{}", format.or(&"png".into())), &data);
        Body::Media(part, item.without(&["result"]).non_empty_json())
    })
}

pub(super) fn opaque(item: &Object) -> Opaque {
    let mut block = item.clone();
    block.0.retain(|(key, value)| {
        key != "created_by" && (!value.is_null() || NULLABLE.contains(&&**key))
    });
    let asks = match item.kind().as_str() {
        "mcp_approval_request" => item.text("id"),
        "computer_call" => item.text("call_id"),
        "tool_search_call" if item.text("execution") == "client" => item.text("call_id"),
        _ => Text::EMPTY,
    };
    let answered = ANSWERS.iter().find(|(kind, _)| item.kind() == *kind);
    let answers = answered.map(|(_, key)| item.text(key)).unwrap_or_default();
    Opaque { asks, answers, ..Opaque::new(block.to_json()) }
}

pub(super) fn is_refusal(message: &Object) -> bool {
    message.objects("content").iter().any(|part| part.kind() == "refusal")
}
