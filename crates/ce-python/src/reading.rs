//! Reading one reply.

use std::sync::{Arc, Mutex, PoisonError};

use ce_messages::wire::ReplyError;
use ce_messages::{Error, Reader, Reply, Text, Ticket, json};
use pyo3::prelude::*;

use crate::objects::{text_of, to_json};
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

#[pyclass(frozen)]
pub(crate) struct Reading {
    /// Absent once it has ended.
    reader: Mutex<Option<Reader>>,
    /// Where the reply goes.
    owner: Option<(Py<Conversation>, Arc<ce_messages::Turn>)>,
}

#[pymethods]
impl Reading {
    #[new]
    fn new(turn: &Turn, conversation: Option<Py<Conversation>>) -> Self {
        let owner = conversation.map(|it| (it, Arc::clone(&turn.0)));
        Self { reader: Mutex::new(Some(turn.0.ticket.reader())), owner }
    }

    #[staticmethod]
    fn of_ticket(ticket: &Bound<'_, PyAny>) -> PyResult<Self> {
        let json = text_of(ticket)?
            .map_or_else(|| to_json(ticket).map(Vec::from), |it| Ok(it.to_vec()))?;
        let ticket = run(ticket.py(), false, || Ok(json::from_slice::<Ticket>(&json)?))?;
        Ok(Self { reader: Mutex::new(Some(ticket.reader())), owner: None })
    }

    /// Takes bytes or text, cut anywhere, or else objects: one event, or with `is_whole` all there is.
    fn push(&self, piece: &Bound<'_, PyAny>, is_whole: bool) -> PyResult<Vec<Event>> {
        let text = text_of(piece)?;
        let json = if text.is_some() { String::new() } else { to_json(piece)? };
        let bytes = text.unwrap_or(json.as_bytes());
        run(piece.py(), bytes.len() > LONG, || {
            let mut events = Vec::new();
            let mut on_event = |event| events.extend((!is_whole).then_some(Event(event)));
            let pushed = match self.reader.lock().unwrap_or_else(PoisonError::into_inner).as_mut() {
                Some(reader) if text.is_some() || is_whole => reader.push(bytes, &mut on_event),
                Some(reader) => reader.push_event(&json, &mut on_event),
                None => return Err(Error::StaleTurn),
            };
            pushed.or_else(|error| self.accept(Err(error)).map(drop)).map(|()| events)
        })
    }

    /// The last events, and the reply as JSON.
    fn finish(&self, py: Python<'_>) -> PyResult<(Vec<Event>, String)> {
        run(py, false, || {
            let reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut events = Vec::new();
            let reply =
                self.accept(reader.ok_or(Error::StaleTurn)?.finish(|it| events.push(Event(it))))?;
            Ok((events, serialized(&reply)))
        })
    }

    /// Raises our error for a client's exception.
    fn fail(&self, status: Option<u16>, kind: &str, body: &Bound<'_, PyAny>) -> PyResult<()> {
        let said = text_of(body)?
            .map_or_else(|| to_json(body), |it| Ok(String::from_utf8_lossy(it).into()))?;
        run(body.py(), false, || {
            self.accept(Err(ReplyError::of_exception(status, kind, &said))).map(drop)
        })
    }
}

impl Reading {
    fn accept(&self, outcome: Result<Reply, ReplyError>) -> Result<Reply, Error> {
        match &self.owner {
            Some((conversation, turn)) => conversation.get().lock().accept(turn, outcome),
            None => Ok(outcome?),
        }
    }
}
