//! Base64 as providers take it: one line, in the standard alphabet.

use memchr::memchr3;

/// Line breaks come every 76 characters or sooner, and this much of compressed data has all 64
/// letters.
const END: usize = 512;

/// The same bytes as providers take them, unless they are so already.
pub(super) fn regular(base64: &str) -> Option<String> {
    is_irregular(base64.as_bytes()).then(|| mended(base64))
}

/// The same for compressed media, which is too large to search at every call. Its ends tell.
pub(super) fn regular_by_ends(base64: &str) -> Option<String> {
    let (start, rest) = base64.as_bytes().split_at(base64.len().min(END));
    (is_irregular(start) || is_irregular(&rest[rest.len().saturating_sub(END)..]))
        .then(|| mended(base64))
}

fn is_irregular(bytes: &[u8]) -> bool {
    memchr3(b'\n', b'\r', b' ', bytes).or_else(|| memchr3(b'\t', b'-', b'_', bytes)).is_some()
}

fn mended(base64: &str) -> String {
    let joined: String = base64.split_ascii_whitespace().collect();
    // Writers of the URL-safe alphabet often leave the padding out.
    let padding = ["", "", "==", "="][joined.len() % 4];
    joined.replace('-', "+").replace('_', "/") + padding
}
