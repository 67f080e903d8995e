//! Tool names: one string that every provider accepts, made of a plugin's id and an API's name.

use ce_core::{Text, ToolCall};
use md5::{Digest, Md5};
use smallvec::SmallVec;

/// What stands between the identifier, the API name and the type in a generated name.
pub const SEPARATOR: &str = ToolCall::SEPARATOR;
const HASH_PREFIX: &str = "MD5HASH_";
const HASH_LENGTH: usize = HASH_PREFIX.len() + 12;
/// The longest name that providers accept. Hashing starts at this length, not above it.
const LIMIT: usize = 64;

/// The name that the model calls an API by: `identifier____api_name`, then `____kind` unless that
/// is empty, `builtin`, `default` or `function`.
///
/// A part with characters that providers refuse, or one that makes the name too long, is replaced
/// by its hash. A tool with no identifier keeps `api_name` as it is.
pub fn generate_name(identifier: &str, api_name: &str, kind: &str) -> Text {
    if identifier.is_empty() {
        return Text::new(api_name);
    }
    let kind = if matches!(kind, "builtin" | "default" | "function") { "" } else { kind };
    let mut parts = [NamePart::new(identifier), NamePart::new(api_name), NamePart::new(kind)];
    let count = if kind.is_empty() { 2 } else { 3 };
    for index in [1, 0] {
        if joined_length(&parts[..count]) >= LIMIT {
            parts[index].hashed = true;
        }
    }
    // Only an unknown, long type gets here, and the manifest still tells it.
    let count = if joined_length(&parts[..count]) > LIMIT { 2 } else { count };
    join(&parts[..count])
}

struct NamePart<'a> {
    text: &'a str,
    hashed: bool,
}

impl<'a> NamePart<'a> {
    fn new(text: &'a str) -> Self {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        Self { text, hashed: !text.bytes().all(allowed) }
    }
}

fn joined_length(parts: &[NamePart<'_>]) -> usize {
    let length = |part: &NamePart<'_>| if part.hashed { HASH_LENGTH } else { part.text.len() };
    parts.iter().map(|part| length(part) + SEPARATOR.len()).sum::<usize>() - SEPARATOR.len()
}

fn join(parts: &[NamePart<'_>]) -> Text {
    let mut name = SmallVec::<[u8; LIMIT]>::new();
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            name.extend_from_slice(SEPARATOR.as_bytes());
        }
        if part.hashed {
            name.extend_from_slice(HASH_PREFIX.as_bytes());
            let digest = Md5::digest(part.text);
            let nibbles = digest.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
            let digits = nibbles.map(|nibble| b"0123456789abcdef"[usize::from(nibble)]);
            name.extend(digits.take(HASH_LENGTH - HASH_PREFIX.len()));
        } else {
            name.extend_from_slice(part.text.as_bytes());
        }
    }
    Text::new(str::from_utf8(&name).unwrap_or_default())
}

pub(crate) fn hash(text: &str) -> Text {
    join(&[NamePart { text, hashed: true }])
}
