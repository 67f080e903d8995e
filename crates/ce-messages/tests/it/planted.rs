//! No text is lost between any shape and any target: each has a word of its own, which is looked for.

use ce_messages::Target;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{engine, load, model_of};

/// A conversation in no shape.
struct Talk {
    system: String,
    description: String,
    turns: Vec<Turn>,
    /// Every word but those of thoughts.
    words: Vec<String>,
}

enum Turn {
    User(Vec<String>),
    Step { thought: Option<String>, texts: Vec<String>, calls: Vec<Call> },
}

struct Call {
    id: String,
    input: Value,
    result: String,
}

impl Talk {
    fn new(rng: &mut Rng) -> Self {
        let (mut words, mut turns) = (Vec::new(), Vec::new());
        let mut word = || words.push_mut(format!("wörd{}.", words.len())).clone();
        let (system, description) = (word(), word());
        for turn in 0..rng.usize(1..8) {
            if turn == 0 || rng.bool() {
                turns.push(Turn::User((0..rng.usize(1..3)).map(|_| word()).collect()));
                continue;
            }
            let calls: Vec<_> = (0..rng.usize(..3))
                .map(|at| Call {
                    id: format!("call_{turn}_{at}"),
                    input: json!({"what": [word()]}),
                    result: word(),
                })
                .collect();
            let texts = (0..rng.usize(usize::from(calls.is_empty())..3)).map(|_| word()).collect();
            let thought = rng.bool().then(|| format!("thought{turn}."));
            turns.push(Turn::Step { thought, texts, calls });
        }
        Self { system, description, turns, words }
    }

    fn thoughts(&self) -> impl Iterator<Item = &String> {
        self.turns.iter().filter_map(|turn| match turn {
            Turn::Step { thought, .. } => thought.as_ref(),
            Turn::User(_) => None,
        })
    }
}

/// How a shape spells each thing.
struct Spelling {
    body: fn(&Talk, Vec<Value>) -> Value,
    text: fn(&str) -> Value,
    thought: fn(&str) -> Value,
    call: fn(&Call) -> Value,
    result: fn(&Call) -> Value,
    user: fn(Vec<Value>) -> Value,
    /// The rows of a step, from its thoughts, texts, calls and results.
    step: fn([Vec<Value>; 4]) -> Vec<Value>,
}

impl Spelling {
    fn spell(&self, talk: &Talk) -> Value {
        let texts = |texts: &[String]| texts.iter().map(|text| (self.text)(text)).collect();
        let rows = talk.turns.iter().flat_map(|turn| match turn {
            Turn::User(said) => vec![(self.user)(texts(said))],
            Turn::Step { thought, texts: said, calls } => (self.step)([
                thought.iter().map(|thought| (self.thought)(thought)).collect(),
                texts(said),
                calls.iter().map(self.call).collect(),
                calls.iter().map(self.result).collect(),
            ]),
        });
        (self.body)(talk, rows.collect())
    }
}

fn schema() -> Value {
    json!({"type": "object", "properties": {"what": {"type": "array", "items": {"type": "string"}}}})
}

fn with_system(talk: &Talk, system: Value, rows: Vec<Value>) -> Value {
    let function = json!({"name": "find", "description": talk.description, "parameters": schema()});
    let messages = [vec![system], rows].concat();
    json!({"messages": messages, "tools": [{"type": "function", "function": function}]})
}

/// The assistant's blocks in one row, and the results in another.
fn two_rows(roles: [&str; 2], key: &str, blocks: &[Vec<Value>; 4]) -> Vec<Value> {
    let rows = roles.into_iter().zip([blocks[..3].concat(), blocks[3].clone()]);
    rows.filter(|(_, all)| !all.is_empty())
        .map(|(role, all)| json!({"role": role, key: all}))
        .collect()
}

const CHAT: Spelling = Spelling {
    body: |talk, rows| with_system(talk, json!({"role": "system", "content": talk.system}), rows),
    text: |text| json!({"type": "text", "text": text}),
    thought: |text| json!(text),
    call: |it| json!({"id": it.id, "type": "function", "function": {"name": "find", "arguments": it.input.to_string()}}),
    result: |it| json!({"role": "tool", "tool_call_id": it.id, "content": it.result}),
    user: |content| json!({"role": "user", "content": content}),
    step: |[thoughts, texts, calls, results]| {
        let row = json!({"role": "assistant", "reasoning_content": thoughts.first(), "content": texts, "tool_calls": calls});
        [vec![row], results].concat()
    },
};

const MISTRAL: Spelling = Spelling {
    thought: |text| json!({"type": "thinking", "thinking": [{"type": "text", "text": text}]}),
    step: |[thoughts, texts, calls, results]| {
        let content = [thoughts, texts].concat();
        [vec![json!({"role": "assistant", "content": content, "tool_calls": calls})], results]
            .concat()
    },
    ..CHAT
};

const CHAT_WITH_MCP: Spelling = Spelling {
    result: |it| json!({"role": "tool", "tool_call_id": it.id, "content": {"content": [{"type": "resource", "resource": {"uri": "file:///a", "text": it.result}}]}}),
    ..CHAT
};

const CARDS: Spelling = Spelling {
    call: |it| json!({"id": it.id, "apiName": "find", "arguments": it.input, "result": {"content": {"rows": [it.result]}}}),
    step: |[thoughts, texts, calls, _]| {
        let step = json!({"reasoning": thoughts.first(), "content": texts, "tools": calls});
        vec![json!({"role": "assistantGroup", "children": [step]})]
    },
    ..CHAT
};

const RESPONSES: Spelling = Spelling {
    body: |talk, rows| json!({"instructions": talk.system, "input": rows, "tools": [{"type": "function", "name": "find", "description": talk.description, "parameters": schema()}]}),
    text: |text| json!({"type": "input_text", "text": text}),
    thought: |text| json!({"type": "reasoning", "id": "rs_1", "encrypted_content": "c2ln", "summary": [{"type": "summary_text", "text": text}]}),
    call: |it| json!({"type": "function_call", "call_id": it.id, "name": "find", "arguments": it.input.to_string()}),
    result: |it| json!({"type": "function_call_output", "call_id": it.id, "output": it.result}),
    step: |[thoughts, texts, calls, results]| {
        let said = |it: &Value| json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": it["text"]}]});
        [thoughts, texts.iter().map(said).collect(), calls, results].concat()
    },
    ..CHAT
};

const ANTHROPIC: Spelling = Spelling {
    body: |talk, rows| json!({"system": talk.system, "messages": rows, "tools": [{"name": "find", "description": talk.description, "input_schema": schema()}]}),
    thought: |text| json!({"type": "thinking", "thinking": text, "signature": "c2ln"}),
    call: |it| json!({"type": "tool_use", "id": it.id, "name": "find", "input": it.input}),
    result: |it| json!({"type": "tool_result", "tool_use_id": it.id, "content": [{"type": "text", "text": it.result}]}),
    step: |blocks| two_rows(["assistant", "user"], "content", &blocks),
    ..CHAT
};

const GEMINI: Spelling = Spelling {
    body: |talk, rows| json!({"systemInstruction": {"parts": [{"text": talk.system}]}, "contents": rows, "tools": [{"functionDeclarations": [{"name": "find", "description": talk.description, "parameters": schema()}]}]}),
    text: |text| json!({"text": text}),
    thought: |text| json!({"text": text, "thought": true}),
    call: |it| json!({"functionCall": {"name": "find", "args": it.input}}),
    result: |it| json!({"functionResponse": {"name": "find", "response": {"found": it.result}}}),
    user: |parts| json!({"role": "user", "parts": parts}),
    step: |blocks| two_rows(["model", "user"], "parts", &blocks),
};

const BEDROCK: Spelling = Spelling {
    body: |talk, rows| json!({"system": [{"text": talk.system}], "messages": rows, "toolConfig": {"tools": [{"toolSpec": {"name": "find", "description": talk.description, "inputSchema": {"json": schema()}}}]}}),
    text: GEMINI.text,
    thought: |text| json!({"reasoningContent": {"reasoningText": {"text": text, "signature": "c2ln"}}}),
    call: |it| json!({"toolUse": {"toolUseId": it.id, "name": "find", "input": it.input}}),
    result: |it| json!({"toolResult": {"toolUseId": it.id, "content": [{"json": {"found": it.result}}]}}),
    ..ANTHROPIC
};

const AI_SDK_MODEL: Spelling = Spelling {
    thought: |text| json!({"type": "reasoning", "text": text}),
    call: |it| json!({"type": "tool-call", "toolCallId": it.id, "toolName": "find", "input": it.input}),
    result: |it| json!({"type": "tool-result", "toolCallId": it.id, "toolName": "find", "output": {"type": "json", "value": [it.result]}}),
    step: |blocks| two_rows(["assistant", "tool"], "content", &blocks),
    ..CHAT
};

const AI_SDK_UI: Spelling = Spelling {
    body: |talk, rows| {
        with_system(talk, json!({"role": "system", "parts": [(CHAT.text)(&talk.system)]}), rows)
    },
    call: |it| json!({"type": "tool-find", "toolCallId": it.id, "state": "output-available", "input": it.input, "output": it.result}),
    user: GEMINI.user,
    step: |blocks| vec![json!({"role": "assistant", "parts": blocks[..3].concat()})],
    ..AI_SDK_MODEL
};

const LANGCHAIN: Spelling = Spelling {
    body: |talk, rows| {
        with_system(talk, json!({"type": "system", "data": {"content": talk.system}}), rows)
    },
    thought: |text| json!({"type": "reasoning", "reasoning": text}),
    call: |it| json!({"type": "tool_call", "id": it.id, "name": "find", "args": it.input}),
    result: |it| json!({"type": "tool", "data": {"tool_call_id": it.id, "content": it.result}}),
    user: |content| json!({"type": "human", "data": {"content": content}}),
    step: |[thoughts, texts, calls, results]| {
        let content = [thoughts, texts].concat();
        [vec![json!({"type": "ai", "data": {"content": content, "tool_calls": calls}})], results]
            .concat()
    },
    ..CHAT
};

#[test]
fn every_word_of_every_shape_reaches_every_target_or_a_repair() {
    let engine = engine();
    let shapes = [
        CHAT,
        MISTRAL,
        CHAT_WITH_MCP,
        CARDS,
        RESPONSES,
        ANTHROPIC,
        GEMINI,
        BEDROCK,
        AI_SDK_MODEL,
        AI_SDK_UI,
        LANGCHAIN,
    ];
    for seed in 0..25 {
        let talk = Talk::new(&mut Rng::with_seed(seed));
        for (shape, target) in shapes.iter().flat_map(|it| Target::ALL.map(|target| (it, target))) {
            let mut request = shape.spell(&talk);
            request["model"] = model_of(target).into();
            let rendered = engine.render(&load(&request), target).unwrap();
            let body = String::from_utf8(rendered.body).unwrap();
            for word in &talk.words {
                assert_eq!(body.matches(word).count(), 1, "{word} to {target}\n{request}\n{body}");
            }
            let repairs = &rendered.metadata.repairs;
            let is_reported = repairs.iter().any(|repair| repair.kind == "reasoning_dropped");
            for thought in talk.thoughts() {
                assert!(is_reported || body.contains(thought), "to {target}\n{request}\n{body}");
            }
        }
    }
}
