//! Field readers for data as it is really stored.

use std::fmt;

use serde::de::{DeserializeOwned, Error, Visitor};
use serde::{Deserialize, Deserializer};

use serde_json::Value;

use super::capture::{capture, is_masked, share};
use crate::Text;

/// For `#[serde(deserialize_with)]`: reads `null` as the type's default.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// For `#[serde(deserialize_with)]`: reads an integer, also one that a float or a form left as `8.0`
/// or `"8"`.
pub fn whole<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<T, D::Error> {
    capture(deserializer, |value| {
        let digits = value.spelling().trim_matches('"');
        let digits = digits
            .split_once('.')
            .filter(|(_, rest)| rest.bytes().all(|b| b == b'0'))
            .map_or(digits, |(whole, _)| whole);
        match digits.parse::<i64>() {
            Ok(number) => T::deserialize(Value::from(number)).map_err(D::Error::custom),
            Err(_) => value.parse(),
        }
    })
}

/// The same for a count, where `null` is zero.
pub fn whole_or_zero<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    whole(deserializer).map(Option::unwrap_or_default)
}

/// For `#[serde(deserialize_with)]`: reads a string, or the digits of a number. Many
/// databases number their rows, so ids are read this way.
#[inline(never)]
pub fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    if is_masked() {
        deserializer.deserialize_newtype_struct(UNMASKS, Scalar)
    } else {
        deserializer.deserialize_any(Scalar)
    }
}

/// An object's key. It is read faster than a [`Text`] in that place.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub Text);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer).map(Self)
    }
}

/// The name by which [`Scalar`] says that it may be given a masked string.
pub(super) const UNMASKS: &str = "ce::Scalar";

/// An id or a name is short and rarely has an escape, so the parser's own way is the fastest.
struct Scalar;

impl<'de> Visitor<'de> for Scalar {
    type Value = Text;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    #[inline]
    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Text, E> {
        if let Some(short) = Text::short(text) {
            return Ok(short);
        }
        match share(text) {
            Some(span) if span.as_str() == text => Ok(Text::from_plain(span)),
            Some(unmasked) => Ok(Text::from_literal(unmasked.with_quotes(), None)),
            None => self.visit_str(text),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Text, E> {
        // The error makes the caller read the document again, unmasked.
        if is_masked() { Err(E::custom("a name with an escape")) } else { Ok(Text::new(text)) }
    }

    fn visit_unit<E: Error>(self) -> Result<Text, E> {
        Ok(Text::EMPTY)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Text, E> {
        Ok(number.to_string().into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Text, E> {
        Ok(number.to_string().into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Text, E> {
        Ok(number.to_string().into())
    }
}
