//! A request's bytes, through every way of building and counting.
#![no_main]

use ce_fuzz::{ENGINE, assert_json, check_outputs, count};
use ce_messages::{Budget, Layout, Request, Target, json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut request) = Request::from_slice(bytes) else { return };
    // A finding must not depend on the clock.
    request.now = request.now.or(json::from_str("1789376400000").ok());
    check_outputs(&request, &Target::ALL);
    if let Ok(report) = ENGINE.count_tokens(&request, &count) {
        assert_json(&serde_json::to_vec(&report).unwrap());
    }

    // A window under the request's own size, so that there is something to cut.
    let mut tight = request.clone();
    tight.layout = Some(Layout::Cache);
    tight.budget = Some(Budget { context_window: 50 + bytes.len() / 8, ..Budget::default() });
    let target = Target::ALL[bytes.len() % Target::ALL.len()];
    check_outputs(&tight, &[target]);
    if let Ok(built) = ENGINE.build_for(&tight, target) {
        assert!(built.metadata.count("budget.tokens") <= built.metadata.count("budget.limit"));
    }
    if let Ok(explanation) = ENGINE.explain_change(&tight, &request, Some(target)) {
        assert_json(&serde_json::to_vec(&explanation).unwrap());
    }
});
