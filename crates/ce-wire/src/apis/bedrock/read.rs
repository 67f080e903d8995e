//! A reply of Converse or `ConverseStream`. A whole block is read as a start and one delta.

use std::collections::BTreeMap;

use ce_core::{Json, Text, json};

use super::formats;
use crate::ReplyError;
use crate::media::{inline_part, join_base64};
use crate::object::{Object, joined, json_of, text_of};
use crate::replay::{Opaque, TextBlock, Thought};
use crate::reply::{Body, Draft, Ending, Fold, Usage, Written, failure};

const ENDINGS: &[(&str, Ending)] = &[
    ("end_turn", Ending::Stop),
    ("stop_sequence", Ending::Stop),
    ("tool_use", Ending::Calls),
    ("max_tokens", Ending::Length),
    ("model_context_window_exceeded", Ending::Length),
    ("guardrail_intervened", Ending::Refusal),
    ("content_filtered", Ending::Refusal),
    ("malformed_tool_use", Ending::Malformed),
    ("malformed_model_output", Ending::Malformed),
];

pub(super) fn reader() -> Box<dyn Fold> {
    Box::<BedrockFold>::default()
}

#[derive(Default)]
struct BedrockFold {
    /// The blocks that have not stopped, by `contentBlockIndex`.
    open: BTreeMap<u64, Open>,
}

/// A block so far. Only calls and the provider's own blocks have a start.
struct Open {
    at: usize,
    key: Text,
    start: Object,
    /// Pieces of a signature, or of base64.
    pieces: Vec<Text>,
    /// The content of the provider's own result.
    content: Vec<Json>,
}

impl Fold for BedrockFold {
    fn take(&mut self, event: &Object, draft: &mut Draft) -> Result<bool, ReplyError> {
        if event.get("output").is_some_and(Json::is_object) {
            draft.begin()?;
            for block in event.object("output").object("message").objects("content") {
                add_block(&block, draft);
            }
            take_stop(event, draft);
            take_metadata(event, draft);
            return Ok(true);
        }
        let Some((name, payload)) = event.members().next() else { return Ok(false) };
        let payload = Object::of(payload);
        let index = payload.count("contentBlockIndex").unwrap_or(0);
        match name.as_str() {
            "contentBlockDelta" => self.take_delta(index, &payload.object("delta"), draft),
            "contentBlockStart" => {
                self.stop(index, draft);
                if let Some((key, start)) = payload.object("start").members().next() {
                    self.open.insert(index, Open::start(key, Object::of(start), draft));
                }
            }
            "contentBlockStop" => self.stop(index, draft),
            "messageStart" => draft.begin()?,
            "messageStop" => take_stop(&payload, draft),
            "metadata" => take_metadata(&payload, draft),
            _ if name.ends_with("Exception") => return Err(failure::coded(name, &payload)),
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
    }
}

impl BedrockFold {
    fn stop(&mut self, index: u64, draft: &mut Draft) {
        if let Some(open) = self.open.remove(&index) {
            open.stop(draft);
        }
    }

    fn take_delta(&mut self, index: u64, delta: &Object, draft: &mut Draft) {
        for (key, value) in delta.members() {
            let key = if key == "citation" { &"text".into() } else { key };
            // Some models give reasoning and text one index.
            if self.open.get(&index).is_some_and(|open| open.key != *key) {
                self.stop(index, draft);
            }
            let start = || Open::start(key, Object::default(), draft);
            self.open.entry(index).or_insert_with(start).take(value, draft);
        }
    }
}

impl Open {
    fn start(key: &Text, start: Object, draft: &mut Draft) -> Self {
        let body = match key.as_str() {
            "text" => Body::Text(TextBlock::default()),
            "reasoningContent" => Body::Thought(Thought::default()),
            "toolUse" if start.kind() != "server_tool_use" => {
                Body::Call(Written::new(start.text("toolUseId"), start.text("name")))
            }
            _ => Body::Nothing,
        };
        let (pieces, content) = (Vec::new(), Vec::new());
        Self { at: draft.open(body), key: key.clone(), start, pieces, content }
    }

    fn take(&mut self, value: &Json, draft: &mut Draft) {
        let delta = Object::of(value);
        match (self.key.as_str(), draft.body(self.at)) {
            (_, Some(Body::Text(span))) if value.is_object() => span.citations.push(value.clone()),
            (_, Some(Body::Text(_))) => draft.append(self.at, &text_of(value)),
            (_, Some(Body::Thought(thought))) => {
                thought.redacted |= delta.has("redactedContent");
                self.pieces
                    .extend(delta.get("redactedContent").or(delta.get("signature")).map(text_of));
                draft.append(self.at, &delta.text("text"));
            }
            ("toolUse", _) => draft.append(self.at, &delta.text("input")),
            ("toolResult", _) => self.content.extend(crate::object::items_of(value)),
            _ => self.pieces.extend(delta.object("source").get("bytes").map(text_of)),
        }
    }

    fn stop(mut self, draft: &mut Draft) {
        let input =
            Some(draft.text(self.at)).filter(|it| !it.is_empty()).unwrap_or("{}").to_owned();
        match draft.body(self.at) {
            Some(Body::Thought(it)) if it.redacted => it.signature = join_base64(&self.pieces),
            Some(Body::Thought(it)) => it.signature = joined(self.pieces),
            Some(Body::Nothing) => {
                let gathered = match self.key.as_str() {
                    "toolUse" => json::from_str(input).ok().map(|input| ("input", input)),
                    "toolResult" => Some(("content", json_of(&self.content))),
                    _ if self.pieces.is_empty() => None,
                    _ => {
                        let bytes = json_of(&join_base64(&self.pieces));
                        Some(("source", Object::of_one("bytes", bytes).to_json()))
                    }
                };
                let Some((key, value)) = gathered else { return draft.drop_unfinished(self.at) };
                self.start.set(key, value);
                draft.replace(self.at, other_block(&self.key, &self.start));
            }
            _ => {}
        }
    }
}

pub(super) fn add_block(block: &Object, draft: &mut Draft) {
    let Some((key, value)) = block.members().next() else { return };
    let inner = Object::of(value);
    let (body, text) = match key.as_str() {
        "text" => (Body::Text(TextBlock::default()), text_of(value)),
        "citationsContent" => {
            let text = joined(inner.objects("content").iter().map(|it| it.text("text")).collect());
            (
                Body::Text(TextBlock {
                    citations: inner.list("citations"),
                    ..TextBlock::default()
                }),
                text,
            )
        }
        "reasoningContent" if inner.has("redactedContent") => {
            (Body::Thought(Thought::redacted(inner.text("redactedContent"))), Text::EMPTY)
        }
        "reasoningContent" => {
            let said = inner.object("reasoningText");
            (Body::Thought(Thought::new(&Text::EMPTY, &said.text("signature"))), said.text("text"))
        }
        "toolUse" if inner.kind() != "server_tool_use" => (
            Body::Call(Written::new(inner.text("toolUseId"), inner.text("name"))),
            inner.text("input"),
        ),
        "cachePoint" => return,
        _ => (other_block(key, &inner), Text::EMPTY),
    };
    draft.add(body, &text);
}

/// Media, or a block that only Bedrock reads.
fn other_block(key: &Text, inner: &Object) -> Body {
    let bytes = inner.object("source").text("bytes");
    if !bytes.is_empty() && formats::KINDS.iter().any(|(_, known, _)| key == known) {
        return Body::Media(
            inline_part(&formats::mime_of(key, &inner.text("format")), &bytes),
            None,
        );
    }
    let mut opaque = Opaque::new(Object(vec![(key.clone(), inner.to_json())]).to_json());
    let half = if key == "toolUse" { &mut opaque.asks } else { &mut opaque.answers };
    *half = inner.text("toolUseId");
    Body::Opaque(opaque)
}

fn take_stop(said: &Object, draft: &mut Draft) {
    draft.stop(&said.text("stopReason"), &Text::EMPTY, ENDINGS);
    draft.is_whole = true;
}

fn take_metadata(said: &Object, draft: &mut Draft) {
    draft.keep(said, &["trace"]);
    let counts = said.object("usage");
    let keys = ["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"];
    let input @ [_, read, written] = keys.map(|key| counts.count(key));
    draft.usage = Usage {
        input_tokens: Usage::sum(input),
        cached_tokens: read.unwrap_or(0),
        cache_write_tokens: written.unwrap_or(0),
        output_tokens: counts.count("outputTokens").unwrap_or(0),
        ..Usage::default()
    };
    let long = counts.objects("cacheDetails").into_iter().filter(|it| it.text("ttl") == "1h");
    draft.cached_for_an_hour = Usage::sum(long.map(|it| it.count("inputTokens")));
}
