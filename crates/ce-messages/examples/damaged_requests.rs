//! Prints requests with randomly damaged histories, one a line, for the seeds from SEED on.
//!
//! ```sh
//! cargo run -p ce-messages --example damaged_requests -- 1000 0 | ce build --jsonl --to gemini
//! ```

#[path = "../tests/it/damage.rs"]
mod damage;

use std::error::Error;
use std::io::{BufWriter, Write, stdout};

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|word| word.parse()).collect();
    let Ok(&[count, seed]) = numbers.as_deref() else {
        return Err("usage: damaged_requests COUNT SEED".into());
    };
    let mut out = BufWriter::new(stdout().lock());
    for offset in 0..count {
        writeln!(out, "{}", damage::request(seed.wrapping_add(offset)))?;
    }
    Ok(out.flush()?)
}
