//! Reading one reply.

use std::rc::Rc;

use ce_messages::bindings::{self, Outcome};
use ce_messages::{Error, Event, Json, Reply, Ticket, json};
use napi::bindgen_prelude::Result;
use napi_derive::napi;

use crate::{Shared, Turn, thrown, unpacked};

type Accept = Box<dyn Fn(Outcome) -> std::result::Result<Reply, Error>>;

#[napi]
pub struct Reading {
    inner: bindings::Reading<Accept>,
}

impl Reading {
    fn of(ticket: &Ticket, owner: Option<(Shared, Rc<ce_messages::Turn>)>) -> Self {
        let accept = move |outcome: Outcome| match &owner {
            Some((conversation, turn)) => conversation.borrow_mut().accept(turn, outcome),
            None => Ok(outcome?),
        };
        Self { inner: bindings::Reading::new(ticket, Box::new(accept)) }
    }
}

#[napi]
impl Reading {
    #[napi(constructor, catch_unwind)]
    pub fn new(turn: &Turn) -> Self {
        Self::of(
            &turn.inner.ticket,
            turn.conversation.clone().map(|it| (it, Rc::clone(&turn.inner))),
        )
    }

    #[napi(factory, catch_unwind)]
    pub fn of_ticket(ticket: &[u8]) -> Result<Self> {
        Ok(Self::of(&json::from_str(unpacked(ticket)?).map_err(thrown)?, None))
    }

    /// Takes bytes, cut anywhere, or with `is_whole` all there are. Gives the events that they complete.
    #[napi(catch_unwind)]
    pub fn push(&mut self, bytes: &[u8], is_whole: bool) -> Result<String> {
        spelt(if is_whole { self.inner.push_whole(bytes) } else { self.inner.push(bytes) })
    }

    /// Takes one event, or with `is_whole` all there is.
    #[napi(catch_unwind)]
    pub fn push_object(&mut self, json: &[u8], is_whole: bool) -> Result<String> {
        let json = unpacked(json)?;
        if is_whole {
            self.push(json.as_bytes(), true)
        } else {
            spelt(self.inner.push_event(&json))
        }
    }

    /// The last events, and the reply.
    #[napi(catch_unwind)]
    pub fn finish(&mut self) -> Result<String> {
        let (events, reply) = self.inner.finish().map_err(thrown)?;
        let both = Json::written(|writer| {
            _ = writer.array(|writer| _ = writer.value(&events).serialized(&reply));
        });
        Ok(both.as_str().to_owned())
    }

    /// Throws our error for a client's.
    #[napi(catch_unwind)]
    pub fn fail(&self, status: Option<u16>, kind: String, body: &[u8]) -> Result<()> {
        self.inner.fail(status, &kind, &unpacked(body)?).map_err(thrown)
    }
}

fn spelt(events: std::result::Result<Vec<Event>, Error>) -> Result<String> {
    Ok(json::to_string(&events.map_err(thrown)?))
}
