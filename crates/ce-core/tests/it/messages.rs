//! What a stored message loads as, and that it survives being stored again.

use ce_core::{Message, json};
use serde_json::{Value, json};

fn load(stored: &Value) -> Message {
    json::from_str(stored.to_string()).unwrap()
}

/// Messages in the form that they are written in.
fn canonical() -> Vec<Value> {
    let media = json!([{"id": "u1", "url": "https://example.com/a", "alt": "a"}]);
    let step = json!([{"id": "s1", "content": "Step\n\"one\""}]);
    vec![
        json!({"id": "m1", "role": "user", "content": "Hi", "name": "ana", "parentId": "m0",
            "imageList": media, "videoList": media, "audioList": media, "editorData": {"root": {}}}),
        json!({"role": "user", "content": [
            {"type": "text", "text": "See"},
            {"type": "image_url", "image_url": {"detail": "low", "url": "https://example.com/a"}},
            {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
            {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64,AAAA"}},
            {"type": "hologram", "depth": 3}]}),
        json!({"role": "assistant", "content": null, "agentId": "a1", "model": "m",
            "reasoning": {"content": "Hm", "signature": "c2ln", "duration": 12},
            "metadata": {"reactions": [{"emoji": "👍"}], "replay": {"any": ["thing"]}},
            "tools": [{"id": "c1", "identifier": "fs", "apiName": "read", "arguments": "{}", "type": "mcp",
                "thoughtSignature": "c2ln", "result_msg_id": "r1",
                "result": {"id": "r1", "content": "Hello", "error": {"message": "late"}}}]}),
        json!({"role": "tool", "content": "", "tool_call_id": "c1",
            "plugin": {"identifier": "fs", "apiName": "read"}, "pluginError": {"message": "gone"}}),
        json!({"role": "task", "content": "Done", "agentName": "Ana", "metadata": {"instruction": "Do"}}),
        json!({"role": "assistantGroup", "content": "", "children": step, "taskCompletions": step,
            "signalCallbacks": [{"callbacks": step}]}),
        json!({"role": "agentCouncil", "content": "", "members": []}),
        json!({"role": "compare", "content": "", "columns": [step], "activeColumnId": "s1"}),
        json!({"role": "compressedGroup", "content": "So far", "pinnedMessages": step}),
        json!({"role": "user", "content": "Context", "meta": {"systemInjection": true}}),
    ]
}

#[test]
fn a_message_is_stored_as_it_was_loaded() {
    for stored in canonical() {
        assert_eq!(json!(load(&stored)), stored);
    }
}

#[test]
fn plain_serde_json_loads_the_same() {
    for stored in canonical() {
        let (expected, text) = (load(&stored), stored.to_string());
        assert_eq!(serde_json::from_str::<Message>(&text).unwrap(), expected);
        assert_eq!(serde_json::from_reader::<_, Message>(text.as_bytes()).unwrap(), expected);
        assert_eq!(serde_json::from_value::<Message>(stored).unwrap(), expected);
    }
}

#[test]
fn null_reads_as_absent() {
    for stored in canonical() {
        for key in stored.as_object().unwrap().keys() {
            let (mut nulled, mut absent) = (stored.clone(), stored.clone());
            nulled[key] = Value::Null;
            absent.as_object_mut().unwrap().remove(key);
            assert_eq!(load(&nulled), load(&absent), "{key}");
        }
    }
}

#[test]
fn other_spellings_load_alike() {
    let openai = json!([{"id": "c", "function": {"name": "f", "arguments": "{}"}}]);
    let ours = json!([{"id": "c", "apiName": "f", "arguments": "{}"}]);
    let cases = [
        (json!({"role": "developer"}), json!({"role": "system"})),
        (json!({"id": 7, "parentId": 6}), json!({"id": "7", "parentId": "6"})),
        (json!({"reasoning_content": "Hm"}), json!({"reasoning": {"content": "Hm"}})),
        (json!({"reasoning": "Hm"}), json!({"reasoning": {"content": "Hm"}})),
        (json!({"refusal": "No"}), json!({"content": "No"})),
        (json!({"tools": [], "tool_calls": openai}), json!({"tools": ours})),
        (json!({"tools": ours, "tool_calls": [{"id": "other"}]}), json!({"tools": ours})),
        (json!({"pluginError": 500}), json!({"pluginError": {"message": {}}})),
        (json!({"imageList": [], "createdAt": "2026-01-01", "extra": [{}]}), json!({})),
        (
            json!({"role": "tool", "pluginState": {"images": [5, {"url": "file:///a"}]}}),
            json!({"role": "tool"}),
        ),
    ];
    for (spelling, same) in cases {
        let message = load(&spelling);
        assert_eq!(message, load(&same), "{spelling}");
        assert_eq!(load(&json!(message)), message, "{spelling}");
    }
}

const ROW: &str = r#"{"createdAt":5,"role":"critic","content":[{"type":"text","text":"a","mark":1}],
    "metadata":{"cost":0.5,"compare":true},"reasoning_content":"Hm.","pluginError":{"message":"m","code":7},
    "tool_calls":[{"id":"a","index":0,"function":{"name":"f","arguments":"{\"pin\":1234}"}},{"id":"b","index":1}],
    "children":[{"id":"c","content":"x","extra":[1]}]}"#;

#[test]
fn loading_and_saving_a_message_loses_no_field() {
    let row: serde_json::Value = serde_json::from_str(ROW).unwrap();
    let ways: [Message; 3] = [
        json::from_str(ROW).unwrap(),
        serde_json::from_str(ROW).unwrap(),
        serde_json::from_value(row.clone()).unwrap(),
    ];
    for message in ways {
        assert_eq!(serde_json::to_value(message).unwrap(), row);
    }
}

#[test]
fn a_change_is_saved_beside_the_unknown_fields_and_leaves_no_old_copy() {
    let mut message: Message = json::from_str(ROW).unwrap();
    message.calls[0].arguments = "{}".into();
    message.calls.swap(0, 1);
    message.reasoning = None;
    message.content.passages_mut().next().unwrap().segments_mut()[0].text = "b".into();
    message.card.as_mut().unwrap().children.as_mut().unwrap()[0].content =
        String::from("y").as_str().into();

    let saved = serde_json::to_value(&message).unwrap();
    let expected = serde_json::json!({"createdAt": 5, "role": "critic", "content": [{"type": "text", "text": "b", "mark": 1}],
        "metadata": {"cost": 0.5, "compare": true}, "pluginError": {"message": "m", "code": 7},
        "tools": [{"id": "b", "index": 1}, {"id": "a", "index": 0, "apiName": "f", "arguments": "{}"}],
        "children": [{"id": "c", "content": "y", "extra": [1]}]});
    assert_eq!(saved, expected);
    assert_eq!(serde_json::from_value::<Message>(saved).unwrap(), message);
}
