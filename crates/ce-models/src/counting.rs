//! What a provider bills beyond the text that it is sent.

use serde::{Deserialize, Serialize};

/// Upper bounds for a budget. The defaults suit an open model behind an unknown chat template.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Counting {
    /// Its tokens for each of `o200k_base`'s, which counts where its own vocabulary is not at hand.
    pub margin: f64,
    /// Hidden tokens in every prompt, such as a template's own system text.
    pub request: u32,
    /// The tokens around a message, beyond the four that every API has.
    pub message: u32,
    /// The hidden prompt that comes with tools.
    pub tools: u32,
    /// The hidden prompt that comes with a schema for the output.
    pub output_schema: u32,
    /// One page of a PDF, as text and as a picture.
    pub page: u32,
    /// Whether its template may spread a tool's JSON over indented lines.
    pub indents_tools: bool,
}

impl Counting {
    /// A maker's own API, whose template is lean.
    pub(crate) const fn lean(tools: u32, page: u32) -> Self {
        Self {
            margin: 1.25,
            request: 0,
            message: 0,
            tools,
            output_schema: 0,
            page,
            indents_tools: false,
        }
    }
}

impl Default for Counting {
    fn default() -> Self {
        Self { request: 48, message: 4, indents_tools: true, ..Self::lean(250, 2_000) }
    }
}
