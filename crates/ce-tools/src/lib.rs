#![doc = include_str!("../README.md")]

mod arguments;
mod checker;
mod engine;
mod loader;
mod manifest;
mod members;
mod name;
mod name_resolver;
mod naming;
mod parameters;
mod step;

pub use arguments::{
    ArgumentRepairer, Arguments, ArgumentsError, Recovered, has_omission, omission, parse_lenient,
    read_arguments, sanitize_arguments,
};
pub use checker::{Candidate, EnableRules};
pub use engine::{FilterReason, FilteredTool, GeneratedTools, ToolsEngine, ToolsRequest};
pub use loader::{Loading, ManifestLoader};
pub use manifest::{
    Api, Manifest, ManifestMap, Meta, Validated, is_valid_manifest, validate_manifests,
};
pub use name::{SEPARATOR, generate_name};
pub use name_resolver::{NameResolver, ResolvedName};
pub use parameters::normalize;
pub use step::{
    Activation, ActivationSource, Executor, OperationToolSet, ResolvedToolSet, StepSignals,
    StepToolDelta, ToolResolver, ToolSource,
};
