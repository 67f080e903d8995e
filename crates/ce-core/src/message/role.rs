//! The kinds of stored message.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The kind of a stored message or card.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// Instructions. `developer` reads as this.
    System,
    /// A human turn.
    User,
    /// One model step.
    Assistant,
    /// One tool result.
    Tool,
    /// Several steps with their results.
    AssistantGroup,
    /// The same, from a group's supervisor.
    Supervisor,
    /// Parallel answers from several agents.
    AgentCouncil,
    /// Several sub-agent tasks.
    Tasks,
    /// The same, in a group.
    GroupTasks,
    /// One sub-agent's result.
    Task,
    /// A finished task reporting back.
    TaskCallback,
    /// A delivery check.
    Verify,
    /// A summary that stands for older history.
    CompressedGroup,
    /// Side-by-side answers to one turn.
    Compare,
    /// The database's form of the same.
    CompareGroup,
    /// No role, as on the steps of a card.
    #[default]
    Absent,
    /// Any other role.
    Unknown,
}

impl Role {
    const NAMED: [Self; 16] = [
        Self::User,
        Self::Assistant,
        Self::Tool,
        Self::System,
        Self::AssistantGroup,
        Self::Supervisor,
        Self::AgentCouncil,
        Self::Tasks,
        Self::GroupTasks,
        Self::Task,
        Self::TaskCallback,
        Self::Verify,
        Self::CompressedGroup,
        Self::Compare,
        Self::CompareGroup,
        Self::Absent,
    ];

    /// The role that `name` stands for, whatever its case or the spaces around it.
    #[inline]
    pub fn from_name(name: &str) -> Self {
        let usual = [Self::User, Self::Assistant, Self::Tool, Self::AssistantGroup];
        usual.into_iter().find(|role| role.as_str() == name).unwrap_or_else(|| Self::search(name))
    }

    fn search(name: &str) -> Self {
        let name = name.trim_matches(' ');
        let named = Self::NAMED.into_iter().find(|role| role.as_str().eq_ignore_ascii_case(name));
        named.unwrap_or(if name.eq_ignore_ascii_case("developer") {
            Self::System
        } else {
            Self::Unknown
        })
    }

    /// The role as it is stored.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::AssistantGroup => "assistantGroup",
            Self::Supervisor => "supervisor",
            Self::AgentCouncil => "agentCouncil",
            Self::Tasks => "tasks",
            Self::GroupTasks => "groupTasks",
            Self::Task => "task",
            Self::TaskCallback => "taskCallback",
            Self::Verify => "verify",
            Self::CompressedGroup => "compressedGroup",
            Self::Compare => "compare",
            Self::CompareGroup => "compareGroup",
            Self::Absent => "",
            Self::Unknown => "unknown",
        }
    }

    /// Whether a model knows the role.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::System | Self::User | Self::Assistant | Self::Tool)
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(RoleVisitor)
    }
}

struct RoleVisitor;

impl Visitor<'_> for RoleVisitor {
    type Value = Role;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a role, as a string")
    }

    #[inline]
    fn visit_str<E: Error>(self, name: &str) -> Result<Role, E> {
        Ok(Role::from_name(name))
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

crate::schema_like!(Role, String);
