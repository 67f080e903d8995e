//! Anthropic's Messages.

mod endpoint;
mod import;
mod profile;
mod read;
mod write;

pub(super) use profile::API;
