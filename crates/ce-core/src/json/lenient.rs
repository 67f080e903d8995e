//! Field readers for data as it is really stored.

use serde::{Deserialize, Deserializer, de};

use super::{capture, unexpected};
use crate::Text;

/// For `#[serde(deserialize_with)]`: reads `null` as the type's default.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// For `#[serde(deserialize_with)]`: reads a string, or the spelling of a number or boolean. Many
/// databases number their rows, so ids are read this way.
#[inline]
pub fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    capture(deserializer, |value| match value.first_byte() {
        b'"' => Ok(value.into_text()),
        b'n' => Ok(Text::EMPTY),
        other @ (b'{' | b'[') => Err(de::Error::invalid_type(unexpected(other), &"a string")),
        _ => Ok(Text::new(value.spelling())),
    })
}
