//! The crate's behaviour, through its public API.
#![allow(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

mod accounting;
mod attachments;
mod estimator;
#[cfg(feature = "huggingface")]
mod huggingface;
mod memo;
mod threshold;
#[cfg(feature = "tiktoken")]
mod tiktoken;

use proptest::test_runner::{Config, RngSeed};
use serde::de::DeserializeOwned;
use serde_json::Value;

fn load<T: DeserializeOwned>(value: &Value) -> T {
    ce_core::json::from_str(value.to_string()).unwrap()
}

fn repeatable(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
