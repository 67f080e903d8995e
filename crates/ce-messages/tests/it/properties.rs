//! What holds however a history is damaged. `DAMAGE_SEEDS=5000` tries more of them.

use std::collections::HashSet;

use ce_messages::{Engine, Error, Request, Target};
use serde_json::{Value, json};

use crate::damage::{self, Maker};
use crate::rules;
use crate::support::{build, engine, fixtures, items, load, model_of, render, string};

/// Runs a property on the request of each seed, and names the seed that breaks it.
fn for_all(seeds: u64, property: impl Fn(&Engine, u64, Value)) {
    struct Seed(u64);
    impl Drop for Seed {
        #[expect(clippy::print_stderr)]
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!(
                    "see: cargo run -p ce-messages --example damaged_requests -- 1 {}",
                    self.0
                );
            }
        }
    }
    let engine = engine();
    for seed in (0..std::env::var("DAMAGE_SEEDS").map_or(seeds, |n| n.parse().unwrap())).map(Seed) {
        property(&engine, seed.0, damage::request(seed.0));
    }
}

/// The marks in some text, in order.
fn marks(text: &str) -> Vec<String> {
    text.split("said-").skip(1).map(|rest| rest.split('.').next().unwrap().to_owned()).collect()
}

#[test]
fn every_call_is_followed_by_exactly_one_result() {
    for_all(300, |engine, seed, mut request| {
        (request["enableHistoryCount"], request["historyCount"]) =
            (json!(seed % 2 == 0), json!(seed % 7));
        let built = build(engine, &request);
        let (mut messages, mut ids) = (items(&built["messages"]).iter(), HashSet::new());
        while let Some(message) = messages.next() {
            assert_ne!(message["role"], "tool");
            for call in items(&message["tool_calls"]) {
                assert!(call["id"] != "" && ids.insert(string(&call["id"])));
                assert!(
                    serde_json::from_str::<Value>(string(&call["function"]["arguments"])).is_ok()
                );
                assert_eq!(messages.next().unwrap()["tool_call_id"], call["id"]);
            }
        }
    });
}

#[test]
fn no_users_words_are_lost_or_moved() {
    for_all(300, |engine, _, request| {
        assert_eq!(marks(&rules::user_text(&build(engine, &request))), marks(&request.to_string()));
    });
}

#[test]
fn building_the_output_again_changes_nothing() {
    for_all(300, |engine, _, request| {
        let messages = build(engine, &request)["messages"].take();
        // The output has our wrapper in its user messages.
        let again = json!({"messages": messages, "enableSystemDate": false, "trustUserText": true});
        let again = build(engine, &again);
        assert_eq!(again["messages"], messages);
        assert_eq!(again["metadata"]["repairs"], json!([]));
    });
}

#[test]
fn every_target_gets_a_valid_body_with_the_users_words() {
    for_all(200, |engine, _, request| {
        for target in Target::ALL {
            let body = render(engine, &request, target);
            rules::check(target, &body);
            assert_eq!(marks(&rules::user_text(&body)), marks(&request.to_string()), "{target}");
        }
    });
}

#[test]
fn a_budgeted_prompt_fits_and_is_valid_or_fails_with_the_reason() {
    let outcomes = std::cell::RefCell::new(HashSet::new());
    for_all(150, |engine, seed, mut request| {
        let limit = 200 + usize::try_from(seed % 20).unwrap() * 200;
        request["budget"] = json!({"contextWindow": limit + 100, "reserveOutput": 100});
        let last_user = items(&request["messages"]).iter().rfind(|row| row["role"] == "user");
        let current = marks(&json!(last_user).to_string());
        let request = load(&request);
        for target in Target::ALL {
            match engine.render(&request, target) {
                Ok(rendered) => {
                    let body = serde_json::from_slice(&rendered.body).unwrap();
                    rules::check(target, &body);
                    let (sent, counted) =
                        (rules::tokens(&body), rendered.metadata.count("budget.tokens").unwrap());
                    assert!(
                        sent <= counted && counted <= limit,
                        "{target}: {sent}, {counted}, {limit}: {body}"
                    );
                    assert!(marks(&rules::user_text(&body)).ends_with(&current), "{target}");
                    outcomes
                        .borrow_mut()
                        .extend(rendered.metadata.repairs.into_iter().map(|r| r.kind));
                }
                Err(Error::OverBudget(reason)) => {
                    assert!(reason.limit == limit && reason.tokens > limit);
                    // The size that it names is enough.
                    let mut larger = request.clone();
                    let budget = larger.budget.as_mut().unwrap();
                    (budget.context_window, budget.max_tool_result_tokens) =
                        (reason.tokens + 100, Some(limit / 4));
                    engine.render(&larger, target).unwrap();
                    outcomes.borrow_mut().insert("failed".into());
                }
                Err(other) => panic!("{other}"),
            }
        }
    });
    for kind in ["result_clipped", "result_masked", "message_clipped", "message_dropped", "failed"]
    {
        assert!(outcomes.borrow().contains(&kind.into()), "no case had {kind}");
    }
}

#[cfg(feature = "tiktoken")]
#[test]
fn a_budget_holds_by_the_models_own_tokenizer() {
    use ce_messages::tokens::{Counter, Encoding};

    let engine = Engine::new();
    for seed in 0..5 {
        let mut maker = Maker::new(seed);
        let rows: Vec<_> =
            (0..10).flat_map(|_| [vec![maker.user()], maker.step()].concat()).collect();
        let request = json!({"model": "gpt-4.1", "messages": rows, "budget": {"contextWindow": 4000}, "capabilities": {"vision": false}});
        let body = render(&engine, &request, Target::OpenAiChat);
        let texts = ["content", "text", "arguments", "name", "id", "tool_call_id"]
            .map(|key| crate::support::find_all(&body, key));
        let sent: usize =
            texts.iter().flatten().map(|text| Encoding::O200kBase.count(string(text))).sum();
        assert!(
            (1000..=3000).contains(&(sent + 3 * items(&body["messages"]).len())),
            "seed {seed}: {sent}"
        );
    }
}

#[test]
fn between_cuts_each_prompt_less_its_tail_begins_the_next() {
    const CALLS: usize = 24;
    for_all(24, |engine, seed, mut request| {
        let target = Target::ALL[usize::try_from(seed / 3 % 6).unwrap()];
        (request["layout"], request["model"]) = (json!("cache"), json!(model_of(target)));
        match seed % 3 {
            0 => request["budget"] = json!({"contextWindow": 16_000}),
            1 => {
                (request["enableHistoryCount"], request["historyCount"]) = (json!(true), json!(10));
            }
            _ => {}
        }
        // A late result may mend an earlier call, so what is added has ids of its own.
        let fresh = |row: Value| {
            serde_json::from_str::<Value>(
                &row.to_string().replace("\"call_", "\"next_").replace(":\"m", ":\"n"),
            )
            .unwrap()
        };
        let mut maker = Maker::new(!seed);
        let (mut previous, mut cuts) = (None::<(Vec<String>, Value, _)>, 0);
        for call in 0..CALLS {
            let rows = if call % 4 == 0 { vec![maker.user()] } else { maker.step() };
            request["messages"].as_array_mut().unwrap().extend(rows.into_iter().map(fresh));
            request["planTodo"] = json!({"enabled": true, "todos": {"items": [{"text": format!("Step {call}"), "status": "todo"}]}});
            request["forceFinish"] = json!(call == CALLS - 1);

            let built = engine.build_for(&load(&request), target).unwrap();
            let cut =
                ["budgetSaved", "historyTruncated"].map(|key| built.metadata.get(key).cloned());
            let mut messages: Vec<_> =
                built.prompt.messages.iter().map(ce_messages::json::to_string).collect();
            assert!(messages.pop().unwrap().contains(&format!("Step {call}")));
            let tools = json!(built.prompt.tools);
            match previous {
                Some((.., earlier_cut)) if earlier_cut != cut => cuts += 1,
                Some((earlier, earlier_tools, _)) => {
                    assert_eq!(
                        (&messages[..earlier.len()], &tools),
                        (&earlier[..], &earlier_tools),
                        "call {call}"
                    );
                }
                None => {}
            }
            previous = Some((messages, tools, cut));
        }
        assert!(cuts <= CALLS / 2, "{cuts} cuts");
    });
}

#[test]
fn a_saved_request_builds_the_same() {
    let fixtures = std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let fixtures = fixtures
        .filter(|path| path.is_file())
        .filter_map(|path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).ok());
    for mut request in fixtures.chain((0..100).map(damage::request)).filter(Value::is_object) {
        request["now"] = json!(1_800_000_000_000_u64);
        let saved = json!(serde_json::from_value::<Request>(request.clone()).unwrap());
        assert_eq!(saved["messages"], request["messages"]);
        let [mut before, mut after] = [request, saved].map(|it| build(&engine(), &it));
        (before["stats"], after["stats"]) = (Value::Null, Value::Null);
        assert_eq!(before, after);
    }
    let bare = serde_json::from_str::<Request>(r#"[{"role": "user", "content": "Hi"}]"#).unwrap();
    assert_eq!(json!(bare), json!({"messages": [{"role": "user", "content": "Hi"}]}));
    assert!(serde_json::from_str::<Request>(r#"{"messages": [], "now": "soon"}"#).is_err());
}
