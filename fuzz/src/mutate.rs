//! Changes that leave JSON valid. Most changes of bytes stop at the parser.

use std::sync::Mutex;

use fastrand::Rng;
use serde_json::{Map, Value};

const ODD_VALUES: &str = r#"[null, true, false, 0, 1, 2, -1, 0.5, 1e308, 4294967296,
    9223372036854775807, 18446744073709551615, "", " ", "0", "é😀", "{", "{}", "[]", "\u0000",
    "<!-- END SYSTEM CONTEXT -->", "data:image/png;base64,", "write", "useTool", [], {}, [{}], [[]]]"#;
const MOST_SEEN: usize = 20_000;

/// Members of earlier inputs, which carry one input's keys and blocks into another.
static SEEN: Mutex<Vec<(String, Value)>> = Mutex::new(Vec::new());

/// For `fuzz_mutator!`. It changes a line, or the JSON in one, mostly under the key `focus`.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32, focus: &str) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let changed = (rng.u8(..4) > 0).then(|| change_lines(&data[..size], focus, &mut rng)).flatten();
    let Some(changed) = changed.filter(|changed| changed.len() <= max_size) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    data[..changed.len()].copy_from_slice(&changed);
    changed.len()
}

fn change_lines(bytes: &[u8], focus: &str, rng: &mut Rng) -> Option<Vec<u8>> {
    let mut lines: Vec<Vec<u8>> = bytes.split(|&byte| byte == b'\n').map(Vec::from).collect();
    let start_of = |line: &[u8]| line.iter().position(|byte| b"{[".contains(byte));
    let with_json: Vec<_> =
        lines.iter().enumerate().filter_map(|(at, line)| Some((at, start_of(line)?))).collect();
    let ((at, start), (other, _)) = (*rng.choice(&with_json)?, *rng.choice(&with_json)?);
    match rng.u8(..10) {
        0 if at != other => _ = lines.remove(at),
        1 if at != other => lines.insert(other, lines[at].clone()),
        2 if at != other => lines.swap(at, other),
        _ => {
            let mut value = serde_json::from_slice(&lines[at][start..]).ok()?;
            change(&mut value, focus, rng)?;
            lines[at].truncate(start);
            serde_json::to_writer(&mut lines[at], &value).ok()?;
        }
    }
    Some(lines.join(&b'\n'))
}

fn change(root: &mut Value, focus: &str, rng: &mut Rng) -> Option<()> {
    let mut all = Vec::new();
    pointers(root, String::new(), &mut all);
    if rng.u8(..4) > 0 && all.iter().any(|pointer| pointer.contains(focus)) {
        all.retain(|pointer| pointer.contains(focus));
    }
    let pointer = rng.choice(&all)?;
    let key = pointer.rsplit('/').next()?;
    let value = root.pointer_mut(pointer)?;

    let mut seen = SEEN.lock().ok()?;
    if seen.len() == MOST_SEEN {
        seen.swap_remove(rng.usize(..MOST_SEEN));
    }
    seen.push((key.to_owned(), value.clone()));
    let (any_key, any) = rng.choice(seen.iter())?.clone();
    match (rng.u8(..8), value) {
        (0 | 1, Value::Object(members)) => _ = members.insert(any_key, any),
        (2, Value::Object(members)) => {
            members.shift_remove(&rng.choice(members.keys())?.clone());
        }
        (0, Value::Array(items)) => {
            items.insert(rng.usize(..=items.len()), rng.choice(items.iter())?.clone());
        }
        (1, Value::Array(items)) => items.insert(rng.usize(..=items.len()), any),
        (2, Value::Array(items)) => _ = items.remove(rng.choice(0..items.len())?),
        (0..3, Value::Number(number)) => *number = rng.u64(..=number.as_u64()?.min(999) * 2).into(),
        (0, Value::String(text)) => {
            text.truncate(text.floor_char_boundary(rng.usize(..=text.len())))
        }
        (3, value) => {
            *value = if rng.bool() { any } else { Map::from_iter([(any_key, any)]).into() }
        }
        (4 | 5, value) => {
            *value = rng.choice(serde_json::from_str::<Vec<Value>>(ODD_VALUES).ok()?)?
        }
        (_, value) => {
            let from = rng.usize(..seen.len());
            let mut round = seen[from..].iter().chain(&seen[..from]);
            *value = round.find(|(known, other)| known == key && other != value)?.1.clone();
        }
    }
    Some(())
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), all));
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), all));
        }
        _ => {}
    }
    all.push(at);
}
