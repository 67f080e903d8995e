//! The types and the contract that the other `ce` crates share.
//!
//! A conversation is a list of [`Message`]s, some of which are cards that hold more messages. A
//! [`Pipeline`] passes a [`Context`] with a copy of them through one [`Processor`] after another.
//! What is left becomes a [`Prompt`], which cannot hold a card.
//!
//! All text is [`Text`], which reads as a `&str` and is cheap to clone. Text that came from
//! [`json::from_str`] stays in the JSON that held it, so what only passes through is neither copied
//! nor unescaped.
//!
//! ```
//! use ce_core::{Message, Pipeline, Prompt, json};
//!
//! let stored: Vec<Message> = json::from_str(r#"[{"role": "user", "content": "Hello"}]"#)?;
//! let mut pipeline = Pipeline::new();
//! pipeline.push_fn("Persona", |context, persona: &String| {
//!     context.messages.insert(0, Message::system(persona.clone()));
//!     Ok(())
//! });
//!
//! let run = pipeline.run(&stored, &"Be brief.".to_owned())?;
//! let prompt = Prompt::new(run.messages, run.tools);
//! assert_eq!(
//!     json::to_string(&prompt.messages),
//!     r#"[{"role":"system","content":"Be brief."},{"role":"user","content":"Hello"}]"#
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod costs;
mod date;
pub mod json;
mod message;
mod notes;
mod passage;
mod passed;
mod pipeline;
mod prompt;
mod repair;
mod text;
mod tool;

pub use costs::{CountTokens, TargetCosts};
pub use date::Date;
pub use json::Json;
pub use message::{
    Attachments, Card, Content, ContextSelection, File, FilePart, Form, LineRange, MediaUpload,
    Message, MessageMetadata, PageSelection, Part, Place, Plugin, Reaction, Reasoning, Role,
    Snapshot, StoredReplay, StoredRow, StoredUsage, TaskCallback, ToolCall, ToolError, ToolResult,
    ToolState, Trace,
};
pub use notes::{Clock, Notes, PromptSize, SentBlock, Spot, SummaryNote};
pub use passage::{Passage, STORED, Segment, SegmentKind};
pub use pipeline::{
    BoxError, Context, DetailedError, Fact, FnProcessor, Layout, Metadata, Pipeline, PipelineError,
    PipelineSummary, PlacedBlock, Processor, ProcessorError, Run, Stats, SummaryBasis,
    UnknownProcessor, Validation,
};
pub use prompt::{Answer, Prompt, Speaker, Step, Turn};
pub use repair::{Repair, RepairKind};
pub use text::Text;
pub use tool::{EngineTools, Tool};

/// What the other `ce` crates need of this one. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::json::read::Input;
    pub use crate::message::read_messages;
    pub use crate::passed::{Passed, SEED};

    /// The capacity for a buffer of `length` items that each build makes anew. Exact sizes would
    /// spread over an allocator's size classes, each with fresh pages to fault in.
    pub fn recurring_capacity(length: usize) -> usize {
        if length > 1 << 22 { length } else { length.next_power_of_two() }
    }
}
