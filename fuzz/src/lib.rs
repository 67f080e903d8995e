//! What the fuzz targets share.

mod mutate;
pub mod reading;

use std::sync::LazyLock;

use ce_messages::{Engine, Request, Target, json};
use serde::de::IgnoredAny;
use serde_json::Value;

pub use mutate::mutate;

/// An engine with a cheap counter, so that the time goes to our own code.
pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new().with_counter(count));

/// A token for every four bytes.
pub fn count(text: &str) -> usize {
    text.len().div_ceil(4)
}

/// Panics unless `bytes` are JSON and valid Unicode.
#[track_caller]
pub fn assert_json(bytes: &[u8]) {
    let text = str::from_utf8(bytes).expect("output is UTF-8");
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        panic!("{error}: {text}");
    }
    // Only a full parse sees a lone surrogate, but it also has limits that JSON does not.
    if let Err(error) = serde_json::from_str::<Value>(text) {
        let limits = ["recursion limit", "number out of range"];
        assert!(limits.iter().any(|limit| error.to_string().starts_with(limit)), "{error}: {text}");
    }
}

/// Builds `request` plainly and for each target. A refusal is fine, and broken JSON is not.
pub fn check_outputs(request: &Request, targets: &[Target]) {
    if let Ok(built) = ENGINE.build(request) {
        assert_json(json::to_string(&built).as_bytes());
    }
    for &target in targets {
        if let Ok(rendered) = ENGINE.render(request, target) {
            assert_json(json::to_string(&rendered).as_bytes());
        }
    }
}

/// An input's first line, and the rest.
pub fn first_line(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}
