//! The budget step, which makes the final prompt.
//!
//! The engine's tools and the cache layout's notes are part of it, so that they see only what every
//! earlier step let through, a caller's own included.

use std::sync::Arc;

use ce_core::{Context, FnProcessor, Layout, Processor, TargetCosts};
use ce_models::Model;
use ce_processors::engine_tools::{self, Answering, EngineTool};
use ce_processors::{BudgetSetup, TextMemo};
use ce_wire::Settings;

use crate::counting::{Chosen, Counters};
use crate::{Error, Request};

pub(crate) const STEP: &str = "BudgetProcessor";

/// The most bytes that `recall` gives at a time.
const STRETCH: usize = 8_000;

/// What an engine remembers from one build to the next, none of which changes a result.
#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) counters: Counters,
    pub(crate) texts: TextMemo,
}

/// What the step does about a prompt that is over the limit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overflow {
    /// It cuts, and fails if that is not enough.
    Fails,
    /// It cuts what it can.
    IsShown,
    /// Nothing.
    IsLeft,
}

pub(crate) fn step(memory: Arc<Memory>, overflow: Overflow) -> impl Processor<Request> {
    FnProcessor::new(STEP, move |context, request: &Request| {
        let measures =
            context.costs.map(|costs| Measures::new(request, costs, &memory)).transpose()?;
        let limit = measures.as_ref().and_then(|measures| measures.limit);
        offer_tools(context, request, measures.as_ref());
        let largest = request
            .budget
            .as_ref()
            .and_then(|it| it.max_tool_result_tokens)
            .or(limit.map(|it| it / 4));
        // Even dense text has more bytes than tokens, so an answer is not clipped in its turn.
        let stretch =
            largest.map_or(STRETCH, |tokens| tokens.saturating_add(tokens / 2).clamp(200, STRETCH));
        engine_tools::answer_engine_calls(context, &Answering { stretch, memo: &memory.texts });
        ce_processors::apply_summary(context);
        ce_slots::settle(context);

        let budget = request.budget.as_ref().filter(|_| overflow != Overflow::IsLeft);
        let Some((budget, Measures { settings, costs, counter, .. })) = budget.zip(measures) else {
            if context.layout == Layout::Classic && context.engine_tools.own.is_empty() {
                context.idle();
            }
            return Ok(());
        };
        let model = &settings.model_name();
        let setup = BudgetSetup {
            budget,
            limit: limit.ok_or_else(|| Error::NoWindow(model.to_string()))?,
            reserve: settings.reserve_output.unwrap_or_default(),
            compaction: request.compaction,
            model,
            counter: &counter,
            costs,
            memo: &memory.texts,
        };
        match ce_processors::fit_budget(context, &setup) {
            Err(error) if overflow == Overflow::Fails => Err(Error::OverBudget(error).into()),
            _ => Ok(()),
        }
    })
}

/// What a request that has a budget or a search for tools is measured with.
struct Measures<'a> {
    settings: Settings,
    costs: &'a dyn TargetCosts,
    counter: Chosen<'a>,
    /// The most tokens that a prompt may have.
    limit: Option<usize>,
}

impl<'a> Measures<'a> {
    fn new(
        request: &Request,
        costs: &'a dyn TargetCosts,
        memory: &'a Memory,
    ) -> Result<Self, Error> {
        let settings = request.settings();
        let model = settings.model_entry()?;
        let limit = limit(request, &model, settings.reserve_output.unwrap_or_default());
        Ok(Self {
            counter: memory.counters.choose(&request.tokenizer(), &model)?,
            settings,
            costs,
            limit,
        })
    }
}

fn limit(request: &Request, model: &Model, reserve: usize) -> Option<usize> {
    let for_input = model.input_limit.map_or(usize::MAX, |limit| limit as usize);
    match request.budget.as_ref()?.context_window {
        0 => Some((model.context_window? as usize).saturating_sub(reserve).min(for_input)),
        // A window that is larger than the catalogue's is news of another model.
        window if model.context_window.is_some_and(|known| window > known as usize) => {
            Some(window.saturating_sub(reserve))
        }
        window => Some(window.saturating_sub(reserve).min(for_input)),
    }
}

fn offer_tools(context: &mut Context<'_>, request: &Request, measures: Option<&Measures<'_>>) {
    if !request.offers_tools(context.layout) {
        return;
    }
    let skills = &request.skills_config;
    if skills.offer_tool == Some(true)
        && request.is_agent()
        && skills.enabled_skills.iter().any(|it| !it.activated)
    {
        EngineTool::ActivateSkill.offer(context);
    }
    if request.budget.as_ref().is_some_and(|budget| budget.recall == Some(true))
        && !measures.is_some_and(|it| it.settings.first_function_would_clash(&context.tools))
    {
        EngineTool::Recall.offer(context);
    }
    if let Some((search, Measures { settings, costs, counter, .. })) =
        request.tool_search.as_ref().zip(measures)
    {
        // A model cannot be made to call a tool that it was not told of.
        let keep = [&search.keep[..], &settings.chosen_tools()].concat();
        let most_tokens = request.window(settings).map_or(usize::MAX, |window| window / 10);
        engine_tools::hide_tools(context, &keep, most_tokens, counter, *costs);
    }
}
