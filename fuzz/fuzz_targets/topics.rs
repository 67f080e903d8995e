//! `<refer_topic>` tags in a message.
#![no_main]

use std::collections::HashSet;

use ce_messages::providers::topics;
use ce_messages::{Message, Request, Text};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let found = topics::parse(&[Message::user(Text::new(text))]);
    let mut ids = HashSet::new();
    assert!(found.iter().all(|topic| !topic.topic_id.is_empty() && ids.insert(&topic.topic_id)));
    assert_eq!(topics::block(&found).is_some(), !found.is_empty());

    // However its JSON spells it, the text has the same tags.
    let spelt = json!([{"role": "user", "content": text}]).to_string().replace('<', r"\u003c");
    let again = topics::parse(&Request::from_json(spelt).unwrap().messages);
    assert!(again.iter().map(|topic| &topic.topic_id).eq(found.iter().map(|t| &t.topic_id)));
});
