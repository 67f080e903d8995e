//! Reading one reply.

use ce_messages::wire::ReplyError;
use ce_messages::{Error, Event, Json, Reader, Reply, Ticket, json};
use napi::bindgen_prelude::Result;
use napi_derive::napi;

use crate::{Turn, thrown, unpacked};

#[napi]
pub struct Reading {
    /// Absent once it has ended.
    reader: Option<Reader>,
    turn: Option<Turn>,
}

#[napi]
impl Reading {
    #[napi(constructor, catch_unwind)]
    pub fn new(turn: &Turn) -> Self {
        Self { reader: Some(turn.inner.ticket.reader()), turn: Some(turn.clone()) }
    }

    #[napi(factory, catch_unwind)]
    pub fn of_ticket(ticket: &[u8]) -> Result<Self> {
        let ticket = json::from_str::<Ticket>(unpacked(ticket)?).map_err(thrown)?;
        Ok(Self { reader: Some(ticket.reader()), turn: None })
    }

    /// Takes bytes, cut anywhere, and gives the events that they complete.
    #[napi(catch_unwind)]
    pub fn push(&mut self, bytes: &[u8]) -> Result<String> {
        self.take(|reader, events| reader.push(bytes, |event| events.push(event)))
    }

    /// Takes one event, or with `is_whole` all there is.
    #[napi(catch_unwind)]
    pub fn push_object(&mut self, json: &[u8], is_whole: bool) -> Result<String> {
        let json = unpacked(json)?;
        if is_whole {
            return self.push(json.as_bytes());
        }
        self.take(|reader, events| reader.push_event(&json, |event| events.push(event)))
    }

    /// The last events, and the reply.
    #[napi(catch_unwind)]
    pub fn finish(&mut self) -> Result<String> {
        let (reader, mut events) =
            (self.reader.take().ok_or_else(|| thrown(Error::StaleTurn))?, Vec::new());
        let reply = self.accept(reader.finish(|event| events.push(event)))?;
        let both = Json::written(|writer| {
            _ = writer.array(|writer| _ = writer.value(&events).serialized(&reply));
        });
        Ok(both.as_str().to_owned())
    }

    /// Throws our error for a client's.
    #[napi(catch_unwind)]
    pub fn fail(&self, status: Option<u16>, kind: String, body: &[u8]) -> Result<()> {
        let body = unpacked(body)?;
        self.accept(Err(ReplyError::of_exception(status, &kind, &body))).map(drop)
    }
}

impl Reading {
    fn take(
        &mut self,
        push: impl FnOnce(&mut Reader, &mut Vec<Event>) -> std::result::Result<(), ReplyError>,
    ) -> Result<String> {
        let mut events = Vec::new();
        let pushed =
            push(self.reader.as_mut().ok_or_else(|| thrown(Error::StaleTurn))?, &mut events);
        pushed.or_else(|error| self.accept(Err(error)).map(drop))?;
        Ok(json::to_string(&events))
    }

    fn accept(&self, outcome: std::result::Result<Reply, ReplyError>) -> Result<Reply> {
        match &self.turn {
            Some(Turn { inner, conversation: Some(chat) }) => {
                chat.borrow_mut().accept(inner, outcome).map_err(thrown)
            }
            _ => outcome.map_err(thrown),
        }
    }
}
