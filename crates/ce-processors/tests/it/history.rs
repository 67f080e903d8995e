//! Leftovers of failed replies, and the history limit.

use ce_core::Layout;
use ce_processors::truncate_history;
use serde_json::{Value, json};

use crate::support::{With, calling, reply, result, row, run, user};

/// A message whose id is its text.
fn under(parent: &str, message: Value) -> Value {
    let id = message["content"].clone();
    message.with("id", id).with("parentId", parent)
}

/// Checks what is kept at the counts 1, 2, 3… of a history that ends with the user message `now`.
#[track_caller]
fn check(history: &[Value], kept: &[&str]) {
    let stored = [&[user("old")], history, &[user("now")]].concat();
    for (kept, count) in std::iter::once(&"").chain(kept).zip(1..) {
        let outcome = run(&stored, |context| truncate_history(context, Some(count)));
        assert_eq!(outcome.texts(), format!("{kept} now").trim_start(), "count {count}");
        let left = outcome.messages.len();
        outcome
            .records(&json!({"historyTruncated": stored.len() - left, "finalMessageCount": left}));
    }
}

#[test]
fn a_tool_chain_is_one_group() {
    let (first, second) = (calling("a", &["1", "2"]), calling("b", &["3"]));
    let chain = [first, result("1", "r"), result("2", "s"), second, result("3", "t"), reply("c")];
    check(&chain, &["a r s b t c", "old a r s b t c"]);
    check(
        &[calling("a", &["1"]), result("1", "r"), reply("b").with("agentId", "x")],
        &["b", "a r b"],
    );
    check(&[reply("a"), reply("b")], &["b", "a b"]);

    let start = under("", calling("a", &["1"]));
    check(&[start.clone(), under("a", result("1", "r")), under("a", reply("b"))], &["a r b"]);
    let (first, retry) = (under("r", reply("b")), under("r", reply("c")));
    check(&[start, under("a", result("1", "r")), first, retry], &["c", "a r b c"]);
}

#[test]
fn a_result_is_found_by_its_message_id_too() {
    let named = reply("a").with("tools", json!([{"id": "1", "result_msg_id": "r"}]));
    check(&[named, under("", result("other", "r"))], &["a r"]);
    check(&[calling("a", &["r"]), under("", row("tool", "r"))], &["a r"]);
}

#[test]
fn councils_comparisons_and_parallel_tasks_are_groups() {
    let (call, answer) = (under("", calling("a", &["1"])), under("a", result("1", "r")));
    let council = answer.clone().with("metadata", json!({"agentCouncil": true}));
    let members =
        [under("r", calling("m", &["2"])), under("m", result("2", "s")), under("r", reply("n"))];
    check(&[&[call.clone(), council][..], &members].concat(), &["r m s n"]);

    let tasks = [call, answer, under("r", row("task", "t")), under("r", row("task", "u"))];
    check(&tasks, &["r t u", "a r t u"]);

    let compared = under("", user("q")).with("metadata", json!({"compare": true}));
    check(&[compared, under("q", reply("x")), under("q", reply("y"))], &["q x y"]);
}

#[test]
fn a_card_a_summary_and_a_later_system_message_are_one_group_each() {
    let card =
        row("assistantGroup", "g").with("children", json!([{"content": "1"}, {"content": "2"}]));
    check(&[row("compressedGroup", "c"), row("system", "s"), card], &["g", "s g", "c s g"]);
}

#[test]
fn leading_system_messages_and_the_current_turn_always_stay() {
    let stored = [row("system", "s"), user("a"), reply("b"), user("c"), reply("d"), reply("e")];
    let cases = [
        (Some(0), "s c d e"),
        (Some(4), "s b c d e"),
        (Some(5), "s a b c d e"),
        (None, "s a b c d e"),
    ];
    for (count, kept) in cases {
        assert_eq!(run(&stored, |context| truncate_history(context, count)).texts(), kept);
    }
}

#[test]
fn the_cache_layouts_window_moves_in_steps() {
    let kept = |groups: usize| {
        let outcome = run(&vec![user("u"); groups], |context| {
            context.layout = Layout::Cache;
            truncate_history(context, Some(3));
        });
        outcome.messages.len()
    };
    assert_eq!((1..=10).map(kept).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 3, 4, 5, 3, 4]);
}

#[test]
fn leftovers_go_first_and_use_no_slot() {
    let card = |steps| row("assistantGroup", "").with("children", steps);
    let cases = [
        (json!({"role": "assistant"}), false),
        (reply(" \n"), false),
        (reply("..."), false),
        (card(json!([{"content": "..."}, {}])), false),
        (row("agentCouncil", "").with("members", json!([card(json!([{}]))])), false),
        (reply("...."), true),
        (user("..."), true),
        (calling("...", &["1"]), true),
        (reply("").with("reasoning", json!({"content": "Hm"})), true),
        (reply("").with("imageList", json!([{"url": "x"}])), true),
        (card(json!([{"council": [reply("Yes")]}])), true),
    ];
    for (message, stays) in cases {
        let outcome =
            run(&[user("a"), message.clone(), user("b")], |c| truncate_history(c, Some(2)));
        assert_eq!(outcome.texts() != "a b", stays, "{message}");
        assert_eq!(outcome.messages.len(), 2);
    }
}
