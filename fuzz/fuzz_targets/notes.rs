//! A request whose messages have `metadata`, built for each target with it and without.
#![no_main]

use ce_fuzz::{ENGINE, assert_json, mutate};
use ce_messages::base::Speaker;
use ce_messages::{Error, Message, Request, Role, Target, json};

const QUESTION: &str = "And the last question?";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed, if seed.is_multiple_of(2) { "/replay" } else { "/notes" })
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut request) = Request::from_slice(bytes) else { return };
    // A finding must not depend on the clock.
    request.now = request.now.or(json::from_str("1789376400000").ok());
    request.fail_on_loss = false;
    // Half of the histories end as they are, which may be in a pause.
    let asks = bytes.len().is_multiple_of(2);
    request.messages.extend(asks.then(|| Message::user(QUESTION)));
    let mut bare = request.clone();
    bare.messages.retain(|message| message.role != Role::CompressedGroup);
    for metadata in bare.messages.iter_mut().filter_map(|message| message.metadata.as_mut()) {
        metadata.replay = None;
    }

    let target = Target::ALL[bytes.len() / 2 % Target::ALL.len()];
    let issuer = request.messages.iter().find_map(|message| {
        let replay: serde_json::Value =
            message.metadata.as_ref()?.replay.as_ref()?.json().parse().ok()?;
        replay["target"].as_str()?.parse().ok()
    });
    for target in issuer.into_iter().chain([target]) {
        let mut body = Vec::new();
        let built = match ENGINE.render_into(&request, target, &mut body) {
            Ok(built) => built,
            // A stored bill may say that the prompt is larger than we count.
            Err(Error::OverBudget(_)) => continue,
            Err(error) => {
                assert!(ENGINE.render(&bare, target).is_err(), "a replay fails the build: {error}");
                continue;
            }
        };
        assert_json(&body);
        assert_json(json::to_string(built.ticket.as_ref().unwrap()).as_bytes());
        let [tokens, limit] = ["budget.tokens", "budget.limit"].map(|it| built.metadata.count(it));
        // However high a stored bill is, a short question still goes out.
        let counted = built.prompt.notes.size.as_ref().map(|size| size.counted);
        assert!(tokens.min(counted) <= limit, "{target}: {tokens:?} of {limit:?}");
        let is_question = |turn: &&ce_messages::base::Turn| {
            turn.speaker == Speaker::User && turn.content.text().contains(QUESTION)
        };
        if asks && built.prompt.notes.summary.is_none() && request.input_template.is_empty() {
            assert!(built.prompt.messages.iter().any(|turn| is_question(&turn)), "{target}");
        }
    }
});
