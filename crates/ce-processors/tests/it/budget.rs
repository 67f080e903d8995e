//! Clipping, masking and dropping, where a token is a byte and a message costs one more.

use ce_core::{Context, CountTokens, Message, TargetCosts, Text, Tool};
use ce_processors::{
    Budget, BudgetSetup, OverBudget, TextMemo, convert_summaries, dotted_name, fit_budget,
    transform_group_roles,
};
use ce_slots::{Block, Slot, place};
use serde_json::{Value, json};

use crate::support::{Outcome, With, calling, reply, result, row, run, user};

struct Bytes;

impl CountTokens for Bytes {
    fn count_joined(&self, texts: &mut dyn Iterator<Item = &Text>) -> usize {
        texts.map(|text| text.len()).sum()
    }

    fn count_derived(&self, _: &str, _: &[&str], make: &dyn Fn() -> String) -> usize {
        make().len()
    }
}

impl TargetCosts for Bytes {
    fn request(&self, _: bool, _: &dyn CountTokens) -> usize {
        0
    }

    fn tool(&self, tool: &Tool, _: &dyn CountTokens) -> usize {
        tool.name.len()
    }

    fn message(&self, _: &Message, _: &dyn CountTokens) -> usize {
        1
    }
}

fn try_fit(context: &mut Context<'_>, budget: &Budget) -> Result<(), OverBudget> {
    let (limit, model, memo) = (budget.context_window, &Text::from("m"), &TextMemo::default());
    fit_budget(
        context,
        &BudgetSetup {
            budget,
            limit,
            reserve: 0,
            compaction: None,
            model,
            counter: &Bytes,
            costs: &Bytes,
            memo,
        },
    )
}

/// Also checks that the recorded size is the true one, and within the limit.
fn fit_after(stored: &[Value], budget: &Budget, before: impl FnOnce(&mut Context<'_>)) -> Outcome {
    let outcome = run(stored, |context| {
        before(context);
        try_fit(context, budget).unwrap();
    });
    let size: usize = outcome.messages.iter().map(|m| m.content.text().len() + 1).sum();
    assert_eq!(outcome.metadata["budget"]["tokens"], size);
    assert!(size <= budget.context_window);
    outcome
}

fn fit(stored: &[Value], budget: &Budget) -> Outcome {
    fit_after(stored, budget, |_| {})
}

fn long(letter: &str) -> String {
    letter.repeat(200)
}

/// A question, then a call and a 200-byte result for each letter.
fn tool_loop(letters: &str) -> Vec<Value> {
    let steps = letters
        .split_inclusive(|_| true)
        .flat_map(|id| [calling("", &[id]), result(id, &long(id))]);
    std::iter::once(user("Q")).chain(steps).collect()
}

/// Each message's first character. A stub or the line for dropped messages starts with `[`.
fn initials(outcome: &Outcome) -> String {
    outcome.messages.iter().filter_map(|message| message.content.text().chars().next()).collect()
}

#[test]
fn the_reserve_has_three_sources() {
    let given = Budget { reserve_output: Some(7), ..Budget::new(100_000) };
    let default = |window| Budget::default().reserve(window, None);
    assert_eq!(
        [
            given.reserve(100, Some(9)),
            Budget::default().reserve(100, Some(9)),
            default(100_000),
            default(8000)
        ],
        [7, 9, 4096, 2000]
    );
}

#[test]
fn a_prompt_that_fits_is_left_alone() {
    fit(&tool_loop("abcd"), &Budget::new(810))
        .records(&json!({"budget": {"limit": 810, "tokens": 810, "clipped": 0, "masked": 0, "dropped": 0}}))
        .repairs(&[]);
}

#[test]
fn a_long_result_keeps_its_head_and_tail() {
    for unit in ["x", "😀", "a line\n", "<b>é</b>"] {
        let whole = format!("HEAD{}TAIL", unit.repeat(2000));
        let outcome = fit(&[calling("", &["1"]), result("1", &whole)], &Budget::new(1000));
        let text = outcome.repairs(&["result_clipped"]).messages[1].content.text();
        assert!((150..=250).contains(&text.len()), "{text}");
        let (head, rest) = text.split_once("\n[… ").unwrap();
        let (missing, tail) = rest.split_once(" characters omitted …]\n").unwrap();
        assert!(whole.starts_with(head) && whole.ends_with(tail));
        assert_eq!(
            missing,
            (whole.chars().count() - head.chars().count() - tail.chars().count()).to_string()
        );
        for piece in [head, tail] {
            assert_eq!(piece.matches('<').count(), piece.matches('>').count(), "{text}");
        }
    }
}

#[test]
fn another_agents_result_is_clipped_inside_its_tags() {
    let name = Text::from("Ana");
    let stored = [result("1", &"x".repeat(2000)).with("agentId", "a")];
    let text = fit_after(&stored, &Budget::new(1000), |c| {
        transform_group_roles(c, |_| Some(&name), dotted_name);
    })
    .texts();
    assert!(
        text.starts_with("<speaker name=\"Ana\" />\n<tool_result id=\"1\" name=\"unknown\">\nx"),
        "{text}"
    );
    assert!(text.contains("omitted") && text.ends_with("x\n</tool_result>"), "{text}");
}

#[test]
fn old_results_are_masked_first_and_the_cut_stays_put() {
    for (letters, expected) in [("abcd", "Qabcd"), ("abcde", "Q[[[de"), ("abcdef", "Q[[[def")] {
        let outcome = fit(&tool_loop(letters), &Budget::new(1000));
        assert_eq!(initials(&outcome), expected);
        assert_eq!(outcome.metadata["budget"]["masked"], expected.matches('[').count());
    }
}

#[test]
fn activations_and_kept_tools_are_not_masked() {
    let budget = Budget { keep_tools: vec!["notes".into()], ..Budget::new(1000) };
    for (identifier, api) in [("lobe-skills", "activateSkill"), ("notes", "read")] {
        let mut stored = tool_loop("abcde");
        stored[1]["tools"] = json!([{"id": "a", "identifier": identifier, "apiName": api}]);
        assert_eq!(initials(&fit(&stored, &budget)), "Qa[[[e");
    }
}

#[test]
fn then_old_groups_are_dropped_whole() {
    let step = |id| [calling(&long(id), &[id]), result(id, "r")];
    let stored = [
        &[user("Q")][..],
        &step("a"),
        &step("b"),
        &[user("U")],
        &step("c"),
        &step("d"),
        &step("e"),
    ]
    .concat();
    let outcome = fit(&stored, &Budget::new(1000));
    assert_eq!(initials(&outcome), "Q[Udrer");
    assert_eq!(outcome.metadata["budget"]["dropped"], 6);
}

#[test]
fn some_messages_are_never_dropped() {
    let mut stored = vec![
        row("system", "S"),
        row("compressedGroup", "old"),
        row("compressedGroup", "new"),
        user("Q"),
    ];
    stored.extend([
        reply(&long("a")),
        user(&long("b")),
        row("system", "T"),
        user("U"),
        reply(&long("c")),
        reply(&long("d")),
    ]);
    let outcome = fit_after(&stored, &Budget::new(400), |context| {
        place(context, Slot::BeforeFirstUser, Block::of_instruction(&"M".into()));
        convert_summaries(context);
    });
    assert_eq!(initials(&outcome), "SM[<QTUd");
    assert!(outcome.texts().contains("new"));
}

#[test]
fn last_of_all_the_newest_results_are_clipped_further() {
    let stored = [
        user(&"Q".repeat(700)),
        calling("", &["a", "b", "c"]),
        result("a", &long("a")),
        result("b", "short"),
        result("c", &long("c")),
    ];
    let outcome = fit(&stored, &Budget::new(1000));
    outcome.repairs(&["result_clipped"; 2]);
    assert_eq!(initials(&outcome), "Qasc");
}

#[test]
fn what_cannot_fit_fails_with_the_limit_and_the_largest_part() {
    let cases =
        [(0, r#"the user message "m" at messages[1]"#, 201), (300, "the tool definitions", 300)];
    for (tools, largest, largest_tokens) in cases {
        run(&[row("system", "S"), user(&long("Q")).with("id", "m")], |context| {
            context.tools.push(Tool { name: "t".repeat(tools).into(), ..Tool::default() });
            let expected = OverBudget {
                limit: 100,
                tokens: 203 + tools,
                largest: largest.to_owned(),
                largest_tokens,
            };
            assert_eq!(try_fit(context, &Budget::new(100)), Err(expected));
        });
    }
}

#[test]
fn a_question_is_not_measured_again_at_each_step() {
    struct Tally(std::cell::Cell<usize>);

    impl CountTokens for Tally {
        fn count_joined(&self, texts: &mut dyn Iterator<Item = &Text>) -> usize {
            let bytes = Bytes.count_joined(texts);
            self.0.set(self.0.get() + bytes);
            bytes
        }

        fn count_derived(&self, _: &str, _: &[&str], make: &dyn Fn() -> String) -> usize {
            make().len()
        }
    }

    let question = "word ".repeat(1_000);
    let mut stored = vec![user(&question)];
    for id in (0..200).map(|at| at.to_string()) {
        stored.extend([calling("", &[&id]), result(&id, "ok")]);
    }
    stored.push(user("Next"));
    let (tally, budget) = (Tally(0.into()), Budget::new(1_000));
    run(&stored, |context| {
        ce_slots::place_on_user(context, 0, ce_slots::Block::of_instruction(&"Data".into()));
        let (model, memo) = (&Text::EMPTY, &TextMemo::default());
        let (counter, costs) = (&tally, &Bytes);
        let setup = BudgetSetup {
            budget: &budget,
            limit: 1_000,
            reserve: 0,
            compaction: None,
            model,
            counter,
            costs,
            memo,
        };
        fit_budget(context, &setup).unwrap();
    });
    assert!(tally.0.into_inner() < 40 * question.len());
}
