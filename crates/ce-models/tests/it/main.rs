//! The catalogue, as a caller sees it.

mod names;
mod overrides;
mod prices;
mod rules;

use ce_models::Model;
use serde_json::{Value, json};

/// Each of the names has these fields, given by their paths in the printed entry.
#[track_caller]
fn check(cases: &[(&str, Value)]) {
    for (names, fields) in cases {
        for name in names.split_whitespace() {
            let entry = json!(Model::named(name));
            for (path, expected) in fields.as_object().into_iter().flatten() {
                assert_eq!(entry.pointer(&format!("/{path}")), Some(expected), "{name}: {path}");
            }
        }
    }
}
