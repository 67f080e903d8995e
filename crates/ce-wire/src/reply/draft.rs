//! A reply in no target's shape, and the stored message made of it.

use ce_core::{Content, Json, Message, MessageMetadata, Part, Passage, Reasoning, Text, ToolCall};

use super::{FinishReason, Usage};
use crate::Target;
use crate::replay::{Item, Replay, Span, Thought};

#[derive(Default)]
pub(super) struct Draft {
    pub(super) model: Text,
    pub(super) finish_reason: FinishReason,
    pub(super) usage: Usage,
    /// As the model wrote them, the name in `api_name`.
    pub(super) calls: Vec<ToolCall>,
    pub(super) media: Vec<Part>,
    text: String,
    items: Vec<Item>,
}

impl Draft {
    pub(super) fn new(model: Text, finish_reason: FinishReason, usage: Usage) -> Self {
        Self { model, finish_reason, usage, ..Self::default() }
    }

    /// Adds text that runs on from any text just before it.
    pub(super) fn continue_text(&mut self, text: &str, signature: &Text) {
        match self.items.last_mut() {
            Some(Item::Text(span)) if span.signature.is_empty() => {
                self.text.push_str(text);
                span.end = self.text.len();
                span.signature = signature.clone();
            }
            Some(Item::Text(_)) => self.add_span(text, signature, &Text::EMPTY),
            _ => self.start_text(text, signature, &Text::EMPTY),
        }
    }

    /// Adds text as a paragraph of its own.
    pub(super) fn start_text(&mut self, text: &str, signature: &Text, phase: &Text) {
        if !(self.text.is_empty() || text.is_empty()) {
            self.text.push_str("\n\n");
        }
        self.add_span(text, signature, phase);
    }

    fn add_span(&mut self, text: &str, signature: &Text, phase: &Text) {
        if text.is_empty() && signature.is_empty() {
            return;
        }
        let start = self.text.len();
        self.text.push_str(text);
        let (signature, phase) = (signature.clone(), phase.clone());
        self.items.push(Item::Text(Span { start, end: self.text.len(), signature, phase }));
    }

    pub(super) fn add_thought(&mut self, thought: Thought) {
        if thought != Thought::default() {
            self.items.push(Item::Thought(thought));
        }
    }

    /// `arguments` is JSON text, or the value itself.
    pub(super) fn add_call(
        &mut self,
        id: Text,
        name: Text,
        arguments: Option<&Json>,
    ) -> &mut ToolCall {
        let arguments =
            arguments.map(|json| json.parse::<Text>().unwrap_or_else(|_| json.compact().into()));
        self.items.push(Item::Call);
        self.calls.push_mut(ToolCall::new(id, name, arguments.unwrap_or_default()))
    }

    pub(super) fn has_thoughts(&self) -> bool {
        self.thoughts().next().is_some()
    }

    fn thoughts(&self) -> impl Iterator<Item = &Thought> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Thought(thought) = item { Some(thought) } else { None })
    }

    /// All the reasoning as text. A signature is kept beside it only if it signs just that.
    fn reasoning(&self) -> Option<Reasoning> {
        let texts = self
            .thoughts()
            .flat_map(|thought| std::iter::once(&thought.text).chain(&thought.summary));
        let texts: Vec<&str> = texts.map(Text::as_str).filter(|text| !text.is_empty()).collect();
        let mut reasoning = Reasoning::new(texts.join("\n\n"));
        if let [only] = self.thoughts().collect::<Vec<_>>()[..]
            && !only.redacted
        {
            reasoning.signature = only.signature.clone();
        }
        (!reasoning.is_blank()).then_some(reasoning)
    }

    /// Whether the message alone gives the reply back: at most a thought, then text, then calls.
    fn is_plain(&self, target: Target) -> bool {
        let mut rest = self.items.as_slice();
        if let [Item::Thought(thought), after @ ..] = rest
            && !thought.redacted
            && thought.id.is_empty()
            && (target != Target::Gemini || thought.signature.is_empty())
        {
            rest = after;
        }
        if let [Item::Text(span), after @ ..] = rest
            && span.signature.is_empty()
            && span.phase.is_empty()
        {
            rest = after;
        }
        rest.iter().all(|item| *item == Item::Call)
    }

    pub(super) fn into_message(
        mut self,
        target: Target,
        prefix: Text,
        calls: Vec<ToolCall>,
    ) -> Message {
        let reasoning = self.reasoning().map(Box::new);
        if target == Target::OpenAiResponses {
            // Nothing but calls and their reasoning may come between a call and its output.
            let first_call = self.items.iter().position(|item| *item == Item::Call);
            let late = &mut self.items[first_call.unwrap_or(0)..];
            late.sort_by_key(|item| first_call.is_some() && !matches!(item, Item::Text(_)));
        }
        let items = if self.is_plain(target) { Vec::new() } else { self.items };
        let replay = Replay::new(target, prefix, items).to_json();
        let mut content = Content::from(Passage::from(Text::from(self.text)));
        if !self.media.is_empty() {
            content = content.into_parts().into_iter().chain(self.media).collect::<Vec<_>>().into();
        }
        Message {
            model: self.model,
            calls,
            reasoning,
            metadata: Some(Box::new(MessageMetadata { replay, ..MessageMetadata::default() })),
            ..Message::assistant(content)
        }
    }
}
