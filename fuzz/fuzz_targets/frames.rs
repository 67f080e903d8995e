//! Bedrock's binary frames, one for each line, with checksums that hold.
//!
//! A line is `NAME PAYLOAD`. With `!` before the name it is an exception, and with `#` the name is
//! the bytes of the headers.
#![no_main]

use ce_fuzz::mutate;
use ce_fuzz::reading::{check_answer, read, read_however_split, ticket};
use ce_messages::Target::Bedrock;

fn header(key: &str, value: &[u8]) -> Vec<u8> {
    let length = (value.len() as u16).to_be_bytes();
    [&[key.len() as u8], key.as_bytes(), &[7], &length, value].concat()
}

fn frame(name: &[u8], payload: &[u8]) -> Vec<u8> {
    let headers = match name {
        [b'#', bytes @ ..] => bytes.to_vec(),
        [b'!', name @ ..] => header(":exception-type", name),
        _ => header(":event-type", name),
    };
    let summed = |bytes: Vec<u8>| [&bytes[..], &crc32fast::hash(&bytes).to_be_bytes()].concat();
    let lengths = [16 + headers.len() + payload.len(), headers.len()];
    let prelude = summed(lengths.map(|length| (length as u32).to_be_bytes()).concat());
    summed([&prelude, &headers, payload].concat())
}

/// The event as boto3 gives it, if it is a plain one.
fn line(name: &[u8], payload: &[u8]) -> Option<String> {
    let (name, payload) = (str::from_utf8(name).ok()?, str::from_utf8(payload).ok()?);
    serde_json::from_str::<serde_json::Map<_, _>>(payload).ok()?;
    name.chars().all(|it| it.is_ascii_alphabetic()).then(|| format!("{{\"{name}\":{payload}}}\n"))
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed, "")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let events = input.split(|&byte| byte == b'\n').filter_map(|line| {
        let space = line.iter().position(|&byte| byte == b' ')?;
        Some((&line[..space], &line[space + 1..]))
    });
    let frames: Vec<_> = events.clone().map(|(name, json)| frame(name, json)).collect();
    let mut stream = frames.concat();
    let ticket = ticket(Bedrock);
    let reading = read_however_split(ticket, &stream);
    check_answer(Bedrock, &reading);

    if let Some(lines) = events.map(|(name, json)| line(name, json)).collect::<Option<String>>() {
        let (told, reply) = read(ticket, [lines.as_bytes()]);
        // Stored blocks keep their spelling, and errors quote it.
        let same = |reply: Result<_, _>| serde_json::to_value(reply.ok()).ok();
        assert_eq!((told, same(reply.as_ref())), (reading.0.clone(), same(reading.1.as_ref())));
    }

    // A frame with one changed bit is refused, or waited for if it now claims to be longer.
    let mut rng = fastrand::Rng::with_seed(crc32fast::hash(input).into());
    let Some(damaged) = rng.choice(0..frames.len()) else { return };
    let before = frames[..damaged].concat();
    // The very first byte says whether there are frames at all.
    let at = rng.usize(before.len().max(1)..before.len() + frames[damaged].len());
    stream[at] ^= 1 << rng.u8(..8);
    let after_damage = read_however_split(ticket, &stream);
    assert!(after_damage.1.is_err() || after_damage == read(ticket, [&before[..]]));
});
