//! Short ways to write messages, and the one function that runs a step.

use ce_core::{Content, Context, Message, Part, json};
use serde_json::{Value, json};

pub(crate) const START: &str = "<!-- SYSTEM CONTEXT (NOT PART OF USER QUERY) -->";
pub(crate) const END: &str = "<!-- END SYSTEM CONTEXT -->";
pub(crate) const FAILED: &str = r#"{"error":"Tool call failed","success":false,"synthetic":true}"#;

pub(crate) fn row(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

pub(crate) fn user(content: &str) -> Value {
    row("user", content)
}

pub(crate) fn reply(content: &str) -> Value {
    row("assistant", content)
}

/// An assistant message that calls `f` once for each id.
pub(crate) fn calling(content: &str, ids: &[&str]) -> Value {
    let tools: Value = ids.iter().map(|id| json!({"id": id, "apiName": "f"})).collect();
    reply(content).with("tools", tools)
}

pub(crate) fn result(id: &str, content: &str) -> Value {
    row("tool", content).with("tool_call_id", id)
}

pub(crate) fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub(crate) fn image_part(url: &str) -> Value {
    json!({"type": "image_url", "image_url": {"url": url}})
}

pub(crate) trait With {
    fn with(self, key: &str, value: impl Into<Value>) -> Value;
}

impl With for Value {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Value {
        self[key] = value.into();
        self
    }
}

pub(crate) struct Outcome {
    pub(crate) messages: Vec<Message>,
    pub(crate) metadata: Value,
}

pub(crate) fn run(stored: &[Value], step: impl FnOnce(&mut Context<'_>)) -> Outcome {
    let stored: Vec<Message> = json::from_str(json!(stored).to_string()).unwrap();
    let mut context = Context::new(&stored);
    step(&mut context);
    let metadata = serde_json::from_str(&json::to_string(&context.metadata)).unwrap();
    Outcome { messages: context.messages, metadata }
}

impl Outcome {
    /// The messages between bars, each as `role@agent#call_id:content →id=name(arguments)`.
    pub(crate) fn outline(&self) -> String {
        self.messages.iter().map(outline).collect::<Vec<_>>().join("|")
    }

    /// The messages' texts between spaces.
    pub(crate) fn texts(&self) -> String {
        self.messages.iter().map(|message| message.content.text()).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub(crate) fn gives(&self, expected: &str) -> &Self {
        assert_eq!(self.outline(), expected);
        self
    }

    #[track_caller]
    pub(crate) fn records(&self, facts: &Value) -> &Self {
        for (key, fact) in facts.as_object().unwrap() {
            assert_eq!(self.metadata[key], *fact, "{key}");
        }
        self
    }

    #[track_caller]
    pub(crate) fn repairs(&self, kinds: &[&str]) -> &Self {
        let repairs = self.metadata["repairs"].as_array().unwrap();
        assert_eq!(repairs.iter().map(|r| r["kind"].as_str().unwrap()).collect::<Vec<_>>(), kinds);
        self
    }
}

fn outline(message: &Message) -> String {
    let marked = |mark: &str, text: &str| {
        if text.is_empty() { String::new() } else { [mark, text].concat() }
    };
    let part = |part: &Part| match part {
        Part::Text { text, signature } => format!("{}{}", text.to_str(), marked("~", signature)),
        Part::Image { url, signature, .. } => format!("image {url}{}", marked("~", signature)),
        Part::Video(url) => format!("video {url}"),
        Part::Audio(url) => format!("audio {url}"),
        Part::Thinking { thinking, signature } => format!("thinking {thinking}~{signature}"),
        other => json::to_string(other),
    };
    let content = match &message.content {
        Content::Absent => "null".to_owned(),
        Content::Text(passage) => passage.to_str().into_owned(),
        Content::Parts(parts) => {
            format!("[{}]", parts.iter().map(part).collect::<Vec<_>>().join(", "))
        }
    };
    let calls =
        message.calls.iter().map(|c| format!(" →{}={}({})", c.id, c.function_name(), c.arguments));
    let (agent, call) = (marked("@", &message.agent_id), marked("#", &message.tool_call_id));
    format!(
        "{}{agent}{call}:{content}{}",
        message.role.as_str(),
        calls.collect::<Vec<_>>().concat()
    )
}
