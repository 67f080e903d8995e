//! Reading stored messages, each in its place.

use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Message;
use super::row::Field;
use crate::json::{MAX_DEPTH, ReadError, Span, capture, is_shared, share};

/// Cards within cards. Each takes two levels of JSON, and the request around them takes three.
const MAX_CARD_DEPTH: usize = (MAX_DEPTH - 3) / 2;

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !is_shared() {
            return capture(deserializer, |row| row.parse());
        }
        let mut message = Self::default();
        deserializer.deserialize_map(Fill(&mut message))?;
        Ok(message)
    }
}

/// For `#[serde(deserialize_with)]`: reads a list of messages, each in its place. Returning each
/// through the layers of a deserializer would copy it several times.
pub fn read_messages<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Message>, D::Error> {
    deserializer.deserialize_seq(ListVisitor)
}

struct ListVisitor;

impl<'de> Visitor<'de> for ListVisitor {
    type Value = Vec<Message>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of messages")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
        let mut list = Vec::new();
        while seq.next_element_seed(Append(&mut list))?.is_some() {}
        Ok(list)
    }
}

struct Append<'a>(&'a mut Vec<Message>);

impl<'de> DeserializeSeed<'de> for Append<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        // Many cards hold one message, where a `Vec` would make room for four. A long list grows in
        // few steps, since each copies it and room that is never written costs no memory.
        if self.0.len() == self.0.capacity() {
            self.0.reserve_exact(1.max(3 * self.0.len()));
        }
        self.0.resize_with(self.0.len() + 1, Message::default);
        self.0.last_mut().map_or(Ok(()), |message| deserializer.deserialize_map(Fill(message)))
    }
}

/// Reads a key, and notes where it is.
struct FirstKey<'a>(&'a mut Option<Span>);

impl<'de> DeserializeSeed<'de> for FirstKey<'_> {
    type Value = Field;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Field, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for FirstKey<'_> {
    type Value = Field;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    #[inline]
    fn visit_str<E: Error>(self, key: &str) -> Result<Field, E> {
        *self.0 = share(key);
        Field::deserialize(StrDeserializer::new(key))
    }
}

struct Fill<'a>(&'a mut Message);

impl<'de> Visitor<'de> for Fill<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let message = self.0;
        let mut fallbacks = None;
        let mut next = map.next_key_seed(FirstKey(&mut message.source.first_key))?;
        while let Some(field) = next {
            field.read(&mut map, message, &mut fallbacks)?;
            next = map.next_key()?;
        }
        message.trace.stored_role = message.role;
        fallbacks.map_or(Ok(()), |fallbacks| fallbacks.apply(message))?;
        if message.card.is_some() && card_depth(message) > MAX_CARD_DEPTH {
            return Err(A::Error::custom(ReadError::too_deep()));
        }
        Ok(())
    }
}

fn card_depth(message: &Message) -> usize {
    let depth = |inner: &Message| if inner.card.is_some() { 1 + card_depth(inner) } else { 1 };
    message.nested().map(depth).max().unwrap_or(0)
}
