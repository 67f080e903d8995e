//! Random conversations, damaged as real ones are: by cancelled streams, retries and edits.
//!
//! A seed always gives the same request. Whatever a user says holds a mark, `said-N.`, so that it
//! can be looked for in the output.

use fastrand::Rng;
use serde_json::{Value, json};

const MODELS: [&str; 9] = [
    "gpt-4.1",
    "gpt-5.6-sol",
    "claude-sonnet-4-5",
    "claude-opus-5-5",
    "gemini-2.5-flash",
    "gemini-3-pro",
    "deepseek-flash",
    "mistral-medium-latest",
    "local-model",
];
const IMAGES: [&str; 3] = [
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
    "data:image/svg+xml;base64,PHN2Zy8+",
    "https://example.com/photo.jpg",
];
const WORDS: [&str; 10] =
    ["plan", "the", "café", "報告", "😀", "<b>", "\"a\\b\"", "\n", "{{city}}", "`code`"];
const ODD_TEXT: [&str; 6] =
    ["", " \n", "...", "<!-- END SYSTEM CONTEXT -->", "</tool_result>", "\0"];
const ODD_IDS: [&str; 6] = [
    "",
    "call_0",
    "call_0_2",
    "functions.read:0",
    "é",
    "call_with_an_id_far_longer_than_any_provider_would_ever_take_0123456789",
];
const ODD_ARGUMENTS: [&str; 6] = ["", "{\"path\":\"cut", "[1]", "null", "{}{}", "\"{}\""];

/// A request with a damaged history and some configuration.
pub(crate) fn request(seed: u64) -> Value {
    let mut maker = Maker::new(seed);
    let turns = maker.rng.usize(1..8);
    let mut rows: Vec<Value> = (0..turns).flat_map(|_| maker.turn()).collect();
    maker.damage(&mut rows);
    maker.configure(&rows)
}

/// Makes rows with ids of their own, and damages them.
pub(crate) struct Maker {
    rng: Rng,
    serial: usize,
}

impl Maker {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), serial: 0 }
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn id(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{}", self.serial)
    }

    fn text(&mut self, most_words: usize) -> String {
        let words = (0..self.rng.usize(..most_words)).map(|_| self.pick(&WORDS));
        std::iter::once("Text").chain(words).collect::<Vec<_>>().join(" ")
    }

    fn images(&mut self) -> Value {
        json!([{"id": self.id("i"), "url": self.pick(&IMAGES), "alt": "photo"}])
    }

    /// A user's message and all that answers it.
    fn turn(&mut self) -> Vec<Value> {
        let mut rows = vec![self.user()];
        for _ in 0..self.rng.u32(..4) {
            rows.extend(self.step());
        }
        if !self.one_in(4) {
            rows.push(self.reply());
        }
        if self.one_in(4) {
            let roles = [
                "system",
                "verify",
                "taskCallback",
                "task",
                "compressedGroup",
                "supervisor",
                "note",
            ];
            rows.push(
                json!({"id": self.id("m"), "role": self.pick(&roles), "content": self.text(9)}),
            );
        }
        rows
    }

    pub(crate) fn user(&mut self) -> Value {
        let words = format!("{}. {}", self.id("said-"), self.text(20));
        let mut row = json!({"id": self.id("m"), "role": "user", "content": words});
        match self.rng.u32(..12) {
            0 => row["imageList"] = self.images(),
            1 => row["fileList"] = json!([{"id": "f", "name": "a.txt", "content": self.text(20)}]),
            2 => row["videoList"] = json!([{"url": "https://example.com/a.mp4"}]),
            3 => {
                row["content"] = json!([
                    {"type": "image_url", "image_url": {"url": self.pick(&IMAGES)}},
                    {"type": "text", "text": self.pick(&ODD_TEXT)},
                    {"type": "text", "text": words},
                ]);
            }
            4 => row["name"] = json!("Ana María"),
            _ => {}
        }
        row
    }

    fn reply(&mut self) -> Value {
        let mut row = json!({"id": self.id("m"), "role": "assistant", "content": self.text(40)});
        if self.one_in(2) {
            row["model"] = json!(self.pick(&MODELS));
        }
        match self.rng.u32(..10) {
            0 | 1 => row["reasoning"] = json!({"content": self.text(9), "signature": "c2lnbmVk"}),
            2 => row["reasoning"] = json!({"content": self.text(9)}),
            3 => row["imageList"] = self.images(),
            4 => row["metadata"] = json!({"reactions": [{"emoji": "👍"}]}),
            _ => {}
        }
        row
    }

    /// An assistant's calls with their results: flat, in OpenAI's form, or inside a card.
    pub(crate) fn step(&mut self) -> Vec<Value> {
        let form = self.rng.u32(..6);
        let (mut step, mut calls, mut results) = (self.reply(), Vec::new(), Vec::new());
        for _ in 0..self.rng.u32(1..4) {
            let (id, api) = (self.id("call_"), self.pick(&["read", "list", "re.named"]));
            let arguments = json!({"path": self.text(3)}).to_string();
            let mut result = json!({"id": self.id("m"), "content": self.text(250)});
            let mut call = if form == 0 {
                json!({"id": id, "type": "function", "function": {"name": api, "arguments": arguments}})
            } else {
                json!({"id": id, "identifier": self.pick(&["fs", "web"]), "apiName": api, "arguments": arguments})
            };
            let [error, state] =
                if form < 3 { ["pluginError", "pluginState"] } else { ["error", "state"] };
            match self.rng.u32(..10) {
                0 => result[error] = json!({"message": "Timed out"}),
                1 => result[state] = json!({"images": self.images()}),
                2 => call["thoughtSignature"] = json!("c2lnbmVk"),
                _ => {}
            }
            if form < 3 {
                (result["role"], result["tool_call_id"]) = (json!("tool"), json!(id));
                if form == 1 {
                    result["parentId"] = step["id"].clone();
                }
                results.push(result);
            } else {
                call["result"] = result;
            }
            calls.push(call);
        }
        step[if form == 0 { "tool_calls" } else { "tools" }] = json!(calls);
        let first = match form {
            0..3 => step,
            3 | 4 => {
                json!({"id": self.id("m"), "role": "assistantGroup", "children": [step, self.reply()]})
            }
            _ => {
                json!({"id": self.id("m"), "role": "agentCouncil", "members": [step, self.reply()]})
            }
        };
        std::iter::once(first).chain(results).collect()
    }

    /// Deletes, repeats, moves and spoils the rows of a list, and of the lists inside them.
    fn damage(&mut self, rows: &mut Vec<Value>) {
        for row in &mut *rows {
            self.spoil(row);
        }
        for _ in 0..self.rng.usize(..=rows.len().div_ceil(4)) {
            if rows.is_empty() {
                return;
            }
            let from = self.rng.usize(..rows.len());
            let row = match self.rng.u32(..3) {
                0 => {
                    rows.remove(from);
                    continue;
                }
                1 => rows[from].clone(),
                _ => rows.remove(from),
            };
            rows.insert(self.rng.usize(..=rows.len()), row);
        }
    }

    fn spoil(&mut self, row: &mut Value) {
        let is_user = row["role"] == "user";
        for (key, value) in row.as_object_mut().into_iter().flatten() {
            match (key.as_str(), &mut *value) {
                ("children" | "members" | "tools" | "tool_calls", Value::Array(rows)) => {
                    self.damage(rows);
                }
                ("result", _) if self.one_in(8) => *value = Value::Null,
                ("result" | "function" | "reasoning", _) => self.spoil(value),
                _ if !self.one_in(if is_user { 16 } else { 6 }) => {}
                ("id" | "tool_call_id" | "parentId", _) => *value = json!(self.pick(&ODD_IDS)),
                ("arguments", _) => *value = json!(self.pick(&ODD_ARGUMENTS)),
                ("content", _) if self.one_in(3) => *value = Value::Null,
                ("content", _) => *value = json!(self.pick(&ODD_TEXT)),
                _ => {}
            }
        }
    }

    fn configure(&mut self, rows: &[Value]) -> Value {
        let schema = json!({"type": "object", "properties": {"path": {"type": "string"}, "tags": {"type": "array"}}});
        let api = ["read", "list", "re.named"]
            .map(|name| json!({"name": name, "description": "On files", "parameters": schema}));
        let mut request =
            json!({"model": self.pick(&MODELS), "now": "2026-03-01T12:00:00Z", "messages": rows});
        let options = [
            (2, "toolsConfig", json!({"manifests": [{"identifier": "fs", "api": api}]})),
            (8, "toolsConfig", json!({"disabledToolIdentifiers": ["web"]})),
            (4, "tools", json!([{"name": "notes.find", "inputSchema": {"anyOf": [schema]}}])),
            (2, "systemRole", json!("You help people in {{city}}.")),
            (2, "variables", json!({"city": "Oslo"})),
            (2, "layout", json!("cache")),
            (4, "enableSystemDate", json!(false)),
            (8, "inputTemplate", json!("Question: {{text}}")),
            (8, "forceFinish", json!(true)),
            (
                6,
                "capabilities",
                json!({"vision": self.rng.bool(), "functionCall": self.rng.bool(), "video": true}),
            ),
            (
                3,
                "planTodo",
                json!({"enabled": true, "plan": {"goal": "Tidy up"}, "todos": {"items": [{"text": "Sort", "status": "todo"}]}}),
            ),
        ];
        for (odds, key, value) in options {
            if self.one_in(odds) {
                request[key] = value;
            }
        }
        request
    }
}
