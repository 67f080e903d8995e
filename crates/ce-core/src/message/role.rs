//! The kinds of stored message.

use serde::{Deserialize, Serialize, Serializer};

/// The kind of a stored message or card.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase", field_identifier, expecting = "a role, as a string")]
pub enum Role {
    /// Instructions. `developer` reads as this.
    #[serde(alias = "developer")]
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
    #[serde(rename = "")]
    Absent,
    /// Any other role.
    #[serde(other)]
    Unknown,
}

impl Role {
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

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

crate::schema_like!(Role, String);
