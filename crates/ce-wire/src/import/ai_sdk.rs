//! The Vercel AI SDK's `UIMessage` and `ModelMessage`, from version 4 on.

use ce_core::json::ReadError;
use ce_core::{Json, Part, Role, Text};

use super::results::Outcome;
use super::{History, Importer, Nearest, Row};
use crate::Target;
use crate::object::{Object, json_of, text_of};
use crate::replay::{TextBlock, Thought};
use crate::reply::{Body, Written};

pub(super) static IMPORTER: Importer = Importer {
    conversation: "messages",
    signs: &[],
    is_row,
    reads_our_rows: false,
    body: |body, history| {
        for key in ["system", "instructions"] {
            history.take_system(body, key);
        }
    },
    row,
    owns_block: |_| false,
    block: |_, _| {},
    part,
};

/// The SDK's names for providers, and the API that each speaks.
const ISSUERS: [(&str, Target); 8] = [
    ("anthropic", Target::Anthropic),
    ("openai", Target::OpenAiResponses),
    ("azure", Target::OpenAiResponses),
    ("google", Target::Gemini),
    ("vertex", Target::Gemini),
    ("googleVertex", Target::Gemini),
    ("bedrock", Target::Bedrock),
    ("amazonBedrock", Target::Bedrock),
];

fn is_row(row: &Object) -> bool {
    let is_sign = |part: &Object| {
        matches!(
            &*part.kind(),
            "tool-call" | "tool-result" | "tool-approval-response" | "reasoning"
        ) || part.has("mediaType")
            || part.kind() == "image" && part.has("image")
    };
    row.has("role")
        && (row.has("toolInvocations")
            || row.has("experimental_attachments")
            || row.objects("parts").iter().any(|part| part.has("type"))
            || !row.has("type") && row.objects("content").iter().any(is_sign))
}

/// A result that waits for its step to end.
struct Answer {
    id: Text,
    name: Text,
    outcome: Outcome,
}

#[expect(clippy::unnecessary_wraps, reason = "the importer asks for this signature")]
fn row(row: &Row, history: &mut History) -> Result<(), ReadError> {
    history.id = row.text("id");
    let parts = parts_of(row);
    match row.role() {
        Role::Assistant => {
            for step in
                parts.split_inclusive(|it| matches!(&*it.kind(), "step-start" | "steering-message"))
            {
                add_step(step, history);
            }
        }
        Role::Tool => {
            for part in &parts {
                match part.kind().as_str() {
                    "tool-result" => {
                        let Answer { id, name, outcome } =
                            answer(part, part.text("toolName"), history);
                        history.add_outcome(&id, &name, outcome);
                    }
                    kind => history.skip(kind),
                }
            }
        }
        role => say(role, &parts, history),
    }
    Ok(())
}

/// A row's parts, whichever version's fields they are in.
fn parts_of(row: &Object) -> Vec<Object> {
    let typed = |kind: &str, key: &str, value: Json| {
        Object(vec![("type".into(), json_of(kind)), (key.into(), value)])
    };
    let mut parts = row.objects("parts");
    if parts.is_empty() {
        parts.extend(row.get("reasoning").map(|text| typed("reasoning", "text", text.clone())));
        let as_part = |json: Json| {
            if json.is_object() { Object::of(&json) } else { typed("text", "text", json) }
        };
        parts.extend(row.list("content").into_iter().map(as_part));
    }
    if parts.iter().all(|part| part.kind() != "tool-invocation") {
        let invocations = row.list("toolInvocations").into_iter();
        parts.extend(invocations.map(|it| typed("tool-invocation", "toolInvocation", it)));
    }
    for file in row.objects("experimental_attachments") {
        let mut part = typed("file", "mediaType", json_of(&file.text("contentType")));
        part.0.extend(file.0);
        parts.push(part);
    }
    parts
}

fn say(role: Role, given: &[Object], history: &mut History) {
    let mut parts = Vec::new();
    for block in given {
        match (block.kind(), part(block)) {
            (_, Some(nearest)) => parts.extend(nearest.parts),
            (kind, None) if is_for_display(&kind) => history.skip(&kind),
            _ => parts.extend(history.parts(Some(&block.to_json()))),
        }
    }
    history.say(role, parts);
}

fn is_for_display(kind: &str) -> bool {
    ["data-", "source", "tool-approval-"].iter().any(|start| kind.starts_with(start))
}

/// What a part says under the name of the provider that issued it.
fn issued(part: &Object) -> Option<(Target, Object)> {
    ["providerOptions", "providerMetadata", "callProviderMetadata"].iter().find_map(|key| {
        let by_provider = part.object(key);
        ISSUERS.iter().find_map(|(name, target)| {
            let said = by_provider.object(name).without(&["cacheControl", "cachePoint"]);
            Some((*target, said)).filter(|(_, said)| !said.is_empty())
        })
    })
}

fn add_step(step: &[Object], history: &mut History) {
    let issuer = step.iter().find_map(issued).map(|(target, _)| target);
    let (mut answers, mut steering) = (Vec::new(), Vec::new());
    for block in step {
        let said = issued(block).map(|(_, said)| said).unwrap_or_default();
        let (kind, signature) = (block.kind(), said.text("thoughtSignature"));
        match kind.as_str() {
            "step-start" => {}
            "steering-message" => steering = block.objects("parts"),
            "text" => {
                let span = TextBlock { phase: said.text("phase"), ..TextBlock::signed(signature) };
                let draft = history.turn(issuer);
                let at = draft.open_apart(Body::Text(span));
                draft.append(at, &block.text("text"));
            }
            "reasoning" | "redacted-reasoning" => add_thought(block, &said, issuer, history),
            kind if is_for_display(kind) && !block.has("state") => history.skip(kind),
            _ if block.is_true("providerExecuted") => {
                _ = history.leave_out(&kind, "the provider ran it");
            }
            "tool-result" => answers.push(answer(block, block.text("toolName"), history)),
            kind if kind.starts_with("tool-") || kind == "dynamic-tool" => {
                let call = block.get("toolInvocation").map_or_else(|| block.clone(), Object::of);
                answers.extend(add_call(&call, signature, issuer, history));
            }
            _ => match part(block) {
                Some(nearest) => {
                    for part in nearest.parts {
                        history.turn(issuer).open(Body::Media(part, None));
                    }
                }
                None => _ = history.leave_out(&kind, "its type is not known"),
            },
        }
    }
    history.end_turn();
    for Answer { id, name, outcome } in answers {
        history.add_outcome(&id, &name, outcome);
    }
    say(Role::User, &steering, history);
}

fn add_thought(part: &Object, said: &Object, issuer: Option<Target>, history: &mut History) {
    let text = part.text("text").or(&part.text("reasoning")).clone();
    let redacted = said.text("redactedData").or(&part.text("data")).clone();
    let keys = ["signature", "thoughtSignature", "reasoningEncryptedContent"];
    let signature = keys.iter().find_map(|key| said.get(key)).or(part.get("signature"));
    let signature = signature.map(text_of).unwrap_or_default();
    let (draft, id) = (history.turn(issuer), said.text("itemId"));
    // Each of an item's summaries is a part of its own.
    if let Some(Body::Thought(last)) = draft.last_body()
        && !id.is_empty()
        && last.id == id
    {
        last.summary.extend(text.non_empty().cloned());
        last.signature = signature.or(&last.signature).clone();
        return;
    }
    draft.open(Body::Thought(match id.non_empty() {
        _ if !redacted.is_empty() => Thought::redacted(redacted),
        Some(_) => Thought {
            id,
            summary: text.non_empty().into_iter().cloned().collect(),
            signature,
            ..Thought::default()
        },
        None => Thought::new(&text, &signature),
    }));
}

/// Gives the call's result, if the part has that too.
fn add_call(
    part: &Object,
    signature: Text,
    issuer: Option<Target>,
    history: &mut History,
) -> Option<Answer> {
    let (kind, state) = (part.kind(), part.text("state"));
    if matches!(state.as_str(), "input-streaming" | "partial-call") {
        history.leave_out(&kind, "its input is not whole");
        return None;
    }
    let name = part
        .text("toolName")
        .or(&kind.slice(kind.strip_prefix("tool-").unwrap_or_default()))
        .clone();
    let arguments = ["input", "args", "rawInput"].iter().find_map(|key| part.get(key));
    let call = Written { signature, ..Written::new(part.text("toolCallId"), name.clone()) };
    history.turn(issuer).add(Body::Call(call), &arguments.map(text_of).unwrap_or_default());
    let outcome = match state.as_str() {
        "output-available" | "result" => {
            let output = part.get("output").or(part.get("result"));
            Outcome::of_any(output)
        }
        "output-error" => failure(part.text("errorText")),
        "output-denied" => denial(&part.object("approval")),
        _ => return None,
    };
    Some(Answer { id: part.text("toolCallId"), name, outcome })
}

fn failure(text: Text) -> Outcome {
    Outcome { parts: Some(vec![Nearest::text(text)]), is_error: true, withheld: 0 }
}

fn denial(said: &Object) -> Outcome {
    failure(format!("The user denied this call. {}", said.text("reason")).trim_end().into())
}

fn answer(part: &Object, name: Text, history: &History) -> Answer {
    let output = part.object("output");
    // A tool's own object may have a `type` and a `value` too.
    let is_wrapper = output.without(&["type", "value", "reason", "providerOptions"]).is_empty();
    let kind = if is_wrapper { output.kind() } else { Text::EMPTY };
    // Null is a value here.
    let value = output.0.iter().find(|(key, _)| key == "value").map(|(_, value)| value);
    let mut outcome = match kind.as_str() {
        "execution-denied" => denial(&output),
        "content" => Outcome { parts: Some(history.parts(value)), ..Outcome::default() },
        "text" | "json" => Outcome::of_any(value),
        "error-text" | "error-json" => Outcome { is_error: true, ..Outcome::of_any(value) },
        _ => Outcome::of_any(part.get("output").or(part.get("result"))),
    };
    outcome.is_error |= part.is_true("isError");
    Answer { id: part.text("toolCallId"), name, outcome }
}

fn part(part: &Object) -> Option<Nearest> {
    let kind = part.kind();
    let label = part.text("mediaType").or(&part.text("mimeType")).clone();
    let is_image = kind.starts_with("image");
    let is_known = match kind.as_str() {
        "image" => part.has("image") || part.has("mediaType"),
        "file" | "media" => !label.is_empty(),
        other => matches!(other, "image-data" | "image-url" | "file-data" | "file-url"),
    };
    let source =
        ["image", "data", "url"].iter().find_map(|key| part.get(key)).filter(|_| is_known)?;
    let (inner, filename) =
        (Object::of(source), part.text("filename").or(&part.text("name")).clone());
    if let Some(text) = inner.get("text") {
        return Some(Nearest::whole(Nearest::texts([filename, text_of(text)])));
    }
    let source = inner.get("data").or(inner.get("url")).unwrap_or(source).as_text()?;
    let media: Part = Nearest::media(
        if is_image && label.is_empty() { "image" } else { &label },
        &source,
        &filename,
    );
    Some(Nearest::whole([media]))
}
