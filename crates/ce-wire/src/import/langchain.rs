//! LangChain's messages, as `model_dump`, `messages_to_dict` and `dumpd` write them.

use ce_core::json::ReadError;
use ce_core::{Json, Message, Part, Role, Text};
use foldhash::{HashMap, HashSet};

use super::results::Outcome;
use super::{History, Importer, Nearest, Row};
use crate::Target;
use crate::object::{Object, items_of, text_of};
use crate::replay::{TextBlock, Thought};
use crate::reply::{Body, Written};

pub(super) static IMPORTER: Importer = Importer {
    conversation: "messages",
    signs: &[],
    is_row: |row| {
        row.has("lc")
            || kind_of(row, &fields(row)).is_some() && (!row.has("role") || row.kind() == "chat")
    },
    reads_our_rows: false,
    body: |body, history| history.take_system(body, "system"),
    row,
    owns_block: |_| false,
    block: |_, _| {},
    part,
};

const KINDS: [&str; 7] = ["system", "human", "ai", "tool", "chat", "function", "remove"];

/// LangChain's names for providers, and the API whose blocks each one's messages hold.
const ISSUERS: [(&str, Target); 7] = [
    ("anthropic", Target::Anthropic),
    ("openai", Target::OpenAiResponses),
    ("google_genai", Target::Gemini),
    ("google_vertexai", Target::Gemini),
    ("bedrock_converse", Target::Bedrock),
    ("deepseek", Target::DeepSeek),
    ("mistralai", Target::Mistral),
];

fn fields(row: &Object) -> Object {
    let inner = row.get("kwargs").or(row.get("data")).filter(|_| !row.has("content"));
    inner.map_or_else(|| row.clone(), Object::of)
}

/// A type may be a class's name, such as `AIMessageChunk`.
fn kind_of(row: &Object, fields: &Object) -> Option<&'static str> {
    let class = row.list("id").last().map(text_of).unwrap_or_default();
    [fields.kind(), row.kind(), class].iter().find_map(|name| {
        let name = name.trim_end_matches("Chunk").trim_end_matches("Message");
        KINDS.into_iter().find(|kind| kind.eq_ignore_ascii_case(name))
    })
}

fn row(row: &Row, history: &mut History) -> Result<(), ReadError> {
    let fields = fields(row);
    history.id = fields.text("id");
    let role = match kind_of(row, &fields) {
        Some("system") => Role::System,
        Some("human") => Role::User,
        Some("ai") => Role::Assistant,
        Some("tool" | "function") => Role::Tool,
        Some("remove") => return Ok(()),
        _ if fields.has("role") => Role::from_name(&fields.text("role")),
        _ => return Err(ReadError::new("type", format!("expected one of {}", KINDS.join(", ")))),
    };
    match role {
        Role::Assistant => add_turn(&fields, history),
        Role::Tool => {
            let mut outcome = result(fields.get("content"));
            outcome.is_error |= fields.text("status") == "error";
            history.add_outcome(&fields.text("tool_call_id"), &fields.text("name"), outcome);
        }
        role => {
            let content = super::history::content_of(history.parts(fields.get("content")));
            let role = if role == Role::System { role } else { Role::User };
            history.push(Message { name: fields.text("name"), ..Message::new(role, content) });
        }
    }
    Ok(())
}

/// A list may be of blocks, or of a tool's own rows.
fn result(content: Option<&Json>) -> Outcome {
    let part = |json: &Json| {
        // LangChain gives its own text blocks these.
        let bare = Object::of(json).without(&["id", "index", "extras"]);
        let is_text = bare.kind() == "text" && bare.0.len() == 2;
        if is_text { bare.to_json().parse() } else { json.parse::<Part>() }.ok()
    };
    let list = content.filter(|content| content.is_list()).map(items_of);
    let parts = list.and_then(|list| list.iter().map(part).collect::<Option<Vec<_>>>());
    parts.map_or_else(|| Outcome::of_any(content), |parts| Outcome::of_parts(&parts))
}

struct TurnReader<'a> {
    history: &'a mut History,
    issuer: Option<Target>,
    signatures: HashMap<Text, Text>,
    /// The ids of the calls that are listed or have been added. Each may have copies in two places.
    seen: HashSet<Text>,
}

fn add_turn(fields: &Object, history: &mut History) {
    let (extra, about) = (fields.object("additional_kwargs"), fields.object("response_metadata"));
    let named = ISSUERS.iter().find(|(name, _)| about.text("model_provider") == *name);
    let reasoning = extra.text("reasoning_content");
    // The provider `openai` is also any compatible server, through Chat Completions.
    let issuer = named.filter(|(name, _)| *name != "openai" || reasoning.is_empty()).map(|it| it.1);
    let signatures = extra.object("__gemini_function_call_thought_signatures__");
    let signatures = signatures.members().map(|(id, it)| (id.clone(), text_of(it))).collect();
    history.turn(issuer).continue_thought(&reasoning, Text::EMPTY);
    history.set_author(about.text("model_name").or(&about.text("model")));
    let calls = [fields.objects("tool_calls"), fields.objects("invalid_tool_calls")].concat();
    let listed: HashSet<Text> = calls.iter().map(|call| call.text("id")).collect();
    let mut turn = TurnReader { history, issuer, signatures, seen: listed.clone() };
    if let Some(item) = extra.get("reasoning").filter(|it| it.is_object()) {
        turn.add_block(item, &HashSet::default());
    }
    for block in fields.get("content").map(items_of).unwrap_or_default() {
        turn.add_block(&block, &listed);
    }
    turn.history.turn(issuer).continue_text(&extra.text("refusal"), Text::EMPTY);
    for call in &calls {
        turn.add_call(call);
    }
    let has_calls = !calls.is_empty();
    for call in extra.objects("tool_calls") {
        turn.add_unless_seen(&Object([call.only(&["id"]).0, call.object("function").0].concat()));
    }
    if !has_calls && extra.has("function_call") {
        turn.add_call(&extra.object("function_call"));
    }
    if let Some(message) = history.end_turn() {
        message.name = fields.text("name");
    }
}

impl TurnReader<'_> {
    /// A call that is `listed` in `tool_calls` is read from there, where a stream leaves it whole.
    fn add_block(&mut self, json: &Json, listed: &HashSet<Text>) {
        let block = Object::of(json);
        let (kind, extras) = (block.kind(), block.object("extras"));
        let signature = block.text("signature").or(&extras.text("signature")).clone();
        let draft = self.history.turn(self.issuer);
        match kind.as_str() {
            _ if !json.is_object() => draft.continue_text(&text_of(json), Text::EMPTY),
            "text" | "output_text" | "refusal" => {
                let span = TextBlock { phase: block.text("phase"), ..TextBlock::signed(signature) };
                draft.add(Body::Text(span), block.text("text").or(&block.text("refusal")));
            }
            "non_standard" if block.has("value") => {
                block.get("value").into_iter().for_each(|value| self.add_block(value, listed));
            }
            "thinking" | "reasoning" | "reasoning_content" | "redacted_thinking" => {
                draft.open(Body::Thought(thought(&block, &signature)));
            }
            "tool_call" | "tool_call_chunk" | "invalid_tool_call" | "tool_use"
            | "function_call" => {
                if !listed.contains(block.text("call_id").or(&block.text("id"))) {
                    self.add_unless_seen(&block);
                }
            }
            _ => match (super::parts::typed(&block, json), self.issuer) {
                (Some(parts), _) => {
                    for part in parts {
                        draft.open(Body::Media(part, None));
                    }
                }
                (None, Some(issuer)) if is_as_issued(&kind, issuer) => {
                    (issuer.importer().block)(&block.without(&["index", "partial_json"]), draft);
                }
                _ => _ = self.history.leave_out(&kind, "only its issuer could read it"),
            },
        }
    }

    fn add_unless_seen(&mut self, call: &Object) {
        let id = call.text("call_id").or(&call.text("id")).clone();
        if id.is_empty() || self.seen.insert(id) {
            self.add_call(call);
        }
    }

    fn add_call(&mut self, call: &Object) {
        let id = call.text("call_id").or(&call.text("id")).clone();
        let arguments = ["args", "input", "arguments"].iter().find_map(|key| call.get(key));
        let by_id = self.signatures.get(&id).and_then(Text::non_empty).cloned();
        let signature = by_id.unwrap_or_else(|| call.object("extras").text("signature"));
        let written = Written { signature, ..Written::new(id, call.text("name")) };
        let arguments = arguments.map(text_of).unwrap_or_default();
        self.history.turn(self.issuer).add(Body::Call(written), &arguments);
    }
}

/// LangChain keeps a block as it came where the API's blocks have a type, and it has none for it.
fn is_as_issued(kind: &str, issuer: Target) -> bool {
    let is_standard = kind.starts_with("server_tool_") && kind != "server_tool_use";
    !is_standard && (issuer.importer().owns_block)(kind)
}

fn thought(block: &Object, signature: &Text) -> Thought {
    if block.kind() == "redacted_thinking" {
        return Thought::redacted(block.text("data"));
    }
    let (inner, extras) = (block.object("reasoning_content"), block.object("extras"));
    let text = block.text("thinking").or(&block.text("reasoning")).or(&inner.text("text")).clone();
    let sealed = block.text("encrypted_content").or(&extras.text("encrypted_content")).clone();
    let mut thought = Thought::new(&text, signature.or(&sealed).or(&inner.text("signature")));
    if block.text("id").starts_with("rs_") {
        thought.id = block.text("id");
        thought.summary = block.objects("summary").iter().map(|part| part.text("text")).collect();
        thought.summary.extend(Some(std::mem::take(&mut thought.text)).filter(|it| !it.is_empty()));
    }
    thought
}

fn part(block: &Object) -> Option<Nearest> {
    let kind = block.kind();
    let filename = ["extras", "metadata"].iter().fold(block.text("filename"), |name, key| {
        name.or(&block.object(key).text("filename")).clone()
    });
    if kind == "non_standard" {
        let value = block.get("value")?;
        return super::parts::typed(&Object::of(value), value).map(Nearest::whole);
    }
    if kind == "text-plain" && block.has("text") || block.text("source_type") == "text" {
        let texts = ["title", "context", "text"].map(|key| block.text(key));
        return Some(Nearest::whole(Nearest::texts(texts)));
    }
    if !matches!(kind.as_str(), "image" | "audio" | "video" | "file" | "text-plain" | "media") {
        return None;
    }
    if let Some(id) = block.get("file_id").filter(|_| kind == "file") {
        let file = ce_core::FilePart { file_id: text_of(id), filename, file_data: Text::EMPTY };
        return Some(Nearest::whole([Part::File(file)]));
    }
    // A tool's own row may have a `url` too, but then has more.
    let known = [
        "type",
        "url",
        "base64",
        "data",
        "mime_type",
        "source_type",
        "id",
        "index",
        "extras",
        "metadata",
        "filename",
        "cache_control",
    ];
    let source = ["url", "base64", "data"].iter().find_map(|key| block.get(key))?.as_text()?;
    let label = block.text("mime_type").or(&kind).clone();
    block
        .without(&known)
        .is_empty()
        .then(|| Nearest::whole([Nearest::media(&label, &source, &filename)]))
}
