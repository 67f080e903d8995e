//! Streams that bend their API's order: what was sent is kept, reported, or an error.

#![allow(clippy::unwrap_used, clippy::needless_pass_by_value, reason = "helpers of tests")]

use ce_core::RepairKind::{self, BlockDropped};
use ce_wire::Target::{self, OpenAiResponses};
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
    (reply.text.to_string(), ids, reply.repairs.iter().map(|it| it.kind).collect())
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
