//! Running, editing and validating a pipeline, and its errors.

use ce_core::{
    BoxError, DetailedError, FnProcessor, Message, Pipeline, PipelineError, Processor,
    UnknownProcessor, json,
};
use serde_json::{Value, json};

/// A step that appends a message with its own name.
fn says(name: &'static str) -> impl Processor {
    FnProcessor::new(name, |context, (): &()| {
        context.messages.push(Message::user(context.step()));
        Ok(())
    })
}

fn pipeline(names: &[&'static str]) -> Pipeline {
    let mut pipeline = Pipeline::new();
    for name in names {
        pipeline.push(says(name));
    }
    pipeline
}

fn spoken(pipeline: &Pipeline) -> String {
    pipeline.run(&[], &()).unwrap().messages.iter().map(|m| m.content.text()).collect()
}

fn failure(cause: fn() -> BoxError) -> PipelineError {
    let mut steps = pipeline(&["a"]);
    steps.push_fn("Bad", move |_, ()| Err(cause())).push_fn("Late", |_, ()| panic!("ran"));
    steps.run(&[], &()).unwrap_err()
}

#[test]
fn an_empty_pipeline_returns_its_input() {
    let run = pipeline(&[]).run(&[Message::user("Hi")], &()).unwrap();
    assert_eq!(run.messages[0].content.text(), "Hi");
    assert_eq!(json::to_string(&run.metadata), r#"{"repairs":[]}"#);
    assert_eq!(
        json::to_string(&run.stats),
        r#"{"processedCount":0,"processorDurations":{},"totalDuration":0}"#
    );
}

#[test]
fn steps_see_the_unchanged_input_and_earlier_metadata() {
    let mut steps = Pipeline::new();
    steps.push_fn("Clear", |context, ()| {
        context.metadata.set("cleared", std::mem::take(&mut context.messages).len());
        context.metadata.add("tally", "x", 2);
        Ok(())
    });
    steps.push_fn("Read", |context, ()| {
        context.metadata.add("tally", "x", context.metadata.count("cleared").unwrap());
        context.metadata.set("a \"key\"", context.initial.len() == 1);
        context.repair("made_up", &"m1".into(), "why");
        Ok(())
    });
    let run = steps.run(&[Message::user("Hi")], &()).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&json::to_string(&run.metadata)).unwrap(),
        json!({"cleared": 1, "tally": {"x": 3}, "a \"key\"": true,
            "repairs": [{"kind": "made_up", "messageId": "m1", "detail": "why"}]})
    );
}

#[test]
fn an_abort_keeps_its_changes_and_skips_the_rest() {
    let mut steps = pipeline(&["a", "b"]);
    let stop = FnProcessor::new("Stop", |context, (): &()| {
        context.messages.push(Message::user("kept"));
        context.abort("enough");
        Ok(())
    });
    steps.insert_after("a", stop).unwrap();
    let run = steps.run(&[], &()).unwrap();
    assert_eq!(spoken(&steps), "akept");
    assert_eq!(run.abort_reason.as_deref(), Some("enough"));
    let stats: Value = serde_json::from_str(&json::to_string(&run.stats)).unwrap();
    assert_eq!(stats["processedCount"], 2);
    assert!(stats["processorDurations"]["Stop"].is_number());
}

#[test]
fn edits_go_by_name_and_leave_a_clone_alone() {
    type Edit = fn(&mut Pipeline) -> &mut Pipeline;
    let original = pipeline(&["a", "b", "a"]);
    let cases: [(Edit, &str); 7] = [
        (|p| p.push(says("x")), "abax"),
        (|p| p.insert_before("a", says("x")).unwrap(), "xaba"),
        (|p| p.insert_after("b", says("x")).unwrap(), "abxa"),
        (|p| p.replace("b", says("x")).unwrap(), "axa"),
        (|p| p.remove("a"), "b"),
        (|p| p.remove("unknown"), "aba"),
        (Pipeline::clear, ""),
    ];
    for (edit, expected) in cases {
        assert_eq!(spoken(edit(&mut original.clone())), expected);
    }
    assert_eq!(
        json!(original.summary()),
        json!({"processorCount": 3, "processorNames": ["a", "b", "a"]})
    );
    let unknown = original.clone().replace("z", says("x")).unwrap_err();
    assert_eq!(unknown, UnknownProcessor("z".to_owned()));
}

#[test]
fn validation_lists_each_mistake() {
    let cases: [(&[&str], &[&str]); 4] = [
        (&["a", "b"], &[]),
        (&[], &["the pipeline has no processors"]),
        (&["a", "b", "a", "a", "b"], &["repeated processor names: a, b"]),
        (&["", "a", "a"], &["repeated processor names: a", "processor 0 has no name"]),
    ];
    for (names, errors) in cases {
        assert_eq!(
            json!(pipeline(names).validate()),
            json!({"valid": errors.is_empty(), "errors": errors})
        );
    }
}

#[test]
fn a_failure_is_wrapped_twice() {
    assert_eq!(
        json!(failure(|| "no disk".into())),
        json!({
            "message": "Processor [Bad] execution failed: [Bad] Processing failed: no disk",
            "name": "PipelineError",
            "processorName": "Bad",
            "cause": {
                "message": "[Bad] Processing failed: no disk",
                "name": "ProcessorError",
                "processorName": "Bad",
                "cause": "no disk",
            },
        })
    );
}

#[test]
fn a_cause_with_a_json_form_nests_as_an_object() {
    let detailed =
        failure(|| DetailedError { message: "busy".into(), json: json!({"code": 7}) }.into());
    assert_eq!(json!(detailed)["cause"]["cause"], json!({"code": 7}));
    let nested = failure(|| failure(|| "inner".into()).into());
    assert_eq!(json!(nested)["cause"]["cause"]["cause"]["cause"], "inner");
}

#[test]
fn a_summary_is_cut_after_300_characters() {
    let start = "Processor [Bad] execution failed: [Bad] Processing failed: ";
    let whole = format!("{start}{}", "é".repeat(275));
    assert_eq!(failure(|| "é".repeat(275).into()).to_string(), whole);
    let long = failure(|| "é".repeat(276).into());
    assert_eq!(long.to_string(), whole + "…");
    assert!(long.cause.to_string().ends_with(&"é".repeat(276)));
}
