//! The budget step, and the choice of its counter.

use std::sync::Arc;

use ce_core::{CountTokens, FnProcessor, Processor, Text};
#[cfg(feature = "tiktoken")]
use ce_tokens::Encoding;
use ce_tokens::{Counter, DEFAULT_DRIFT, Memo, scale_up};

use crate::{Error, Request};

pub(crate) const STEP: &str = "BudgetProcessor";

pub(crate) fn step(counters: Arc<Counters>) -> impl Processor<Request> {
    FnProcessor::new(STEP, move |context, request: &Request| {
        let Some((budget, costs)) = request.budget.as_ref().zip(context.costs) else {
            context.idle();
            return Ok(());
        };
        let reserve = request.settings().reserve_output.unwrap_or_default();
        let counter = counters.choose(request)?;
        let fitted = ce_processors::fit_budget(context, budget, reserve, &counter, costs);
        Ok(fitted.map_err(Error::OverBudget)?)
    })
}

/// An engine's counters, each with its memory of counts.
pub(crate) struct Counters {
    always: Option<Memo<Box<dyn Counter>>>,
    #[cfg(feature = "tiktoken")]
    encodings: [Memo<Encoding>; 2],
}

#[cfg_attr(not(feature = "tiktoken"), expect(clippy::derivable_impls))]
impl Default for Counters {
    fn default() -> Self {
        Self {
            always: None,
            #[cfg(feature = "tiktoken")]
            encodings: [Memo::new(Encoding::O200kBase), Memo::new(Encoding::Cl100kBase)],
        }
    }
}

impl Counters {
    pub(crate) fn always(counter: impl Counter + 'static) -> Self {
        let mut counters = Self::default();
        counters.always.replace(Memo::new(Box::new(counter)));
        counters
    }

    pub(crate) fn choose(&self, request: &Request) -> Result<Chosen<'_>, Error> {
        match &self.always {
            Some(counter) => Ok(Chosen { counter, is_exact: true }),
            None => self.by_model(request),
        }
    }

    #[cfg(feature = "tiktoken")]
    fn by_model(&self, request: &Request) -> Result<Chosen<'_>, Error> {
        let own = match request.budget.as_ref().and_then(|budget| budget.tokenizer.non_empty()) {
            Some(name) => Some(
                name.parse()
                    .map_err(|error| Error::Tokenizer(format!("budget.tokenizer: {error}")))?,
            ),
            None => Encoding::for_model(&request.model),
        };
        let counter = &self.encodings[usize::from(own == Some(Encoding::Cl100kBase))];
        Ok(Chosen { counter, is_exact: own.is_some() })
    }

    #[cfg(not(feature = "tiktoken"))]
    #[expect(clippy::unused_self)]
    fn by_model(&self, _: &Request) -> Result<Chosen<'_>, Error> {
        Err(Error::Tokenizer(
            "counting needs the `tiktoken` feature or `Engine::with_counter`".to_owned(),
        ))
    }
}

/// The counter for one request. One that only stands in for the model's own adds a margin.
pub(crate) struct Chosen<'a> {
    counter: &'a dyn CountTokens,
    is_exact: bool,
}

impl Chosen<'_> {
    fn with_margin(&self, tokens: usize) -> usize {
        if self.is_exact { tokens } else { scale_up(tokens, DEFAULT_DRIFT) }
    }
}

impl CountTokens for Chosen<'_> {
    fn count_joined(&self, texts: &mut dyn Iterator<Item = &Text>) -> usize {
        self.with_margin(self.counter.count_joined(texts))
    }

    fn count_text(&self, text: &Text) -> usize {
        self.with_margin(self.counter.count_text(text))
    }

    fn count_derived(&self, label: &str, inputs: &[&str], make: &dyn Fn() -> String) -> usize {
        self.with_margin(self.counter.count_derived(label, inputs, make))
    }
}
