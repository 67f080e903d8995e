//! What the packages for other languages share, so that each only converts values.

use std::path::Path;

use ce_core::json::{self, ReadError};
use ce_tokens::HuggingFace;
use ce_wire::ReplyError;

use crate::{Conversation, Engine, Error, Event, Reader, Reply, Request, Target, Ticket, Turn};

/// A conversation that counts with the `tokenizer.json` at a path, if one is given.
pub fn conversation(
    request: Request,
    tokenizer: Option<impl AsRef<Path>>,
) -> Result<Conversation, Error> {
    let chat = Conversation::from(request);
    let Some(path) = tokenizer else { return Ok(chat) };
    let counter = HuggingFace::from_file(path).map_err(|it| Error::Tokenizer(it.to_string()))?;
    Ok(chat.with_engine(Engine::new().with_counter(counter)))
}

/// Adds what a call gave, which is any JSON.
pub fn add_result(
    chat: &mut Conversation,
    call_id: &str,
    output: String,
    failed: bool,
    pinned: bool,
) -> Result<(), Error> {
    let content = Conversation::output(&json::from_str(output)?);
    let add = if failed { Conversation::failure } else { Conversation::result };
    add(chat, call_id, content).pinned = pinned;
    Ok(())
}

/// The turn for a request, and for the API that `to` names.
pub fn turn(request: Request, to: Option<&str>) -> Result<Turn, Error> {
    let target = to.map(str::parse::<Target>).transpose();
    Turn::of(request, target.map_err(|error| ReadError::new("to", error.to_string()))?)
}

/// How a reply ended.
pub type Outcome = Result<Reply, ReplyError>;

/// One reply as it is read. However it ends, `accept` is told, so that a conversation can add the
/// reply or aim lower.
pub struct Reading<A> {
    /// Absent once it has ended.
    reader: Option<Reader>,
    accept: A,
}

impl<A: Fn(Outcome) -> Result<Reply, Error>> Reading<A> {
    /// Starts on the reply that `ticket` is for.
    pub fn new(ticket: &Ticket, accept: A) -> Self {
        Self { reader: Some(ticket.reader()), accept }
    }

    /// Takes bytes, cut anywhere, and gives the events that they complete.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Event>, Error> {
        self.take(|reader, events| reader.push(bytes, |event| events.push(event)))
    }

    /// Takes one event, which a client has parsed.
    pub fn push_event(&mut self, json: &str) -> Result<Vec<Event>, Error> {
        self.take(|reader, events| reader.push_event(json, |event| events.push(event)))
    }

    /// Takes all of a reply, whose events nobody wants.
    pub fn push_whole(&mut self, bytes: &[u8]) -> Result<Vec<Event>, Error> {
        self.take(|reader, _| reader.push(bytes, drop))
    }

    /// The last events, and the reply.
    pub fn finish(&mut self) -> Result<(Vec<Event>, Reply), Error> {
        let (reader, mut events) = (self.reader.take().ok_or(Error::StaleTurn)?, Vec::new());
        let reply = (self.accept)(reader.finish(|event| events.push(event)))?;
        Ok((events, reply))
    }

    /// Gives our error for a client's exception.
    pub fn fail(&self, status: Option<u16>, kind: &str, body: &str) -> Result<(), Error> {
        (self.accept)(Err(ReplyError::of_exception(status, kind, body))).map(drop)
    }

    fn take(
        &mut self,
        push: impl FnOnce(&mut Reader, &mut Vec<Event>) -> Result<(), ReplyError>,
    ) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        let pushed = push(self.reader.as_mut().ok_or(Error::StaleTurn)?, &mut events);
        pushed.or_else(|error| (self.accept)(Err(error)).map(drop))?;
        Ok(events)
    }
}
