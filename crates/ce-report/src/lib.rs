//! An explanation or a replayed run, as tables for a terminal and as a web page.
//!
//! ```
//! use ce_messages::{Engine, Request};
//! use ce_report::Shows;
//!
//! let request = Request::from_json(r#"[{"role": "user", "content": "<b>Hello"}]"#)?;
//! let explanation = Engine::new().explain(&request, None)?;
//! assert!(explanation.page().contains("&lt;b&gt;Hello"));
//! assert!(explanation.tables().plain().contains("<b>Hello"));
//! # Ok::<(), ce_messages::Error>(())
//! ```

mod harmless;
mod html;
mod run;
mod sentences;
mod table;
mod terminal;

use ce_messages::explain::{Explanation, RunReport};
pub use harmless::harmless;
pub use table::{Report, share};

/// What can be shown.
pub trait Shows {
    /// As tables.
    fn tables(&self) -> Report;

    /// As one web page, which has no script and loads nothing.
    fn page(&self) -> String;
}

impl Shows for Explanation {
    fn tables(&self) -> Report {
        terminal::report(self)
    }

    fn page(&self) -> String {
        html::Page(self).to_string()
    }
}

impl Shows for RunReport {
    fn tables(&self) -> Report {
        run::report(self)
    }

    fn page(&self) -> String {
        run::Page(self).to_string()
    }
}
