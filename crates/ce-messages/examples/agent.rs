//! An agent with an MCP server's tools, which streams, summarises, and resumes from `chat.json`.
//!
//! ```sh
//! cargo run -p ce-messages --example agent -- BASE_URL MODEL FOLDER "What is in the folder?"
//! ```
//!
//! It needs `npx`, and can read and change all that is in FOLDER. `API_KEY` is sent as the key, and
//! `WINDOW` gives the context window of a local server. `API` may be `openai-responses` or
//! `anthropic` in place of `openai-chat`.

use std::io::{BufRead, BufReader, ErrorKind, Lines, Read, Write, stdout};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use ce_messages::wire::Call;
use ce_messages::{BoxError, Budget, Compaction, Conversation, Event, Json, Reply, Target, Turn};
use serde_json::{Value, json};
use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;

const SAVED: &str = "chat.json";
const MOST_STEPS: usize = 20;

pub(crate) struct Api {
    pub(crate) http: ureq::Agent,
    pub(crate) base_url: String,
    pub(crate) key: Option<String>,
}

/// An error's body is read like any reply, and the engine quotes its message.
pub(crate) fn config() -> ConfigBuilder<AgentScope> {
    ureq::Agent::config_builder().http_status_as_error(false)
}

impl Api {
    /// Sends a turn, and shows its reply as it arrives.
    fn call(
        &self,
        chat: &mut Conversation,
        turn: &Turn,
        out: &mut dyn Write,
    ) -> Result<Reply, BoxError> {
        let host = self.base_url.trim_end_matches('/').trim_end_matches("/v1");
        let post = self.http.post(format!("{host}{}", turn.url_path()));
        let post = turn.headers().fold(post, |post, (name, value)| post.header(name, value));
        let post = match &self.key {
            Some(key) if turn.target() == Target::Anthropic => post.header("x-api-key", key),
            Some(key) => post.header("authorization", format!("Bearer {key}")),
            None => post,
        };
        let mut body = post.send(&turn.body)?.into_body().into_reader();

        let (mut reader, mut buffer) = (turn.ticket.reader(), [0; 8192]);
        // A connection that breaks is a stream that ends early, and `finish` repeats any error.
        while let Ok(length @ 1..) = body.read(&mut buffer)
            && reader.push(&buffer[..length], |event| show(&event, out)).is_ok()
        {}
        Ok(chat.accept(turn, reader.finish(|event| show(&event, out)))?)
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

/// Calls the model, and `run` for each of its calls, until it is done.
pub(crate) fn answer(
    api: &Api,
    chat: &mut Conversation,
    mut run: impl FnMut(&Call) -> Result<Json, BoxError>,
    out: &mut dyn Write,
) -> Result<(), BoxError> {
    for step in 1..=MOST_STEPS {
        chat.request.force_finish = step == MOST_STEPS;
        let turn = chat.prepare_stream()?;
        let reply = api.call(chat, &turn, out)?;
        writeln!(out)?;
        for call in &reply.calls {
            chat.result(&call.id, Conversation::output(&run(call)?));
        }
        if reply.done {
            break;
        }
    }
    Ok(())
}

/// The least of an MCP client: one request at a time, over standard input and output.
struct Files {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

impl Files {
    fn start(folder: &str) -> Result<Self, BoxError> {
        let mut command = Command::new("npx");
        command.args(["-y", "@modelcontextprotocol/server-filesystem", folder]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(server.stdout.take().ok_or("no pipe")?).lines();
        let mut files = Self { server, lines, requests: 0 };
        let client = json!({"name": "agent", "version": "1"});
        files.ask(
            "initialize",
            &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        files.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(files)
    }

    fn send(&mut self, message: &Value) -> Result<(), BoxError> {
        Ok(writeln!(self.server.stdin.as_mut().ok_or("no pipe")?, "{message}")?)
    }

    fn ask(&mut self, method: &str, params: &Value) -> Result<Value, BoxError> {
        self.requests += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}),
        )?;
        loop {
            let message: Value = self.lines.next().ok_or("the MCP server stopped")??.parse()?;
            if message["id"] == self.requests {
                return Ok(message);
            }
        }
    }
}

fn main() -> Result<(), BoxError> {
    let [base_url, model, folder, question] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: agent BASE_URL MODEL FOLDER QUESTION".into());
    };
    let (http, key) = (config().build().new_agent(), env::var("API_KEY").ok());
    let (api, mut files) = (Api { http, base_url: base_url.clone(), key }, Files::start(folder)?);
    let mut chat = match fs::read_to_string(SAVED) {
        Err(error) if error.kind() == ErrorKind::NotFound => Conversation::new(model),
        saved => Conversation::from_json(saved?)?,
    };
    let request = &mut chat.request;
    request.model = model.into();
    request.to = Some(env::var("API").map_or(Ok(Target::OpenAiChat), |name| name.parse())?);
    request.system_role =
        format!("You work in the folder {}.", fs::canonicalize(folder)?.display()).into();
    request.tools =
        serde_json::from_value(files.ask("tools/list", &json!({}))?["result"]["tools"].take())?;
    request.budget = Some(Budget::new(env::var("WINDOW").map_or(Ok(0), |it| it.parse())?));
    request.compaction = Some(Compaction::default());
    request.max_tokens = Some(json!(1000).into());

    chat.user(question);
    let run = |call: &Call| {
        Ok(files
            .ask("tools/call", &json!({"name": call.api_name, "arguments": call.arguments}))?
            .into())
    };
    let outcome = answer(&api, &mut chat, run, &mut stdout());
    fs::write(SAVED, chat.to_json()?)?;
    outcome
}
