//! A shape's name or nothing on a line, then a history: imported, stored and built.
#![no_main]

use std::collections::HashSet;

use ce_fuzz::{ENGINE, assert_json, first_line, mutate};
use ce_messages::base::{Prompt, Speaker};
use ce_messages::wire::import::is_suspect;
use ce_messages::{Request, Shape, Target, json};
use serde_json::{Map, Value};

/// Each call is followed by its one result.
fn assert_paired(prompt: &Prompt) {
    let mut open = HashSet::new();
    for turn in &prompt.messages {
        match &turn.speaker {
            Speaker::Tool(answer) => assert!(open.remove(&answer.call_id)),
            _ if !open.is_empty() => break,
            Speaker::Assistant(step) => assert!(step.calls.iter().all(|it| open.insert(&it.id))),
            _ => {}
        }
    }
    assert!(open.is_empty(), "{open:?}");
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed, "")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((name, history)) = first_line(input) else { return };
    let Ok(history) = str::from_utf8(history) else { return };
    let imported = match name.parse::<Shape>() {
        Ok(shape) => Request::import(history, shape),
        Err(_) => Request::from_json(history),
    };
    let Ok(mut imported) = imported else { return };
    // A finding must not depend on the clock.
    imported.now = json::from_str("1789376400000").ok();
    let stored = match serde_json::to_string(&imported) {
        Ok(stored) => stored,
        Err(why) => return assert!(why.to_string().starts_with("number out of range"), "{why}"),
    };
    assert_json(stored.as_bytes());
    if let Ok(built) = ENGINE.build(&imported) {
        assert_paired(&built.prompt);
    }

    // Fields of a second shape are stored unread, and the next reading goes by them.
    let fields: Map<String, Value> = serde_json::from_str(&stored).unwrap_or_default();
    let has_foreign_row = imported.messages.iter().any(|it| it.source.is_foreign());
    if has_foreign_row || is_suspect(&[], fields.keys().map(String::as_str)) {
        return;
    }
    let loaded = Request::from_json(&*stored).unwrap_or_else(|why| panic!("{why}: {stored}"));
    let own = imported.imported.as_ref().map(|settings| settings.from);
    for target in own.into_iter().chain([Target::ALL[input.len() % Target::ALL.len()]]) {
        let body = |request| {
            let body = ENGINE.render(request, target).ok()?.body;
            assert_json(&body);
            serde_json::from_slice::<Value>(&body).ok().map(|body| body.to_string())
        };
        assert_eq!(body(&loaded), body(&imported), "{target} gets another body from {stored}");
    }
});
