//! What a build gives, and its JSON form.

use ce_core::json::{WriteJson, Writer};
use ce_core::{Metadata, Prompt, Run, Stats};
use ce_wire::{Asked, Loss, Settings, Ticket};

use crate::{Error, Request};

/// A built prompt. Its JSON form, from [`json::to_string`](crate::json::to_string) or serde, is
/// `{messages, tools?, metadata, stats}`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Built {
    /// The messages and tools.
    pub prompt: Prompt,
    /// What each step recorded, and the repairs.
    pub metadata: Metadata,
    /// Why a caller's step ended the run early, if one did.
    pub abort_reason: Option<String>,
    /// What reads the reply, if a target's body was written.
    pub ticket: Option<Ticket>,
    /// How long each step took.
    pub stats: Stats,
}

impl Built {
    #[inline]
    pub(crate) fn new(run: Run, request: &Request) -> Self {
        let Run { messages, tools, engine_tools, mut metadata, notes, abort_reason, stats, .. } =
            run;
        let mut prompt = Prompt { engine_tools, notes, ..Prompt::new(messages, tools) };
        prompt.forbid_calls = request.force_finish && !prompt.tools.is_empty();
        if prompt.forbid_calls {
            metadata.set("toolChoice", serde_json::Value::from("none"));
        }
        Self { prompt, metadata, abort_reason, ticket: None, stats }
    }

    #[inline]
    pub(crate) fn checked(self, request: &Request) -> Result<Self, Error> {
        if request.fail_on_loss {
            Loss::check(&self.metadata.repairs)?;
        }
        Ok(self)
    }

    /// A step that aborts skips those that make a prompt safe to send.
    pub(crate) fn check_finished(&self) -> Result<(), Error> {
        self.abort_reason.clone().map_or(Ok(()), |reason| Err(Error::Aborted(reason)))
    }

    /// What a target is given. `settings` are the request's.
    pub(crate) fn asked<'a>(
        &'a self,
        request: &'a Request,
        settings: &'a Settings,
    ) -> Result<Asked<'a>, Error> {
        self.check_finished()?;
        Ok(Asked { prompt: &self.prompt, settings, manifests: &request.tools_config.manifests })
    }
}

/// A target's request body, with what it took to build. Its JSON form is
/// `{body, ticket, metadata, stats}`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rendered {
    /// JSON, ready to send.
    pub body: Vec<u8>,
    /// What reads the reply.
    pub ticket: Ticket,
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
            writer
                .key("body")
                .raw(&String::from_utf8_lossy(&self.body))
                .field("ticket", &self.ticket);
            writer.field("metadata", &self.metadata).field("stats", &self.stats);
        });
    }
}

impl serde::Serialize for Built {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ce_core::json::serialize_written(self, serializer)
    }
}
