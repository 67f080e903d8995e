use ce_tokens::Threshold;
use proptest::prelude::*;
use serde_json::json;

use crate::load;

#[test]
fn verdicts() {
    let nulls = json!({"maxWindowToken": null, "thresholdRatio": null, "driftMultiplier": null});
    let cases = [
        (json!({}), 51_200, 64_000, false),
        (json!({}), 51_201, 64_000, true),
        (nulls, 51_201, 64_000, true),
        (json!({"driftMultiplier": 1}), 64_000, 64_000, false),
        (json!({"maxWindowToken": 101}), 41, 50, true),
        (json!({"maxWindowToken": 100, "thresholdRatio": 0.29}), 0, 29, false),
        (json!({"maxWindowToken": 220, "driftMultiplier": 1.1}), 100, 110, false),
        (json!({"thresholdRatio": -1}), 1, 0, true),
    ];
    for (options, raw, threshold, needed) in cases {
        assert_eq!(
            json!(load::<Threshold>(&options).check(raw)),
            json!({"threshold": threshold, "currentTokenCount": raw, "needsCompression": needed}),
            "{options}"
        );
    }
}

proptest! {
    #![proptest_config(crate::repeatable(2000))]

    #[test]
    fn agrees_with_whole_number_arithmetic(tens in 0..1_000_000_usize, percent in 0..=100_u8) {
        let ratio = f64::from(percent) / 100.0;
        let threshold = Threshold { max_window_tokens: tens * 10, ratio, ..Threshold::default() };
        prop_assert_eq!(threshold.check(0).threshold, tens * usize::from(percent) / 10);
    }
}
