//! Reading and writing JSON without copying or unescaping the text in it.
//!
//! The types of this workspace also load with any other serde format, which copies.

mod capture;
mod document;
mod escape;
mod guard;
mod lenient;
#[cfg(feature = "simd")]
mod mask;
mod raw;
pub(crate) mod read;
mod write;

pub(crate) use capture::{Captured, capture, is_shared, share, unexpected};
pub(crate) use document::Span;
pub(crate) use escape::is_plain_name;
pub use lenient::{Key, or_default, scalar, whole, whole_or_zero};
pub use raw::Json;
pub(crate) use read::unescape;
pub use read::{MAX_BYTES, MAX_DEPTH, ReadError, decode, from_slice, from_str};
pub use write::{WriteJson, Writer, serialize, serialize_written, to_string};

/// Gives a type that has its own `Deserialize` the JSON Schema of another, when the calling
/// crate's `schema` feature is on.
#[macro_export]
#[doc(hidden)]
macro_rules! schema_like {
    ($name:ty, $like:ty) => {
        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                generator.subschema_for::<$like>()
            }
        }
    };
}
