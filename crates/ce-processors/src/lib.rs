//! The steps that reshape messages, from stored cards to a flat history that fits a window.
//!
//! Each step is a function over a [`Context`](ce_core::Context), so it can be used alone or named
//! and put in a pipeline. `ce-messages` runs them all, in an order that it explains.
//!
//! ```
//! use ce_core::{Context, Message, json};
//!
//! // A card whose second call was never answered.
//! let stored: Vec<Message> = json::from_str(
//!     r#"[{"role": "assistantGroup", "children": [{"tools": [
//!         {"id": "a", "identifier": "fs", "apiName": "read", "result": {"content": "Hello"}},
//!         {"id": "b", "identifier": "fs", "apiName": "list"}]}]}]"#,
//! )?;
//! let mut context = Context::new(&stored);
//! ce_processors::flatten_groups(&mut context);
//! ce_processors::pair_results(&mut context);
//!
//! let answered: Vec<_> = context.messages[1..].iter().map(|m| m.tool_call_id.as_str()).collect();
//! assert_eq!(answered, ["a", "b"]);
//! assert_eq!(context.metadata.repairs[0].kind, "missing_result");
//! # Ok::<(), json::ReadError>(())
//! ```

mod budget;
mod calls;
mod cleanup;
mod content;
mod emptiness;
pub mod engine_tools;
mod flatten;
mod function;
mod group;
mod history;
mod reactions;
mod recall_id;
mod report;
mod roles;
mod summaries;
mod template;
mod text_memo;
mod user_text;
mod variables;

pub use budget::{Budget, BudgetSetup, Compaction, OverBudget, Thrift, apply_summary, fit_budget};
pub use calls::{convert_calls, dotted_name, drop_disabled_calls, pair_results, strip_calls};
pub use cleanup::clean_up;
pub use content::{
    Capabilities, FileContext, attachment_text, convert_content, inject_attachments,
};
pub use flatten::{flatten_councils, flatten_groups, flatten_tasks};
pub use group::{Orchestration, filter_orchestration, transform_group_roles};
pub use history::truncate_history;
pub use reactions::surface_reactions;
pub use roles::{
    TASK_TEMPLATE, convert_summaries, convert_task_callbacks, convert_tasks, convert_verifications,
    restore_supervisors,
};
pub use summaries::check_summaries;
pub use template::apply_input_template;
pub use text_memo::TextMemo;
pub use user_text::guard_user_text;
pub use variables::{
    DEFAULT_DEPTH, MAX_ADDED_BYTES, TooMuchText, Variables, fill_variables, render_template,
};
