//! A reply of `generateContent`. Each chunk of a stream has the shape of a whole one.

use ce_core::{Json, Part, Text};
use serde_json::Value;

use super::partial;
use crate::ReplyError;
use crate::media::inline_part;
use crate::object::{Object, items_of, json_of};
use crate::replay::Opaque;
use crate::reply::{Body, Draft, Ending, Fold, Usage, Written};

const ENDINGS: &[(&str, Ending)] = &[
    ("STOP", Ending::Stop),
    ("MAX_TOKENS", Ending::Length),
    ("CONTINUATION", Ending::Paused),
    ("SAFETY", Ending::Refusal),
    ("RECITATION", Ending::Refusal),
    ("BLOCKLIST", Ending::Refusal),
    ("PROHIBITED_CONTENT", Ending::Refusal),
    ("SPII", Ending::Refusal),
    ("MODEL_ARMOR", Ending::Refusal),
    ("IMAGE_SAFETY", Ending::Refusal),
    ("IMAGE_RECITATION", Ending::Refusal),
    ("IMAGE_PROHIBITED_CONTENT", Ending::Refusal),
    ("MALFORMED_FUNCTION_CALL", Ending::Malformed),
    ("UNEXPECTED_TOOL_CALL", Ending::Malformed),
];

/// What any part may have beside its data.
const NOTES: [&str; 5] =
    ["thought", "thoughtSignature", "mediaResolution", "videoMetadata", "partMetadata"];

pub(super) fn reader() -> Box<dyn Fold> {
    Box::<GeminiFold>::default()
}

#[derive(Default)]
struct GeminiFold {
    /// The place and the arguments of a call that is being streamed.
    call: Option<(usize, Value)>,
}

impl Fold for GeminiFold {
    fn take(&mut self, chunk: &Object, draft: &mut Draft) -> Result<bool, ReplyError> {
        draft.identify(chunk, "responseId", "modelVersion");
        if let Some(usage) = usage(&chunk.object("usageMetadata")) {
            draft.usage = usage;
            draft.used_own_tool =
                chunk.object("usageMetadata").count("toolUsePromptTokenCount") > Some(0);
        }
        let feedback = chunk.object("promptFeedback");
        if let Some(reason) = feedback.text("blockReason").non_empty() {
            draft.stop(reason, &feedback.text("blockReasonMessage"), &[]);
            (draft.ending, draft.is_whole) = (Ending::Refusal, true);
        }
        let candidates = chunk.objects("candidates");
        for (position, candidate) in candidates.iter().enumerate() {
            if candidate.count("index").map_or(position > 0, |index| index > 0) {
                draft.report_other_answers();
            } else {
                self.take_candidate(candidate, draft);
            }
        }
        Ok(!candidates.is_empty() || draft.is_whole || chunk.has("usageMetadata"))
    }

    fn end(&mut self, draft: &mut Draft, _: bool) {
        self.close_call(draft);
    }
}

impl GeminiFold {
    fn take_candidate(&mut self, candidate: &Object, draft: &mut Draft) {
        for part in candidate.object("content").objects("parts") {
            self.take_part(&part, draft);
        }
        draft.keep(candidate, &["groundingMetadata", "citationMetadata", "urlContextMetadata"]);
        let reason = candidate.text("finishReason");
        if !matches!(reason.as_str(), "" | "FINISH_REASON_UNSPECIFIED") {
            draft.stop(&reason, &candidate.text("finishMessage"), ENDINGS);
            draft.is_whole = true;
        }
        if let Some(resume) = candidate.only(&["continuationToken"]).non_empty_json() {
            draft.replay.resume = Some(resume);
        }
    }

    fn take_part(&mut self, part: &Object, draft: &mut Draft) {
        let (signature, is_thought) = (part.text("thoughtSignature"), part.is_true("thought"));
        if let Some(call) = part.get("functionCall") {
            self.take_call(&Object::of(call), &signature, draft);
        } else if part.without(&NOTES).without(&["text"]).is_empty() {
            let add = if is_thought { Draft::continue_thought } else { Draft::continue_text };
            add(draft, &part.text("text"), signature);
        } else if let Some(blob) = part.get("inlineData").map(Object::of).filter(|_| !is_thought) {
            let mut media = inline_part(&blob.text("mimeType"), &blob.text("data"));
            let mut other_members = part.only(&["thoughtSignature"]);
            if let Part::Image { signature: own, .. } = &mut media {
                (*own, other_members) = (signature, Object::default());
            }
            draft.open(Body::Media(media, other_members.non_empty_json()));
        } else {
            draft.open(Body::Opaque(Opaque::new(as_the_api_spells(&part.to_json()))));
        }
    }

    fn take_call(&mut self, call: &Object, signature: &Text, draft: &mut Draft) {
        if call.has("name") || self.call.is_none() && call.has("args") {
            self.close_call(draft);
            let at = draft.open(Body::Call(Written::new(call.text("id"), call.text("name"))));
            draft.append(at, &call.text("args"));
            self.call = Some((at, Value::Null));
        }
        let Some((at, arguments)) = &mut self.call else { return };
        if let Some(Body::Call(written)) = draft.body(*at) {
            written.signature = written.signature.or(signature).clone();
            for partial in call.objects("partialArgs") {
                written.is_cut |= partial::add(arguments, &partial).is_none();
            }
        }
        if !call.is_true("willContinue") {
            self.close_call(draft);
        }
    }

    fn close_call(&mut self, draft: &mut Draft) {
        if let Some((at, arguments)) = self.call.take().filter(|(_, it)| !it.is_null()) {
            draft.settle(at, &arguments.to_string().into());
        }
    }
}

/// Adds a part that is whole.
pub(super) fn add_part(part: &Object, draft: &mut Draft) {
    GeminiFold::default().take_part(part, draft);
}

fn usage(counts: &Object) -> Option<Usage> {
    let keys = [
        "promptTokenCount",
        "toolUsePromptTokenCount",
        "candidatesTokenCount",
        "thoughtsTokenCount",
    ];
    let all @ [prompt, for_tools, answer, thoughts] = keys.map(|key| counts.count(key));
    all.iter().any(Option::is_some).then(|| Usage {
        input_tokens: Usage::sum([prompt, for_tools]),
        cached_tokens: counts.count("cachedContentTokenCount").unwrap_or(0),
        cache_write_tokens: 0,
        output_tokens: Usage::sum([answer, thoughts]),
        reasoning_tokens: thoughts.unwrap_or(0),
        cost: None,
    })
}

/// A value of the Python SDK's, with its keys in camelCase and no nulls. A tool's own data stays.
pub(super) fn as_the_api_spells(value: &Json) -> Json {
    if value.as_str().starts_with('[') {
        return json_of(&items_of(value).iter().map(as_the_api_spells).collect::<Vec<_>>());
    }
    if !value.is_object() {
        return value.clone();
    }
    let member = |(key, value): &(Text, Json)| {
        let mut words = key.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        let key = words.fold(first, |key, word| {
            let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
            key + &initial.to_uppercase() + rest
        });
        let is_data = matches!(key.as_str(), "args" | "response" | "partMetadata" | "headers")
            || key.ends_with("Schema");
        (key.into(), if is_data { value.clone() } else { as_the_api_spells(value) })
    };
    Object(Object::of(value).members().map(member).collect()).to_json()
}
