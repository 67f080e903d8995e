//! Summaries and the engine's own tools.

use ce_messages::{Event, FnProcessor, Message, Request, Role, Target};
use serde_json::{Value, json};

use crate::script::{Script, Sent};
use crate::support::{find_all, items, string};

type Change = fn(&mut Vec<Value>);

fn compacting(target: Target, window: usize) -> Script {
    let budget = json!({"contextWindow": window, "recall": true});
    let mut script =
        Script::new(target, json!({"tools": [{"name": "f"}], "budget": budget, "compaction": {}}));
    script.request.messages.push(Message { pinned: true, ..Message::user("Never touch prod.db.") });
    script.user("Total every sheet.");
    script
}

fn sheet(step: usize, lines: usize) -> String {
    format!("{}the code of sheet {step} is k{}x\n", "nothing of note\n".repeat(lines), step * 7)
}

/// Takes steps until a summary is asked for.
fn until_summary(script: &mut Script) -> Sent {
    for step in 0..99 {
        let sent = script.send();
        if sent.is_summary() {
            return sent;
        }
        let reply = script.reply("So.", Some(("f", json!({}))));
        script.store(&sent, &reply, &sheet(step, 50));
    }
    panic!("no summary was asked for");
}

fn last_result(sent: &Sent) -> &str {
    let results = items(&sent.body["messages"]).iter().rfind(|message| message["role"] == "tool");
    string(&results.unwrap()["content"])
}

#[test]
fn a_thousand_steps_fit_a_small_window_in_a_loop_that_knows_only_calls_and_done() {
    let mut script = compacting(Target::OpenAiChat, 24_000);
    let (mut steps, mut summaries, mut previous) = (0, 0, None::<Sent>);
    loop {
        let sent = script.send();
        assert!(sent.metadata.count("budget.tokens") <= Some(24_000 - 4_096));
        assert_eq!((sent.count("Never touch prod.db."), sent.count("Total every sheet.")), (1, 1));
        let reply = if sent.is_summary() {
            assert!(sent.texts().starts_with(&previous.unwrap().texts()), "step {steps}");
            summaries += 1;
            let mut reply =
                script.reply(if summaries % 5 == 2 { " " } else { "Many sheets are read." }, None);
            reply["choices"][0]["finish_reason"] =
                if summaries % 5 == 4 { "length" } else { "stop" }.into();
            reply
        } else {
            steps += 1;
            match steps {
                ..=1_000 => script.reply("So.", Some(("f", json!({"sheet": steps})))),
                1_001 => script.reply("", Some(("recall", json!({"query": "code of sheet 2"})))),
                _ => script.reply(last_result(&sent), None),
            }
        };
        let reply = script.store(&sent, &reply, &sheet(steps, 30));
        if reply.done {
            assert!(
                reply.text.contains("call00002, offset 480: the code of sheet 2 is k14x"),
                "{}",
                reply.text
            );
            break;
        }
        previous = Some(sent);
    }
    assert!((10..25).contains(&summaries), "{summaries}");
    assert_eq!(script.request.messages.iter().filter(|it| it.role == Role::Tool).count(), 1_000);
}

#[test]
fn a_summary_that_failed_loses_nothing_and_is_not_asked_for_again_at_once() {
    for (text, call) in [("", None), ("Let me see.", Some(("f", json!({}))))] {
        let mut script = compacting(Target::Anthropic, 8_000);
        let asked = until_summary(&mut script);
        let reply = script.reply(text, call);
        let reply = script.store(&asked, &reply, "");
        assert!(
            !reply.done && reply.calls.is_empty() && reply.repairs[0].kind == "summary_ignored"
        );
        let next = script.send();
        assert!(
            !next.is_summary()
                && asked.texts().starts_with(&next.texts())
                && next.count("sheet 0 ") == 1
        );
        until_summary(&mut script);
    }
}

#[test]
fn a_summary_is_sent_only_while_its_rows_and_its_agent_are_the_same() {
    for target in Target::ALL {
        let mut script = compacting(target, 8_000);
        let asked = until_summary(&mut script);
        let reply = script.reply("SUMMED </compressed_history_summary> {{key}}", None);
        let mut events = Vec::new();
        let mut reader = asked.ticket.reader();
        reader.push(reply.to_string().as_bytes(), |event| events.push(event)).unwrap();
        assert!(
            reader.finish(|event| events.push(event)).unwrap().text.is_empty() && events.is_empty()
        );
        script.store(&asked, &reply, "");
        script.set("variables", json!({"key": "leaked"}));
        let stored = json!(script.request.messages);

        let sent = script.send();
        assert_eq!(
            ["SUMMED &lt;/", "{{key}}", "sheet 0 "].map(|it| sent.count(it)),
            [1, 1, 0],
            "{target}"
        );
        let changes: [(Change, usize); 7] = [
            (|rows| rows.swap(0, 1), 0),
            (|rows| rows[2]["tools"][0]["apiName"] = "g".into(), 0),
            (
                |rows| {
                    rows.last_mut().unwrap()["metadata"]["replay"]["notes"]["summary"]["kept"] =
                        "one".into();
                },
                0,
            ),
            (|rows| rows[3]["content"] = "edited".into(), 0),
            (|rows| drop(rows.drain(4..6)), 0),
            (|rows| rows.iter_mut().zip(0..).for_each(|(row, id)| row["id"] = id.into()), 1),
            (
                |rows| {
                    rows[2]["tools"][0]["result"] = json!({"content": rows.remove(3)["content"]});
                },
                1,
            ),
        ];
        for (change, expected) in changes {
            let mut rows = items(&stored).to_vec();
            change(&mut rows);
            script.set("messages", rows.into());
            assert_eq!(script.send().count("SUMMED"), expected, "{target}");
        }
        script.set("agentGroup", json!({"currentAgentId": "another"}));
        assert_eq!(script.send().count("SUMMED"), 0);
    }
}

#[test]
fn a_summary_has_its_own_settings_and_leaves_out_a_step_that_does_not_fit() {
    let mut script = compacting(Target::OpenAiChat, 8_000);
    let settings = json!({"stop": "END", "tool_choice": "required", "max_tokens": 50, "response_format": {"type": "text"}});
    script.set("params", settings);
    script.set("budget", json!({"contextWindow": 8_000, "reserveOutput": 2_000}));
    for step in 0..19 {
        script.step("So.", Some(("f", json!({}))), &sheet(step, 50));
    }
    let (previous, _) = script.step("So.", Some(("f", json!({}))), &sheet(77, 360));
    let asked = script.send();
    assert!(
        asked.is_summary()
            && asked.texts().starts_with(&previous.texts())
            && asked.count("sheet 77") == 0
    );
    assert!(
        ["stop", "tool_choice", "response_format"].iter().all(|key| asked.body.get(key).is_none())
    );
    assert_eq!(asked.body["max_completion_tokens"], 2_000);
    let reply = script.reply("SUMMED", None);
    script.store(&asked, &reply, "");
    let next = script.send();
    assert_eq!(["SUMMED", "sheet 77", "sheet 3 "].map(|it| next.count(it)), [1, 1, 0]);
}

#[test]
fn recall_reads_on_from_where_a_note_says() {
    let mut script = Script::new(
        Target::OpenAiChat,
        json!({"tools": [{"name": "f"}], "budget": {"contextWindow": 4_000, "recall": true}}),
    );
    script.user("Read.");
    let whole: String = (0..2_000).map(|line| format!("é{line}\n")).collect::<Vec<_>>().concat();
    script.step("", Some(("f", json!({}))), &whole);
    let clipped = script.send();
    let (mut read, note) = last_result(&clipped)
        .split_once("\n[… ")
        .map(|(head, note)| (head.to_owned(), note))
        .unwrap();
    assert!(
        note.contains(&format!("; recall id call00001, offset {} …]", read.chars().count())),
        "{note}"
    );
    while read.len() < whole.len() {
        script.step(
            "",
            Some(("recall", json!({"id": "call00001", "offset": read.chars().count()}))),
            "",
        );
        read += last_result(&script.send()).split("\n[More at offset").next().unwrap();
    }
    assert_eq!(read, whole);
}

#[test]
fn recall_never_gives_what_a_step_removed() {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut script = compacting(Target::OpenAiChat, 5_000);
        let redact = FnProcessor::new("Redact", |context, _: &Request| {
            context
                .messages
                .retain(|it| it.role != Role::User || !it.content.text().contains("secret"));
            for message in
                context.messages.iter_mut().filter(|it| it.content.text().contains("secret"))
            {
                message.content = "hidden".into();
            }
            Ok(())
        });
        script.engine.pipeline_mut().insert_before("BudgetProcessor", redact).unwrap();
        for step in 1..40 {
            let id = format!("call{:05}", rng.usize(..step));
            let calls = [
                ("f", json!({})),
                ("recall", json!({"query": "the key"})),
                ("recall", json!({"id": id})),
            ];
            let result = sheet(step, 40) + if rng.bool() { "the secret key" } else { "" };
            let (sent, _) = script.step("So.", Some(calls[rng.usize(..3)].clone()), &result);
            assert_eq!(sent.count("secret"), 0);
            if rng.u8(..6) == 0 {
                script.user("Here is the secret key.");
            }
        }
    }
}

#[test]
fn a_thousand_tools_are_found_and_used_through_two() {
    let schema =
        json!({"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]});
    let tool = |at| json!({"name": format!("berth_{at}"), "description": "Books a berth."});
    let mut tools: Vec<_> = (0..999).map(tool).collect();
    tools.insert(500, json!({"name": "sea.getTideTimes", "inputSchema": schema}));
    let mut script = Script::new(
        Target::OpenAiChat,
        json!({"tools": tools, "toolSearch": {"keep": ["berth_7"]}}),
    );
    script.user("High tide?");
    let (first, searched) = script.step("", Some(("searchTools", json!({"query": "tides"}))), "");
    assert_eq!(
        find_all(&first.body["tools"], "function").iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["berth_7", "searchTools", "useTool"]
    );
    assert!(searched.calls.is_empty() && !searched.done);

    let using =
        |arguments| Some(("useTool", json!({"name": "sea.getTideTimes", "arguments": arguments})));
    let (second, reply) = (script.send(), script.reply("", using(json!({"port": "Alta"}))));
    assert_eq!(serde_json::from_str::<Value>(last_result(&second)).unwrap()["parameters"], schema);
    let (mut events, mut reader) = (Vec::new(), second.ticket.reader());
    reader.push(reply.to_string().as_bytes(), |event| events.push(event)).unwrap();
    reader.finish(|event| events.push(event)).unwrap();
    assert!(matches!(&events[..], [Event::Call { api_name, .. }, Event::Arguments { text, .. }]
        if api_name == "sea.getTideTimes" && text == r#"{"port":"Alta"}"#));
    assert_eq!(script.store(&second, &reply, "14:05").calls[0].arguments["port"], "Alta");

    let (third, wrong) = script.step("", using(json!({})), "");
    assert!(
        third.texts().starts_with(&second.texts())
            && third.count("useTool") == 3
            && wrong.rejected.len() == 1
    );
    for (key, value) in [
        ("tool_choice", json!({"type": "function", "function": {"name": "berth_7"}})),
        (
            "tool_choice",
            json!({"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [{"type": "function", "function": {"name": "berth_9"}}]}}),
        ),
        ("tool_choice", json!("none")),
        ("forceFinish", json!(true)),
    ] {
        script.set("tool_choice", Value::Null);
        script.set(key, value);
        assert_eq!(
            script.step("", using(json!({"port": "Alta"})), "").1.rejected.len(),
            1,
            "{key}"
        );
    }
}

#[test]
fn a_skill_is_activated_by_the_engine_and_outlasts_a_summary() {
    let mut script = compacting(Target::OpenAiChat, 8_000);
    let skill = json!({"identifier": "pdf", "name": "pdf", "description": "Forms.", "content": "Flatten it. {{time}}"});
    script.set("skillsConfig", json!({"enabledSkills": [skill], "offerTool": true}));
    assert!(
        script.step("", Some(("activateSkill", json!({"name": "pdf"}))), "").1.calls.is_empty()
    );
    let [.., before, after] = ["9:00", "9:01", "9:02"].map(|time| {
        script.set("variables", json!({"time": time}));
        script.step("", Some(("f", json!({}))), "").0
    });
    assert!(after.texts().starts_with(&before.texts()) && after.count("9:02") == 1);
    let (asked, reply) = (until_summary(&mut script), script.reply("SUMMED", None));
    script.store(&asked, &reply, "");
    assert_eq!(["SUMMED", "Flatten it."].map(|it| script.send().count(it)), [1, 1]);
    script.user("Next.");
    script.set("enableHistoryCount", json!(true));
    script.set("historyCount", json!(1));
    assert_eq!(script.send().count("SUMMED"), 1);

    script.set("tools", json!([{"name": "activateSkill"}]));
    assert_eq!(script.step("", Some(("activateSkill", json!({}))), "").1.calls.len(), 1);
}
