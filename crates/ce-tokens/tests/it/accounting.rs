use ce_core::{Message, Tool, json};
use ce_tokens::{DEFAULT_DRIFT, Estimator, account};
use serde_json::{Value, json};

use crate::load;

fn rows(messages: &[Message]) -> Value {
    json!(account(messages, &[], &Estimator, DEFAULT_DRIFT).messages)
}

/// Each case is one stored message and the sources that it adds to.
#[track_caller]
fn check(cases: &[(Value, Value)]) {
    for (message, by_source) in cases {
        assert_eq!(&rows(&[load(message)])[0]["bySource"], by_source, "{message}");
    }
}

/// An assistant's step that uses four sources, with more fields or other values.
fn step(fields: Value) -> Value {
    let mut step = json!({
        "role": "assistant",
        "content": "Let me look.",
        "reasoning": {"content": "The user wants a forecast."},
        "tools": [{
            "id": "call_abc123", "identifier": "weather", "apiName": "forecast", "type": "default",
            "arguments": r#"{"city":"Paris"}"#, "thoughtSignature": "c2lnbmF0dXJlLWJ5dGVzLWhlcmU=",
        }],
    });
    if let Value::Object(fields) = fields {
        step.as_object_mut().unwrap().extend(fields);
    }
    step
}

fn image() -> String {
    format!("data:image/png;base64,{}", "iVBORw0K".repeat(500))
}

#[test]
fn the_whole_result() {
    let messages: Vec<Message> = load(&json!([
        {"role": "user", "content": "Hello, world!"},
        step(json!({})),
        {"role": "tool", "tool_call_id": "call_abc123", "content": "Sunny"},
    ]));
    let tools: Vec<Tool> = load(&json!([{"type": "function", "function": {
        "name": "forecast", "description": "Weather for a city.",
        "parameters":
            {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    }}]));
    let expected = json!({
        "messages": [
            {"index": 0, "role": "user", "bySource": {"content": 4}, "total": 4},
            {"index": 1, "role": "assistant", "total": 30,
             "bySource": {"content": 4, "toolCalls": 13, "thoughtSignature": 6, "reasoning": 7}},
            {"index": 2, "role": "tool", "bySource": {"content": 1, "toolCallId": 3}, "total": 4},
        ],
        "tools": [{"name": "forecast", "total": 50}],
        "bySource": {"content": 9, "toolCalls": 13, "thoughtSignature": 6, "reasoning": 7,
                     "toolCallId": 3, "toolDefinition": 50},
        "rawTotal": 88,
        "driftMultiplier": 1.25,
        "adjustedTotal": 110,
    });
    assert_eq!(json!(account(&messages, &tools, &Estimator, DEFAULT_DRIFT)), expected);
}

#[test]
fn other_spellings_of_the_sources() {
    let call = json!({"id": "call_abc123", "type": "function",
                      "function": {"name": "forecast", "arguments": r#"{"city":"Paris"}"#}});
    check(&[
        (json!({"role": "assistant", "tool_calls": [call]}), json!({"toolCalls": 13})),
        (json!({"role": "user", "tool_calls": [call]}), json!({})),
        (json!({"role": "assistant", "reasoning": "Hello, world!"}), json!({"reasoning": 4})),
        (json!({"role": "assistant", "content": null, "reasoning": null}), json!({})),
    ]);
}

#[test]
fn reported_usage_replaces_four_sources() {
    let usage = |tokens: f64| json!({"totalOutputTokens": tokens});
    let estimated = json!({"content": 4, "toolCalls": 13, "thoughtSignature": 6, "reasoning": 7});
    let stored = json!({"usage": usage(77.0)});
    check(&[
        (step(json!({"metadata": stored})), json!({"content": 77})),
        (step(json!({"usage": usage(50.0), "metadata": stored})), json!({"content": 50})),
        (step(json!({"usage": {}, "metadata": stored})), json!({"content": 77})),
        (step(json!({"usage": usage(0.0), "metadata": stored})), estimated.clone()),
        (step(json!({"usage": usage(-5.0)})), estimated),
        (step(json!({"usage": usage(9.5)})), json!({"content": 10})),
        (
            step(json!({"metadata": stored, "tool_call_id": "c"})),
            json!({"content": 77, "toolCallId": 1}),
        ),
        (json!({"role": "tool", "content": "Sunny", "metadata": stored}), json!({"content": 1})),
    ]);
}

#[test]
fn absurd_usage_saturates() {
    let message: Message = load(&step(json!({"usage": {"totalOutputTokens": 1e300}})));
    let messages = [message.clone(), message, Message::tool("c", "Sunny")];
    assert_eq!(account(&messages, &[], &Estimator, DEFAULT_DRIFT).adjusted_total, usize::MAX);
}

#[test]
fn stored_only_fields_are_free() {
    let bulk = json!({"text": "words that are never sent"});
    let message = json!({
        "id": "m1", "role": "tool", "content": "Sunny", "plugin": {"apiName": "forecast"},
        "pluginState": {"images": [{"url": image()}]}, "pluginIntervention": bulk,
        "pluginError": {"message": "failed"}, "chunksList": [bulk], "editorData": bulk,
        "extra": bulk, "metadata": bulk,
    });
    check(&[(message, json!({"content": 1}))]);
}

#[test]
fn media_is_never_text() {
    let parts = json!([
        {"type": "text", "text": "Hello, world!"},
        {"type": "image_url", "image_url": {"url": image()}},
        {"type": "input_audio", "input_audio": {"data": image(), "format": "wav"}},
        {"type": "file", "file": {"filename": "a.pdf", "file_data": image()}},
        {"type": "image", "source": {"data": image()}},
        {"type": "text", "text": "Sunny"},
    ]);
    let stored = json!([parts[0], {"type": "image", "image": image()}]).to_string();
    let multimodal = |content: &str| json!({"role": "assistant", "content": content, "metadata": {"isMultimodal": true}});
    check(&[
        (json!({"role": "user", "content": parts}), json!({"content": 5})),
        (json!({"role": "user", "imageList": [{"url": image()}]}), json!({})),
        (multimodal(&stored), json!({"content": 4})),
        (multimodal("Hello, world!"), json!({"content": 4})),
        (multimodal(r#"[{"city":"Paris"}]"#), json!({"content": 6})),
        (
            json!({"role": "assistant", "reasoning": {"content": stored, "isMultimodal": true}}),
            json!({"reasoning": 4}),
        ),
    ]);
}

#[test]
fn rows_follow_the_trace() {
    let traced = |mut message: Message, index| {
        message.trace.index = Some(index);
        message
    };
    let messages = [
        Message::system("Be brief."),
        traced(Message::assistant("Let me look."), 3),
        traced(Message::user("Hi"), 1),
        Message::user("Context"),
        traced(Message::tool("call_abc123", "Sunny"), 3),
    ];
    let expected = json!([
        {"index": 1, "role": "user", "bySource": {"content": 1}, "total": 1},
        {"index": 3, "role": "assistant", "bySource": {"content": 5, "toolCallId": 3}, "total": 8},
        {"role": "system", "bySource": {"content": 3}, "total": 3},
        {"role": "user", "bySource": {"content": 2}, "total": 2},
    ]);
    assert_eq!(rows(&messages), expected);
}

#[test]
fn a_tool_counts_the_same_however_it_is_spelt() {
    let compact = r#"{"type":"function","function":{"name":"f","description":"天","parameters":{"title":"é/"}}}"#;
    let spaced =
        r#"{"name": "f", "description": "\u5929", "inputSchema": { "title": "\u00e9\/" }}"#;
    let mut tools: Vec<Tool> = json::from_str(format!("[{compact}, {spaced}]")).unwrap();
    tools.push(Tool::default());
    let row = json!({"name": "f", "total": compact.len()});
    assert_eq!(
        json!(account(&[], &tools, &str::len, 1.0).tools),
        json!([row, row, {"name": "unknown", "total": 42}])
    );
}

#[test]
fn drift_rounds_up_as_in_decimal() {
    let cases = [(0, 1.25, 0), (17, 1.25, 22), (100, 1.1, 110), (101, 1.1, 112), (7, 1.0, 7)];
    for (raw, drift, adjusted) in cases {
        let messages = [Message::user("a".repeat(raw))];
        assert_eq!(account(&messages, &[], &str::len, drift).adjusted_total, adjusted);
    }
}
