//! A reply of Chat Completions, in any dialect. A whole message is read as one delta.

use ce_core::{Json, Part, Text};
use indexmap::IndexMap;

use super::calls::Calls;
use super::reasoning::{self, Reasoning};
use crate::ReplyError;
use crate::apis::openai;
use crate::media::join_base64;
use crate::object::{Object, items_of, joined, json_of, text_of};
use crate::replay::{Opaque, TextBlock};
use crate::reply::{Body, Draft, Ending, Fold, failure};

const ENDINGS: &[(&str, Ending)] = &[
    ("stop", Ending::Stop),
    ("tool_calls", Ending::Calls),
    ("function_call", Ending::Calls),
    ("length", Ending::Length),
    ("model_length", Ending::Length),
    ("content_filter", Ending::Refusal),
];

/// A message's lists that are stored, each with whether it goes back.
const LISTS: [(&str, bool); 3] =
    [("annotations", true), ("executed_tools", false), ("thinking_blocks", false)];

pub(super) fn reader() -> Box<dyn Fold> {
    Box::<ChatFold>::default()
}

/// Adds a message that is whole.
pub(super) fn add_message(message: &Object, draft: &mut Draft) {
    let mut reader = ChatFold::default();
    reader.take_message(message, false, draft);
    reader.end(draft, false);
}

#[derive(Default)]
struct ChatFold {
    reasoning: Reasoning,
    calls: Calls,
    /// The place of the text, unless a part of another type has come since.
    text: Option<usize>,
    has_refusal: bool,
    lists: IndexMap<usize, Vec<Json>>,
    /// The members that go back with the message.
    other_members: Object,
    audio: Object,
    audio_data: Vec<Text>,
}

impl Fold for ChatFold {
    fn take(&mut self, event: &Object, draft: &mut Draft) -> Result<bool, ReplyError> {
        if !(event.has("choices") || event.has("usage")) {
            // The stream helpers of OpenAI's and Mistral's SDKs wrap each chunk.
            let inner = event.get("chunk").or_else(|| event.get("data")).map(Object::of);
            return inner.map_or(Ok(false), |inner| self.take(&inner, draft));
        }
        draft.identify(event, "id", "model");
        draft.keep(event, &["citations", "search_results"]);
        let usage =
            event.get("usage").cloned().or_else(|| event.object("x_groq").get("usage").cloned());
        if let Some(counts) = usage.as_ref().map(Object::of).filter(|counts| !counts.is_empty()) {
            draft.usage = openai::usage(&counts, "prompt", "completion");
        }
        let mut is_reply = event.text("object").ends_with("chunk");
        for (position, choice) in event.objects("choices").iter().enumerate() {
            if choice.count("index").map_or(position > 0, |index| index > 0) {
                draft.report_other_answers();
            } else {
                is_reply |= self.take_choice(choice, draft)?;
            }
        }
        Ok(is_reply)
    }

    fn end(&mut self, draft: &mut Draft, saw_done: bool) {
        draft.is_whole |= saw_done;
        self.calls.end(draft);
        if let Some(details) = self.reasoning.end(draft) {
            self.other_members.set(reasoning::DETAILS, details);
        }
        for (&list, items) in &self.lists {
            let (key, goes_back) = LISTS[list];
            draft.used_own_tool |= items.iter().any(|item| item.may_contain("url_citation"));
            if goes_back { &mut self.other_members } else { &mut draft.kept }
                .set(key, json_of(items));
        }
        // Its id expires, so only its transcript can go back.
        if let Some(data) = join_base64(&self.audio_data).non_empty() {
            self.audio.set("data", json_of(data));
            draft.kept.set("audio", self.audio.to_json());
        }
        draft.replay.other_members = self.other_members.non_empty_json();
        if self.has_refusal && draft.ending == Ending::Stop {
            draft.ending = Ending::Refusal;
        }
        draft.sort_by_rank(|at, body| match body {
            _ if Some(at) == self.reasoning.at => 0,
            Body::Call(_) => 2,
            _ => 1,
        });
    }
}

impl ChatFold {
    fn take_choice(&mut self, choice: &Object, draft: &mut Draft) -> Result<bool, ReplyError> {
        failure::check(choice)?;
        let (delta, reason) = (choice.object("delta"), choice.text("finish_reason"));
        if matches!(reason.as_str(), "error" | "insufficient_system_resource") {
            let said =
                Object::of_one("message", json_of(&format!("the reply ended with `{reason}`")));
            return Err(failure::coded(&reason, &said));
        }
        // Perplexity sends both.
        let is_whole = delta.is_empty()
            && choice.has("message")
            && !(draft.has_pieces() && choice.has("delta"));
        if is_whole {
            draft.begin()?;
            self.take_message(&choice.object("message"), false, draft);
        } else {
            self.take_message(&delta, true, draft);
        }
        if !reason.is_empty() {
            // OpenRouter passes on the provider's own word.
            let native = choice.text("native_finish_reason");
            let native = if native == reason { Text::EMPTY } else { native };
            draft.stop(&reason, &native, ENDINGS);
            if native == "MALFORMED_FUNCTION_CALL" {
                draft.ending = Ending::Malformed;
            }
        }
        draft.is_whole |= is_whole || !reason.is_empty();
        Ok(is_whole || choice.has("delta") || !reason.is_empty())
    }

    fn take_message(&mut self, message: &Object, is_delta: bool, draft: &mut Draft) {
        self.reasoning.take(message, is_delta, draft);
        for part in message.get("content").map(items_of).unwrap_or_default() {
            self.take_part(&part, draft);
        }
        let (refusal, audio) = (message.text("refusal"), message.object("audio"));
        self.has_refusal |= !refusal.is_empty();
        self.add_text(refusal.or(&audio.text("transcript")), draft);
        self.audio_data.extend(audio.get("data").map(text_of));
        for (key, value) in audio.only(&["id", "expires_at"]).0 {
            self.audio.set(&key, value);
        }
        for image in message.objects("images") {
            draft.open(Body::Media(Part::image(image.object("image_url").text("url")), None));
        }
        for (list, (key, _)) in LISTS.iter().enumerate() {
            for item in message.list(key) {
                self.lists.entry(list).or_default().push(item);
            }
        }
        if let Some(extra) = message.get("extra_content") {
            self.other_members.set("extra_content", extra.clone());
        }
        let calls = message.objects("tool_calls");
        let older = message.object("function_call");
        if calls.is_empty() && !older.text("name").or(&older.text("arguments")).is_empty() {
            self.calls.take(&Object::of_one("function", older.to_json()), is_delta, draft);
        }
        for call in &calls {
            self.calls.take(call, is_delta, draft);
        }
    }

    fn take_part(&mut self, part: &Json, draft: &mut Draft) {
        if !part.is_object() {
            return self.add_text(&text_of(part), draft);
        }
        let members = Object::of(part);
        if let Some(thinking) = members.get("thinking") {
            let text =
                |it: &Json| if it.is_object() { Object::of(it).text("text") } else { text_of(it) };
            let text = joined(items_of(thinking).iter().map(text).collect());
            draft.continue_thought(&text, members.text("signature"));
            (self.text, draft.replay.field) = (None, reasoning::PART.into());
        } else if members.has("text") || members.has("refusal") {
            self.add_text(members.text("text").or(&members.text("refusal")), draft);
        } else if members.kind() != "text" {
            self.text = None;
            draft.open(Body::Opaque(Opaque::new(members.without(&[]).to_json())));
        }
    }

    fn add_text(&mut self, text: &Text, draft: &mut Draft) {
        if !text.is_empty() {
            let at = *self.text.get_or_insert_with(|| draft.open(Body::Text(TextBlock::default())));
            draft.append(at, text);
        }
    }
}
