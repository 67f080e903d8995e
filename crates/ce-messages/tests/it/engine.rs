//! Reading a request, editing the default pipeline, and counting tokens.

use ce_messages::{Block, Engine, Error, FnProcessor, Injector, Request, Slot, Target};
use serde_json::json;

use crate::support::{build, count, engine, fixture, load};

#[test]
fn a_request_that_cannot_be_used_says_where_and_why() {
    let cases = [
        ("{}", "missing field `messages`"),
        ("5", "a request object or an array of messages"),
        (r#"[{"content": "Hi"}]"#, "[0].role: a message needs a role"),
        (r#"{"messages": [{"role": "user"}, {}]}"#, "messages[1].role: a message needs a role"),
        (r#"{"messages": [{"role": "user", "tools": 5}]}"#, "messages[0].tools: invalid type"),
        (r#"{"messages": [], "now": "soon"}"#, "now: expected"),
        (r#"{"messages": [], "params": []}"#, "params: expected an object"),
        (r#"{"messages": [], "budget": {"thrift": "yes"}}"#, "budget.thrift: expected true"),
        (r#"{"messages": [], "tools": [{}]}"#, "tools[0]: a tool needs a `name`"),
        (
            r#"{"messages": [], "userMemory": [1]}"#,
            "userMemory: invalid type: sequence, expected an object",
        ),
    ];
    for (source, expected) in cases {
        let error = Request::from_json(source).unwrap_err().to_string();
        assert!(error.contains(expected), "{source}: {error}");
    }
}

#[test]
fn a_request_gives_one_prompt_however_it_is_saved_or_loaded() {
    let value = fixture("trip");
    let saved = format!("\u{feff}{value:#}")
        .replace('\n', "\r\n")
        .replace('/', "\\/")
        .replace('<', "\\u003c");
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = build(&engine(), &value);
    for request in [
        Request::from_json(saved).unwrap(),
        Request::from_slice(&utf16).unwrap(),
        serde_json::from_value(value).unwrap(),
    ] {
        let built = json!(engine().build(&request).unwrap());
        for key in ["messages", "tools", "metadata"] {
            assert_eq!(built[key], expected[key]);
        }
    }
}

#[test]
fn the_default_pipeline_is_valid_and_open() {
    let mut engine = engine();
    assert_eq!(engine.pipeline().validate().errors, [""; 0]);
    let clock = Injector::new("Clock", Slot::System, |_, _: &Request| {
        Some(Block::of_instruction(&"It is {{time}}.".into()).volatile())
    });
    engine.pipeline_mut().remove("DateInjector").insert_after("SystemRoleInjector", clock).unwrap();

    let mut request = json!({"systemRole": "Be brief.", "variables": {"time": "noon"}, "messages": [{"role": "user", "content": "Hi"}]});
    assert_eq!(build(&engine, &request)["messages"][0]["content"], "Be brief.\n\nIt is noon.");
    request["layout"] = json!("cache");
    let cached = build(&engine, &request);
    assert_eq!(cached["messages"][0]["content"], "Be brief.");
    assert!(cached["messages"][2]["content"].as_str().unwrap().contains("\nIt is noon.\n"));
}

#[test]
fn an_abort_shows_in_the_output() {
    let mut engine = engine();
    let guard = FnProcessor::new("Guard", |context, _: &Request| {
        context.abort("not today");
        Ok(())
    });
    engine.pipeline_mut().insert_before("HistoryTruncateProcessor", guard).unwrap();
    let built = build(&engine, &json!([{"role": "user", "content": "Hi"}]));
    assert_eq!(
        json!([built["isAborted"], built["abortReason"], built["stats"]["processedCount"]]),
        json!([true, "not today", 2])
    );
}

#[test]
fn a_failed_render_leaves_the_buffer_as_it_was() {
    let tools: Vec<_> = (0..129).map(|n| json!({"name": format!("tool{n}")})).collect();
    let cases = [
        (json!({"messages": [], "tools": tools}), "128"),
        (
            json!({"messages": [], "systemRole": "x".repeat(4000), "budget": {"contextWindow": 400}}),
            "over the limit of 300",
        ),
    ];
    for (request, reason) in cases {
        let mut buffer = b"kept".to_vec();
        let error =
            engine().render_into(&load(&request), Target::OpenAiChat, &mut buffer).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert_eq!(buffer, b"kept");
    }
}

#[test]
fn tokens_are_counted_inside_cards_and_before_any_cut() {
    let result = json!({"content": "x".repeat(400), "state": {"images": [{"url": format!("data:image/png;base64,{}", "A".repeat(4000))}]}});
    let step = json!({"content": "12345678", "reasoning": {"content": "1234"}, "tools": [{"id": "c1", "apiName": "f", "arguments": "{}", "result": result}]});
    let request = load(&json!({
        "enableSystemDate": false,
        "systemRole": "123456789012",
        "budget": {"contextWindow": 200},
        "messages": [{"role": "user", "content": "1234"}, {"role": "assistantGroup", "children": [step]}],
    }));
    let report = json!(Engine::new().count_tokens(&request, &count).unwrap());
    let rows = report["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["index"], row["role"], row["bySource"]["content"]]));
    assert_eq!(
        json!(rows.collect::<Vec<_>>()),
        json!([[0, "user", 1], [1, "assistantGroup", 102], [null, "system", 3]])
    );
    assert_eq!(
        json!([report["bySource"]["reasoning"], report["bySource"]["toolCallId"]]),
        json!([1, 1])
    );
    assert_eq!(json!([report["threshold"], report["needsCompression"]]), json!([100, true]));
}

#[test]
fn an_aborted_build_yields_no_body() {
    let mut engine = engine();
    let stop = FnProcessor::new("Stop", |context, _: &Request| {
        context.abort("not allowed");
        Ok(())
    });
    engine.pipeline_mut().insert_before("ToolsProcessor", stop).unwrap();
    let mut request = load(&fixture("trip"));
    assert_eq!(engine.build(&request).unwrap().abort_reason.unwrap(), "not allowed");
    assert!(matches!(engine.render(&request, Target::Gemini), Err(Error::Aborted(_))));
    assert!(matches!(engine.ticket(&request, Target::Gemini), Err(Error::Aborted(_))));
    let mut out = Vec::new();
    let mut writer = ce_messages::json::Writer::new(&mut out);
    assert!(
        engine.drain_to(&mut request, Some(Target::Gemini), &mut writer).is_err() && out.is_empty()
    );
}
