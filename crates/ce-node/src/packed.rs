//! The JSON of what `packed.cjs` wrote.

use ce_messages::json::{ReadError, Writer};
use napi::bindgen_prelude::Result;

use crate::thrown;

/// Stands on each side of a string that is not escaped yet.
const MARK: u8 = 0xff;

pub(crate) fn unpacked(packed: &[u8]) -> Result<String> {
    let invalid = || thrown(ReadError::not_valid("UTF-8"));
    let (mut json, mut from) = (Vec::with_capacity(packed.len() + packed.len() / 4), 0);
    for (index, to) in memchr::memchr_iter(MARK, packed).chain([packed.len()]).enumerate() {
        let piece = &packed[from..to];
        if index % 2 == 0 {
            json.extend_from_slice(piece);
        } else {
            Writer::new(&mut json).value(simdutf8::basic::from_utf8(piece).map_err(|_| invalid())?);
        }
        from = to + 1;
    }
    String::from_utf8(json).map_err(|_| invalid())
}
