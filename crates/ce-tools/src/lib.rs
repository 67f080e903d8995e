//! Tools for LLM agents.

mod arguments;
mod manifest;
mod members;
mod name;
mod parameters;

pub use arguments::{
    ArgumentRepairer, Arguments, ArgumentsError, Recovered, parse_lenient, read_arguments,
    sanitize_arguments,
};
pub use manifest::{Api, Manifest, Meta, Validated, is_valid_manifest, validate_manifests};
pub use name::{NameResolver, ResolvedName, generate_name};
pub use parameters::normalize;
