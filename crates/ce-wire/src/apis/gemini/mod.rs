//! Google's `generateContent`.

mod import;
mod partial;
mod profile;
mod read;
mod write;

pub(super) use profile::API;
