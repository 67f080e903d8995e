//! Files and standard input.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use ce_messages::json::{self, MAX_BYTES, ReadError};
use ce_messages::{Request, Shape};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The name that an error gives the input.
pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// The input, and its size if that is known.
fn open(path: &Path) -> Result<(Box<dyn Read>, u64)> {
    if is_stdin(path) {
        return Ok((Box::new(io::stdin().lock()), 0));
    }
    let file = File::open(path).with_context(|| name(path))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    Ok((Box::new(file), size))
}

/// The input as it arrives, in UTF-8 if a byte-order mark names another encoding.
pub(crate) fn decoded(path: &Path) -> Result<impl Read + use<>> {
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(open(path)?.0))
}

/// The whole input as text. No more than the limit is ever read.
pub(crate) fn read(path: &Path) -> Result<String> {
    let (reader, size) = open(path)?;
    let read = || -> Result<String> {
        let size = usize::try_from(size).ok().filter(|&size| size <= MAX_BYTES);
        let mut bytes = Vec::with_capacity(size.ok_or_else(ReadError::too_large)?);
        reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        match json::decode(&bytes)? {
            // A copy would double the memory that a large request takes.
            Cow::Borrowed(text) if text.len() == bytes.len() => Ok(String::from_utf8(bytes)?),
            text => Ok(text.into_owned()),
        }
    };
    read().with_context(|| name(path))
}

pub(crate) fn parse(json: String, shape: Option<Shape>) -> Result<Request, ReadError> {
    match shape {
        Some(shape) => Request::import(json, shape),
        None => Request::from_json(json),
    }
}

/// The request in a file.
pub(crate) fn request(path: &Path, shape: Option<Shape>) -> Result<Request> {
    parse(read(path)?, shape).map_err(|error| {
        let is_many = error.cause.contains("trailing characters");
        let hint = if is_many { "; for one request a line, use ce build --jsonl" } else { "" };
        anyhow!("{}: {error}{hint}", name(path))
    })
}
