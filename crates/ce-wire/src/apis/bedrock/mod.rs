//! Amazon Bedrock's Converse.

mod endpoint;
mod formats;
mod import;
mod profile;
mod read;
mod write;

pub(super) use profile::API;
