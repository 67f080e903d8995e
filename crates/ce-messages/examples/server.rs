//! A server is handed everything: the history and all its context come in one JSON body, so a build
//! needs no I/O and no runtime.
//!
//! ```sh
//! cargo run -p ce-messages --example server
//! ```
#![expect(clippy::print_stderr, clippy::print_stdout)]

use ce_messages::{BoxError, Engine, Layout, Rendered, Request, Target};

const POSTED: &str = r#"{
    "model": "claude-sonnet-5-5",
    "systemRole": "You are {{user}}'s assistant.",
    "variables": {"user": "Maya"},
    "userMemory": {"enabled": true, "memories": {"preferences": [{"id": "p1", "conclusionDirectives": "Vegetarian"}]}},
    "planTodo": {"enabled": true, "todos": {"items": [{"text": "Book dinner", "status": "todo"}]}},
    "messages": [
        {"id": "m1", "role": "user", "content": "Where should we eat tonight?"},
        {"id": "m2", "role": "assistant", "content": "..."},
        {"id": "m3", "role": "user", "content": "Hello?"}
    ]
}"#;

/// What a route does with a posted body. Every worker can share the one engine.
pub(crate) fn handle(engine: &Engine, posted: &[u8], target: Target) -> Result<Rendered, BoxError> {
    let mut request = Request::from_slice(posted)?;
    // The server pays the bill, so it chooses the layout unless the caller did.
    request.layout.get_or_insert(Layout::Cache);
    Ok(engine.render(&request, target)?)
}

fn main() -> Result<(), BoxError> {
    let rendered = handle(&Engine::new(), POSTED.as_bytes(), Target::Anthropic)?;
    println!("{:#}", serde_json::from_slice::<serde_json::Value>(&rendered.body)?);
    for repair in &rendered.metadata.repairs {
        eprintln!("{}: {}", repair.message_id, repair.detail);
    }
    Ok(())
}
