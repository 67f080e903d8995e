//! A reply's bytes, read as each target's, then stored and sent back.
#![no_main]

use ce_fuzz::reading::ASKED;
use ce_fuzz::{ENGINE, assert_json, check_outputs};
use ce_messages::{Request, Target};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    for target in Target::ALL {
        let Ok(reply) = ENGINE.read_reply(&ASKED, target, body) else { continue };
        assert_json(&serde_json::to_vec(&reply).unwrap());

        let mut next = ASKED.clone();
        let stored = serde_json::to_vec(&reply.messages).unwrap();
        next.messages.extend(Request::from_slice(&stored).expect("stored messages load").messages);
        check_outputs(&next, &[target]);
    }
});
