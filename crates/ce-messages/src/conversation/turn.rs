//! One request to a model, ready to post.

use std::sync::Arc;

use ce_core::{Json, Metadata};
use ce_wire::{Arguments, Language, Target, Ticket};

use crate::explain::{Circumstances, Explanation};
use crate::{Built, Engine, Error, Request};

/// One request to a model, ready to post.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Turn {
    /// JSON.
    pub body: Vec<u8>,
    /// What reads the reply.
    pub ticket: Ticket,
    /// What a conversation has to tell its developer, once.
    pub warning: Option<String>,
    pub(super) round: u64,
    /// How long the history was.
    pub(super) rows: usize,
    pub(super) streams: bool,
    pub(super) engine: Arc<Engine>,
    pub(super) built: Built,
    pub(super) circumstances: Circumstances,
}

impl Turn {
    pub(super) fn new(
        engine: &Arc<Engine>,
        request: &mut Request,
        target: Target,
        render: impl FnOnce(&Engine, &mut Request, &mut Vec<u8>) -> Result<Built, Error>,
    ) -> Result<Self, Error> {
        let streams = request.stream.as_ref().is_some_and(|it| it.as_str() == "true");
        let held: Option<Json> = request.stream.take_if(|_| target.streams_by_path());
        let mut body = Vec::with_capacity(room(request));
        let built = render(engine, request, &mut body);
        request.stream = request.stream.take().or(held);
        let mut built = built?;
        let ticket = built.ticket.take().ok_or(Error::StaleTurn)?;
        let (engine, circumstances) = (Arc::clone(engine), Circumstances::of(request));
        Ok(Self {
            body,
            ticket,
            warning: None,
            round: 0,
            rows: 0,
            streams,
            engine,
            built,
            circumstances,
        })
    }

    /// The API that the body is for.
    pub fn target(&self) -> Target {
        self.ticket.target()
    }

    /// The path to post it to, after the provider's host name.
    pub fn url_path(&self) -> String {
        self.target().url_path(&self.circumstances.settings.model_name(), self.streams)
    }

    /// The headers that it needs, but for the key.
    pub fn headers(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.target().headers()
    }

    /// The same request as the API's official client takes it.
    pub fn arguments(&self, language: Language) -> Result<Arguments, Error> {
        Ok(self.target().arguments(
            &self.body,
            &self.circumstances.settings.model_name(),
            language,
        )?)
    }

    /// What each step recorded, and the repairs.
    pub fn metadata(&self) -> &Metadata {
        &self.built.metadata
    }

    /// The prompt, segment by segment.
    pub fn explain(&self) -> Result<Explanation, Error> {
        self.engine.explain_built(self.built.clone(), &self.circumstances, Some(self.target()))
    }
}

/// A first guess at a body's size, since growing a buffer copies it.
fn room(request: &Request) -> usize {
    ce_core::recurring_capacity((request.messages.len() * 1_024).clamp(4_096, 1 << 20))
}
