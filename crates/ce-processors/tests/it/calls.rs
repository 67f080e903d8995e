//! Naming calls, removing disabled ones, and pairing each with one result.

use ce_processors::{clean_up, convert_calls, drop_disabled_calls, pair_results, strip_calls};
use ce_tools::generate_name;
use serde_json::{Value, json};

use crate::support::{FAILED, With, calling, reply, result, run, text_part, user};

fn naming(calls: &[(&str, &str)]) -> Value {
    reply("").with(
        "tools",
        calls.iter().map(|(id, name)| json!({"id": id, "apiName": name})).collect::<Value>(),
    )
}

#[test]
fn calls_get_their_names_and_valid_arguments() {
    let function = json!({"identifier": "fs", "apiName": "read", "type": "mcp"});
    let stored = [
        reply("").with(
            "tools",
            json!([function.clone().with("id", "1").with("arguments", r#"{"a":"b"#)]),
        ),
        result("1", "R").with("name", "old").with("plugin", function),
        reply("")
            .with("tool_calls", json!([{"id": "2", "function": {"name": "own", "arguments": ""}}])),
        result("2", "S").with("name", "own"),
    ];
    let outcome = run(&stored, |context| convert_calls(context, generate_name));
    outcome.gives(
        r#"assistant: →1=fs____read____mcp({"a":"b"})|tool#1:R|assistant: →2=own({})|tool#2:S"#,
    );
    assert_eq!(
        [&outcome.messages[1].name, &outcome.messages[3].name],
        ["fs____read____mcp", "own"]
    );
    run(&stored[..2], |context| convert_calls(context, generate_name))
        .records(&json!({"supportTools": true, "toolCallProcessed": 2, "toolCallsConverted": 1, "toolMessagesConverted": 1}))
        .repairs(&["arguments_mended"]);
}

#[test]
fn without_function_calling_results_are_user_messages() {
    let stored = [calling("A", &["1"]), result("1", "R").with("name", "f"), calling("", &["2"])];
    let outcome = run(&stored, |context| {
        strip_calls(context);
        clean_up(context);
    });
    outcome
        .gives("assistant:A|user:R")
        .records(&json!({"supportTools": false, "toolMessagesConverted": 1}));
    assert_eq!(outcome.messages[1].name, "");
}

#[test]
fn a_disabled_call_goes_with_its_result() {
    let cases = [
        (json!({"identifier": "fs", "apiName": "read"}), "fs", true),
        (json!({"identifier": "my.fs", "apiName": "read"}), "my.fs", true),
        (json!({"identifier": "fs", "apiName": "read"}), "fs____read", true),
        (json!({"function": {"name": "fs"}}), "fs", true),
        (json!({"function": {"name": "fs____read"}}), "fs", true),
        (json!({"function": {"name": "fs2____read"}}), "fs", false),
        (json!({"identifier": "web", "apiName": "fs"}), "fs", false),
    ];
    for (call, disabled, goes) in cases {
        // The earlier call with the same id must not inherit the result.
        let stored = [
            calling("A", &["1"]),
            reply("").with("tools", json!([call.with("id", "1")])),
            result("1", "R"),
        ];
        let outcome = run(&stored, |context| {
            convert_calls(context, generate_name);
            drop_disabled_calls(context, &[disabled.into()]);
            pair_results(context);
            clean_up(context);
        });
        assert_eq!(
            outcome.texts(),
            format!("A {FAILED}{}", if goes { "" } else { "  R" }),
            "{}",
            stored[1]
        );
        let counts = json!({"filteredAssistantMessages": u8::from(goes), "filteredToolCalls": u8::from(goes)});
        outcome.records(&json!({"disabledToolCallFilter": counts}));
    }
    run(&[], |context| drop_disabled_calls(context, &[]))
        .records(&json!({"disabledToolCallFilter": null}));
}

#[test]
fn each_call_is_followed_by_exactly_one_result() {
    let x = |text| calling(text, &["x"]).with("id", text);
    let cases = [
        (
            vec![calling("A", &["x", "y"]), result("y", "Y"), user("U"), result("x", "X")],
            "assistant:A →x=f() →y=f()|tool#x:X|tool#y:Y|user:U",
            0,
        ),
        (vec![x("A"), user("U")], "assistant:A →x=f()|tool#x:FAILED|user:U", 0),
        (
            vec![result("z", "Z"), x("A"), result("x", "1"), result("x", "2")],
            "assistant:A →x=f()|tool#x:1",
            2,
        ),
        (
            vec![calling("A", &["x", "x"]), result("x", "1"), result("x", "2")],
            "assistant:A →x=f()|tool#x:1",
            1,
        ),
        (
            vec![naming(&[("x", "f"), ("x", "g")]), result("x", "1"), result("x", "2")],
            "assistant: →x=f() →x_2=g()|tool#x:1|tool#x_2:2",
            0,
        ),
        (
            vec![naming(&[("", "f"), ("", "g")]), result("", "1"), result("", "2")],
            "assistant: →call_at_1=f() →call_at_2=g()|tool#call_at_1:1|tool#call_at_2:2",
            0,
        ),
        // The nearest earlier caller, unless `parentId` names another, else the first later one.
        (
            vec![x("A"), x("B"), result("x", "1")],
            "assistant:A →x=f()|tool#x:FAILED|assistant:B →x_2=f()|tool#x_2:1",
            0,
        ),
        (
            vec![x("A"), x("B"), result("x", "1").with("parentId", "A")],
            "assistant:A →x=f()|tool#x:1|assistant:B →x_2=f()|tool#x_2:FAILED",
            0,
        ),
        (
            vec![result("x", "1"), x("A"), result("x", "2"), x("B")],
            "assistant:A →x=f()|tool#x:2|assistant:B →x_2=f()|tool#x_2:1",
            0,
        ),
        (
            vec![x("A"), x("B"), calling("C", &["x_2"]), result("x_2", "1")],
            "assistant:A →x=f()|tool#x:FAILED|assistant:B →x_3=f()|tool#x_3:FAILED|assistant:C →x_2=f()|tool#x_2:1",
            0,
        ),
    ];
    for (stored, expected, removed) in cases {
        let counts = json!({"originalCount": stored.len(), "reorderedCount": expected.split('|').count(), "removedInvalidTools": removed});
        run(&stored, pair_results)
            .gives(&expected.replace("FAILED", FAILED))
            .records(&json!({"toolMessageReorder": counts}));
    }
}

#[test]
fn an_empty_result_falls_back_on_its_error() {
    let error = json!({"message": "E"});
    let cases = [
        (json!("R"), &error, "R"),
        (json!([text_part("R")]), &error, "[R]"),
        (json!(""), &error, "E"),
        (json!([]), &error, "E"),
        (json!(null), &error, "E"),
        (json!(""), &json!("E"), "E"),
        (json!(null), &json!({"message": ""}), FAILED),
    ];
    for (content, error, expected) in cases {
        let answer = result("x", "").with("content", content).with("pluginError", error.clone());
        run(&[calling("", &["x"]), answer], pair_results)
            .gives(&format!("assistant: →x=f()|tool#x:{expected}"));
    }
}

#[test]
fn every_mend_is_reported() {
    let stored = [
        calling("", &["x", "x"]),
        user("U"),
        result("x", "1"),
        calling("", &["x"]),
        result("z", "Z"),
    ];
    run(&stored, pair_results).repairs(&[
        "result_moved",
        "repeated_call",
        "call_renamed",
        "orphan_result",
        "missing_result",
    ]);
    run(&[calling("", &["x"]), result("x", "1")], pair_results).repairs(&[]);
    run(&[calling("", &["x"]), result("z", "Z"), result("x", "1")], pair_results)
        .repairs(&["orphan_result"]);
}
