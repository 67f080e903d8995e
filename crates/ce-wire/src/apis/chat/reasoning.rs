//! Reasoning in the spellings of compatible servers.

use ce_core::{Json, Text};

use crate::object::{Object, joined, json_of};
use crate::replay::Thought;
use crate::reply::{Body, Draft};

/// The places that reasoning comes in, as `metadata.replay` names them.
pub(super) const CONTENT: &str = "reasoning_content";
pub(super) const PLAIN: &str = "reasoning";
pub(super) const DETAILS: &str = "reasoning_details";
pub(super) const PART: &str = "content";
/// Details that their model would refuse for want of a signature.
pub(super) const UNSIGNED: &str = "unsigned_details";

#[derive(Default)]
pub(super) struct Reasoning {
    /// The place of the thought that the message's fields make.
    pub(super) at: Option<usize>,
    details: Vec<Detail>,
}

struct Detail {
    members: Object,
    text: String,
    /// Its `type`, `index` and `id`, which each piece is compared with.
    names: [Text; 3],
    is_signed: bool,
    /// What later pieces set. It is kept apart so that none of them searches a wide entry.
    later: Object,
}

impl Reasoning {
    pub(super) fn take(&mut self, message: &Object, is_delta: bool, draft: &mut Draft) {
        let details = message.objects(DETAILS);
        let in_field =
            |field| Some((field, message.get(field)?.as_text().filter(|it| !it.is_empty())?));
        let in_details = || joined(details.iter().map(|it| it.text(text_key(it))).collect());
        // OpenRouter sends two copies.
        let (field, text) = in_field(CONTENT)
            .or_else(|| in_field(PLAIN))
            .unwrap_or_else(|| (DETAILS, in_details()));
        if !text.is_empty() {
            let at = *self.at.get_or_insert_with(|| draft.open(Body::Thought(Thought::default())));
            draft.append(at, &text);
            draft.replay.field = field.into();
        }
        for detail in details {
            self.add_detail(detail, is_delta);
        }
    }

    /// A stream sends one entry's text in pieces, and its signature last.
    fn add_detail(&mut self, members: Object, is_delta: bool) {
        let text = members.text(text_key(&members));
        let names = ["type", "index", "id"].map(|key| members.text(key));
        let is_signed = !members.text("signature").is_empty();
        let continues = |last: &&mut Detail| {
            is_delta
                && !members.has("data")
                && (text.is_empty() || !last.is_signed)
                && last
                    .names
                    .iter()
                    .zip(&names)
                    .all(|(a, b)| a == b || a.is_empty() || b.is_empty())
        };
        let Some(last) = self.details.last_mut().filter(continues) else {
            let (text, later) = (text.to_string(), Object::default());
            return self.details.push(Detail { members, text, names, is_signed, later });
        };
        last.text.push_str(&text);
        last.is_signed |= is_signed;
        last.names[2] = names[2].or(&last.names[2]).clone();
        let said = members.only(&["signature", "format", "id"]).0.into_iter();
        for (key, value) in said.filter(|(_, value)| value.as_str() != r#""""#) {
            last.later.set(&key, value);
        }
    }

    /// The `reasoning_details` that go back, in place of the other fields.
    pub(super) fn end(&mut self, draft: &mut Draft) -> Option<Json> {
        if self.details.is_empty() {
            return None;
        }
        let whole = |Detail { mut members, text, later, .. }| {
            for (key, value) in later.0 {
                members.set(&key, value);
            }
            if !text.is_empty() {
                members.set(text_key(&members), json_of(&text));
            }
            members
        };
        let details: Vec<_> = self.details.drain(..).map(whole).filter(is_taken_back).collect();
        draft.replay.field = Text::from_static(if details.is_empty() { UNSIGNED } else { DETAILS });
        (!details.is_empty()).then(|| json_of(&details))
    }
}

fn text_key(detail: &Object) -> &'static str {
    if detail.kind() == "reasoning.summary" { "summary" } else { "text" }
}

/// Claude and Gemini refuse text that they did not sign.
fn is_taken_back(detail: &Object) -> bool {
    let format = detail.text("format");
    let needs_signature = format.starts_with("anthropic") || format.starts_with("google");
    !(detail.kind() == "reasoning.text" && needs_signature && detail.text("signature").is_empty())
}
