//! A target's name on a line, then its stream: read whole and in pieces, stored and sent back.
#![no_main]

use ce_fuzz::reading::{check_answer, read_however_split, ticket};
use ce_fuzz::{first_line, mutate};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed, "")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((name, stream)) = first_line(input) else { return };
    let Ok(target) = name.parse() else { return };
    check_answer(target, &read_however_split(ticket(target), stream));
});
