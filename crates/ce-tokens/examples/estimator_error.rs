//! Prints how far the estimate of each file is from its `o200k_base` count.
//!
//! `cargo run --release -p ce-tokens --features tiktoken --example estimator_error -- FILE...`

use std::error::Error;
use std::io::{self, Write};
use std::{env, fs};

use ce_tokens::{Counter, Encoding, Estimator};

/// A file is also measured in samples of about a message's length.
const SAMPLE_CHARS: usize = 2000;

#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^53")]
fn error_percent(text: &str) -> f64 {
    (Estimator.count(text) as f64 / Encoding::O200kBase.count(text).max(1) as f64 - 1.0) * 100.0
}

fn main() -> Result<(), Box<dyn Error>> {
    if env::args().len() < 2 {
        return Err("usage: estimator_error FILE...".into());
    }
    let mut out = io::stdout().lock();
    writeln!(out, "| File | Bytes | o200k_base | Estimate | Error | Samples, 5th to 95th |")?;
    writeln!(out, "|---|--:|--:|--:|--:|--:|")?;
    for path in env::args().skip(1) {
        let text = fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
        let chars: Vec<char> = text.chars().collect();
        let mut errors: Vec<f64> = chars
            .chunks(SAMPLE_CHARS)
            .map(|sample| error_percent(&String::from_iter(sample)))
            .collect();
        errors.sort_by(f64::total_cmp);
        let percentile =
            |rank: usize| errors.get(errors.len() * rank / 100).copied().unwrap_or(0.0);
        writeln!(
            out,
            "| {path} | {} | {} | {} | {:+.1}% | {:+.0}% to {:+.0}% |",
            text.len(),
            Encoding::O200kBase.count(&text),
            Estimator.count(&text),
            error_percent(&text),
            percentile(5),
            percentile(95),
        )?;
    }
    Ok(())
}
