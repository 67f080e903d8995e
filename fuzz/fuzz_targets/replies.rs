//! A reply's bytes, read as each target's, then stored and sent back.
#![no_main]

use std::sync::LazyLock;

use ce_fuzz::{ENGINE, assert_json, check_outputs};
use ce_messages::{Request, Target};

const ASKED: &str = r#"{
    "now": "2026-09-14T09:00:00Z",
    "messages": [{"role": "user", "content": "Go on."}],
    "tools": [
        {"name": "write", "inputSchema": {"type": "object", "required": ["path", "text"],
            "properties": {"path": {"type": "string"}, "text": {"type": "string"}}}},
        {"name": "1.odd name", "inputSchema": {"properties": {"a b": {"type": "array"}}}}
    ],
    "toolsConfig": {"tools": ["fs"], "manifests": [
        {"identifier": "fs", "api": [{"name": "read", "parameters": {"type": "object"}}]},
        {"identifier": "off", "api": [{"name": "run"}]}
    ]}
}"#;

static REQUEST: LazyLock<Request> = LazyLock::new(|| Request::from_json(ASKED).unwrap());

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    for target in Target::ALL {
        let Ok(reply) = ENGINE.read_reply(&REQUEST, target, body) else { continue };
        assert_json(&serde_json::to_vec(&reply).unwrap());

        let mut next = REQUEST.clone();
        let stored = serde_json::to_vec(&reply.messages).unwrap();
        next.messages.extend(Request::from_slice(&stored).expect("stored messages load").messages);
        check_outputs(&next, &[target]);
    }
});
