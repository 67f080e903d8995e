//! Base64 as a file that can be sought in. A JPEG keeps its size behind metadata of any length,
//! which is skipped rather than decoded.

use std::io::{self, Read, Seek, SeekFrom};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

/// How many groups of four characters one read decodes.
const GROUPS: usize = 32;

/// All the bytes at once.
pub(super) fn decode(base64: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).ok()
}

pub(super) struct Decoded<'a> {
    base64: &'a [u8],
    position: u64,
}

impl<'a> Decoded<'a> {
    pub(super) fn new(base64: &'a str) -> Self {
        Self { base64: base64.trim_end_matches('=').as_bytes(), position: 0 }
    }
}

impl Read for Decoded<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let position = usize::try_from(self.position).map_err(io::Error::other)?;
        let rest = self.base64.get((position / 3).saturating_mul(4)..).unwrap_or_default();
        let mut bytes = [0; GROUPS * 3];
        let length = BASE64_STANDARD_NO_PAD
            .decode_slice(&rest[..rest.len().min(GROUPS * 4)], &mut bytes)
            .map_err(io::Error::other)?;
        let read = bytes.get(position % 3..length).unwrap_or_default().read(out)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Decoded<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => (self.base64.len() as u64 * 3 / 4).checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
