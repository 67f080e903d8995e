//! A context engine: a stored conversation and an agent's configuration in, the messages and tools
//! for a model out. This is the one crate that an application needs.
//!
//! An [`Engine`] turns a [`Request`] into a [`Built`] prompt or a [`Target`]'s request body. The
//! body's [`Ticket`] reads the reply, whole or streamed, into messages to store.
//! An engine keeps no state between calls, and
//! threads can share one.
//!
//! ```
//! use ce_messages::{Engine, Message, Request, Target};
//!
//! let request = Request {
//!     model: "claude-sonnet-5-5".into(),
//!     system_role: "You are a travel agent.".into(),
//!     messages: vec![Message::user("Where is it warm in March?")],
//!     ..Request::default()
//! };
//! let rendered = Engine::new().render(&request, Target::Anthropic)?;
//!
//! let body: serde_json::Value = serde_json::from_slice(&rendered.body)?;
//! assert_eq!(body["messages"][0]["content"][0]["text"], "Where is it warm in March?");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The smaller crates are here under short names.

mod accounting;
#[cfg(feature = "bindings")]
#[doc(hidden)]
pub mod bindings;
mod budget;
mod conversation;
mod counting;
mod engine;
mod error;
pub mod explain;
mod offer;
mod output;
mod pipeline;
mod request;
#[cfg(feature = "sources")]
pub mod sources;

pub use accounting::TokenReport;
pub use ce_core::{
    BoxError, Context, Date, FnProcessor, Json, Layout, Message, Processor, Prompt, Role, Text,
    Tool, json,
};
pub use ce_processors::engine_tools::ToolSearch;
pub use ce_processors::{Budget, Compaction, Thrift, Variables};
pub use ce_providers::context::{ContextBlock, ContextSlot};
pub use ce_slots::{Block, Injector, Slot};
pub use ce_wire::import::Shape;
pub use ce_wire::{Event, Reader, Reply, Target, Ticket};
pub use conversation::{Conversation, MOST_IDLE_REPLIES, Turn};
pub use engine::Engine;
pub use error::Error;
pub use offer::ToolsConfig;
pub use output::{Built, Rendered};
pub use request::{ReactionFeedback, Request};
pub use {
    ce_core as base, ce_models as models, ce_processors as processors, ce_providers as providers,
    ce_skills as skills, ce_slots as slots, ce_tokens as tokens, ce_tools as tools,
    ce_wire as wire,
};
