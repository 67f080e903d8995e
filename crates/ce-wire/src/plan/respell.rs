//! Valid JSON as `serde_json` would write it, mostly without building a `Value`, which was half the
//! time of a request with a digest.

use memchr::memchr2;
use serde_json::Value;

/// Looking for a repeated key is quadratic, so a larger object takes the slow way.
const MOST_KEYS: usize = 64;
/// Any whole number this short is written as it is spelt.
const MOST_DIGITS: usize = 18;

/// Replaces what is in `out`.
pub(super) fn respell(json: &[u8], out: &mut Vec<u8>) {
    out.clear();
    if remove_spaces(json, out).is_none() {
        out.clear();
        match serde_json::from_slice::<Value>(json) {
            Ok(value) => _ = ce_core::json::Writer::new(out).value(&value),
            Err(_) => out.extend_from_slice(json),
        }
    }
}

/// Gives up where more than spaces might change.
fn remove_spaces(json: &[u8], out: &mut Vec<u8>) -> Option<()> {
    // The keys of the open objects, and where those of each begin.
    let (mut keys, mut open) = (Vec::with_capacity(16), Vec::with_capacity(8));
    let (mut at, mut copied, mut string) = (0, 0, &json[..0]);
    while let Some(&byte) = json.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => {
                at = string_end(json, at)?;
                string = json.get(start..at)?;
            }
            b':' => {
                let siblings = keys.get(*open.last()?..)?;
                (siblings.len() < MOST_KEYS && !siblings.contains(&string)).then_some(())?;
                keys.push(string);
            }
            b'{' | b'[' if open.len() == ce_core::json::MAX_DEPTH / 2 => return None,
            b'{' | b'[' => open.push(keys.len()),
            b'}' | b']' => keys.truncate(open.pop()?),
            b'0'..=b'9' => {
                at += json[at..].iter().take_while(|it| it.is_ascii_digit()).count();
                let is_whole = !matches!(json.get(at), Some(b'.' | b'e' | b'E'));
                (is_whole && at - start <= MOST_DIGITS).then_some(())?;
            }
            b'-' if json.get(at) == Some(&b'0') => return None,
            b' ' | b'\t' | b'\n' | b'\r' => {
                out.extend_from_slice(&json[copied..start]);
                copied = at;
            }
            _ => {}
        }
    }
    out.extend_from_slice(&json[copied..]);
    Some(())
}

/// Where a string ends, unless it has an escape that can be spelt another way.
fn string_end(json: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr2(b'"', b'\\', json.get(at..)?)?;
        match json[at..] {
            [b'"', ..] => return Some(at + 1),
            [_, b'u' | b'/', ..] => return None,
            _ => at += 2,
        }
    }
}

#[test]
fn it_agrees_with_serde_json() {
    let pieces = [
        r#""a""#,
        r#""b c""#,
        r#""\u0061""#,
        r#""\/""#,
        r#""\\u \" \n é""#,
        r#""\\""#,
        "0",
        "-0",
        "-7",
        "1.50",
        "1E2",
        "99999999999999999999",
        "true",
        "null",
        "[ ]",
        "{}",
        r#"{"a": 1, "b": {"a": 2}}"#,
    ];
    let mut out = Vec::new();
    for (key, first, second) in pieces[..6]
        .iter()
        .flat_map(|key| pieces.iter().flat_map(move |it| pieces.map(|other| (key, it, other))))
    {
        let json = format!("[{{\"a\" : {first},\n\t{key}:[{second}]}}, {first}]");
        respell(json.as_bytes(), &mut out);
        assert_eq!(out, json.parse::<Value>().unwrap().to_string().as_bytes(), "{json}");
    }
}
