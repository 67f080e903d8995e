//! A request and its history, held between calls.

mod overflow;
mod turn;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ce_core::json::ReadError;
use ce_core::{Content, Json, Layout, Message, Text, ToolError};
use ce_processors::Budget;
use ce_wire::{Reply, ReplyError, Target};

use crate::{Engine, Error, Request};
pub use turn::Turn;
use turn::{ENGINE, History};

/// How many replies in a row may be neither done nor have a call.
pub const MOST_IDLE_REPLIES: usize = 10;

/// A request and its history, parsed once, with the best defaults: the cache layout, the model's
/// window, `recall`, and the maker's own API.
///
/// ```
/// use ce_messages::Conversation;
///
/// let mut chat = Conversation::new("claude-sonnet-5-5");
/// chat.user("Capital of Norway?");
/// let turn = chat.prepare()?;
/// assert_eq!(turn.url_path(), "/v1/messages");
/// // Post `turn.body`, and read what comes back.
/// let body = r#"{"content": [{"type": "text", "text": "Oslo."}], "stop_reason": "end_turn"}"#;
/// let reply = chat.read(&turn, body.as_bytes())?;
/// assert!(reply.done && chat.request.messages.len() == 2);
/// # Ok::<(), ce_messages::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Conversation {
    /// The configuration and the history. Any of it may be changed between calls.
    pub request: Request,
    engine: Arc<Engine>,
    /// What the turns that may still be read have in common.
    round: u64,
    idle_replies: usize,
    /// A model that overflowed, and the window that it has been given since.
    lowered: Option<(Text, usize)>,
    has_warned: bool,
}

impl From<Request> for Conversation {
    fn from(request: Request) -> Self {
        let engine = Arc::clone(&ENGINE);
        let mut conversation = Self {
            request,
            engine,
            round: next_round(),
            idle_replies: 0,
            lowered: None,
            has_warned: false,
        };
        conversation.fill_defaults();
        conversation
    }
}

fn next_round() -> u64 {
    static ROUNDS: AtomicU64 = AtomicU64::new(1);
    ROUNDS.fetch_add(1, Relaxed)
}

impl Conversation {
    /// An empty conversation with a model.
    pub fn new(model: impl Into<Text>) -> Self {
        Request { model: model.into(), ..Request::default() }.into()
    }

    /// Loads what [`to_json`](Self::to_json) saved, or any other request.
    pub fn from_json(json: impl Into<String>) -> Result<Self, Error> {
        Ok(Request::from_json(json)?.into())
    }

    /// Builds with `engine`, which may have steps or a counter of your own.
    pub fn with_engine(self, engine: impl Into<Arc<Engine>>) -> Self {
        Self { engine: engine.into(), ..self }
    }

    /// The whole conversation as a request.
    pub fn to_json(&self) -> Result<String, Error> {
        let mut request = self.request.clone();
        // With no window it does nothing here, and would be an error anywhere else.
        request.budget.take_if(|it| {
            *it == default_budget() && self.request.window(&self.request.given_settings()).is_none()
        });
        ce_core::json::serialize(&request)
            .map_err(|error| ReadError::new("", error.to_string()).into())
    }

    fn fill_defaults(&mut self) {
        let request = &mut self.request;
        request.layout.get_or_insert(Layout::Cache);
        request.budget.get_or_insert_with(default_budget).recall.get_or_insert(true);
        request.skills_config.offer_tool.get_or_insert(true);
    }

    /// Sets a field of the request from JSON, as [`Request::set`] does.
    pub fn set(&mut self, name: &str, json: &str) -> Result<(), Error> {
        match self.request.set(name, json)?.as_str() {
            "budget" => self.lowered = None,
            "messages" => (self.round, self.lowered) = (next_round(), None),
            _ => {}
        }
        self.fill_defaults();
        Ok(())
    }

    /// The API that bodies are written for: the request's `to`, or else the model's own.
    pub fn target(&self) -> Target {
        self.request.target()
    }

    /// Adds the user's message, and gives it so that it can be pinned.
    pub fn user(&mut self, content: impl Into<Content>) -> &mut Message {
        self.idle_replies = 0;
        self.request.messages.push_mut(Message::user(content))
    }

    /// Adds the result of a call. [`Conversation::output`] makes one of any JSON.
    pub fn result(&mut self, call_id: impl Into<Text>, output: impl Into<Content>) -> &mut Message {
        self.request.messages.push_mut(Message::tool(call_id, output))
    }

    /// Adds the result of a call that failed.
    pub fn failure(
        &mut self,
        call_id: impl Into<Text>,
        output: impl Into<Content>,
    ) -> &mut Message {
        let result = self.result(call_id, output);
        result.error = Some(ToolError { message: result.content.to_text() });
        result
    }

    /// What a tool gave, as content: a string, an MCP result, a list of blocks or any other JSON.
    pub fn output(json: &Json) -> Content {
        Content::of_output(json)
    }

    /// Adds a list of messages in any shape.
    pub fn extend(&mut self, json: impl Into<String>) -> Result<(), Error> {
        let Request { messages, repairs, .. } = Request::from_json(json)?;
        self.request.messages.extend(messages);
        self.request.repairs.extend(repairs);
        self.idle_replies = 0;
        Ok(())
    }

    /// Builds the next request. With no known window it has no budget, and the first says so in its
    /// `warning`.
    pub fn prepare(&mut self) -> Result<Turn, Error> {
        self.fill_defaults();
        let (target, settings) = (self.target(), self.request.given_settings());
        let lowered = self.lowered.as_ref().filter(|(model, _)| *model == self.request.model);
        let window = lowered.map(|&(_, window)| window);
        let is_unknown = window.or_else(|| self.request.window(&settings)).is_none();

        let own = self.request.budget.take();
        self.request.budget = own
            .clone()
            .filter(|_| !is_unknown)
            .map(|it| Budget { context_window: window.unwrap_or(it.context_window), ..it });
        let turn = Turn::new(&self.engine, &mut self.request, target, History::Stays);
        self.request.budget = own;

        let mut turn = turn?;
        turn.round = self.round;
        if is_unknown && !std::mem::replace(&mut self.has_warned, true) {
            let model = &self.request.model;
            turn.warning = Some(format!(
                "the window of `{model}` is not known, so there is no budget; set `budget.contextWindow`"
            ));
        }
        Ok(turn)
    }

    /// The same, asking for this one reply as a stream.
    pub fn prepare_stream(&mut self) -> Result<Turn, Error> {
        let own = self.request.stream.replace(serde_json::Value::from(true).into());
        let turn = self.prepare();
        self.request.stream = own;
        turn
    }

    /// Reads the whole reply to a turn, or the provider's error, and adds it to the history.
    pub fn read(&mut self, turn: &Turn, body: &[u8]) -> Result<Reply, Error> {
        self.accept(turn, turn.ticket.read_reply(body))
    }

    /// The same for what a [`Reader`](ce_wire::Reader) of the turn's ticket gave. A turn is read only
    /// once, and a failure adds nothing. After an overflow, the next turn is smaller.
    pub fn accept(
        &mut self,
        turn: &Turn,
        outcome: Result<Reply, ReplyError>,
    ) -> Result<Reply, Error> {
        if turn.round != self.round || turn.rows > self.request.messages.len() {
            return Err(Error::StaleTurn);
        }
        if let Err(ReplyError::Overflow { tokens, limit, .. }) = outcome {
            let window = overflow::lower_window(&self.request, turn, tokens, limit);
            self.lowered = Some((turn.circumstances.settings.model.clone(), window));
        }
        let reply = outcome?;
        self.idle_replies =
            if reply.done || !reply.calls.is_empty() { 0 } else { self.idle_replies + 1 };
        if self.idle_replies == MOST_IDLE_REPLIES {
            self.idle_replies = 0;
            return Err(Error::Stalled);
        }
        // What the user wrote while the model was answering comes after the answer.
        self.request.messages.splice(turn.rows..turn.rows, reply.messages.iter().cloned());
        self.round = next_round();
        Ok(reply)
    }
}

fn default_budget() -> Budget {
    Budget { recall: Some(true), ..Budget::default() }
}
