//! What the released build stored must keep opening.
//!
//! Each file in `fixtures/stored/histories` is a request whose assistant rows were written by that
//! build's `ce reply`, from made-up replies. Applications have such rows in their databases, so the
//! files are never regenerated. Every signature, thought and text in them is a mark: `mark`, a
//! letter, and three digits that count the marks as the model wrote them.

use ce_messages::base::StoredRow;
use ce_messages::{Request, Target};
use serde_json::{Value, json};

use crate::support::{engine, find_all, fixture, fixtures, items, load, render, string};

/// A request, its target, and the marks that the release sent back, in their order.
fn histories() -> impl Iterator<Item = (String, Value, Target, Vec<String>)> {
    std::fs::read_dir(fixtures().join("stored/histories")).unwrap().map(|entry| {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let mut file = fixture(&format!("stored/histories/{name}"));
        let target = string(&file["target"]).parse().unwrap();
        let marks = string(&file["sentBack"]).split(' ').map(str::to_owned).collect();
        (name, file["request"].take(), target, marks)
    })
}

/// The marks in a body, in the order of its arrays and strings. That of an object's keys is free.
fn marks(value: &Value) -> Vec<String> {
    if let Some(text) = value.as_str() {
        let found = text.match_indices("mark").filter_map(|(at, _)| text.get(at..at + 8));
        return found.filter(|mark| place(mark).is_some()).map(str::to_owned).collect();
    }
    let mut members: Vec<_> =
        value.as_object().into_iter().flatten().map(|(_, member)| marks(member)).collect();
    members.sort_by_key(|marks| place(marks.first()?));
    members.into_iter().chain(items(value).iter().map(marks)).flatten().collect()
}

fn place(mark: &str) -> Option<u16> {
    mark.get(5..)?.parse().ok()
}

#[test]
fn every_signature_and_thought_goes_back_in_order() {
    assert!(histories().count() >= 6);
    for (name, request, target, expected) in histories() {
        assert_eq!(marks(&render(&engine(), &request, target)), expected, "{name}");
    }
}

#[test]
fn they_go_back_after_the_request_is_saved() {
    for (name, request, target, expected) in histories() {
        let mut request: Request = load(&request);
        assert_eq!(marks(&render(&engine(), &json!(request), target)), expected, "{name}");
        request.messages.iter_mut().for_each(|message| message.source = StoredRow::default());
        assert_eq!(marks(&render(&engine(), &json!(request), target)), expected, "{name}");
    }
}

#[test]
fn phases_and_redacted_thinking_keep_their_form() {
    let body = |name, target| {
        render(&engine(), &fixture(&format!("stored/histories/{name}"))["request"], target)
    };
    let responses = body("openai-responses", Target::OpenAiResponses);
    let phases = ["commentary", "commentary", "commentary", "final_answer"];
    assert_eq!(find_all(&responses["input"], "phase"), phases);

    for name in ["anthropic", "anthropic-bound"] {
        let anthropic = body(name, Target::Anthropic);
        let blocks = items(&anthropic["messages"][1]["content"]);
        let kinds: Vec<_> = blocks.iter().map(|block| string(&block["type"])).collect();
        let expected = "thinking redacted_thinking text tool_use thinking text tool_use";
        assert_eq!(kinds.join(" "), expected, "{name}");
    }
}

#[test]
fn bound_thinking_stays_bound() {
    let mut request = fixture("stored/histories/anthropic-bound")["request"].take();
    request["systemRole"] = json!("Another persona.");
    let body = render(&engine(), &request, Target::Anthropic);
    assert!(find_all(&body, "signature").is_empty());
}
