//! What a budget does to random runs, with huge pastes, arguments, results and images anywhere.

use std::collections::HashMap;

use ce_messages::base::Fact;
use ce_messages::{Built, Engine, Error, Target, json};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::rules;
use crate::support::{engine, load, model_of};

struct Run {
    rng: Rng,
    limit: usize,
    /// Each a question, an answer or a step.
    groups: Vec<Vec<Value>>,
    request: Value,
    target: Target,
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (limit, target) =
            (rng.usize(1_500..6_000), Target::ALL[rng.usize(..Target::ALL.len())]);
        let thrift = [json!(false), json!(true), json!("lean")][rng.usize(..3)].clone();
        let request = json!({"model": model_of(target), "enableSystemDate": false, "systemRole": "Be brief.",
            "layout": if rng.bool() { "cache" } else { "classic" }, "tools": [{"name": "f"}],
            "budget": {"contextWindow": limit, "reserveOutput": 0, "thrift": thrift}});
        let mut run = Self { rng, limit, groups: Vec::new(), request, target };
        for at in 0..run.rng.usize(2..30) {
            let group = run.group(at);
            run.groups.push(group);
        }
        run
    }

    /// Usually short, and now and then about the size of the window or far over it.
    fn text(&mut self) -> String {
        let most =
            [self.limit * 3, self.limit, 200].get(self.rng.usize(..14)).copied().unwrap_or(80);
        (0..=self.rng.usize(..most)).map(|at| format!("w{at} ")).collect::<Vec<_>>().concat()
    }

    fn content(&mut self) -> Value {
        let image = json!({"type": "image_url", "image_url": "https://a.example/a.png"});
        match self.rng.usize(..40) {
            count @ 1..4 => {
                [vec![json!({"type": "text", "text": self.text()})], vec![image; count * count]]
                    .concat()
                    .into()
            }
            _ => self.text().into(),
        }
    }

    fn group(&mut self, at: usize) -> Vec<Value> {
        let (id, pinned) = (format!("m{at}"), self.rng.usize(..25) == 0);
        if at == 0 || self.rng.usize(..4) == 0 {
            return vec![
                json!({"id": id, "role": "user", "content": self.content(), "pinned": pinned}),
            ];
        }
        let ids: Vec<_> = (0..[0, 1, 1, 1, 2, 9][self.rng.usize(..6)])
            .map(|call| format!("c{at}x{call}"))
            .collect();
        let call = |id: &String| {
            let text = self.text();
            let lines = if self.rng.bool() { json!(text) } else { text.split(' ').collect() };
            json!({"id": id, "apiName": "f", "arguments": json!({"path": "a.txt", "lines": lines}).to_string()})
        };
        let calls: Value = ids.iter().map(call).collect();
        let step = json!({"id": id, "role": "assistant", "content": self.text(), "reasoning": self.text(), "tools": calls, "pinned": pinned});
        let results = ids.iter().map(
            |id| json!({"id": id, "role": "tool", "tool_call_id": id, "content": self.content()}),
        );
        [step].into_iter().chain(results).collect()
    }

    fn build(&self, engine: &Engine, groups: &[Vec<Value>]) -> Result<Built, Error> {
        let mut request = self.request.clone();
        request["messages"] = groups.concat().into();
        let mut body = Vec::new();
        let built = engine.render_into(&load(&request), self.target, &mut body)?;
        let body = serde_json::from_slice(&body).unwrap();
        rules::check(self.target, &body);
        let counted = built.metadata.count("budget.tokens").unwrap();
        assert!(rules::tokens(&body) <= counted && counted <= self.limit);
        Ok(built)
    }

    /// The builds of each two histories in a row.
    fn pairs(&self, engine: &Engine) -> Vec<[Built; 2]> {
        let all =
            (1..=self.groups.len()).filter_map(|end| self.build(engine, &self.groups[..end]).ok());
        all.collect::<Vec<_>>().array_windows().cloned().collect()
    }
}

fn saved(built: &Built, cuts: &[&str]) -> usize {
    let Some(Fact::Counts(saved)) = built.metadata.get("budgetSaved") else { return 0 };
    saved.iter().filter(|(cut, _)| cuts.contains(cut)).map(|(_, tokens)| tokens).sum()
}

fn sizes(built: &Built) -> HashMap<&str, usize> {
    let stored = built.prompt.messages.iter().filter(|turn| !turn.id.is_empty());
    stored.map(|turn| (turn.id.as_str(), json::to_string(turn).len())).collect()
}

#[test]
fn the_build_fits_whenever_system_text_tools_pins_and_the_question_do() {
    let (engine, mut outcomes) = (engine(), [0; 2]);
    for seed in 0..150 {
        let mut run = Run::new(seed);
        let question = run.groups.iter().rposition(|group| group[0]["role"] == "user");
        let needed = run
            .groups
            .iter()
            .enumerate()
            .filter(|(at, it)| it[0]["pinned"] == true || Some(*at) == question);
        let needed: Vec<_> = needed.map(|(_, group)| group.clone()).collect();
        let least = run.build(&engine, &needed);
        if seed % 2 == 0 {
            let block = |slot, text| json!({"name": "notes", "slot": slot, "text": text});
            let slot = if question.is_some_and(|at| run.groups[at][0]["pinned"] == true) {
                "before-first-user"
            } else {
                "last-user"
            };
            run.request["context"] =
                json!([block(slot, run.text()), block("before-first-user", run.text().repeat(9))]);
        }
        let built = run.build(&engine, &run.groups);
        assert_eq!(built.is_ok(), least.is_ok(), "seed {seed}: {:?}", built.err());
        outcomes[usize::from(built.is_ok())] += 1;
        if let (Ok(built), Ok(least)) = (built, least) {
            let sent = sizes(&built);
            assert!(sizes(&least).iter().all(|(id, size)| sent[id] >= *size), "seed {seed}");
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}

#[test]
fn a_longer_history_keeps_the_earlier_cuts_and_drops_only_as_it_must() {
    let (engine, mut drops) = (engine(), 0);
    for seed in 1_000..1_030 {
        let run = Run::new(seed);
        for [before, after] in run.pairs(&engine) {
            if saved(&before, &["injected data", "the last resort"]) > 0 {
                continue;
            }
            let (old, new) = (sizes(&before), sizes(&after));
            let last = before.prompt.messages.iter().filter_map(|turn| turn.trace.index).max();
            for turn in after
                .prompt
                .messages
                .iter()
                .filter(|it| it.trace.index.is_some() && it.trace.index <= last)
            {
                let id = turn.id.as_str();
                // A note may be a few bytes longer than what it stands for, and still fewer tokens.
                assert!(
                    old.get(id).is_some_and(|old| new[id] <= old + 80),
                    "seed {seed}: {id} came back"
                );
            }
            let dropped = |built| saved(built, &["dropped steps", "dropped turns"]);
            if let newly @ 1.. = dropped(&after) - dropped(&before) {
                let clipped =
                    saved(&after, &["the newest step", "injected data", "the last resort"]);
                let shortest = after.metadata.count("budget.tokens").unwrap() + newly + clipped;
                assert!(shortest > run.limit / 5 * 4, "seed {seed}: {shortest} of {}", run.limit);
                drops += 1;
            }
        }
    }
    assert!(drops > 10, "{drops}");
}
