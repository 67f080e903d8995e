//! U+2028 and U+2029, at which Node's `readline` ends a line.

use std::io::{self, Write};

/// Writes JSON with those two characters as escapes. They can only be inside strings, and each
/// write holds whole characters.
pub(crate) struct Escaping<W>(pub(crate) W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (mut escaped, mut copied) = (Vec::new(), 0);
        for at in memchr::memmem::find_iter(bytes, b"\xe2\x80") {
            let escape = match bytes.get(at + 2) {
                Some(0xa8) => b"\\u2028",
                Some(0xa9) => b"\\u2029",
                _ => continue,
            };
            escaped.extend_from_slice(&bytes[copied..at]);
            escaped.extend_from_slice(escape);
            copied = at + 3;
        }
        self.0.write_all(&escaped)?;
        self.0.write_all(&bytes[copied..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
