//! A reply of Responses. Deltas are only shown: each finished item replaces all that came before it.

use std::collections::{BTreeMap, VecDeque};

use ce_core::{RepairKind, Text};
use foldhash::{HashMap, HashSet};

use super::CUSTOM_CALL;
use super::items::{is_refusal, opaque, put};
use crate::ReplyError;
use crate::apis::openai::{self, escaped};
use crate::object::{Object, json_of};
use crate::replay::{TextBlock, Thought};
use crate::reply::{Body, Draft, Ending, Fold, failure};

const ENDINGS: &[(&str, Ending)] = &[
    ("completed", Ending::Stop),
    ("max_output_tokens", Ending::Length),
    ("content_filter", Ending::Refusal),
    ("queued", Ending::Waits),
    ("in_progress", Ending::Waits),
];

/// How many of the newest items are searched for the one that an event is about.
const RECENT: usize = 64;

pub(super) fn reader() -> Box<dyn Fold> {
    Box::<ResponsesFold>::default()
}

#[derive(Default)]
struct ResponsesFold {
    /// By `output_index`, since some servers change an item's id between events, and then by the
    /// place in the draft, since some give several items one index.
    items: BTreeMap<(u64, usize), Streamed>,
}

struct Streamed {
    at: usize,
    item: Object,
    /// The item's, read once, since every delta may look for them.
    id: Text,
    kind: Text,
    is_done: bool,
    /// Which of the reasoning's parts the last delta was of.
    part: Option<(bool, u64)>,
}

impl Streamed {
    fn new(at: usize, item: Object, is_done: bool) -> Self {
        Self { at, id: item.text("id"), kind: item.kind(), item, is_done, part: None }
    }
}

impl Fold for ResponsesFold {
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

impl ResponsesFold {
    /// llama.cpp numbers no item, but sends one after another.
    fn index(&self, event: &Object, item_id: &Text, is_new: bool) -> u64 {
        let is_it = |streamed: &Streamed| !item_id.is_empty() && streamed.id == *item_id;
        let last =
            || self.items.keys().next_back().map_or(0, |last| last.0.saturating_add(is_new.into()));
        let recent =
            || self.items.iter().rev().take(RECENT).find(|(_, it)| is_it(it)).map(|(key, _)| key.0);
        event.count("output_index").or_else(recent).unwrap_or_else(last)
    }

    /// The newest item of a type under an index.
    fn newest(&mut self, index: u64, kind: &str) -> Option<&mut Streamed> {
        let items = self.items.range_mut((index, 0)..=(index, usize::MAX)).map(|(_, it)| it);
        items.rev().take(RECENT).find(|it| it.kind == kind)
    }

    fn take_item(&mut self, event: &Object, is_done: bool, draft: &mut Draft) {
        let item = event.object("item");
        let index = self.index(event, &item.text("id"), !is_done);
        let is_repeat =
            |known: &Object| ["id", "call_id"].iter().all(|key| known.text(key) == item.text(key));
        let known =
            self.newest(index, &item.kind()).filter(|it| !it.is_done || is_repeat(&it.item));
        let at = known.map_or_else(|| draft.open_apart(Body::Nothing), |known| known.at);
        put(&item, at, is_done, draft);
        self.items.insert((index, at), Streamed::new(at, item, is_done));
    }

    fn take_delta(&mut self, name: &str, event: &Object, draft: &mut Draft) {
        let kind = match name {
            "output_text.delta" | "refusal.delta" => "message",
            "function_call_arguments.delta" => "function_call",
            "custom_tool_call_input.delta" => CUSTOM_CALL,
            "reasoning_summary_text.delta" | "reasoning_text.delta" => "reasoning",
            _ => return,
        };
        let index = self.index(event, &event.text("item_id"), false);
        if kind == "message" && self.newest(index, kind).is_none() {
            let at = draft.open_apart(Body::Text(TextBlock::default()));
            let item = Object::of_one("type", json_of(kind));
            self.items.insert((index, at), Streamed::new(at, item, false));
        }
        let Some(streamed) = self.newest(index, kind).filter(|it| !it.is_done) else { return };
        let text = event.text("delta");
        match kind {
            CUSTOM_CALL => draft.append(streamed.at, &escaped(&text)),
            "reasoning" if !text.is_empty() => {
                let part =
                    (name == "reasoning_text.delta", event.count("summary_index").unwrap_or(0));
                if streamed.part.replace(part).is_some_and(|before| before != part) {
                    draft.append(streamed.at, &"\n\n".into());
                }
                draft.append(streamed.at, &text);
            }
            _ => draft.append(streamed.at, &text),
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
    /// streamed one of its type and call. It may also lack a whole type, whose streamed items stay,
    /// unless they are calls: one that the provider no longer lists must not run.
    fn replace_items(&mut self, output: Vec<Object>, draft: &mut Draft) {
        let key = |item: &Object| (item.kind(), item.text("call_id"));
        let listed: HashSet<Text> = output.iter().map(Object::kind).collect();
        let mut streamed: HashMap<_, VecDeque<Streamed>> = HashMap::default();
        for (it, index) in std::mem::take(&mut self.items).into_values().zip(0..) {
            if it.item.has("call_id") || listed.contains(&it.kind) {
                streamed.entry(key(&it.item)).or_default().push_back(it);
            } else {
                self.items.insert((index, it.at), it);
            }
        }
        let taken: HashSet<u64> = self.items.keys().map(|key| key.0).collect();
        for (mut item, index) in
            output.into_iter().zip((0..u64::MAX).filter(|it| !taken.contains(it)))
        {
            let known = streamed.get_mut(&key(&item)).and_then(VecDeque::pop_front);
            let at = known.as_ref().map_or_else(|| draft.open_apart(Body::Nothing), |it| it.at);
            // The two copies differ, and the SDK recommends the one that was streamed.
            let is_same = |known: &Streamed| known.is_done && known.id == item.text("id");
            let done = known.filter(is_same).map(|known| known.item.only(&["encrypted_content"]));
            for (key, value) in done.filter(|_| item.kind() == "reasoning").unwrap_or_default().0 {
                item.set(&key, value);
            }
            put(&item, at, true, draft);
            self.items.insert((index, at), Streamed::new(at, item, true));
        }
        if streamed.values().flatten().any(|it| it.is_done || !draft.text(it.at).is_empty()) {
            let detail = "a streamed item that the reply's final list lacks is left out";
            draft.report(RepairKind::BlockDropped, detail);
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
