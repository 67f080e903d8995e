//! The budget through the engine: windows, bills, old forms, pins and thrift.

use ce_messages::Target::{Anthropic, OpenAiChat};
use ce_messages::{Error, Reply, Target};
use serde_json::{Value, json};

use crate::support::{build, engine, find_all, items, load, render, string};

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn step(id: &str, arguments: &Value, result: &str) -> Value {
    json!({"role": "assistant", "tools": [{"id": id, "apiName": "f", "arguments": arguments, "result": {"content": result}}]})
}

/// A question, and steps with results of 250 tokens.
fn run(steps: usize, budget: &Value) -> Value {
    let steps = (0..steps).map(|at| step(&format!("c{at}"), &json!({}), &"and so on ".repeat(100)));
    json!({"model": "gpt-4o", "enableSystemDate": false, "tools": [{"name": "f"}], "budget": budget,
        "messages": std::iter::once(user("Go.")).chain(steps).collect::<Value>()})
}

fn window(tokens: usize) -> Value {
    json!({"contextWindow": tokens, "reserveOutput": 0})
}

fn budget(request: &Value, key: &str) -> usize {
    engine().build(&load(request)).unwrap().metadata.count(&format!("budget.{key}")).unwrap()
}

/// The reply to a request, with a bill of so many hundredths of our count.
fn answer(request: &Value, message: &Value, percent: usize) -> Reply {
    let built = engine().render_into(&load(request), OpenAiChat, &mut Vec::new()).unwrap();
    let usage = json!({"prompt_tokens": built.prompt.notes.size.unwrap().counted * percent / 100});
    let body = json!({"choices": [{"finish_reason": "stop", "message": message}], "usage": usage});
    let ticket: ce_messages::Ticket = serde_json::from_value(json!(built.ticket)).unwrap();
    ticket.read_reply(body.to_string().as_bytes()).unwrap()
}

fn after(request: &Value, message: &Value, percent: usize) -> Value {
    let mut next = request.clone();
    let rows = [json!(answer(request, message, percent).messages[0]), user("More.")];
    next["messages"].as_array_mut().unwrap().extend(rows);
    next
}

#[test]
fn the_window_is_the_models_unless_it_is_given() {
    let mut request = run(0, &json!({}));
    assert_eq!(budget(&request, "limit"), 128_000 - 4_096);
    request["model"] = "gpt-5".into();
    assert_eq!(budget(&request, "limit"), 272_000);
    request["model"] = "qwen3:8b".into();
    assert!(matches!(engine().build(&load(&request)), Err(Error::NoWindow(_))));
    request["modelInfo"] = json!({"contextWindow": 8_000});
    assert_eq!(budget(&request, "limit"), 6_000);
}

#[test]
fn a_bill_corrects_later_counts_of_the_same_model() {
    let (request, said) = (run(4, &window(9_000)), json!({"content": "Done."}));
    let plain = budget(&after(&request, &said, 100), "tokens");
    let share = |request: &Value| (budget(request, "tokens") * 10 + plain / 2) / plain;
    for (percent, tenths) in [(150, 15), (70, 7), (40, 10), (100_000, 40)] {
        assert_eq!(share(&after(&request, &said, percent)), tenths, "{percent}");
    }
    let mut switched = after(&request, &said, 150);
    switched["model"] = "gpt-4.1".into();
    assert_eq!(share(&switched), 10);
    let searched = json!({"content": "Done.", "annotations": [{"type": "url_citation"}]});
    assert_eq!(share(&after(&request, &searched, 300)), 10);
}

#[test]
fn a_bill_moves_no_earlier_cut() {
    let (request, said) = (run(12, &window(2_000)), json!({"content": "Done."}));
    let before = build(&engine(), &request);
    assert!(budget(&request, "masked") > 0);
    let lower = build(&engine(), &after(&request, &said, 55));
    assert!(items(&lower["messages"]).starts_with(items(&before["messages"])));
    let higher = after(&request, &said, 200);
    assert!(
        budget(&higher, "masked") > budget(&request, "masked")
            && budget(&higher, "tokens") <= 2_000
    );
}

#[test]
fn a_stub_shows_the_names_that_no_earlier_old_form_does() {
    let prose = "and so on ".repeat(60);
    let mut request = run(4, &window(1_300));
    let first = format!("{prose} parseRow in src/tide.rs, ticket AB-1234. 40217 {prose}");
    let second =
        format!("{prose} src/tide.rs calls parseRow and max_depth from lib/ebb.py {prose}");
    let steps = [step("a", &json!({"path": "lib/ebb.py"}), &first), step("b", &json!({}), &second)];
    request["messages"].as_array_mut().unwrap().splice(1..1, steps);
    let built = build(&engine(), &request);
    assert_eq!(
        built["messages"][2]["content"],
        "[Old result removed. It named: src/tide.rs AB-1234 parseRow 40217]"
    );
    assert_eq!(built["messages"][4]["content"], "[Old result removed. It named: max_depth]");
}

#[test]
fn an_old_step_loses_its_reasoning_and_searches_but_not_its_calls() {
    let search = |block| json!({"opaque": {"block": block}});
    let replay = json!({"v": 2, "target": "anthropic", "items": [
        {"thought": {"text": "Hm.", "signature": "c2ln"}},
        search(json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}})),
        search(json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []})), "call"]});
    let types = |limit| {
        let mut request = run(8, &window(limit));
        (request["model"], request["messages"][1]["metadata"]) =
            ("claude-sonnet-4-6".into(), json!({"replay": replay}));
        items(&render(&engine(), &request, Anthropic)["messages"][1]["content"])
            .iter()
            .map(|it| it["type"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(types(9_000), ["thinking", "server_tool_use", "web_search_tool_result", "tool_use"]);
    assert_eq!(types(2_500), ["tool_use"]);
}

#[test]
fn a_call_that_copies_the_note_from_clipped_arguments_is_not_run() {
    let mut request = run(0, &window(1_000));
    let arguments = json!({"path": "a.py", "text": "line\n".repeat(2_000), "rows": (0..2_000).collect::<Value>()});
    request["messages"].as_array_mut().unwrap().push(step("c", &arguments, "ok"));
    let built = build(&engine(), &request);
    let clipped = string(find_all(&built, "arguments")[0]);
    let read: Value = serde_json::from_str(clipped).unwrap();
    assert!(
        read["path"] == "a.py"
            && read["rows"][0] == 0
            && string(&read["text"]).starts_with("line\n")
    );

    let copy =
        json!({"tool_calls": [{"id": "d", "function": {"name": "f", "arguments": clipped}}]});
    let reply = answer(&request, &copy, 100);
    assert_eq!((reply.calls.len(), reply.rejected.len()), (0, 1));
}

#[test]
fn a_pin_covers_its_card_or_step_under_any_limit() {
    let pinned = |mut row: Value| {
        row["pinned"] = true.into();
        row
    };
    let (long, plain) = ("kept word ".repeat(150), || step("p", &json!({}), "KEPT"));
    let call = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "p", "name": "f", "input": {"a": "KEPT"}}]});
    for rows in [
        vec![pinned(user(&format!("{long}KEPT{long}")))],
        vec![pinned(json!({"role": "assistantGroup", "children": [plain()]}))],
        vec![json!({"role": "assistantGroup", "children": [pinned(plain())]})],
        vec![
            call,
            pinned(
                json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "p", "content": "r"}]}),
            ),
        ],
    ] {
        let mut request = run(60, &window(1_500));
        let messages = request["messages"].as_array_mut().unwrap();
        messages.splice(1..1, rows);
        messages.push(user("Now."));
        assert!(build(&engine(), &request).to_string().contains("KEPT"));
        (request["enableHistoryCount"], request["historyCount"]) = (json!(true), json!(1));
        assert!(build(&engine(), &request).to_string().contains("KEPT"));
    }
}

#[test]
fn thrift_moves_its_edge_seldom_and_marks_it() {
    let body = |steps, target: Target| {
        let mut request = run(steps, &json!({"thrift": true}));
        request["model"] = "claude-sonnet-4-6".into();
        render(&engine(), &request, target)
    };
    let stubs = |steps| body(steps, Anthropic).to_string().matches("Old result").count();
    let mut edges: Vec<_> = (1..=61).map(stubs).collect();
    assert!(
        edges.is_sorted()
            && edges.iter().zip(1..).all(|(&old, steps)| old == 0 || steps - old >= 5)
    );
    edges.dedup();
    assert!((4..8).contains(&edges.len()), "{edges:?}");

    let last = body(61, Anthropic);
    let marked = find_all(&last, "content")
        .into_iter()
        .flat_map(items)
        .filter(|it| it.get("cache_control").is_some());
    let edge = format!("c{}", edges.last().unwrap() - 1);
    assert_eq!(marked.map(|it| string(&it["tool_use_id"])).collect::<Vec<_>>(), [&*edge, "c60"]);
}

#[test]
fn an_explanation_has_the_budgets_count_and_savings_and_shows_what_does_not_fit() {
    let request = run(12, &window(2_000));
    let explained = engine().explain(&load(&request), None).unwrap();
    let whole = engine().explain(&load(&run(12, &Value::Null)), None).unwrap();
    assert_eq!(explained.total_tokens, budget(&request, "tokens"));
    assert_eq!(explained.cuts[0].name, "old forms");
    assert_eq!(explained.total_tokens + explained.cuts[0].saved_tokens, whole.total_tokens);

    let over = load(&run(1, &window(5)));
    assert!(matches!(engine().build(&over), Err(Error::OverBudget(_))));
    assert!(engine().explain(&over, Some(OpenAiChat)).unwrap().total_tokens > 5);
}

#[test]
fn clipping_data_spares_short_blocks_and_every_tag() {
    let block = |name, text: String| json!({"name": name, "text": text});
    let mut request = run(0, &window(1_000));
    request["context"] = json!([
        block("a", "word ".repeat(3_000)),
        block("rule", "SMALL".into()),
        block("z", "word ".repeat(3_000))
    ]);
    let sent = build(&engine(), &request).to_string();
    assert!(["<a>", "</a>", "SMALL", "<z>", "</z>"].iter().all(|it| sent.contains(it)), "{sent}");
}

#[test]
fn a_step_that_cannot_be_shown_at_all_says_so_and_costs_no_data() {
    let call = |at| json!({"id": format!("c{at}"), "apiName": "f", "result": {"content": "word ".repeat(50)}});
    let mut request = run(0, &window(1_000));
    request["messages"]
        .as_array_mut()
        .unwrap()
        .push(json!({"role": "assistant", "tools": (0..60).map(call).collect::<Value>()}));
    request["context"] = json!([{"name": "rule", "text": "Be brief. ".repeat(20)}]);
    let sent = build(&engine(), &request).to_string();
    assert!(sent.contains("Make fewer calls") && !sent.contains("omitted"), "{sent}");
}
