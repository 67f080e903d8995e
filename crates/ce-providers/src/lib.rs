//! The context that is injected into a prompt, one module for each subject.
//!
//! A module holds its subject's request types and the functions that turn them into text. Most of
//! those return a [`Block`](ce_slots::Block), or `None` with nothing to say, and name the slot that
//! it is meant for. The ones called `inject` place several blocks or add messages, so they take the
//! pipeline's [`Context`](ce_core::Context). None reads a clock, a file or the network: only
//! [`topics::resolve`] waits on anything, and it runs before the pipeline.
//!
//! ```
//! use ce_core::{Message, Pipeline, json};
//! use ce_providers::plan::{self, PlanTodo};
//! use ce_slots::{Injector, Slot};
//!
//! let mut pipeline = Pipeline::<PlanTodo>::new();
//! pipeline.push(Injector::new("PlanInjector", Slot::BeforeFirstUser, |_, p| plan::block(p)));
//! pipeline.push(Injector::new("TodosInjector", Slot::LastUser, |_, p| plan::todos(p)));
//!
//! let planning: PlanTodo = json::from_str(
//!     r#"{"enabled": true, "plan": {"goal": "Ship 1.0"},
//!         "todos": {"items": [{"text": "Fix <br>", "status": "todo"}]}}"#,
//! )?;
//! let run = pipeline.run(&[Message::user("What next?")], &planning)?;
//!
//! let [plan, question] = [0, 1].map(|index| run.messages[index].content.text());
//! assert_eq!(plan, "<plan>\n<goal>Ship 1.0</goal>\n<status>in_progress</status>\n</plan>");
//! assert!(question.starts_with("What next?\n\n<!-- SYSTEM CONTEXT"));
//! assert!(question.contains(r#"<todo index="0" status="todo">Fix &lt;br&gt;</todo>"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod agent_builder;
pub mod bot;
pub mod context;
pub mod date;
pub mod discord;
pub mod documents;
mod exchange;
pub mod group;
pub mod group_builder;
pub mod knowledge;
pub mod management;
mod markup;
pub mod memory;
pub mod onboarding;
pub mod page;
pub mod plan;
pub mod selected;
pub mod selections;
mod settings;
pub mod skills;
pub mod snapshots;
pub mod system;
pub mod tools;
pub mod topics;
mod units;
