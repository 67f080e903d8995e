//! Streams that bend their API's order: what was sent is kept, reported, or an error.

#![allow(clippy::unwrap_used, clippy::needless_pass_by_value, reason = "helpers of tests")]

use ce_core::RepairKind::{self, BlockDropped, UnfinishedBlock};
use ce_wire::Target::{self, Anthropic, OpenAiChat, OpenAiResponses};
use ce_wire::{Reply, ReplyError};
use serde_json::{Value, json};

use crate::support::*;

fn read_text(target: Target, stream: &str) -> Result<Reply, ReplyError> {
    let asked = prompt(json!([user("u")]), json!([{"name": "find"}]));
    ticket_for(target, &asked, &usual(target)).read_reply(stream.as_bytes())
}

/// The text, the ids of the calls and the kinds of the repairs.
fn heard(target: Target, events: Value) -> (String, String, Vec<RepairKind>) {
    let reply = read_text(target, &events.to_string()).unwrap();
    let ids = reply.calls.iter().map(|call| call.id.as_str()).collect();
    (reply.text.to_string(), ids, reply.repairs.iter().map(|it| it.kind.clone()).collect())
}

#[test]
fn a_streamed_item_is_kept_or_reported_whatever_the_final_list_has() {
    let said = |text: &str| json!({"type": "message", "id": text, "content": [{"type": "output_text", "text": text}]});
    let call = |id: &str| json!({"type": "function_call", "call_id": id, "name": "find", "arguments": "{}"});
    let done = |index: u8, item: Value| json!({"type": "response.output_item.done", "output_index": index, "item": item});
    let end = |output: Value| json!({"type": "response.completed", "response": {"status": "completed", "output": output}});
    let delta = json!({"type": "response.output_text.delta", "output_index": 0, "delta": "Hi"});
    for (events, text, ids, repairs) in [
        (
            json!([done(0, said("Hi")), done(1, call("a")), end(json!([call("a")]))]),
            "Hi",
            "a",
            vec![],
        ),
        (json!([done(0, said("Hi")), done(0, call("a")), end(json!([]))]), "Hi", "a", vec![]),
        (
            json!([done(0, call("a")), done(0, call("b")), done(0, call("b")), end(json!([]))]),
            "",
            "ab",
            vec![],
        ),
        (json!([done(0, call("a")), delta, end(json!([]))]), "Hi", "a", vec![]),
        (
            json!([done(0, said("Hi")), done(1, call("a")), end(json!([said("Hi")]))]),
            "Hi",
            "",
            vec![BlockDropped],
        ),
        (
            json!([done(0, said("A")), done(1, said("B")), end(json!([said("AB")]))]),
            "AB",
            "",
            vec![BlockDropped],
        ),
    ] {
        assert_eq!(
            heard(OpenAiResponses, events.clone()),
            (text.into(), ids.into(), repairs),
            "{events}"
        );
    }
}

#[test]
fn a_delta_whose_block_had_no_start_is_kept_or_reported() {
    let events = json!([
        {"type": "message_start", "message": {"content": []}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Hi"}},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": "{}"}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"}]);
    assert_eq!(heard(Anthropic, events), ("Hi".into(), String::new(), vec![UnfinishedBlock]));
}

#[test]
fn a_line_is_skipped_only_if_it_can_hold_no_event() {
    let chunk = json!({"choices": [{"delta": {"content": "Hi"}}]});
    let after =
        |line: &str| read_text(OpenAiChat, &format!("data: {chunk}\n\n{line}\n\ndata: [DONE]\n\n"));
    for line in ["X-Id: 3", "data: ping", "data: [PING]"] {
        assert_eq!(after(line).unwrap().text, "Hi", "{line}");
    }
    for line in
        [format!("data: [{chunk}]"), format!("data: data: {chunk}"), format!("Data: {chunk}")]
    {
        assert!(matches!(after(&line), Err(ReplyError::Unreadable { .. })), "{line}");
    }
}
