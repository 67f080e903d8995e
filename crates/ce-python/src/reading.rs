//! Reading one reply.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ce_messages::bindings::{self, Outcome};
use ce_messages::{Error, Reply, Text, Ticket, json};
use pyo3::prelude::*;

use crate::objects::{text_of, with_document};
use crate::{Conversation, LONG, Turn, run, serialized};

/// A piece of a reply, as it arrives.
#[pyclass(frozen, module = "ce_engine")]
pub(crate) struct Event(ce_messages::Event);

#[pymethods]
impl Event {
    /// `text`, `reasoning`, `call` or `arguments`.
    #[getter(r#type)]
    fn kind(&self) -> &'static str {
        match self.0 {
            ce_messages::Event::Text { .. } => "text",
            ce_messages::Event::Reasoning { .. } => "reasoning",
            ce_messages::Event::Call { .. } => "call",
            _ => "arguments",
        }
    }

    /// More of the text, the reasoning or a call's arguments. Empty for a `call`.
    #[getter]
    fn text(&self) -> &str {
        use ce_messages::Event::{Arguments, Reasoning, Text};
        if let Text { text } | Reasoning { text } | Arguments { text, .. } = &self.0 {
            text
        } else {
            ""
        }
    }

    /// The call's id, for `call` and `arguments`.
    #[getter]
    fn id(&self) -> Option<&str> {
        use ce_messages::Event::{Arguments, Call};
        if let Call { id, .. } | Arguments { id, .. } = &self.0 { Some(id) } else { None }
    }

    /// The tool's name, for `call`.
    #[getter]
    fn name(&self) -> Option<&str> {
        if let ce_messages::Event::Call { api_name, .. } = &self.0 { Some(api_name) } else { None }
    }

    fn __repr__(&self) -> String {
        let shown = self.name().unwrap_or(self.text());
        format!("Event({}, {})", self.kind(), json::to_string(&Text::new(shown)))
    }
}

type Accept = Box<dyn Fn(Outcome) -> Result<Reply, Error> + Send>;

#[pyclass(frozen)]
pub(crate) struct Reading(Mutex<bindings::Reading<Accept>>);

impl Reading {
    fn of(ticket: &Ticket, owner: Option<(Py<Conversation>, Arc<ce_messages::Turn>)>) -> Self {
        let accept = move |outcome: Outcome| match &owner {
            Some((conversation, turn)) => conversation.get().lock().accept(turn, outcome),
            None => Ok(outcome?),
        };
        Self(Mutex::new(bindings::Reading::new(ticket, Box::new(accept))))
    }

    fn lock(&self) -> MutexGuard<'_, bindings::Reading<Accept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Reading {
    #[new]
    fn new(turn: &Turn, conversation: Option<Py<Conversation>>) -> Self {
        Self::of(&turn.0.ticket, conversation.map(|it| (it, Arc::clone(&turn.0))))
    }

    #[staticmethod]
    fn of_ticket(ticket: &Bound<'_, PyAny>) -> PyResult<Self> {
        with_document(ticket, |json| {
            run(ticket.py(), false, || Ok(Self::of(&json::from_slice(json)?, None)))
        })
    }

    /// Takes bytes or text, cut anywhere, or else objects: one event, or with `is_whole` all there is.
    fn push(&self, piece: &Bound<'_, PyAny>, is_whole: bool) -> PyResult<Vec<Event>> {
        let is_text = text_of(piece)?.is_some();
        let events = with_document(piece, |bytes| {
            run(piece.py(), bytes.len() > LONG, || match (is_whole, is_text) {
                (true, _) => self.lock().push_whole(bytes),
                (false, true) => self.lock().push(bytes),
                (false, false) => self.lock().push_event(&String::from_utf8_lossy(bytes)),
            })
        })?;
        Ok(events.into_iter().map(Event).collect())
    }

    /// The last events, and the reply as JSON.
    fn finish(&self, py: Python<'_>) -> PyResult<(Vec<Event>, String)> {
        let (events, reply) = run(py, false, || self.lock().finish())?;
        Ok((events.into_iter().map(Event).collect(), serialized(&reply)))
    }

    /// Raises our error for a client's exception.
    fn fail(&self, status: Option<u16>, kind: &str, body: &Bound<'_, PyAny>) -> PyResult<()> {
        with_document(body, |said| {
            run(body.py(), false, || self.lock().fail(status, kind, &String::from_utf8_lossy(said)))
        })
    }
}
