//! The budget step.

use std::sync::Arc;

use ce_core::{FnProcessor, Processor};
use ce_models::Model;
use ce_processors::{Fitting, ShortForms};

use crate::counting::Counters;
use crate::{Error, Request};

pub(crate) const STEP: &str = "BudgetProcessor";

/// What an engine remembers from one build to the next, none of which changes a result.
#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) counters: Counters,
    pub(crate) forms: ShortForms,
}

/// What the step does about a prompt that cannot fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overflow {
    Fails,
    IsShown,
}

pub(crate) fn step(memory: Arc<Memory>, overflow: Overflow) -> impl Processor<Request> {
    FnProcessor::new(STEP, move |context, request: &Request| {
        let Some((budget, costs)) = request.budget.as_ref().zip(context.costs) else {
            context.idle();
            return Ok(());
        };
        let settings = request.settings();
        let (name, model) = (&settings.model_name(), settings.model_entry().map_err(Error::from)?);
        let limit = limit(request, &model, settings.reserve_output.unwrap_or_default());
        let limit = limit.ok_or_else(|| Error::NoWindow(name.to_string()))?;
        let counter = &memory.counters.choose(request, &model)?;
        let fitting = Fitting { budget, limit, model: name, counter, costs, forms: &memory.forms };
        match ce_processors::fit_budget(context, &fitting) {
            Err(error) if overflow == Overflow::Fails => Err(Error::OverBudget(error).into()),
            _ => Ok(()),
        }
    })
}

/// The most tokens that a prompt may have.
fn limit(request: &Request, model: &Model, reserve: usize) -> Option<usize> {
    let for_input = model.input_limit.map_or(usize::MAX, |limit| limit as usize);
    match request.budget.as_ref()?.context_window {
        0 => Some((model.context_window? as usize).saturating_sub(reserve).min(for_input)),
        window => Some(window.saturating_sub(reserve)),
    }
}
