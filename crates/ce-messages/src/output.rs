//! What a build gives, and its JSON form.

use ce_core::json::{WriteJson, Writer};
use ce_core::{Metadata, Prompt, Run, Stats};
use ce_wire::Target;

use crate::{Error, Request};

/// A built prompt. Its JSON form, from [`json::to_string`](crate::json::to_string) or serde, is
/// `{messages, tools?, metadata, stats}`.
#[derive(Debug, Clone)]
pub struct Built {
    /// The messages and tools.
    pub prompt: Prompt,
    /// What each step recorded, and the repairs.
    pub metadata: Metadata,
    /// Why a caller's step ended the run early, if one did.
    pub abort_reason: Option<String>,
    /// How long each step took.
    pub stats: Stats,
}

impl Built {
    #[inline]
    pub(crate) fn new(run: Run, request: &Request) -> Self {
        let Run { messages, tools, mut metadata, abort_reason, stats } = run;
        let mut prompt = Prompt::new(messages, tools);
        prompt.forbid_calls = request.force_finish && !prompt.tools.is_empty();
        if prompt.forbid_calls {
            metadata.set("toolChoice", serde_json::Value::from("none"));
        }
        Self { prompt, metadata, abort_reason, stats }
    }

    /// Writes the target's body, and takes in what the target repaired.
    pub(crate) fn render(
        mut self,
        request: &Request,
        target: Target,
        writer: &mut Writer<'_>,
    ) -> Result<Self, Error> {
        let repairs = target.write(&self.prompt, &request.settings(), writer)?;
        self.metadata.repairs.extend(repairs);
        Ok(self)
    }
}

/// A target's request body, with what it took to build. Its JSON form is `{body, metadata, stats}`.
#[derive(Debug, Clone)]
pub struct Rendered {
    /// JSON, ready to send.
    pub body: Vec<u8>,
    /// What each step recorded, and the repairs, the target's included.
    pub metadata: Metadata,
    /// How long each step took.
    pub stats: Stats,
}

impl WriteJson for Built {
    fn write_json(&self, writer: &mut Writer<'_>) {
        let Prompt { messages, tools, .. } = &self.prompt;
        writer.object(|writer| {
            writer
                .field("messages", messages)
                .optional("tools", Some(tools).filter(|tools| !tools.is_empty()));
            if let Some(reason) = &self.abort_reason {
                writer.field("isAborted", &true).field("abortReason", reason);
            }
            writer.field("metadata", &self.metadata).field("stats", &self.stats);
        });
    }
}

impl WriteJson for Rendered {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            writer.key("body").raw(&String::from_utf8_lossy(&self.body));
            writer.field("metadata", &self.metadata).field("stats", &self.stats);
        });
    }
}

impl serde::Serialize for Built {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ce_core::json::serialize_written(self, serializer)
    }
}
