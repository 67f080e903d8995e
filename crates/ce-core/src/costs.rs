//! How the budget learns what a target sends.

use crate::{Message, Passage, Text, Tool};

/// Counts tokens, usually remembering counts by content.
pub trait CountTokens {
    /// The tokens of the texts joined into one string.
    fn count_joined(&self, texts: &mut dyn Iterator<Item = &Text>) -> usize;

    /// The tokens of a text.
    fn count_text(&self, text: &Text) -> usize {
        self.count_joined(&mut std::iter::once(text))
    }

    /// The tokens of a passage.
    fn count_passage(&self, passage: &Passage) -> usize {
        self.count_joined(&mut passage.texts())
    }

    /// The tokens of the text that `make` gives, which must depend only on `label` and `inputs`.
    /// A counter that remembers calls `make` only the first time.
    fn count_derived(&self, label: &str, inputs: &[&str], make: &dyn Fn() -> String) -> usize;
}

/// What a model API adds to the text of a prompt. Every figure is an upper bound that does not
/// depend on neighbouring messages, so that the budget can add and subtract them.
pub trait TargetCosts {
    /// The tokens that any request costs: framing, hidden prompts, and turns added at its ends.
    fn request(&self, has_tools: bool, counter: &dyn CountTokens) -> usize;

    /// The tokens of a tool as it is sent, its schema rewritten.
    fn tool(&self, tool: &Tool, counter: &dyn CountTokens) -> usize;

    /// The tokens of all that is sent for a flat message except its text parts: framing, media or
    /// the notes that stand for them, calls, ids, reasoning, and any bridging turn.
    fn message(&self, message: &Message, counter: &dyn CountTokens) -> usize;

    /// The most tools that a request may declare.
    fn most_tools(&self) -> usize {
        usize::MAX
    }

    /// The tokens of a message with its text.
    fn whole(&self, message: &Message, counter: &dyn CountTokens) -> usize {
        let text = message.content.passages().map(|passage| counter.count_passage(passage));
        text.sum::<usize>() + self.message(message, counter)
    }
}
