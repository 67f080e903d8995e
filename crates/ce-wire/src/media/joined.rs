//! Bytes that a stream sends as pieces of base64.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use ce_core::Text;

/// The base64 of all the bytes. Each piece is padded by itself, so their text cannot be joined.
pub(crate) fn join_base64(pieces: &[Text]) -> Text {
    let mut bytes = Vec::new();
    let mut decode = |piece: &Text| {
        BASE64_STANDARD_NO_PAD.decode_vec(piece.trim_end_matches('='), &mut bytes).is_ok()
    };
    match pieces {
        [only] => only.clone(),
        _ if pieces.iter().all(&mut decode) => BASE64_STANDARD.encode(bytes).into(),
        _ => pieces.iter().map(Text::as_str).collect::<String>().into(),
    }
}
