//! How a failure is reported.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

/// Any error that a processor returns.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

const SUMMARY_CHARS: usize = 300;

/// A processor's own error, with its name.
#[derive(Debug, thiserror::Error)]
#[error("[{processor}] Processing failed: {cause}")]
pub struct ProcessorError {
    /// The processor that failed.
    pub processor: &'static str,
    /// What it returned.
    #[source]
    pub cause: BoxError,
}

/// The failure that ended a run.
#[derive(Debug, thiserror::Error)]
#[error("Processor [{}] execution failed: {}", cause.processor, summary(cause))]
pub struct PipelineError {
    /// The processor's error.
    #[source]
    pub cause: ProcessorError,
}

/// A cause with a JSON form of its own, which nests as an object where other causes are a string.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct DetailedError {
    /// What went wrong.
    pub message: String,
    /// The JSON form.
    pub json: Value,
}

/// No processor has the name that an edit refers to.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the pipeline has no processor named {0}")]
pub struct UnknownProcessor(pub String);

fn summary(cause: &ProcessorError) -> String {
    let mut message = cause.to_string();
    if let Some((cut, _)) = message.char_indices().nth(SUMMARY_CHARS) {
        message.replace_range(cut.., "…");
    }
    message
}

fn serialize_layer<S: Serializer>(
    serializer: S,
    (name, message): (&str, String),
    processor: &str,
    cause: &impl Serialize,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(4))?;
    map.serialize_entry("message", &message)?;
    map.serialize_entry("name", name)?;
    map.serialize_entry("processorName", processor)?;
    map.serialize_entry("cause", cause)?;
    map.end()
}

struct Cause<'a>(&'a BoxError);

impl Serialize for Cause<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(detailed) = self.0.downcast_ref::<DetailedError>() {
            detailed.json.serialize(serializer)
        } else if let Some(inner) = self.0.downcast_ref::<PipelineError>() {
            inner.serialize(serializer)
        } else if let Some(inner) = self.0.downcast_ref::<ProcessorError>() {
            inner.serialize(serializer)
        } else {
            serializer.collect_str(self.0)
        }
    }
}

impl Serialize for ProcessorError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let layer = ("ProcessorError", self.to_string());
        serialize_layer(serializer, layer, self.processor, &Cause(&self.cause))
    }
}

impl Serialize for PipelineError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let layer = ("PipelineError", self.to_string());
        serialize_layer(serializer, layer, self.cause.processor, &self.cause)
    }
}
