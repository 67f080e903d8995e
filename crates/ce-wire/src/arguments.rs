//! A stored call's arguments as a target takes them.

use std::borrow::Cow;

use ce_core::internal::Passed;
use ce_core::json::{self, Writer};
use ce_core::{Json, Text};
use indexmap::IndexMap;
use serde::de::IgnoredAny;

use crate::schema::Renames;

static NONE: Text = Text::from_static("{}");

/// The arguments for a target that takes JSON text.
pub(crate) fn as_text(arguments: &Text) -> &Text {
    if arguments.is_blank() { &NONE } else { arguments }
}

/// The arguments as one JSON object on one line, and whether they were anything else.
pub(crate) fn as_object(arguments: &Text) -> (Cow<'_, Text>, bool) {
    static SOUND: Passed = Passed::new();
    if SOUND.check(arguments, || can_be_spliced(arguments)) {
        return (Cow::Borrowed(arguments), false);
    }
    let mended = ce_tools::sanitize_arguments(arguments);
    let value = json::from_str::<Json>(mended.as_ref().unwrap_or(arguments).as_str());
    let (object, changed) = match value {
        Ok(value) if value.is_object() => (value.compact().into(), mended.is_some()),
        Ok(value) if value.as_str() != "null" => {
            (format!(r#"{{"value":{}}}"#, value.compact()).into(), true)
        }
        _ => (NONE.clone(), true),
    };
    (Cow::Owned(object), changed)
}

fn can_be_spliced(arguments: &str) -> bool {
    let bytes = arguments.as_bytes();
    // A line break would split JSON Lines, and `\ud…` may be half of a character.
    let is_awkward =
        |at: usize| matches!(bytes[at..], [b'\n' | b'\r', ..] | [_, b'u', b'd' | b'D', ..]);
    arguments.starts_with('{')
        && !memchr::memchr3_iter(b'\n', b'\r', b'\\', bytes).any(is_awkward)
        && serde_json::from_str::<IgnoredAny>(arguments).is_ok()
}

/// The top-level members of an object, with their values as they are spelt.
pub(crate) fn members(object: &str) -> Option<IndexMap<String, Json>> {
    json::from_str(object).ok()
}

/// The object with its keys renamed, or `None` if none is.
pub(crate) fn renamed(object: &str, renames: &Renames) -> Option<Text> {
    let members = members(object).filter(|all| all.keys().any(|key| renames.contains_key(key)))?;
    let members: IndexMap<_, _> =
        members.iter().map(|(key, value)| (renames.get(key).unwrap_or(key), value)).collect();
    let mut out = Vec::new();
    Writer::new(&mut out).object(|writer| {
        for (key, value) in members {
            writer.escaped_key(key).value(value);
        }
    });
    String::from_utf8(out).ok().map(Text::from)
}
