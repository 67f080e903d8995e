//! What stands between a parser and every type that it reads.
//!
//! A type that keeps a string as the parser decoded it, as a `String` does, would keep the
//! [mask](super::mask) too. Here that is an error, so the caller reads the original instead.
//!
//! It also keeps the code for each struct small, by reading all keys with one function and no struct
//! from a list. That saves minutes of compiling.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::CowStrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, Expected, IgnoredAny, MapAccess, SeqAccess,
    Unexpected, VariantAccess, Visitor,
};
use serde::{Deserialize, forward_to_deserialize_any};

use super::capture::{SPELLING, is_masked};
use super::escape::FIRST_MASK;
use super::lenient::UNMASKS;

/// A deserializer, or anything that one takes or hands out.
pub(super) struct Guard<T>(pub(super) T);

#[inline(never)]
fn check<E: Error>(text: &str) -> Result<(), E> {
    let may_have_mask = is_masked() && text.bytes().any(|byte| byte >= FIRST_MASK);
    if may_have_mask { Err(E::custom("a masked string")) } else { Ok(()) }
}

macro_rules! guard_visitor_of {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.$method($($argument,)* Guard(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Guard<D> {
    type Error = D::Error;

    guard_visitor_of! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: &'static str)
        deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        // The first two are not guarded, as they take what they keep from the original.
        match name {
            UNMASKS => self.0.deserialize_any(visitor),
            SPELLING => visitor.visit_newtype_struct(self.0),
            // serde_json never sees a mask, and its `RawValue` has a name of this kind.
            _ if name.starts_with("$serde_json") => {
                self.0.deserialize_newtype_struct(name, visitor)
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(name, fields, Struct(visitor))
    }
}

macro_rules! pass_on {
    ($($method:ident($($type:ty)?))*) => {$(pass_on!(@one $method $(value $type)?);)*};
    (@one $method:ident $($value:ident $type:ty)?) => {
        #[inline]
        fn $method<E: Error>(self $(, $value: $type)?) -> Result<V::Value, E> {
            self.0.$method($($value)?)
        }
    };
}

/// What it does not name, such as bytes, is an error or leads to a method that it does.
impl<'de, V: Visitor<'de>> Visitor<'de> for Guard<V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(formatter)
    }

    pass_on! {
        visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_none() visit_unit()
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        check(text).and_then(|()| self.0.visit_str(text))
    }

    #[inline]
    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<V::Value, E> {
        check(text).and_then(|()| self.0.visit_borrowed_str(text))
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(Guard(deserializer))
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<V::Value, A::Error> {
        self.0.visit_seq(Guard(seq))
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(Guard(map))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(Guard(data))
    }
}

/// The visitor of an object, or of the `[]` that PHP and Lua write for an empty one.
struct Struct<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Struct<V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A derived visitor gives its Rust name, which means nothing to whoever wrote the JSON.
        let said = (&self.0 as &dyn Expected).to_string();
        formatter.write_str(if said.starts_with("struct ") { "an object" } else { &said })
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(Guard(map))
    }

    #[cold]
    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<V::Value, A::Error> {
        match seq.next_element()? {
            Some(IgnoredAny) => Err(Error::invalid_type(Unexpected::Seq, &self)),
            None => self.0.visit_seq(Empty(PhantomData)),
        }
    }
}

struct Empty<E>(PhantomData<E>);

impl<'de, E: Error> SeqAccess<'de> for Empty<E> {
    type Error = E;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, _: S) -> Result<Option<S::Value>, E> {
        Ok(None)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guard<S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Guard(deserializer))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Guard<A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(Guard(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Guard<A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        next_key(&mut self.0)?.map(|key| seed.deserialize(Name(key, PhantomData))).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(Guard(seed))
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Guard<A> {
    type Error = A::Error;
    type Variant = Guard<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        self.0.variant_seed(Guard(seed)).map(|(name, variant)| (name, Guard(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Guard<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Guard(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.tuple_variant(length, Guard(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.struct_variant(fields, Guard(visitor))
    }
}

#[inline(never)]
fn next_key<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Cow<'de, str>>, A::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

    Ok(map.next_key()?.map(|Borrowed(key)| key))
}

/// An object's key.
struct Name<'de, E>(Cow<'de, str>, PhantomData<E>);

impl<'de, E: Error> Name<'de, E> {
    #[inline]
    fn visit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Cow::Borrowed(key) => visitor.visit_borrowed_str(key),
            Cow::Owned(key) => visitor.visit_str(&key),
        }
    }
}

impl<'de, E: Error> Deserializer<'de> for Name<'de, E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        self.visit(Guard(visitor))
    }

    /// What fits in a byte holds no text, so a struct's field needs no check.
    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        if size_of::<V::Value>() <= 1 { self.visit(visitor) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        match name {
            UNMASKS => self.visit(visitor),
            SPELLING => self.deserialize_any(visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, E> {
        check(&self.0).and_then(|()| visitor.visit_enum(CowStrDeserializer::new(self.0)))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct ignored_any
    }
}

#[cfg(test)]
#[cfg(feature = "simd")]
mod tests {
    use std::collections::BTreeMap;

    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    use super::*;
    use crate::internal::Input;
    use crate::json::mask;

    #[derive(Debug, PartialEq, Deserialize)]
    enum Holder {
        Newtype(String),
        Tuple(u8, String),
        Struct { text: Option<Box<str>> },
    }

    #[derive(Debug, PartialEq, Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }

    fn check<T: DeserializeOwned + PartialEq + fmt::Debug>(value: Value) {
        let json = json!(["\n".repeat(500), value]).to_string();
        assert!(mask::masked(&json).is_some());
        let read = Input::new(json).unwrap().read_quickly::<(crate::Text, T)>();
        assert_eq!(read.map(|(_, it)| it), Some(serde_json::from_value(value).unwrap()));
    }

    #[test]
    fn no_type_can_keep_a_mask() {
        for text in ["café", "a\nb", "a \"b\" \\", "plain"] {
            check::<String>(json!(text));
            check::<Value>(json!([{"a": text}]));
            check::<BTreeMap<String, u8>>(json!({text: 1}));
            check::<BTreeMap<crate::Text, u8>>(json!({text: 1, "null": 2}));
            check::<Flattened>(json!({text: 1}));
            check::<Holder>(json!({"Newtype": text}));
            check::<Holder>(json!({"Tuple": [1, text]}));
            check::<Holder>(json!({"Struct": {"text": text}}));
        }
        check::<char>(json!("\n"));
    }
}
