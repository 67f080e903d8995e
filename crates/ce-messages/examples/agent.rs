//! A whole agent loop that streams: build, send, show the reply as it arrives, run the tools, append.
//! `API_KEY`, if it is set, is sent as the key.
//!
//! ```sh
//! cargo run -p ce-messages --example agent -- BASE_URL MODEL "What is 1234 + 8765?" "And twice that?"
//! ```
//!
//! `--to openai-responses` or `--to anthropic` picks another API than `openai-chat`. `--must-call`
//! makes each turn start with a call, which a very small model needs.

use std::io::{Read, Write, stdout};
use std::time::Duration;

use ce_messages::wire::Call;
use ce_messages::{
    BoxError, Engine, Event, Layout, Message, Rendered, Reply, Request, Target, json,
};
use serde_json::json;
use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;

const USAGE: &str = "usage: agent [--to TARGET] [--must-call] BASE_URL MODEL QUESTION...";
const MAX_STEPS: usize = 8;
const TOOLS: &str = r#"[{
    "name": "add",
    "description": "Add two numbers.",
    "inputSchema": {
        "type": "object",
        "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}},
        "required": ["a", "b"]
    }
}]"#;

pub(crate) struct Api {
    pub(crate) http: ureq::Agent,
    pub(crate) target: Target,
    pub(crate) base_url: String,
    pub(crate) model: String,
    pub(crate) key: Option<String>,
    pub(crate) must_call: bool,
}

/// An error's body is read like any reply, and the engine quotes its message.
pub(crate) fn config() -> ConfigBuilder<AgentScope> {
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        .timeout_global(Some(Duration::from_mins(5)))
}

impl Api {
    /// Sends a body, and shows its reply as it arrives.
    fn call(&self, rendered: &Rendered, out: &mut dyn Write) -> Result<Reply, BoxError> {
        let (path, key_header, key_prefix) = match self.target {
            Target::Anthropic => ("messages", "x-api-key", ""),
            Target::OpenAiResponses => ("responses", "Authorization", "Bearer "),
            Target::Gemini | Target::Bedrock => return Err("this example has no URL for it".into()),
            _ => ("chat/completions", "Authorization", "Bearer "),
        };
        let url = format!("{}/{path}", self.base_url.trim_end_matches('/'));
        let mut post = self.http.post(url).content_type("application/json");
        if self.target == Target::Anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = &self.key {
            post = post.header(key_header, format!("{key_prefix}{key}"));
        }
        let mut body = post.send(&rendered.body)?.into_body().into_reader();

        let (mut reader, mut buffer) = (rendered.ticket.reader(), [0; 8192]);
        // A connection that breaks is a stream that ends early, which the reply then says.
        while let Ok(length @ 1..) = body.read(&mut buffer) {
            reader.push(&buffer[..length], |event| show(&event, out))?;
        }
        Ok(reader.finish(|event| show(&event, out))?)
    }
}

fn show(event: &Event, out: &mut dyn Write) {
    let text = match event {
        Event::Text { text } | Event::Arguments { text, .. } => text.to_string(),
        Event::Call { api_name, .. } => format!("\n> {api_name} "),
        _ => return,
    };
    // A model's text must not steer the terminal.
    let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
    let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
}

/// The engine lets through only whole calls of a tool that was offered, with every required key.
fn add(call: &Call) -> String {
    match call.arguments["a"].as_f64().zip(call.arguments["b"].as_f64()) {
        Some((a, b)) => (a + b).to_string(),
        None => "Error: a and b must be numbers".to_owned(),
    }
}

pub(crate) fn run(api: &Api, questions: &[String], out: &mut dyn Write) -> Result<(), BoxError> {
    let engine = Engine::new();
    let mut request = Request {
        model: api.model.clone().into(),
        system_role: "Use the tools for arithmetic.".into(),
        layout: Some(Layout::Cache),
        tools: json::from_str(TOOLS)?,
        stream: Some(json!(true).into()),
        max_tokens: Some(json!(300).into()),
        ..Request::default()
    };
    'questions: for question in questions {
        request.messages.push(Message::user(question.clone()));
        for step in 1..=MAX_STEPS {
            request.tool_choice = (api.must_call && step == 1).then(|| json!("required").into());
            request.force_finish = step == MAX_STEPS;
            let reply = api.call(&engine.render(&request, api.target)?, out)?;
            writeln!(out)?;
            // These already answer the rejected calls, so that the model can correct itself.
            request.messages.extend(reply.messages);
            request.messages.extend(reply.calls.iter().map(|it| Message::tool(&it.id, add(it))));
            if reply.done {
                continue 'questions;
            }
        }
        return Err(format!("no answer in {MAX_STEPS} steps").into());
    }
    Ok(())
}

fn main() -> Result<(), BoxError> {
    let (mut target, mut must_call, mut words) = (Target::OpenAiChat, false, Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(word) = arguments.next() {
        match word.as_str() {
            "--to" => target = arguments.next().ok_or(USAGE)?.parse()?,
            "--must-call" => must_call = true,
            _ => words.push(word),
        }
    }
    let [base_url, model, _, ..] = &words[..] else { return Err(USAGE.into()) };
    let (base_url, model, key) = (base_url.clone(), model.clone(), std::env::var("API_KEY").ok());
    let api = Api { http: config().build().new_agent(), target, base_url, model, key, must_call };
    run(&api, &words[2..], &mut stdout())
}
