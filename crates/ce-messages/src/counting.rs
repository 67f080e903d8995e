//! Choosing the counter for a request.

use ce_core::{CountTokens, Text};
use ce_models::Model;
use ce_tokens::{Counter, Memo, scale_up};
#[cfg(feature = "tiktoken")]
use {
    ce_models::Family,
    ce_tokens::{Encoding, StandIn},
};

use crate::Error;

/// An engine's counters, each with its memory of counts.
#[derive(Default)]
pub(crate) struct Counters {
    always: Option<Memo<Box<dyn Counter>>>,
    #[cfg(feature = "tiktoken")]
    built_in: BuiltIn,
}

#[cfg(feature = "tiktoken")]
struct BuiltIn {
    encodings: Vec<Memo<Encoding>>,
    /// Claude's, a large vocabulary's and a small one's.
    stand_ins: [Memo<StandIn>; 3],
}

#[cfg(feature = "tiktoken")]
impl Default for BuiltIn {
    fn default() -> Self {
        Self {
            encodings: Encoding::ALL.iter().copied().map(Memo::new).collect(),
            stand_ins: [StandIn::Claude, StandIn::Large, StandIn::Small].map(Memo::new),
        }
    }
}

impl Counters {
    pub(crate) fn always(counter: impl Counter + 'static) -> Self {
        let mut counters = Self::default();
        counters.always.replace(Memo::new(Box::new(counter)));
        counters
    }

    /// `named` is the encoding that the budget names, if any.
    pub(crate) fn choose(&self, named: &Text, model: &Model) -> Result<Chosen<'_>, Error> {
        match &self.always {
            Some(counter) => Ok(Chosen { counter, margin: None }),
            None => self.by_model(named, model),
        }
    }

    #[cfg(feature = "tiktoken")]
    fn by_model(&self, named: &Text, model: &Model) -> Result<Chosen<'_>, Error> {
        let named = named.non_empty().map(|name| name.parse::<Encoding>()).transpose();
        let named =
            named.map_err(|error| Error::Tokenizer(format!("budget.tokenizer: {error}")))?;
        let own = named.or_else(|| Encoding::of(model.tokenizer?));
        let BuiltIn { encodings, stand_ins: [claude, large, small] } = &self.built_in;
        if let Some(counter) = encodings.iter().find(|it| Some(*it.counter()) == own) {
            return Ok(Chosen { counter, margin: None });
        }
        let counter = match model.family {
            Some(Family::Anthropic) => claude,
            Some(Family::Google | Family::Gemma | Family::Qwen | Family::XAi) => large,
            _ => small,
        };
        Ok(Chosen { counter, margin: Some(model.counting.margin) })
    }

    #[cfg(not(feature = "tiktoken"))]
    #[expect(clippy::unused_self)]
    fn by_model(&self, _: &Text, _: &Model) -> Result<Chosen<'_>, Error> {
        Err(Error::Tokenizer(
            "counting needs the `tiktoken` feature or `Engine::with_counter`".to_owned(),
        ))
    }
}

/// The counter for one request.
pub(crate) struct Chosen<'a> {
    counter: &'a dyn CountTokens,
    /// Set if it only stands in for the model's own.
    margin: Option<f64>,
}

impl Chosen<'_> {
    fn with_margin(&self, tokens: usize) -> usize {
        // `modelInfo` can give any number, and sums of counts must not overflow.
        self.margin.map_or(tokens, |margin| scale_up(tokens, margin.clamp(0.1, 10.0)))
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

    /// What `count` gives has the margin already.
    fn remembered(&self, key: u64, count: &dyn Fn() -> usize) -> usize {
        self.counter.remembered(key ^ self.margin.map_or(0, f64::to_bits), count)
    }
}
