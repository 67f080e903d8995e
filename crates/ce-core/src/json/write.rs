//! Writing JSON straight to a buffer. serde cannot splice text that is already escaped, nor join
//! several pieces into one string, and output does little else.

use std::cell::Cell;
use std::io;

use serde::{Serialize, Serializer, ser};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Json;
use super::escape::push_inside;
use crate::{Passage, Text};

/// What a writer with a sink gathers before passing it on. It stays in the processor's cache.
const BLOCK_BYTES: usize = 128 << 10;

/// A value that can write itself as JSON.
pub trait WriteJson {
    /// Writes exactly one JSON value.
    fn write_json(&self, writer: &mut Writer<'_>);
}

/// The value as compact JSON.
pub fn to_string(value: &(impl WriteJson + ?Sized)) -> String {
    let mut out = Vec::new();
    Writer::new(&mut out).value(value);
    String::from_utf8(out).unwrap_or_default()
}

/// Implements `Serialize` by way of [`WriteJson`], so that a type's JSON form is written once.
pub fn serialize_written<S: Serializer>(
    value: &impl WriteJson,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serialize_spelling(to_string(value), serializer)
}

thread_local! {
    /// Whether the serializer is ours. Any other might not know what a `RawValue` is.
    static IS_EXACT: Cell<bool> = const { Cell::new(false) };
}

/// The value as compact JSON, by way of serde. Unlike `serde_json`'s own function, it keeps every
/// digit of the numbers in what only passes through.
pub fn serialize(value: &impl Serialize) -> serde_json::Result<String> {
    let was_exact = IS_EXACT.replace(true);
    let json = serde_json::to_string(value);
    IS_EXACT.set(was_exact);
    json
}

pub(super) fn serialize_spelling<S: Serializer>(
    json: String,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if IS_EXACT.get() {
        RawValue::from_string(json).map_err(ser::Error::custom)?.serialize(serializer)
    } else {
        serde_json::from_str::<Value>(&json).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// Appends compact JSON to a buffer, placing the commas.
pub struct Writer<'a> {
    out: &'a mut Vec<u8>,
    after_value: bool,
    sink: Option<&'a mut (dyn io::Write + Send)>,
    /// The size past which `out` goes to the sink.
    block_bytes: usize,
    /// The sink's first error.
    sunk: io::Result<()>,
}

impl<'a> Writer<'a> {
    /// A writer that appends one value to `out`.
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, after_value: false, sink: None, block_bytes: usize::MAX, sunk: Ok(()) }
    }

    /// A writer that empties `out` into `sink` whenever it fills, so that it holds little more than
    /// one string at a time. The value's end stays in `out`, for the caller to send after [`finish`].
    ///
    /// [`finish`]: Self::finish
    pub fn with_sink(out: &'a mut Vec<u8>, sink: &'a mut (dyn io::Write + Send)) -> Self {
        Self { sink: Some(sink), block_bytes: BLOCK_BYTES, ..Self::new(out) }
    }

    /// Gives the sink's first error, if there was one.
    pub fn finish(self) -> io::Result<()> {
        self.sunk
    }

    /// Writes a value: an array's next item, or what follows a [`key`](Self::key).
    #[inline]
    pub fn value(&mut self, value: &(impl WriteJson + ?Sized)) -> &mut Self {
        value.write_json(self);
        self
    }

    /// Writes a key that needs no escaping.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "copying a literal of known length needs no call")]
    pub fn key(&mut self, key: &'static str) -> &mut Self {
        self.begin_value();
        self.out.push(b'"');
        self.out.extend_from_slice(key.as_bytes());
        self.out.extend_from_slice(b"\":");
        self.after_value = false;
        self
    }

    /// Writes any key.
    #[inline]
    pub fn escaped_key(&mut self, key: &str) -> &mut Self {
        self.begin_value();
        self.out.push(b'"');
        push_inside(self.out, key);
        self.out.extend_from_slice(b"\":");
        self.after_value = false;
        self
    }

    /// Writes a key and its value.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "as for `key`")]
    pub fn field(&mut self, key: &'static str, value: &(impl WriteJson + ?Sized)) -> &mut Self {
        self.key(key).value(value)
    }

    /// Writes a key and its value, if there is one.
    #[inline]
    pub fn optional(
        &mut self,
        key: &'static str,
        value: Option<&(impl WriteJson + ?Sized)>,
    ) -> &mut Self {
        if let Some(value) = value {
            self.field(key, value);
        }
        self
    }

    /// Writes an object whose fields `fill` writes.
    #[inline]
    pub fn object(&mut self, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.enclose(b'{', b'}', fill)
    }

    /// Writes an array whose items `fill` writes.
    #[inline]
    pub fn array(&mut self, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.enclose(b'[', b']', fill)
    }

    /// Writes one string made of several texts.
    #[inline]
    pub fn joined<'t>(&mut self, texts: impl IntoIterator<Item = &'t Text>) -> &mut Self {
        self.enclose(b'"', b'"', |writer| {
            for text in texts {
                match text.json_spelling() {
                    Some(spelling) => writer.append(spelling),
                    None => writer.append_escaped(text),
                }
            }
        })
    }

    /// Writes `json`, which must be one valid JSON value on one line, as it is.
    #[inline]
    pub fn raw(&mut self, json: &str) -> &mut Self {
        self.begin_value();
        self.append(json.as_bytes());
        self
    }

    /// Writes the members of `object`, if it is one, into the object that is open.
    pub fn members(&mut self, object: Option<&Json>) -> &mut Self {
        let Some(object) = object.map(Json::compact) else { return self };
        match object.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(members) if !members.is_empty() => self.raw(members),
            _ => self,
        }
    }

    pub(crate) fn raw_pieces(&mut self, pieces: &[&str]) {
        self.begin_value();
        for piece in pieces {
            self.out.extend_from_slice(piece.as_bytes());
        }
    }

    /// Writes a value through serde, or `null` if that fails.
    pub fn serialized(&mut self, value: &impl Serialize) -> &mut Self {
        self.raw(serialize(value).as_deref().unwrap_or("null"))
    }

    #[inline]
    fn append(&mut self, piece: &[u8]) {
        if self.out.len() + piece.len() > self.block_bytes {
            self.pass_on(piece);
        } else {
            self.out.extend_from_slice(piece);
        }
    }

    #[inline]
    fn append_escaped(&mut self, text: &str) {
        push_inside(self.out, text);
        self.append(b"");
    }

    /// Sends what is gathered, and `piece` too if that is long enough to be worth a write.
    #[cold]
    fn pass_on(&mut self, piece: &[u8]) {
        let (sent, kept) =
            piece.split_at(if piece.len() > BLOCK_BYTES / 4 { piece.len() } else { 0 });
        if let (Some(sink), Ok(())) = (&mut self.sink, &self.sunk) {
            self.sunk = sink.write_all(self.out).and_then(|()| sink.write_all(sent));
        }
        self.out.clear();
        self.out.extend_from_slice(kept);
    }

    #[inline]
    fn begin_value(&mut self) {
        if self.after_value {
            self.out.push(b',');
        }
        self.after_value = true;
    }

    #[inline]
    fn enclose(&mut self, open: u8, close: u8, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.begin_value();
        self.out.push(open);
        self.after_value = false;
        fill(self);
        self.out.push(close);
        self.after_value = true;
        self
    }
}

impl WriteJson for str {
    #[inline]
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.enclose(b'"', b'"', |writer| writer.append_escaped(self));
    }
}

impl WriteJson for String {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.value(self.as_str());
    }
}

impl WriteJson for Text {
    #[inline]
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.joined([self]);
    }
}

impl WriteJson for Passage {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.joined(self.texts());
    }
}

impl WriteJson for Json {
    fn write_json(&self, writer: &mut Writer<'_>) {
        // A line break would split a line of JSON Lines.
        match memchr::memchr2(b'\n', b'\r', self.as_str().as_bytes()) {
            Some(_) => writer.raw(&self.compact()),
            None => writer.raw(self.as_str()),
        };
    }
}

impl WriteJson for Value {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.serialized(self);
    }
}

impl WriteJson for bool {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.raw(if *self { "true" } else { "false" });
    }
}

impl WriteJson for usize {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.raw(itoa::Buffer::new().format(*self));
    }
}

impl<T: WriteJson + ?Sized> WriteJson for &T {
    #[inline]
    fn write_json(&self, writer: &mut Writer<'_>) {
        T::write_json(self, writer);
    }
}

impl<T: WriteJson> WriteJson for [T] {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.array(|writer| self.iter().for_each(|item| item.write_json(writer)));
    }
}

impl<T: WriteJson> WriteJson for Vec<T> {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.value(self.as_slice());
    }
}
