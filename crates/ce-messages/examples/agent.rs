//! A whole agent loop against an OpenAI-compatible API: build, send, read the reply, run the tools,
//! append. `API_KEY`, if it is set, is sent as the bearer token.
//!
//! ```sh
//! cargo run -p ce-messages --example agent -- BASE_URL MODEL "What is 1234 + 8765?"
//! ```
#![expect(clippy::print_stdout)]

use std::time::Duration;

use ce_messages::wire::Call;
use ce_messages::{BoxError, Engine, Layout, Message, Request, Target, json};
use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;

const MAX_STEPS: usize = 8;
const TOOLS: &str = r#"[{
    "name": "add",
    "description": "Add numbers.",
    "inputSchema": {
        "type": "object",
        "properties": {"numbers": {"type": "array", "items": {"type": "number"}}},
        "required": ["numbers"]
    }
}]"#;

pub(crate) struct Api {
    pub(crate) http: ureq::Agent,
    pub(crate) base_url: String,
    pub(crate) model: String,
    pub(crate) key: Option<String>,
}

/// An error's body is read like any reply, and the engine quotes its message.
pub(crate) fn config() -> ConfigBuilder<AgentScope> {
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        .timeout_global(Some(Duration::from_mins(5)))
}

impl Api {
    fn send(&self, body: &[u8]) -> Result<Vec<u8>, ureq::Error> {
        let url = format!("{}/chat/completions", self.base_url.trim_end_matches('/'));
        let mut post = self.http.post(url).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        post.send(body)?.body_mut().read_to_vec()
    }
}

/// The engine lets through only calls to a tool that was offered, with every required key.
fn add(call: &Call) -> String {
    match serde_json::from_value::<Vec<f64>>(call.arguments["numbers"].clone()) {
        Ok(numbers) => numbers.iter().sum::<f64>().to_string(),
        Err(error) => format!("Error: {error}"),
    }
}

pub(crate) fn run(api: &Api, question: &str) -> Result<String, BoxError> {
    let engine = Engine::new();
    let mut request = Request {
        model: api.model.clone().into(),
        system_role: "Use the tools for arithmetic.".into(),
        layout: Some(Layout::Cache),
        tools: json::from_str(TOOLS)?,
        messages: vec![Message::user(question.to_owned())],
        ..Request::default()
    };
    for step in 1..=MAX_STEPS {
        request.force_finish = step == MAX_STEPS;
        let answer = api.send(&engine.render(&request, Target::OpenAiChat)?.body)?;
        let reply = engine.read_reply(&request, Target::OpenAiChat, &answer)?;
        if reply.calls.is_empty() && reply.rejected.is_empty() {
            return Ok(reply.messages.iter().map(|message| message.content.text()).collect());
        }
        // These already answer the rejected calls, so that the model can correct itself.
        request.messages.extend(reply.messages);
        request.messages.extend(reply.calls.iter().map(|call| Message::tool(&call.id, add(call))));
    }
    Err(format!("no answer in {MAX_STEPS} steps").into())
}

fn main() -> Result<(), BoxError> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let Ok([base_url, model, question]) = <[String; 3]>::try_from(words) else {
        return Err("usage: agent BASE_URL MODEL QUESTION".into());
    };
    let key = std::env::var("API_KEY").ok();
    println!(
        "{}",
        run(&Api { http: config().build().new_agent(), base_url, model, key }, &question)?
    );
    Ok(())
}
