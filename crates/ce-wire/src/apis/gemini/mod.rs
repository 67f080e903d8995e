//! Google's `generateContent`.

mod endpoint;
mod import;
mod partial;
mod profile;
mod read;
mod write;

pub(super) use profile::API;
