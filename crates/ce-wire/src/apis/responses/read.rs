//! A reply of Responses. Deltas are only shown: each finished item replaces all that came before it.

use std::collections::{BTreeMap, VecDeque};

use ce_core::{RepairKind, Text};
use foldhash::{HashMap, HashSet};

use super::items::{is_refusal, opaque, put};
use crate::ReplyError;
use crate::apis::openai::{self, escaped};
use crate::object::{Object, json_of};
use crate::replay::{Span, Thought};
use crate::reply::{Body, Draft, Ending, Fold, failure};

const ENDINGS: &[(&str, Ending)] = &[
    ("completed", Ending::Stop),
    ("max_output_tokens", Ending::Length),
    ("content_filter", Ending::Refusal),
    ("queued", Ending::Waits),
    ("in_progress", Ending::Waits),
];

pub(super) fn reader() -> Box<dyn Fold> {
    Box::<Reader>::default()
}

#[derive(Default)]
struct Reader {
    /// By `output_index`, since some servers change an item's id between events.
    items: BTreeMap<u64, Streamed>,
}

struct Streamed {
    at: usize,
    item: Object,
    /// The item's, read once, since every delta may look for it.
    id: Text,
    is_done: bool,
    /// Which of the reasoning's parts the last delta was of.
    part: Option<(bool, u64)>,
}

impl Streamed {
    fn new(at: usize, item: Object, is_done: bool) -> Self {
        Self { at, id: item.text("id"), item, is_done, part: None }
    }
}

impl Fold for Reader {
    fn take(&mut self, event: &Object, draft: &mut Draft) -> Result<bool, ReplyError> {
        let kind = event.kind();
        let Some(name) = kind.strip_prefix("response.") else {
            if kind == "error" {
                return Err(failure::of(event));
            }
            let is_reply = event.get("output").is_some_and(|it| it.as_str().starts_with('['));
            if is_reply || event.text("status") == "failed" {
                draft.begin()?;
                self.take_response(event, "", draft)?;
            }
            return Ok(is_reply);
        };
        match name {
            "created" => {
                draft.begin().map(|()| draft.identify(&event.object("response"), "id", "model"))?;
            }
            "completed" | "incomplete" | "failed" | "done" if !draft.is_whole => {
                self.take_response(&event.object("response"), name, draft)?;
            }
            _ if draft.is_whole => {}
            "output_item.added" | "output_item.done" => {
                self.take_item(event, name == "output_item.done", draft);
            }
            _ => self.take_delta(name, event, draft),
        }
        Ok(true)
    }

    fn end(&mut self, draft: &mut Draft, _: bool) {
        if !draft.is_whole {
            self.keep_streamed(draft);
        }
        // Nothing but calls and their reasoning may come between a call and its output.
        let mut is_after_call = false;
        draft.sort_by_rank(|_, body| {
            is_after_call |= matches!(body, Body::Call(_));
            u8::from(is_after_call && !matches!(body, Body::Text(_)))
        });
    }
}

impl Reader {
    /// llama.cpp numbers no item, but sends one after another.
    fn index(&self, event: &Object, item_id: &Text, is_new: bool) -> u64 {
        let is_it = |streamed: &Streamed| !item_id.is_empty() && streamed.id == *item_id;
        let last =
            || self.items.keys().next_back().map_or(0, |last| last.saturating_add(is_new.into()));
        let recent = || self.items.iter().rev().take(64).find(|(_, it)| is_it(it)).map(|it| *it.0);
        event.count("output_index").or_else(recent).unwrap_or_else(last)
    }

    fn take_item(&mut self, event: &Object, is_done: bool, draft: &mut Draft) {
        let item = event.object("item");
        let index = self.index(event, &item.text("id"), !is_done);
        let known = self.items.get(&index).filter(|known| known.item.kind() == item.kind());
        let at = known.map_or_else(|| draft.open_apart(Body::Nothing), |known| known.at);
        put(&item, at, is_done, draft);
        self.items.insert(index, Streamed::new(at, item, is_done));
    }

    fn take_delta(&mut self, name: &str, event: &Object, draft: &mut Draft) {
        let index = self.index(event, &event.text("item_id"), false);
        if name == "output_text.delta" && !self.items.contains_key(&index) {
            let at = draft.open_apart(Body::Text(Span::default()));
            let item = Object(vec![("type".into(), json_of("message"))]);
            self.items.insert(index, Streamed::new(at, item, false));
        }
        let Some(streamed) = self.items.get_mut(&index).filter(|it| !it.is_done) else { return };
        let text = event.text("delta");
        match name {
            "output_text.delta" | "refusal.delta" | "function_call_arguments.delta" => {
                draft.append(streamed.at, &text);
            }
            "custom_tool_call_input.delta" => draft.append(streamed.at, &escaped(&text)),
            "reasoning_summary_text.delta" | "reasoning_text.delta" if !text.is_empty() => {
                let part =
                    (name == "reasoning_text.delta", event.count("summary_index").unwrap_or(0));
                if streamed.part.replace(part).is_some_and(|before| before != part) {
                    draft.append(streamed.at, &"\n\n".into());
                }
                draft.append(streamed.at, &text);
            }
            _ => {}
        }
    }

    /// Takes the whole reply. `name` is that of the event that brought it, if one did.
    fn take_response(
        &mut self,
        response: &Object,
        name: &str,
        draft: &mut Draft,
    ) -> Result<(), ReplyError> {
        failure::check(response)?;
        let status = response.text("status").or(&Text::new(name)).clone();
        if status == "failed" {
            return Err(ReplyError::Provider("the response failed".to_owned()));
        }
        draft.identify(response, "id", "model");
        draft.keep(response, &["citations"]);
        draft.usage = openai::usage(&response.object("usage"), "input", "output");
        draft.stop(
            response.object("incomplete_details").text("reason").or(&status),
            &Text::EMPTY,
            ENDINGS,
        );
        draft.is_whole = true;

        let output = response.objects("output");
        if !output.is_empty() {
            self.replace_items(output, draft);
        }
        self.judge_items(&status, draft);
        self.keep_streamed(draft);
        Ok(())
    }

    /// The final list may have items that were never streamed, so each takes the place of the next
    /// streamed one of its type and call.
    fn replace_items(&mut self, output: Vec<Object>, draft: &mut Draft) {
        let key = |item: &Object| (item.kind(), item.text("call_id"));
        let mut streamed: HashMap<_, VecDeque<Streamed>> = HashMap::default();
        for item in std::mem::take(&mut self.items).into_values() {
            streamed.entry(key(&item.item)).or_default().push_back(item);
        }
        for (mut item, index) in output.into_iter().zip(0..) {
            let known = streamed.get_mut(&key(&item)).and_then(VecDeque::pop_front);
            let at = known.as_ref().map_or_else(|| draft.open_apart(Body::Nothing), |it| it.at);
            // The two copies differ, and the SDK recommends the one that was streamed.
            let is_same = |known: &Streamed| known.is_done && known.id == item.text("id");
            let done = known.filter(is_same).map(|known| known.item.only(&["encrypted_content"]));
            for (key, value) in done.filter(|_| item.kind() == "reasoning").unwrap_or_default().0 {
                item.set(&key, value);
            }
            put(&item, at, true, draft);
            self.items.insert(index, Streamed::new(at, item, true));
        }
    }

    /// What only the whole reply tells of its items.
    fn judge_items(&self, status: &str, draft: &mut Draft) {
        let outputs = self.items.values().filter(|it| it.item.kind().ends_with("_call_output"));
        let answered: HashSet<Text> = outputs.map(|it| it.item.text("call_id")).collect();
        for Streamed { at, item, is_done, .. } in self.items.values() {
            let (has_arguments, ending) = (!draft.text(*at).is_empty(), draft.ending);
            match draft.body(*at) {
                Some(body @ Body::Call(_)) if answered.contains(&item.text("call_id")) => {
                    *body = Body::Opaque(opaque(item));
                }
                Some(Body::Call(call)) => {
                    let is_doubtful = !is_done || item.text("status") == "in_progress";
                    call.is_cut = item.text("status") == "incomplete"
                        || is_doubtful && !(status == "completed" && has_arguments)
                        || !matches!(status, "completed" | "incomplete" | "");
                }
                Some(Body::Opaque(it)) if !it.asks.is_empty() && !answered.contains(&it.asks) => {
                    (draft.ending, draft.detail) = (Ending::Waits, item.kind());
                }
                Some(Body::Text(_)) if is_refusal(item) && ending == Ending::Stop => {
                    draft.ending = Ending::Refusal;
                }
                _ => {}
            }
        }
        if draft.ending == Ending::Waits && status == "completed" && draft.has_calls() {
            draft.report(
                RepairKind::ReplyWaits,
                format!("the reply also waits for `{}`", draft.detail),
            );
            draft.ending = Ending::Stop;
        }
    }

    fn keep_streamed(&mut self, draft: &mut Draft) {
        for streamed in self.items.values().filter(|it| !it.is_done) {
            match draft.body(streamed.at) {
                Some(Body::Opaque(_) | Body::Media(..)) => draft.drop_unfinished(streamed.at),
                // Its encrypted content may be partial.
                Some(Body::Thought(thought)) => *thought = Thought::default(),
                _ => {}
            }
        }
        draft.reorder(std::mem::take(&mut self.items).into_values().map(|it| it.at));
    }
}
