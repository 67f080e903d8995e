//! Counts the tokens of a conversation, says where they go, and tells when to compress it.
//!
//! A [`Counter`] turns text into a number of tokens. The [`Estimator`] needs no vocabulary. For
//! exact counts there are `Encoding` (feature `tiktoken`) and `HuggingFace` (feature
//! `huggingface`). Those are slow, so a [`Memo`] remembers what any counter said.
//!
//! [`account`] splits the tokens of messages and tools by source, and a [`Threshold`] says whether
//! they are too many. [`AttachmentTokens`] prices uploads, for showing before they are sent.
//!
//! ```
//! use ce_core::{Message, json};
//! use ce_tokens::{DEFAULT_DRIFT, Estimator, Threshold, account};
//!
//! let messages: Vec<Message> = json::from_str(
//!     r#"[
//!         {"role": "user", "content": "Weather in Paris?"},
//!         {"role": "assistant", "tool_calls": [{"id": "call_abc123", "type": "function",
//!             "function": {"name": "forecast", "arguments": "{\"city\":\"Paris\"}"}}]},
//!         {"role": "tool", "tool_call_id": "call_abc123", "content": "Sunny, 21 °C"}
//!     ]"#,
//! )?;
//!
//! let accounting = account(&messages, &[], &Estimator, DEFAULT_DRIFT);
//! assert_eq!(accounting.by_source.content, 9);
//! assert_eq!(accounting.by_source.tool_calls, 13);
//! assert_eq!((accounting.raw_total, accounting.adjusted_total), (25, 32));
//!
//! let small_window = Threshold { max_window_tokens: 60, ..Threshold::default() };
//! assert!(small_window.check(accounting.raw_total).needs_compression);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accounting;
mod attachments;
mod counter;
mod estimator;
#[cfg(any(feature = "huggingface", feature = "tiktoken"))]
mod exact;
mod memo;
mod rounding;
mod sources;
#[cfg(feature = "tiktoken")]
mod stand_in;
mod threshold;

pub use accounting::{Accounting, DEFAULT_DRIFT, MessageTokens, ToolTokens, account};
pub use attachments::{AttachmentTokens, MediaSupport, Upload, UploadedFile};
pub use counter::Counter;
pub use estimator::Estimator;
#[cfg(feature = "huggingface")]
pub use exact::huggingface::{HuggingFace, TokenizerError};
#[cfg(feature = "tiktoken")]
pub use exact::tiktoken::{Encoding, UnknownEncoding};
pub use memo::Memo;
pub use rounding::scale_up;
pub use sources::BySource;
#[cfg(feature = "tiktoken")]
pub use stand_in::StandIn;
pub use threshold::{CompressionCheck, Threshold};
