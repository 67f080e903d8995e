//! A stream of each API, and the ways to frame one.

#![allow(clippy::unwrap_used, clippy::needless_pass_by_value, reason = "helpers of tests")]

use ce_wire::FinishReason::{self, Length, ToolCalls};
use ce_wire::Target::{self, Anthropic, Bedrock, DeepSeek, Gemini, Mistral, OpenAiResponses};
use serde_json::{Value, json};

pub(crate) struct Sample {
    pub(crate) target: Target,
    pub(crate) events: Vec<Value>,
    /// How many events follow the one that makes the reply whole.
    pub(crate) after_end: usize,
    pub(crate) text: &'static str,
    pub(crate) reasoning: &'static str,
    /// The name and arguments of each call that may run.
    pub(crate) calls: Value,
    pub(crate) finish: FinishReason,
}

impl Sample {
    fn new(target: Target, events: Value, after_end: usize) -> Self {
        let (events, calls) =
            (events.as_array().unwrap().clone(), json!([["find", {"q": "}ø\""}]]));
        Self {
            target,
            events,
            after_end,
            text: "På vei 😀",
            reasoning: "Hm.",
            calls,
            finish: ToolCalls,
        }
    }

    pub(crate) fn framings(&self) -> Vec<Vec<u8>> {
        let events = &self.events;
        let spread = |event: &Value| {
            format!("data:{event:#}\n\n").replace("\n ", "\ndata:").replace("\n}", "\ndata:}")
        };
        #[cfg_attr(not(feature = "bedrock-frames"), expect(unused_mut))]
        let mut all = vec![
            sse(events, "\n"),
            [b"\xef\xbb\xbf: wait\r\n\r\n".into(), sse(events, "\r\n")].concat(),
            sse(events, "\r"),
            events.iter().map(spread).collect::<String>().into(),
            lines(events),
            format!("{:#}", json!(events)).into(),
        ];
        #[cfg(feature = "bedrock-frames")]
        all.extend((self.target == Bedrock).then(|| frames(events)));
        all
    }
}

pub(crate) fn sse(events: &[Value], end: &str) -> Vec<u8> {
    events
        .iter()
        .flat_map(|event| format!("event: e{end}data: {event}{end}{end}").into_bytes())
        .collect()
}

pub(crate) fn lines(events: &[Value]) -> Vec<u8> {
    events.iter().flat_map(|event| format!("{event}\n").into_bytes()).collect()
}

#[cfg(feature = "bedrock-frames")]
pub(crate) fn frames(events: &[Value]) -> Vec<u8> {
    use aws_smithy_types::event_stream::{Header, HeaderValue, Message};

    let mut out = Vec::new();
    for (name, payload) in events.iter().flat_map(|event| event.as_object().unwrap()) {
        let name = Header::new(":event-type", HeaderValue::String(name.clone().into()));
        let message = Message::new(payload.to_string()).add_header(name);
        aws_smithy_eventstream::frame::write_message_to(&message, &mut out).unwrap();
    }
    out
}

const ARGUMENTS: [&str; 2] = ["{\"q\":\"}", "ø\\\"\"}"];

pub(crate) fn all() -> Vec<Sample> {
    vec![deepseek(), out_of_tokens(), responses(), anthropic(), gemini(), bedrock()]
}

fn chunk(delta: &Value, finish_reason: &Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})
}

fn fragment(index: usize, name: &str, arguments: &str) -> Value {
    let call = json!({"index": index, "function": {"name": name, "arguments": arguments}});
    chunk(&json!({"tool_calls": [call]}), &Value::Null)
}

fn deepseek() -> Sample {
    let said = |delta| chunk(&delta, &Value::Null);
    let events = json!([
        said(json!({"reasoning_content": "H", "content": null})), said(json!({"reasoning_content": "m."})),
        said(json!({"content": "På "})), said(json!({"content": "vei 😀"})),
        fragment(0, "find", ARGUMENTS[0]), fragment(0, "", ARGUMENTS[1]),
        chunk(&json!({}), &json!("tool_calls")),
        {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 4}},
    ]);
    Sample::new(DeepSeek, events, 1)
}

/// The second call is valid JSON, and is still not what the model meant.
fn out_of_tokens() -> Sample {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]});
    let events = json!([
        chunk(&json!({"content": [thinking]}), &Value::Null),
        chunk(&json!({"content": "På vei 😀"}), &Value::Null),
        fragment(0, "find", &ARGUMENTS.concat()),
        fragment(1, "write", ""),
        chunk(&json!({}), &json!("length")),
    ]);
    Sample { finish: Length, ..Sample::new(Mistral, events, 0) }
}

fn responses() -> Sample {
    let event = |name: &str, index: usize, key: &str, value: Value| json!({"type": format!("response.{name}"), "output_index": index, key: value});
    let thought = json!({"type": "reasoning", "id": "rs", "summary": [{"text": "Hm."}], "encrypted_content": "ZQ=="});
    let said =
        json!({"type": "message", "content": [{"type": "output_text", "text": "På vei 😀"}]});
    let call = |arguments| json!({"type": "function_call", "call_id": "c", "name": "find", "arguments": arguments});
    let events = json!([
        event("output_item.added", 0, "item", json!({"type": "reasoning", "id": "rs", "encrypted_content": "Z"})),
        event("reasoning_summary_text.delta", 0, "delta", json!("Hm")),
        event("output_item.done", 0, "item", thought.clone()),
        event("output_item.added", 1, "item", json!({"type": "message"})),
        event("output_text.delta", 1, "delta", json!("På vei 😀")),
        event("output_item.added", 2, "item", call(String::new())),
        event("function_call_arguments.delta", 2, "delta", json!(ARGUMENTS[0])),
        event("output_item.done", 2, "item", call(ARGUMENTS.concat())),
        {"type": "response.completed", "response": {"status": "completed", "output": [thought, said, call(ARGUMENTS.concat())]}},
    ]);
    Sample::new(OpenAiResponses, events, 0)
}

fn anthropic() -> Sample {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index: u8, kind: &str, key: &str, text: &str| json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, key: text}});
    let stop = |index| json!({"type": "content_block_stop", "index": index});
    let input = |index, text| delta(index, "input_json_delta", "partial_json", text);
    let events = json!([
        {"type": "message_start", "message": {"content": []}},
        start(0, json!({"type": "thinking"})), delta(0, "thinking_delta", "thinking", "Hm."),
        delta(0, "signature_delta", "signature", "cw=="), stop(0),
        start(1, json!({"type": "server_tool_use", "id": "s", "name": "web_search"})), input(1, "{"), input(1, "}"), stop(1),
        start(2, json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []})), stop(2),
        start(3, json!({"type": "text"})), delta(3, "text_delta", "text", "På vei 😀"), stop(3),
        start(4, json!({"type": "tool_use", "id": "t", "name": "find", "input": {}})),
        input(4, ARGUMENTS[0]), input(4, ARGUMENTS[1]), stop(4),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}}, {"type": "message_stop"},
    ]);
    Sample::new(Anthropic, events, 0)
}

fn gemini() -> Sample {
    let part = |part| json!({"candidates": [{"content": {"parts": [part]}}]});
    let partial = |text| {
        part(
            json!({"functionCall": {"willContinue": true, "partialArgs": [{"jsonPath": "$.q", "stringValue": text}]}}),
        )
    };
    let events = json!([
        part(json!({"text": "Hm.", "thought": true})), part(json!({"text": "På "})), part(json!({"text": "vei 😀"})),
        part(json!({"functionCall": {"name": "find", "willContinue": true}, "thoughtSignature": "cw=="})),
        partial("}"), partial("ø\""), part(json!({"functionCall": {}})),
        {"candidates": [{"finishReason": "STOP"}]},
    ]);
    Sample::new(Gemini, events, 0)
}

fn bedrock() -> Sample {
    let delta =
        |index, delta| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}});
    let events = json!([
        {"messageStart": {"role": "assistant"}},
        delta(0, json!({"reasoningContent": {"text": "Hm."}})), delta(0, json!({"reasoningContent": {"signature": "cw=="}})),
        delta(1, json!({"text": "På vei 😀"})),
        {"contentBlockStart": {"contentBlockIndex": 2, "start": {"toolUse": {"toolUseId": "t", "name": "find"}}}},
        delta(2, json!({"toolUse": {"input": ARGUMENTS[0]}})), delta(2, json!({"toolUse": {"input": ARGUMENTS[1]}})),
        {"contentBlockStop": {"contentBlockIndex": 2}}, {"messageStop": {"stopReason": "tool_use"}},
        {"metadata": {"usage": {"inputTokens": 9}}},
    ]);
    Sample::new(Bedrock, events, 1)
}
