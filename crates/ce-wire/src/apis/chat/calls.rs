//! Gathering calls from their fragments, which servers number in many ways.

use ce_core::Text;
use foldhash::HashMap;
use serde::de::IgnoredAny;

use crate::apis::openai::{INPUT_END, INPUT_START, escaped};
use crate::object::Object;
use crate::reply::{Body, Draft, Written};

#[derive(Default)]
pub(super) struct Calls {
    all: Vec<Gathering>,
    /// The newest call under each `index`.
    by_index: HashMap<u64, usize>,
    by_id: HashMap<(Option<u64>, Text), usize>,
}

struct Gathering {
    at: usize,
    has_id: bool,
    is_custom: bool,
    /// Where each fragment of the arguments starts.
    starts: Vec<usize>,
}

impl Calls {
    pub(super) fn take(&mut self, fragment: &Object, is_delta: bool, draft: &mut Draft) {
        let is_custom = !fragment.object("custom").is_empty();
        let inner = fragment.object(if is_custom { "custom" } else { "function" });
        let (id, name, index) = (fragment.text("id"), inner.text("name"), fragment.count("index"));
        let text = inner.text(if is_custom { "input" } else { "arguments" });

        let known = is_delta.then(|| self.continued(index, &id, &name, &text, draft)).flatten();
        if known.is_none() && is_delta && id.is_empty() && name.is_empty() && text.is_empty() {
            return;
        }
        let place = known.unwrap_or_else(|| self.start(is_custom, draft));
        self.by_index.extend(index.map(|index| (index, place)));
        let call = &mut self.all[place];
        if let Some(Body::Call(written)) = draft.body(call.at) {
            if !(id.is_empty() || call.has_id) {
                call.has_id = true;
                self.by_id.insert((index, id.clone()), place);
            }
            if !written.is_announced {
                written.called.id = written.called.id.or(&id).clone();
                written.name = name;
            }
            let signature =
                fragment.object("extra_content").object("google").text("thought_signature");
            written.signature = signature.or(&written.signature).clone();
        }
        draft.announce(call.at);
        if !text.is_empty() {
            call.starts.push(draft.text(call.at).len());
            draft.append(call.at, &if call.is_custom { escaped(&text) } else { text });
        }
    }

    /// The call that a fragment belongs to, unless it starts one.
    fn continued(
        &self,
        index: Option<u64>,
        id: &Text,
        name: &Text,
        text: &Text,
        draft: &Draft,
    ) -> Option<usize> {
        let newest = match index {
            Some(index) => self.by_index.get(&index).copied(),
            None => self.all.len().checked_sub(1),
        };
        if !id.is_empty() {
            let known = self.by_id.get(&(index, id.clone())).copied();
            return known.or(newest.filter(|&place| !self.all[place].has_id));
        }
        // Some servers send whole calls with nothing to tell them apart.
        let is_whole = |call: &Gathering| call.starts.len() == 1 && is_json(draft.text(call.at));
        newest.filter(|&place| {
            name.is_empty() || !text.starts_with('{') || !is_whole(&self.all[place])
        })
    }

    fn start(&mut self, is_custom: bool, draft: &mut Draft) -> usize {
        let mut written = Written::default();
        let at = if is_custom {
            written.called.kind = "custom".into();
            draft.add(Body::Call(written), &INPUT_START)
        } else {
            draft.open(Body::Call(written))
        };
        self.all.push(Gathering { at, has_id: false, is_custom, starts: Vec::new() });
        self.all.len() - 1
    }

    pub(super) fn end(&self, draft: &mut Draft) {
        for call in &self.all {
            if call.is_custom {
                draft.append(call.at, &INPUT_END);
            } else if let Some(last) = call.repeated_so_far(draft.text(call.at)) {
                draft.settle(call.at, &last);
            }
        }
    }
}

impl Gathering {
    /// The last fragment, if the server sent all the arguments so far in each.
    fn repeated_so_far(&self, joined: &str) -> Option<Text> {
        let last = joined.get(*self.starts.last()?..)?;
        let is_start =
            |ends: &[usize]| joined.get(ends[0]..ends[1]).is_some_and(|it| last.starts_with(it));
        let repeats = self.starts.len() > 1 && self.starts.windows(2).all(is_start);
        (repeats && !is_json(joined)).then(|| Text::new(last))
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
