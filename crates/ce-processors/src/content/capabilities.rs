//! What the model can take.

use serde::{Deserialize, Serialize};

/// What the model can take.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    /// Tools. Default true.
    pub function_call: Option<bool>,
    /// Images. Default true.
    pub vision: Option<bool>,
    /// Video. Default false.
    pub video: Option<bool>,
    /// Audio. Default false.
    pub audio: Option<bool>,
}

impl Capabilities {
    /// Whether the model can call tools.
    pub fn calls_functions(self) -> bool {
        self.function_call != Some(false)
    }

    /// Whether the model takes images.
    pub fn sees(self) -> bool {
        self.vision != Some(false)
    }

    /// Whether the model takes video.
    pub fn watches(self) -> bool {
        self.video == Some(true)
    }

    /// Whether the model takes audio.
    pub fn hears(self) -> bool {
        self.audio == Some(true)
    }
}
