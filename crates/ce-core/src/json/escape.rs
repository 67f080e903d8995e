//! Spelling text as the inside of a JSON string.

/// From here up, a byte that a parser saw may be a mask for another. They are rare in a name.
pub(super) const FIRST_MASK: u8 = b'~';

/// The library makes room for six times what it is given.
const PIECE_BYTES: usize = 8 << 10;

/// Appends the inside of a JSON string.
#[inline]
pub(super) fn push_inside(out: &mut Vec<u8>, text: &str) {
    if is_plain_name(text.as_bytes()) {
        out.extend_from_slice(text.as_bytes());
    } else {
        escape_into(out, text);
    }
}

/// Whether a short text needs no escaping and holds no mask. Its two ends overlap, so each
/// test has a fixed width and compiles to a few vector instructions, or for a literal to none.
#[inline]
pub(crate) fn is_plain_name(bytes: &[u8]) -> bool {
    fn is_plain(bytes: &[u8]) -> bool {
        let special = |&b: &u8| {
            u8::from(!(b' '..FIRST_MASK).contains(&b)) | u8::from(b == b'"') | u8::from(b == b'\\')
        };
        bytes.iter().map(special).fold(0, |found, next| found | next) == 0
    }
    fn ends_are_plain<const N: usize>(bytes: &[u8]) -> bool {
        let ends = bytes.first_chunk::<N>().zip(bytes.last_chunk::<N>());
        ends.is_some_and(|(first, last)| is_plain(first) && is_plain(last))
    }
    match bytes.len() {
        0..8 => is_plain(bytes),
        8..16 => ends_are_plain::<8>(bytes),
        16..32 => ends_are_plain::<16>(bytes),
        32..=64 => ends_are_plain::<32>(bytes),
        _ => false,
    }
}

fn escape_into(out: &mut Vec<u8>, mut text: &str) {
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(PIECE_BYTES));
        // The library always adds quotes. The opening one lands on our last byte, which is put back.
        let (last, at) = (out.pop(), out.len());
        #[cfg(feature = "simd")]
        json_escape_simd::escape_into(piece, out);
        #[cfg(not(feature = "simd"))]
        out.extend(serde_json::Value::from(piece).to_string().bytes());
        out.pop();
        match last {
            Some(last) => out[at] = last,
            None => drop(out.remove(at)),
        }
    }
}
