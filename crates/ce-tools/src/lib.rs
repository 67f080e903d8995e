//! Tools for LLM agents: which to offer, what to call them, and how to read the calls that come back.
//!
//! - A [`Manifest`] lists a plugin's functions, and can be made from an MCP `tools/list` result.
//! - A [`ToolsEngine`] picks the manifests for a run and says why it left the others out.
//! - A [`ToolResolver`] adds and removes tools from one step of that run to the next.
//! - [`generate_name`] gives a name that providers accept, and a [`NameResolver`] reads it back.
//! - [`read_arguments`] repairs or refuses the arguments of a call that is about to run, and
//!   [`sanitize_arguments`] makes those of a stored call safe to send again.
//!
//! Nothing here does I/O or needs an async runtime.
//!
//! ```
//! use ce_tools::{ArgumentsError, Manifest, NameResolver, ToolsEngine, ToolsRequest, read_arguments};
//!
//! let listed = r#"{"tools": [
//!     {"name": "read.page", "inputSchema": {"type": "object", "required": ["url"]}}
//! ]}"#;
//! let engine = ToolsEngine::new([Manifest::from_mcp("web", listed)?]);
//! let offer = engine.generate(&ToolsRequest::new(["web"]));
//! let tool = &offer.tools.as_deref().unwrap_or_default()[0];
//! assert_eq!(tool.name, "web____MD5HASH_0b97aa23a063____mcp");
//!
//! // The model calls it, with a trailing comma.
//! let resolver = NameResolver::new(&offer.enabled_manifests, None);
//! assert_eq!(resolver.resolve(&tool.name).ok_or("unknown tool")?.api_name, "read.page");
//! let arguments = read_arguments(r#"{"url": "a.html",}"#, tool.parameters.as_ref())?;
//! assert_eq!(arguments.object["url"], "a.html");
//!
//! // A call that was cut off does not run.
//! assert_eq!(read_arguments(r#"{"url": "a.h"#, None), Err(ArgumentsError::Truncated));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod checker;
mod engine;
mod loader;
mod manifest;
mod members;
mod name;
mod parameters;
mod step;

pub use arguments::{
    ArgumentRepairer, Arguments, ArgumentsError, Recovered, parse_lenient, read_arguments,
    sanitize_arguments,
};
pub use checker::{Candidate, EnableRules};
pub use engine::{FilterReason, FilteredTool, GeneratedTools, ToolsEngine, ToolsRequest};
pub use loader::{Loading, ManifestLoader};
pub use manifest::{
    Api, Manifest, ManifestMap, Meta, Validated, is_valid_manifest, validate_manifests,
};
pub use name::{NameResolver, ResolvedName, generate_name};
pub use parameters::normalize;
pub use step::{
    Activation, ActivationSource, Executor, OperationToolSet, ResolvedToolSet, StepSignals,
    StepToolDelta, ToolResolver, ToolSource,
};
