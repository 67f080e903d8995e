//! The flat, typed result of a pipeline.

use crate::json::{WriteJson, Writer};
use crate::{
    Content, EngineTools, Message, MessageMetadata, Notes, Reasoning, Role, StoredReplay, Text,
    Tool, ToolCall, ToolError, Trace,
};

/// What a model is sent. It cannot hold a card or an unknown role.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prompt {
    /// The messages, oldest first.
    pub messages: Vec<Turn>,
    /// The tools on offer.
    pub tools: Vec<Tool>,
    /// Which of them are the engine's own, and which others they stand for.
    pub engine_tools: EngineTools,
    /// Whether the target must be told to call none of the tools.
    pub forbid_calls: bool,
    /// What the reply is to store for later builds.
    pub notes: Notes,
}

impl Prompt {
    /// A prompt from flat messages. Any role but `system`, `assistant` and `tool` speaks as `user`.
    pub fn new(messages: Vec<Message>, tools: Vec<Tool>) -> Self {
        // A turn is smaller than a message, so collecting reuses the buffer.
        let turns = messages.into_iter().map(Turn::from).collect();
        Self { messages: turns, tools, ..Self::default() }
    }
}

/// A message of a [`Prompt`].
#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    /// Who speaks, with what only that role has.
    pub speaker: Speaker,
    /// What is said.
    pub content: Content,
    /// The participant's name, or for a result the function's. May be empty.
    pub name: Text,
    /// The stored message's id, which is never sent. May be empty.
    pub id: Text,
    /// Where the message came from.
    pub trace: Trace,
}

/// The four roles that a model knows.
#[derive(Debug, Clone, PartialEq)]
pub enum Speaker {
    /// Instructions.
    System,
    /// A person, or context in their place.
    User,
    /// The model.
    Assistant(Step),
    /// A tool.
    Tool(Answer),
}

impl Speaker {
    /// The role that is printed.
    pub fn role(&self) -> Role {
        match self {
            Self::System => Role::System,
            Self::User => Role::User,
            Self::Assistant(_) => Role::Assistant,
            Self::Tool(_) => Role::Tool,
        }
    }
}

/// What an assistant turn has besides content.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Step {
    /// The calls made.
    pub calls: Vec<ToolCall>,
    /// The reasoning that was stored.
    pub reasoning: Option<Box<Reasoning>>,
    /// The model that wrote the turn. May be empty.
    pub model: Text,
    /// The stored `metadata.replay`.
    pub replay: Option<StoredReplay>,
}

/// What a tool turn has besides content.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// The call that it answers.
    pub call_id: Text,
    /// Whether the call failed.
    pub is_error: bool,
}

impl From<Message> for Turn {
    fn from(message: Message) -> Self {
        let speaker = match message.role {
            Role::System => Speaker::System,
            Role::Assistant => Speaker::Assistant(Step {
                calls: message.calls,
                reasoning: message.reasoning,
                model: message.model,
                replay: message.metadata.and_then(|metadata| metadata.replay),
            }),
            Role::Tool => Speaker::Tool(Answer {
                call_id: message.tool_call_id,
                is_error: message.error.is_some(),
            }),
            _ => Speaker::User,
        };
        let Message { content, name, id, trace, .. } = message;
        Self { speaker, content, name, id, trace }
    }
}

/// As much of the message as a turn keeps.
impl From<Turn> for Message {
    fn from(Turn { speaker, content, name, id, trace }: Turn) -> Self {
        let plain = Self { id, name, trace, ..Self::new(speaker.role(), content) };
        match speaker {
            Speaker::System | Speaker::User => plain,
            Speaker::Assistant(Step { calls, reasoning, model, replay }) => {
                let metadata =
                    Some(Box::new(MessageMetadata { replay, ..MessageMetadata::default() }));
                Self { model, calls, reasoning, metadata, ..plain }
            }
            Speaker::Tool(Answer { call_id, is_error }) => {
                Self { tool_call_id: call_id, error: is_error.then(ToolError::default), ..plain }
            }
        }
    }
}

/// The OpenAI-like form that `ce build` prints.
impl WriteJson for Turn {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            writer.field("role", self.speaker.role().as_str()).field("content", &self.content);
            match &self.speaker {
                Speaker::System | Speaker::User => {}
                Speaker::Assistant(step) => {
                    if !step.calls.is_empty() {
                        writer.key("tool_calls").array(|writer| {
                            step.calls.iter().for_each(|call| write_call(call, writer));
                        });
                    }
                    writer.optional("reasoning", step.reasoning.as_deref());
                }
                Speaker::Tool(answer) => {
                    writer.field("tool_call_id", &answer.call_id);
                }
            }
            writer.optional("name", self.name.non_empty());
        });
    }
}

fn write_call(call: &ToolCall, writer: &mut Writer<'_>) {
    writer.object(|writer| {
        writer.field("id", &call.id).field("type", "function").key("function").object(|writer| {
            writer.field("name", call.function_name()).field("arguments", &call.arguments);
        });
        writer.optional("thoughtSignature", call.thought_signature.non_empty());
    });
}

impl serde::Serialize for Turn {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::json::serialize_written(self, serializer)
    }
}
