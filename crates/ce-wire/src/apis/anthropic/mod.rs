//! Anthropic's Messages.

mod profile;
mod read;
mod write;

pub(super) use profile::API;
