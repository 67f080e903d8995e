//! One request to a model, ready to post.

use std::sync::{Arc, LazyLock};

use ce_core::json::Writer;
use ce_core::{Context, Metadata, Passage, Prompt, Stats, Text};
use ce_wire::{ClientArguments, Language, Target, Ticket};

use crate::explain::{Circumstances, Explanation};
use crate::{Built, Engine, Error, Request};

/// One engine serves all conversations, so that they share its counts.
pub(super) static ENGINE: LazyLock<Arc<Engine>> = LazyLock::new(Arc::default);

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
    /// How long the body was, which its caller may have taken.
    pub(super) bytes: usize,
    pub(super) streams: bool,
    pub(super) engine: Arc<Engine>,
    pub(super) prompt: Arc<Prompt>,
    pub(super) metadata: Metadata,
    pub(super) stats: Stats,
    pub(super) circumstances: Circumstances,
}

/// What making a turn does with the request's messages.
#[derive(Clone, Copy)]
pub(super) enum History {
    Stays,
    IsUsedUp,
}

impl Turn {
    /// The turn for a request that no conversation holds, with none of a conversation's defaults.
    /// With no target, it is for the request's `to`, or else the model's own API.
    pub fn of(mut request: Request, target: Option<Target>) -> Result<Self, Error> {
        let target = target.unwrap_or_else(|| request.target());
        Self::new(&ENGINE, &mut request, target, History::IsUsedUp)
    }

    pub(super) fn new(
        engine: &Arc<Engine>,
        request: &mut Request,
        target: Target,
        history: History,
    ) -> Result<Self, Error> {
        let streams = target.streams_by_path() && request.given_settings().asks_for_stream();
        let held = request.stream.take_if(|_| target.streams_by_path());
        let circumstances = Circumstances::of(request);
        request.stream = request.stream.take().or(held);

        let (settings, rows) = (&circumstances.settings, request.messages.len());
        let context = match history {
            History::Stays => Context::new(&request.messages),
            History::IsUsedUp => Context::from_messages(std::mem::take(&mut request.messages)),
        };
        let built = engine.build_in(context, request, Some(target), settings)?;
        built.check_finished()?;
        let Built { prompt, mut metadata, stats, .. } = built;
        let mut body = Vec::with_capacity(likely_bytes(&prompt));
        let (prompt, manifests) = (Arc::new(prompt), &request.tools_config.manifests);
        let (repairs, ticket) =
            target.write_shared(&prompt, settings, manifests, &mut Writer::new(&mut body))?;
        metadata.repairs.extend(repairs);
        Ok(Self {
            bytes: body.len(),
            body,
            ticket,
            warning: None,
            round: 0,
            rows,
            streams,
            engine: Arc::clone(engine),
            prompt,
            metadata,
            stats,
            circumstances,
        })
    }

    /// The API that the body is for.
    pub fn target(&self) -> Target {
        self.ticket.target()
    }

    /// The model that is asked.
    pub fn model(&self) -> Text {
        self.circumstances.settings.model_name()
    }

    /// The path to post it to, after the provider's host name.
    pub fn url_path(&self) -> String {
        self.target().url_path(&self.model(), self.streams)
    }

    /// The headers that it needs, but for the key.
    pub fn headers(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.target().headers()
    }

    /// The same request as the API's official client takes it.
    pub fn arguments(&self, language: Language) -> Result<ClientArguments, Error> {
        Ok(self.target().arguments(&self.body, &self.model(), language)?)
    }

    /// What each step recorded, and the repairs.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The prompt, segment by segment.
    pub fn explain(&self) -> Result<Explanation, Error> {
        let Self { prompt, metadata, stats, circumstances, .. } = self;
        let target = Some(self.target());
        self.engine.explain_prompt(prompt, metadata, stats, circumstances, target)
    }
}

/// A guess at a body's size, since growing a buffer copies it.
fn likely_bytes(prompt: &Prompt) -> usize {
    let texts = prompt.messages.iter().flat_map(|turn| turn.content.passages());
    let text: usize = texts.flat_map(Passage::texts).map(Text::max_len).sum();
    text + text / 8 + 256 * prompt.messages.len() + 1_024 * (prompt.tools.len() + 1)
}
