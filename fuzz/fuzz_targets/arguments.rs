//! A call's arguments, through each of their readers.
#![no_main]

use ce_fuzz::assert_json;
use ce_messages::tools::{ArgumentRepairer, parse_lenient, read_arguments, sanitize_arguments};
use ce_messages::{Json, Text};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|arguments: &str| {
    if let Some(recovered) = parse_lenient(arguments) {
        assert_json(recovered.json.compact().as_bytes());
    }

    let stored = Text::new(arguments);
    let sent = sanitize_arguments(&stored).unwrap_or(stored);
    serde_json::from_str::<serde::de::IgnoredAny>(&sent).expect("what is sent is JSON");
    assert_eq!(sanitize_arguments(&sent), None, "a second pass changes nothing");

    assert!(ArgumentRepairer::new(None).repair("write", arguments).json.is_object());

    let schema = Json::from(json!({"type": "object", "required": ["path", "text"]}));
    if let Ok(read) = read_arguments(arguments, Some(&schema)) {
        assert!(read.object.contains_key("path") && read.object.contains_key("text"));
    }
    let _ = read_arguments(arguments, None);
});
