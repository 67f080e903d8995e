//! A conversation with a scripted model, through real bodies and replies.

use ce_messages::{Engine, Reply, Request, Target, Ticket};
use serde_json::{Value, json};

use crate::rules;
use crate::support::{engine, items, load, model_of};

pub(crate) struct Script {
    pub(crate) engine: Engine,
    pub(crate) request: Request,
    pub(crate) target: Target,
    calls: usize,
}

/// A request that is ready to be answered.
pub(crate) struct Sent {
    pub(crate) body: Value,
    pub(crate) ticket: Ticket,
    pub(crate) metadata: ce_messages::base::Metadata,
}

impl Script {
    pub(crate) fn new(target: Target, mut fields: Value) -> Self {
        fields["model"] = fields.get("model").cloned().unwrap_or(model_of(target).into());
        (fields["layout"], fields["enableSystemDate"]) = (json!("cache"), json!(false));
        fields["messages"] = fields.get("messages").cloned().unwrap_or(json!([]));
        Self { engine: engine(), request: load(&fields), target, calls: 0 }
    }

    /// Sets one field, and loads the request anew, as an application that stores it would.
    pub(crate) fn set(&mut self, key: &str, value: Value) {
        let mut saved = json!(self.request);
        saved[key] = value;
        self.request = load(&saved);
    }

    pub(crate) fn user(&mut self, text: &str) {
        self.request.messages.push(ce_messages::Message::user(text));
    }

    pub(crate) fn send(&self) -> Sent {
        let rendered = self.engine.render(&self.request, self.target).unwrap();
        let body = serde_json::from_slice(&rendered.body).unwrap();
        rules::check(self.target, &body);
        let ticket = serde_json::from_value(json!(rendered.ticket)).unwrap();
        Sent { body, ticket, metadata: rendered.metadata }
    }

    /// The model's reply, with a signed thought where the target has them.
    pub(crate) fn reply(&mut self, text: &str, call: Option<(&str, Value)>) -> Value {
        self.calls += 1;
        let (id, target) = (format!("call{:05}", self.calls), self.target);
        let stop = if call.is_some() { "tool_use" } else { "end_turn" };
        let call = call.map(|(name, input)| match target {
            Target::OpenAiResponses => json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()}),
            Target::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": input}),
            Target::Gemini => json!({"functionCall": {"id": id, "name": name, "args": input}, "thoughtSignature": "c2ln"}),
            Target::Bedrock => json!({"toolUse": {"toolUseId": id, "name": name, "input": input}}),
            _ => json!({"id": id, "type": "function", "function": {"name": name, "arguments": input.to_string()}}),
        });
        let with_call =
            |blocks: Value| items(&blocks).iter().cloned().chain(call.clone()).collect::<Value>();
        match target {
            Target::OpenAiResponses => json!({"status": "completed", "output": with_call(json!([
                {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}]))}),
            Target::Anthropic => json!({"stop_reason": stop, "content": with_call(json!([
                {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}, {"type": "text", "text": text}]))}),
            Target::Gemini => {
                json!({"candidates": [{"finishReason": "STOP", "content": {"parts": with_call(json!([{"text": text}]))}}]})
            }
            Target::Bedrock => {
                json!({"stopReason": stop, "output": {"message": {"content": with_call(json!([{"text": text}]))}}})
            }
            _ => {
                json!({"choices": [{"finish_reason": "stop", "message": {"content": text, "tool_calls": with_call(json!([]))}}]})
            }
        }
    }

    /// Stores a reply, and `result` for each of its calls.
    pub(crate) fn store(&mut self, sent: &Sent, body: &Value, result: &str) -> Reply {
        let reply = sent.ticket.read_reply(body.to_string().as_bytes()).unwrap();
        self.request.messages.extend(reply.messages.iter().cloned());
        self.request
            .messages
            .extend(reply.calls.iter().map(|call| ce_messages::Message::tool(&call.id, result)));
        reply
    }

    /// One whole call.
    pub(crate) fn step(
        &mut self,
        text: &str,
        call: Option<(&str, Value)>,
        result: &str,
    ) -> (Sent, Reply) {
        let (sent, body) = (self.send(), self.reply(text, call));
        let reply = self.store(&sent, &body, result);
        (sent, reply)
    }
}

impl Sent {
    /// What the model reads, in order, whatever the markers.
    pub(crate) fn texts(&self) -> Vec<&str> {
        fn leaves<'a>(value: &'a Value, out: &mut Vec<&'a str>) {
            let is_read = |key: &str| {
                !["type", "cache_control", "cachePoint", "prompt_cache_breakpoint"].contains(&key)
            };
            let members = value.as_object().into_iter().flatten().filter(|(key, _)| is_read(key));
            out.extend(value.as_str());
            items(value).iter().chain(members.map(|it| it.1)).for_each(|inner| leaves(inner, out));
        }
        let mut out = Vec::new();
        for key in
            ["tools", "toolConfig", "system", "systemInstruction", "messages", "input", "contents"]
        {
            leaves(&self.body[key], &mut out);
        }
        out
    }

    pub(crate) fn count(&self, text: &str) -> usize {
        self.texts().iter().map(|it| it.matches(text).count()).sum()
    }

    pub(crate) fn is_summary(&self) -> bool {
        self.metadata.get("purpose").is_some()
    }
}
