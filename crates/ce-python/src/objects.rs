//! From Python's objects to JSON, and from our errors to its exceptions.

use std::cell::Cell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ce_messages::Error;
use ce_messages::json::{MAX_BYTES, MAX_DEPTH, ReadError, Writer};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};

pub(crate) fn raised(py: Python<'_>, error: &Error) -> PyErr {
    let (tokens, limit) = error.figures();
    let arguments = (error.kind(), error.to_string(), tokens, limit);
    let made = py.import("ce_engine._errors").and_then(|it| it.call_method1("make", arguments));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// The bytes of a `bytes` or a `str`.
pub(crate) fn text_of<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Option<&'a [u8]>> {
    if let Ok(bytes) = value.cast::<PyBytes>() {
        return Ok(Some(bytes.as_bytes()));
    }
    value.cast::<PyString>().ok().map(|text| Ok(text.to_str()?.as_bytes())).transpose()
}

/// Gives `read` the bytes of a `bytes` or a `str`, or else the value as JSON.
pub(crate) fn with_document<T>(
    value: &Bound<'_, PyAny>,
    read: impl FnOnce(&[u8]) -> PyResult<T>,
) -> PyResult<T> {
    const MOST_KEPT_BYTES: usize = 4 << 20;
    thread_local! {
        /// Growing a new buffer would copy it again and again.
        static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
    }
    if let Some(text) = text_of(value)? {
        return read(text);
    }
    let mut out = SPARE.take();
    let outcome = write(value, &mut out, 0).and_then(|()| read(&out));
    if out.capacity() <= MOST_KEPT_BYTES {
        out.clear();
        SPARE.set(out);
    }
    outcome
}

/// Bytes become base64, and any object that JSON has no form for goes through `_objects.plain`.
pub(crate) fn to_json(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let mut out = Vec::new();
    write(value, &mut out, 0)?;
    Ok(String::from_utf8(out)?)
}

fn write(value: &Bound<'_, PyAny>, out: &mut Vec<u8>, depth: usize) -> PyResult<()> {
    if let Ok(text) = value.cast::<PyString>() {
        // A file read with `surrogateescape` has halves of characters, which UTF-8 cannot hold.
        Writer::new(out).value(&*text.to_string_lossy());
    } else if depth > 2 * MAX_DEPTH || out.len() > MAX_BYTES {
        let error =
            if out.len() > MAX_BYTES { ReadError::too_large() } else { ReadError::too_deep() };
        return Err(raised(value.py(), &error.into()));
    } else if let Ok(members) = value.cast::<PyDict>() {
        out.push(b'{');
        for (at, (key, value)) in members.iter().enumerate() {
            out.extend((at > 0).then_some(b','));
            let key = if key.is_instance_of::<PyString>() { key } else { key.str()?.into_any() };
            write(&key, out, depth)?;
            out.push(b':');
            write(&value, out, depth + 1)?;
        }
        out.push(b'}');
    } else if let Ok(items) = value.cast::<PyList>() {
        out.push(b'[');
        for (at, item) in items.iter().enumerate() {
            out.extend((at > 0).then_some(b','));
            write(&item, out, depth + 1)?;
        }
        out.push(b']');
    } else if !write_scalar(value, out)? {
        let plain = value.py().import("ce_engine._objects")?.call_method1("plain", (value,))?;
        write(&plain, out, depth + 1)?;
    }
    Ok(())
}

/// Gives whether the value was one.
fn write_scalar(value: &Bound<'_, PyAny>, out: &mut Vec<u8>) -> PyResult<bool> {
    let writer = &mut Writer::new(out);
    if value.is_none() {
        writer.raw("null");
    } else if let Ok(flag) = value.cast::<PyBool>() {
        writer.value(&flag.is_true());
    } else if value.is_exact_instance_of::<PyInt>() {
        match value.extract::<usize>() {
            Ok(count) => writer.value(&count),
            Err(_) => writer.raw(value.str()?.to_str()?),
        };
    } else if let Ok(number) = value.cast::<PyFloat>() {
        writer.serialized(&number.value());
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        writer.value(&BASE64_STANDARD.encode(bytes.as_bytes()));
    } else {
        return Ok(false);
    }
    Ok(true)
}
