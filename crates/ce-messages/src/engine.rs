//! The door to everything: building, rendering and reading replies.

use std::sync::Arc;

use ce_core::json::Writer;
use ce_core::{Context, Pipeline, PipelineError, Run};
use ce_tokens::Counter;
use ce_wire::{Reply, Settings, Target, Ticket};

use crate::budget::{self, Memory, Overflow};
use crate::counting::Counters;
use crate::{Built, Error, Rendered, Request, pipeline};

/// The default pipeline, open to change. Make one and share it: it remembers token counts.
#[derive(Clone)]
pub struct Engine {
    pub(crate) pipeline: Pipeline<Request>,
    pub(crate) memory: Arc<Memory>,
}

impl Engine {
    /// An engine with the default pipeline. Nothing is loaded until it is needed.
    pub fn new() -> Self {
        let memory = Arc::<Memory>::default();
        Self { pipeline: pipeline::default(Arc::clone(&memory)), memory }
    }

    /// Counts budgets and explanations with `counter`, whatever the model.
    pub fn with_counter(mut self, counter: impl Counter + 'static) -> Self {
        self.memory = Arc::new(Memory { counters: Counters::always(counter), ..Memory::default() });
        // If the caller removed the budget step, it stays removed.
        let _ = self
            .pipeline
            .replace(budget::STEP, budget::step(Arc::clone(&self.memory), Overflow::Fails));
        self
    }

    /// The steps.
    pub fn pipeline(&self) -> &Pipeline<Request> {
        &self.pipeline
    }

    /// The steps, to insert, replace and remove by name.
    pub fn pipeline_mut(&mut self) -> &mut Pipeline<Request> {
        &mut self.pipeline
    }

    /// Builds the prompt. A budget goes by `openai-chat`'s costs.
    pub fn build(&self, request: &Request) -> Result<Built, Error> {
        self.build_for(request, None)
    }

    /// Builds the prompt, with a budget going by what `target` sends.
    pub fn build_for(
        &self,
        request: &Request,
        target: impl Into<Option<Target>>,
    ) -> Result<Built, Error> {
        self.build_in(Context::new(&request.messages), request, target.into(), &request.settings())
    }

    /// `settings` are the request's.
    #[inline]
    pub(crate) fn build_in(
        &self,
        context: Context<'_>,
        request: &Request,
        target: Option<Target>,
        settings: &Settings,
    ) -> Result<Built, Error> {
        Built::new(run(&self.pipeline, context, request, target, settings)?, request)
            .checked(request)
    }

    /// Builds the request body for `target`, and the ticket that reads its reply.
    pub fn render(&self, request: &Request, target: Target) -> Result<Rendered, Error> {
        let (context, mut body) = (Context::new(&request.messages), Vec::new());
        let (built, ticket) = self.write(context, request, target, &mut Writer::new(&mut body))?;
        Ok(Rendered { body, ticket, metadata: built.metadata, stats: built.stats })
    }

    /// Like [`render`](Self::render), appending the body to a buffer that the caller reuses. On
    /// failure the buffer is as it was.
    pub fn render_into(
        &self,
        request: &Request,
        target: Target,
        out: &mut Vec<u8>,
    ) -> Result<Built, Error> {
        let context = Context::new(&request.messages);
        let (built, ticket) = self.write(context, request, target, &mut Writer::new(out))?;
        Ok(Built { ticket: Some(ticket), ..built })
    }

    /// Builds and writes the target's body, and takes in what the target repaired.
    fn write(
        &self,
        context: Context<'_>,
        request: &Request,
        target: Target,
        writer: &mut Writer<'_>,
    ) -> Result<(Built, Ticket), Error> {
        let settings = request.settings();
        let mut built = self.build_in(context, request, Some(target), &settings)?;
        let (repairs, ticket) =
            target.write_with_ticket(&built.asked(request, &settings)?, writer)?;
        built.metadata.repairs.extend(repairs);
        Ok((built, ticket))
    }

    /// The fastest way to JSON, for a request that is used once: writes `target`'s body, or with no
    /// target the JSON form of the [`Built`]. With [`Writer::with_sink`], the output is sent as it
    /// is made. After an error nothing has been written.
    ///
    /// It takes the messages out of `request` rather than copy them, so a step of your own finds
    /// them only in `context.messages`.
    pub fn drain_to(
        &self,
        request: &mut Request,
        target: Option<Target>,
        writer: &mut Writer<'_>,
    ) -> Result<Built, Error> {
        let context = Context::from_messages(std::mem::take(&mut request.messages));
        if let Some(target) = target {
            let (built, ticket) = self.write(context, request, target, writer)?;
            return Ok(Built { ticket: Some(ticket), ..built });
        }
        let built = self.build_in(context, request, None, &request.settings())?;
        writer.value(&built);
        Ok(built)
    }

    /// The ticket of a body whose own was not kept.
    ///
    /// It builds the prompt again, so `request` must be as it was, with `now` set if the date could
    /// have changed in between.
    pub fn ticket(&self, request: &Request, target: Target) -> Result<Ticket, Error> {
        let (context, settings) = (Context::new(&request.messages), request.settings());
        let built = self.build_in(context, request, Some(target), &settings)?;
        Ok(target.ticket(&built.asked(request, &settings)?)?)
    }

    /// Reads `target`'s reply, whole or streamed, with a [`ticket`](Self::ticket) made from `request`.
    pub fn read_reply(
        &self,
        request: &Request,
        target: Target,
        body: &[u8],
    ) -> Result<Reply, Error> {
        Ok(self.ticket(request, target)?.read_reply(body)?)
    }
}

pub(crate) fn run(
    pipeline: &Pipeline<Request>,
    context: Context<'_>,
    request: &Request,
    target: Option<Target>,
    settings: &Settings,
) -> Result<Run, PipelineError> {
    let is_counted = request.budget.is_some() || request.tool_search.is_some();
    let costs = is_counted.then(|| ce_wire::costs_for(target, settings));
    // Rebinding shortens its lifetime, so that it can borrow `costs`.
    let mut context = context;
    context.layout = request.layout.unwrap_or_default();
    context.now = request.now.and_then(ce_core::Date::instant).unwrap_or(context.now);
    context.costs = costs.as_ref().map(|costs| costs as _);
    context.trust_user_text = request.trust_user_text;
    context.metadata.repairs.extend(request.repairs.iter().cloned().chain(request.unread_fields()));
    pipeline.run_in(context, request)
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Engine").field(&self.pipeline).finish()
    }
}
