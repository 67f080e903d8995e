//! A reply of Messages. A whole block is one that starts and stops at once.

use std::collections::BTreeMap;

use ce_core::{Json, Text, json};

use crate::ReplyError;
use crate::object::{Object, json_of};
use crate::replay::{Opaque, TextBlock, Thought};
use crate::reply::{Body, Draft, Ending, Fold, Usage, Written};

const ENDINGS: &[(&str, Ending)] = &[
    ("end_turn", Ending::Stop),
    ("stop_sequence", Ending::Stop),
    ("tool_use", Ending::Calls),
    ("max_tokens", Ending::Length),
    ("model_context_window_exceeded", Ending::Length),
    ("refusal", Ending::Refusal),
    ("pause_turn", Ending::Paused),
    ("compaction", Ending::Paused),
    ("schema_enforcement_failed", Ending::Malformed),
    // The reply may stop anywhere, so it is no more whole than a malformed one.
    ("server_timeout", Ending::Malformed),
];

const COUNTS: [&str; 6] = [
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "cache_creation",
    "output_tokens",
    "output_tokens_details",
];

pub(super) fn reader() -> Box<dyn Fold> {
    Box::<AnthropicFold>::default()
}

#[derive(Default)]
struct AnthropicFold {
    /// The blocks that have not stopped, by `index`.
    open: BTreeMap<u64, Open>,
    usage: Object,
    container: Text,
}

struct Open {
    at: usize,
    block: Object,
    /// What deltas set in the block. It is kept apart so that none of them searches a wide one.
    later: Object,
}

impl Fold for AnthropicFold {
    fn take(&mut self, event: &Object, draft: &mut Draft) -> Result<bool, ReplyError> {
        let index = || event.count("index").unwrap_or(0);
        match event.kind().as_str() {
            "content_block_delta" => {
                let delta = event.object("delta");
                self.open
                    .entry(index())
                    .or_insert_with(|| Open::unannounced(&delta, draft))
                    .take(&delta, draft);
            }
            "content_block_start" => {
                let open = Open::start(event.object("content_block"), draft);
                if let Some(earlier) = self.open.insert(index(), open) {
                    earlier.stop(draft);
                }
            }
            "content_block_stop" => match self.open.remove(&index()) {
                Some(open) if event.is_true("incomplete") => draft.drop_unfinished(open.at),
                Some(open) => open.stop(draft),
                None => {}
            },
            "message_start" => self.start_message(&event.object("message"), draft)?,
            "message_delta" => {
                self.take_ending(&event.object("delta"), draft);
                self.take_totals(event, draft);
            }
            "message_stop" => draft.is_whole = true,
            "ping" => {}
            "message" | "" if event.has("content") => {
                self.start_message(event, draft)?;
                draft.is_whole = true;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn end(&mut self, draft: &mut Draft, _: bool) {
        for open in std::mem::take(&mut self.open).into_values() {
            if draft.is_whole {
                open.stop(draft);
            } else if matches!(draft.body(open.at), Some(Body::Nothing)) {
                draft.drop_unfinished(open.at);
            }
        }
        let [uncached, read, written, _, output, _] = COUNTS.map(|key| self.usage.count(key));
        draft.usage = Usage {
            input_tokens: Usage::sum([uncached, read, written]),
            cached_tokens: read.unwrap_or(0),
            cache_write_tokens: written.unwrap_or(0),
            output_tokens: output.unwrap_or(0),
            reasoning_tokens: self
                .usage
                .object("output_tokens_details")
                .count("thinking_tokens")
                .unwrap_or(0),
            cost: None,
        };
        let by_lifetime = self.usage.object("cache_creation");
        draft.cached_for_an_hour = by_lifetime.count("ephemeral_1h_input_tokens").unwrap_or(0);
        // Code that waits for a call goes on only in its container.
        if !self.container.is_empty() && (draft.ending == Ending::Paused || draft.has_calls()) {
            draft.replay.resume =
                Object::of_one("container", json_of(&self.container)).non_empty_json();
        }
    }
}

impl AnthropicFold {
    fn start_message(&mut self, message: &Object, draft: &mut Draft) -> Result<(), ReplyError> {
        draft.begin()?;
        draft.identify(message, "id", "model");
        for block in message.list("content") {
            match block.as_text() {
                Some(text) => draft.continue_text(&text, Text::EMPTY),
                None => add_block(&Object::of(&block), draft),
            }
        }
        self.take_ending(message, draft);
        self.take_totals(message, draft);
        Ok(())
    }

    fn take_ending(&mut self, said: &Object, draft: &mut Draft) {
        if let Some(reason) = said.text("stop_reason").non_empty() {
            draft.stop(reason, &said.object("stop_details").text("explanation"), ENDINGS);
        }
        draft.keep(said, &["container", "incomplete_content"]);
        self.container = said.object("container").text("id").or(&self.container).clone();
    }

    /// Each count replaces the one before.
    fn take_totals(&mut self, said: &Object, draft: &mut Draft) {
        for (key, count) in said.object("usage").only(&COUNTS).0 {
            self.usage.set(&key, count);
        }
        if !said.object("context_management").list("applied_edits").is_empty() {
            draft.keep(said, &["context_management"]);
        }
    }
}

pub(super) fn add_block(block: &Object, draft: &mut Draft) {
    Open::start(block.clone(), draft).stop(draft);
}

impl Open {
    fn start(block: Object, draft: &mut Draft) -> Self {
        let (body, text) = match block.kind().as_str() {
            "text" | "" => {
                let span = TextBlock { citations: block.list("citations"), ..TextBlock::default() };
                (Body::Text(span), block.text("text"))
            }
            "thinking" => {
                let thought = Thought::new(&Text::EMPTY, &block.text("signature"));
                (Body::Thought(thought), block.text("thinking"))
            }
            "redacted_thinking" => {
                (Body::Thought(Thought::redacted(block.text("data"))), Text::EMPTY)
            }
            "tool_use" => {
                let mut call = Written::new(block.text("id"), block.text("name"));
                let is_direct = block.object("caller").kind() == "direct";
                let others: &[&str] =
                    if is_direct { &["toolset_name"] } else { &["caller", "toolset_name"] };
                (call.called.other_members, call.set) =
                    (block.only(others).non_empty_json(), block.text("toolset_name"));
                (Body::Call(call), Text::EMPTY)
            }
            _ => (Body::Nothing, Text::EMPTY),
        };
        Self { at: draft.add(body, &text), block, later: Object::default() }
    }

    /// For a delta whose block had no start. Only text and thinking can do without one.
    fn unannounced(delta: &Object, draft: &mut Draft) -> Self {
        let body = match delta.kind().as_str() {
            "text_delta" | "citations_delta" => Body::Text(TextBlock::default()),
            "thinking_delta" | "signature_delta" => Body::Thought(Thought::default()),
            _ => Body::Nothing,
        };
        Self { at: draft.open(body), block: Object::default(), later: Object::default() }
    }

    fn take(&mut self, delta: &Object, draft: &mut Draft) {
        match (delta.kind().as_str(), draft.body(self.at)) {
            ("text_delta", _) => draft.append(self.at, &delta.text("text")),
            ("thinking_delta", _) => draft.append(self.at, &delta.text("thinking")),
            ("input_json_delta", _) => draft.append(self.at, &delta.text("partial_json")),
            ("signature_delta", Some(Body::Thought(thought))) => {
                thought.signature = delta.text("signature");
            }
            ("citations_delta", Some(Body::Text(span))) => {
                span.citations.extend(delta.get("citation").cloned());
            }
            ("compaction_delta" | "signature_delta", _) => {
                for (key, value) in delta.only(&["content", "encrypted_content", "signature"]).0 {
                    self.later.set(&key, value);
                }
            }
            _ => {}
        }
    }

    fn stop(mut self, draft: &mut Draft) {
        for (key, value) in self.later.0 {
            self.block.set(&key, value);
        }
        let streamed = Text::new(draft.text(self.at));
        match draft.body(self.at) {
            Some(Body::Call(_)) if streamed.is_empty() => {
                draft.append(self.at, &self.block.text("input"));
            }
            Some(Body::Nothing) if !self.block.has("type") => draft.drop_unfinished(self.at),
            Some(Body::Nothing) => {
                match json::from_str::<Json>(streamed.as_str()) {
                    Ok(input) => self.block.set("input", input),
                    Err(_) if streamed.is_empty() => {}
                    Err(_) => return draft.drop_unfinished(self.at),
                }
                if self.block.kind() == "fallback" {
                    draft.model = self.block.object("to").text("model").or(&draft.model).clone();
                }
                draft.replace(self.at, Body::Opaque(opaque(&self.block)));
            }
            _ => {}
        }
    }
}

fn opaque(block: &Object) -> Opaque {
    let mut sent = block.without(&["cache_control"]);
    // The Python SDK's name for it.
    if let Some((key, _)) = sent.0.iter_mut().find(|(key, _)| key == "from_") {
        *key = "from".into();
    }
    let asks = if block.kind().ends_with("_tool_use") { block.text("id") } else { Text::EMPTY };
    Opaque { asks, answers: block.text("tool_use_id"), ..Opaque::new(sent.to_json()) }
}
