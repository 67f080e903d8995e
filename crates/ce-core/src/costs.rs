//! How the budget learns what a target sends.

use crate::{Content, Message, Passage, Text, Tool};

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

    /// The tokens of a message's text parts.
    fn count_content(&self, content: &Content) -> usize {
        content.passages().map(|passage| self.count_passage(passage)).sum()
    }

    /// The tokens of the text that `make` gives, which must depend only on `label` and `inputs`.
    /// A counter that remembers calls `make` only the first time.
    fn count_derived(&self, label: &str, inputs: &[&str], make: &dyn Fn() -> String) -> usize;

    /// What `count` gives, which must depend only on this counter and on what `key` is a random
    /// hash of. A counter that remembers calls `count` only the first time.
    fn remembered(&self, _key: u64, count: &dyn Fn() -> usize) -> usize {
        count()
    }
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
        counter.count_content(&message.content) + self.message(message, counter)
    }
}
