//! The JSON of what `packed.cjs` wrote.

use ce_messages::json::{ReadError, Writer};
use napi::bindgen_prelude::Result;

use crate::thrown;

/// Stands on each side of a string that is not escaped yet.
const MARK: u8 = 0xff;

pub(crate) fn unpacked(packed: &[u8]) -> Result<String> {
    let mut json = Vec::with_capacity(packed.len() + packed.len() / 4);
    let (mut from, mut is_string) = (0, false);
    for to in memchr::memchr_iter(MARK, packed).chain([packed.len()]) {
        let piece = &packed[from..to];
        if is_string {
            Writer::new(&mut json).value(text(piece)?);
        } else {
            json.extend_from_slice(piece);
        }
        (from, is_string) = (to + 1, !is_string);
    }
    // This check and a copy take a third of the time of `String::from_utf8`.
    text(&json).map(str::to_owned)
}

fn text(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| thrown(ReadError::not_valid("UTF-8")))
}
