//! Request bodies that model APIs accept, and their replies as stored messages.
//!
//! A [`Target`] is an API. [`Target::render`] writes its body for a [`Prompt`](ce_core::Prompt) and
//! [`Settings`], mending what the API would refuse. The body's [`Ticket`] undoes that: it reads
//! the answer, whole or through a [`Reader`] as it streams, and gives a [`Reply`] with the messages
//! to store and the calls that are safe to run. [`Target::costs`] tells a budget what rendering adds.
//!
//! The rules come from the providers' SDKs and documents, and were not tried on a live API.
//!
//! ```
//! use ce_core::{Message, Prompt, json};
//! use ce_wire::{Asked, Settings, Target};
//! use serde_json::{Value, json};
//!
//! // No provider takes a dot in a tool's name.
//! let tools = json::from_str(r#"[{"name": "notes.read", "inputSchema": {"type": "object"}}]"#)?;
//! let prompt = Prompt::new(vec![Message::user("What is on the rota?")], tools);
//! let settings = Settings::for_model("claude-sonnet-5-5");
//!
//! let mut body = Vec::new();
//! let repairs = Target::Anthropic.render(&prompt, &settings, &mut body)?;
//! let sent: Value = serde_json::from_slice(&body)?;
//! assert_eq!(sent["max_tokens"], 4096);
//! assert_eq!(repairs[0].kind, "tool_renamed");
//!
//! let answer = json!({"stop_reason": "tool_use", "content": [
//!     {"type": "tool_use", "id": "toolu_1", "name": sent["tools"][0]["name"], "input": {}}
//! ]});
//! let asked = Asked { prompt: &prompt, settings: &settings, manifests: &[] };
//! let reply = Target::Anthropic.read_reply(answer.to_string().as_bytes(), &asked)?;
//! assert_eq!(reply.calls[0].api_name, "notes.read");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apis;
mod arguments;
mod bound;
mod caching;
mod costs;
mod endpoint;
mod error;
pub mod import;
mod media;
mod names;
mod object;
mod params;
mod plan;
mod profile;
mod render;
mod replay;
mod reply;
mod rules;
mod schema;
mod settings;
mod ticket;
mod tools;

pub use apis::Target;
pub use caching::{CacheKey, CachePolicy, Section};
pub use costs::costs_for;
pub use endpoint::{ClientArguments, Language};
pub use error::{Loss, RenderError, ReplyError, UnknownTarget};
pub use media::image_url;
pub use reply::{Call, Event, FinishReason, Reader, Rejected, Rejection, Reply, Usage};
pub use settings::{CacheTtl, ImportedSettings, Settings};
pub use ticket::{Asked, Ticket};
