//! Amazon Bedrock's Converse.

mod formats;
mod profile;
mod read;
mod write;

pub(super) use profile::API;
