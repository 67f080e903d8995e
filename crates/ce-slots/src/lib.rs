//! The places in a prompt where injected context goes.
//!
//! A [`Block`] is tagged text in which no input can close a tag or forge a marker. A [`Slot`] is a
//! place for one, and [`place`] is the one piece of code that puts it there, in either layout. An
//! [`Injector`] is a slot plus a function that returns a block.
//!
//! ```
//! use ce_core::{Message, Pipeline};
//! use ce_slots::{Block, Injector, Slot};
//!
//! let mut pipeline = Pipeline::new();
//! pipeline.push(Injector::new("Weather", Slot::System, |_context, forecast: &String| {
//!     let mut block = Block::new();
//!     block.tag("weather").attr("city", "Oslo").text(forecast);
//!     Some(block)
//! }));
//!
//! let run = pipeline.run(&[Message::user("Coat?")], &"Rain, <5 °C".to_owned())?;
//! assert_eq!(run.messages[0].content.text(), r#"<weather city="Oslo">Rain, &lt;5 °C</weather>"#);
//! # Ok::<(), ce_core::PipelineError>(())
//! ```

mod append;
mod block;
mod escape;
mod injector;
mod settle;
mod slot;
pub mod wrapper;

pub use block::{Block, Tag};
pub use escape::{disown, escape, guard};
pub use injector::{EveryUser, Injector};
pub use settle::settle;
pub use slot::{Slot, count_injected, place, place_all, place_on_each, place_on_user};
