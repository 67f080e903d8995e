//! The main rules of each target, checked on a body with none of the renderers' code.

use std::collections::{HashSet, VecDeque};

use ce_messages::Target;
use serde_json::Value;

use crate::support::{count, find_all, items, string};

/// What any target's conversation is made of.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Item<'a> {
    Text(&'a str),
    Call { id: &'a str, name: &'a str },
    Result(&'a str),
    Thought,
    Media,
}

type Turn<'a> = (&'a str, Vec<Item<'a>>);

fn conversation(body: &Value) -> &[Value] {
    ["messages", "input", "contents"].iter().find_map(|key| body.get(key)).map_or(&[], items)
}

fn item(part: &Value) -> Item<'_> {
    let call = |id, name| Item::Call { id: string(id), name: string(name) };
    match string(&part["type"]) {
        "thinking" | "redacted_thinking" | "reasoning" => Item::Thought,
        "function" => call(&part["id"], &part["function"]["name"]),
        "function_call" => call(&part["call_id"], &part["name"]),
        "tool_use" => call(&part["id"], &part["name"]),
        "function_call_output" => Item::Result(string(&part["call_id"])),
        "tool_result" => Item::Result(string(&part["tool_use_id"])),
        _ if let Some(inner) = part.get("functionCall") => call(&inner["id"], &inner["name"]),
        _ if let Some(inner) = part.get("functionResponse") => Item::Result(string(&inner["id"])),
        _ if let Some(inner) = part.get("toolUse") => call(&inner["toolUseId"], &inner["name"]),
        _ if let Some(inner) = part.get("toolResult") => Item::Result(string(&inner["toolUseId"])),
        _ if part.get("reasoningContent").is_some() => Item::Thought,
        _ => part["text"].as_str().map_or(Item::Media, Item::Text),
    }
}

fn turn(message: &Value) -> Turn<'_> {
    match string(&message["role"]) {
        "" if message["type"] == "function_call_output" => ("tool", vec![item(message)]),
        "" => ("assistant", vec![item(message)]),
        "tool" => ("tool", vec![Item::Result(string(&message["tool_call_id"]))]),
        role => {
            let parts =
                ["content", "parts", "tool_calls"].into_iter().flat_map(|key| items(&message[key]));
            let text = message["content"].as_str().filter(|text| !text.is_empty()).map(Item::Text);
            (
                if role == "model" { "assistant" } else { role },
                text.into_iter().chain(parts.map(item)).collect(),
            )
        }
    }
}

fn is_safe(word: &str, longest: usize) -> bool {
    (1..=longest).contains(&word.len())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// The text of the user's turns.
pub(crate) fn user_text(body: &Value) -> String {
    let said =
        conversation(body).iter().map(turn).filter(|turn| turn.0 == "user").flat_map(|turn| turn.1);
    said.filter_map(|item| if let Item::Text(text) = item { Some(text) } else { None }).collect()
}

/// The declaration of each tool.
pub(crate) fn tools(body: &Value) -> Vec<&Value> {
    let listed = body["tools"][0].get("functionDeclarations").unwrap_or(&body["tools"]);
    let specs = find_all(&body["toolConfig"], "toolSpec");
    items(listed).iter().map(|tool| tool.get("function").unwrap_or(tool)).chain(specs).collect()
}

/// Panics if the target would refuse the body.
pub(crate) fn check(target: Target, body: &Value) {
    let turns: Vec<_> = conversation(body).iter().map(turn).collect();
    assert!(!turns.is_empty(), "{target}: no messages");
    check_pairing(target, &turns);
    check_tools(target, body);

    let roles: Vec<_> = turns.iter().map(|turn| turn.0).collect();
    let ends_in_thought = |turn: &Turn<'_>| turn.1.last() == Some(&Item::Thought);
    let mut messages = conversation(body).iter();
    let holds = match target {
        Target::OpenAiChat => true,
        Target::OpenAiResponses => {
            let is_followed = |at: usize| roles.get(at + 1) == Some(&"assistant");
            turns.iter().enumerate().all(|(at, turn)| !ends_in_thought(turn) || is_followed(at))
        }
        Target::Anthropic => {
            // Neighbours of one role count as one turn.
            let mut ends = turns.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last);
            let is_paused =
                find_all(&body["messages"], "type").contains(&&Value::from("server_tool_use"));
            let user_at_ends =
                roles[0] == "user" && (is_paused || roles[roles.len() - 1] == "user");
            let is_capped =
                body["max_tokens"].is_u64() && find_all(body, "cache_control").len() <= 4;
            user_at_ends && is_capped && !ends.any(ends_in_thought)
        }
        Target::Gemini => {
            let is_signed = |message: &Value| {
                let first_call =
                    items(&message["parts"]).iter().find(|p| p["functionCall"].is_object());
                first_call.is_none_or(|part| part["thoughtSignature"].is_string())
            };
            let current =
                turns.iter().rposition(|t| t.0 == "user" && matches!(t.1[0], Item::Text(_)));
            [roles[0], roles[roles.len() - 1]] == ["user"; 2]
                && messages.skip(current.unwrap_or(0)).all(is_signed)
        }
        Target::DeepSeek => {
            tools(body).is_empty()
                || messages.all(|m| m["role"] != "assistant" || m["reasoning_content"].is_string())
        }
        Target::Mistral => {
            let is_refused =
                |pair: &[&str]| matches!(pair, ["assistant" | "tool", "system"] | ["tool", "user"]);
            !roles.windows(2).any(is_refused) && roles.last() != Some(&"assistant")
        }
        Target::Bedrock => {
            let alternates =
                roles.iter().enumerate().all(|(at, &role)| (role == "user") == (at % 2 == 0));
            let has_tools = find_all(body, "toolUse").is_empty() || !tools(body).is_empty();
            alternates
                && roles.len() % 2 == 1
                && has_tools
                && find_all(body, "cachePoint").len() <= 4
        }
        other => unreachable!("{other} has no rules"),
    };
    assert!(holds, "{target}: a rule of its own is broken in {body}");
}

/// Nothing is blank, ids are safe and unique, and results come straight after their calls.
fn check_pairing(target: Target, turns: &[Turn<'_>]) {
    let (mut open, mut ids, mut answering) = (VecDeque::new(), HashSet::new(), false);
    for (role, turn) in turns {
        assert!(!turn.is_empty(), "{target}: an empty {role} message");
        for &item in turn {
            match item {
                Item::Result(id) => {
                    assert_eq!(open.pop_front(), Some(id), "{target}: a stray result");
                }
                _ if !open.is_empty() && (answering || *role != "assistant") => {
                    panic!("{target}: {open:?} are not answered before {item:?}")
                }
                Item::Call { id, name } => {
                    let suits_mistral = id.len() == 9 && id.chars().all(char::is_alphanumeric);
                    assert!(
                        is_safe(id, 40) && (target != Target::Mistral || suits_mistral),
                        "{target}: id {id}"
                    );
                    assert!(ids.insert(id) && is_safe(name, 64), "{target}: call {id} to {name}");
                    open.push_back(id);
                }
                Item::Text(text) => assert!(!text.trim().is_empty(), "{target}: blank text"),
                Item::Thought | Item::Media => {}
            }
            answering = matches!(item, Item::Result(_));
        }
    }
    assert!(open.is_empty(), "{target}: {open:?} are not answered");
}

fn check_tools(target: Target, body: &Value) {
    let mut names = HashSet::new();
    for tool in tools(body) {
        let name = string(&tool["name"]);
        let schema = ["parameters", "input_schema", "parametersJsonSchema"]
            .iter()
            .find_map(|key| tool.get(key))
            .unwrap_or(&tool["inputSchema"]["json"]);
        let is_plain = schema["type"] == "object"
            && schema["properties"].is_object()
            && schema.get("anyOf").is_none();
        assert!(is_safe(name, 64) && names.insert(name) && is_plain, "{target}: {tool}");
    }
    assert!(
        !names.is_empty() || body.get("tool_choice").is_none(),
        "{target}: a choice of no tools"
    );
}

/// The tokens of all the text in a body, with three for the request and for each message.
pub(crate) fn tokens(body: &Value) -> usize {
    fn inside(value: &Value) -> usize {
        let field = |(key, value): (&String, &Value)| match key.as_str() {
            "type"
            | "role"
            | "cache_control"
            | "cachePoint"
            | "format"
            | "status"
            | "prompt_cache_breakpoint"
            | "detail" => 0,
            "image_url" | "source" | "inlineData" | "fileData" => 1,
            "input" | "args" => count(&value.to_string()),
            _ => inside(value),
        };
        match value {
            Value::Object(object) => object.iter().map(field).sum(),
            _ => count(string(value)) + items(value).iter().map(inside).sum::<usize>(),
        }
    }
    let declaration = |tool: &Value| {
        let mut tool = tool.clone();
        tool.as_object_mut().unwrap().remove("cache_control");
        count(&tool.to_string())
    };
    let tools: usize = tools(body).into_iter().map(declaration).sum();
    let messages: usize = conversation(body).iter().map(|message| 3 + inside(message)).sum();
    3 + tools + messages + inside(&body["system"]) + inside(&body["systemInstruction"])
}
