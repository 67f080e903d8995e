//! From a prompt to a body and its ticket.

use std::sync::Arc;

use ce_core::json::Writer;
use ce_core::{Prompt, Repair};
use ce_tools::Manifest;

use crate::bound::BoundTo;
use crate::params::Params;
use crate::plan::Plan;
use crate::rules::Rules;
use crate::{Asked, Loss, RenderError, Settings, Target, Ticket};

impl Target {
    /// Appends the request body for a prompt to `out`, as one line of JSON, and gives a list of
    /// whatever had to be removed, renamed or made up. After an error `out` is as it was.
    ///
    /// Each call in the prompt must have an id of its own, and one result among the turns straight
    /// after it, as the default pipeline ensures. Anything else is mended here.
    pub fn render(
        self,
        prompt: &Prompt,
        settings: &Settings,
        out: &mut Vec<u8>,
    ) -> Result<Vec<Repair>, RenderError> {
        self.with_plan(prompt, settings, false, |plan| write(plan, settings, &mut Writer::new(out)))
    }

    /// Like [`render`](Self::render), to a writer, and gives the ticket that reads the reply.
    #[doc(hidden)]
    pub fn write_with_ticket(
        self,
        asked: &Asked<'_>,
        writer: &mut Writer<'_>,
    ) -> Result<(Vec<Repair>, Ticket), RenderError> {
        self.with_plan(asked.prompt, asked.settings, true, |plan| {
            let ticket = Ticket::new(&plan, asked, BoundTo::Known(plan.digest.clone()));
            Ok((write(plan, asked.settings, writer)?, ticket))
        })
    }

    /// Like [`write_with_ticket`](Self::write_with_ticket), where the ticket may keep the prompt.
    /// It then makes the prompt's digest only if the reply has thinking, or if it is saved.
    #[doc(hidden)]
    pub fn write_shared(
        self,
        prompt: &Arc<Prompt>,
        settings: &Arc<Settings>,
        manifests: &[Manifest],
        writer: &mut Writer<'_>,
    ) -> Result<(Vec<Repair>, Ticket), RenderError> {
        self.with_plan(prompt, settings, false, |plan| {
            let bound_to = if plan.rules.model.bound_thinking && plan.digest.is_empty() {
                let (prompt, settings) = (Arc::clone(prompt), Arc::clone(settings));
                // This plan has been made once, so it cannot fail.
                BoundTo::later(move || {
                    self.with_plan(&prompt, &settings, true, |plan| Ok(plan.digest))
                        .unwrap_or_default()
                })
            } else {
                BoundTo::Known(plan.digest.clone())
            };
            let ticket = Ticket::new(&plan, &Asked { prompt, settings, manifests }, bound_to);
            Ok((write(plan, settings, writer)?, ticket))
        })
    }

    /// The ticket for a body that has been written already.
    pub fn ticket(self, asked: &Asked<'_>) -> Result<Ticket, RenderError> {
        self.with_plan(asked.prompt, asked.settings, true, |plan| {
            Ok(Ticket::new(&plan, asked, BoundTo::Known(plan.digest.clone())))
        })
    }

    fn with_plan<T>(
        self,
        prompt: &Prompt,
        settings: &Settings,
        wants_digest: bool,
        then: impl FnOnce(Plan<'_>) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let params = Params::read(settings, self)?;
        let rules = Rules::new(self, &params)?;
        then(Plan::new(&rules, params, prompt, wants_digest)?)
    }
}

fn write(
    plan: Plan<'_>,
    settings: &Settings,
    writer: &mut Writer<'_>,
) -> Result<Vec<Repair>, RenderError> {
    let Rules { target, model_name, profile, .. } = plan.rules;
    let model = Some(model_name).filter(|_| profile.settings.names_model);
    if model.is_some_and(ce_core::Text::is_blank) {
        return Err(RenderError::NoModel(*target));
    }
    if settings.fail_on_loss {
        Loss::check(&plan.repairs)?;
    }
    writer.object(|writer| (target.api().write)(&plan, writer.optional("model", model)));
    Ok(plan.repairs)
}
