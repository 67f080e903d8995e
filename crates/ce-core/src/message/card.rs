//! What a card holds.

use super::Message;
use crate::Text;

/// The messages inside a card. An absent list and an empty one are saved as they were.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Card {
    /// The steps of an `assistantGroup` or `supervisor`, or the alternatives of a `compareGroup`.
    pub children: Option<Vec<Message>>,
    /// The answers in an `agentCouncil`.
    pub members: Option<Vec<Message>>,
    /// The results in a `tasks` or `groupTasks`.
    pub tasks: Option<Vec<Message>>,
    /// The alternatives of a `compare`.
    pub columns: Option<Vec<Vec<Message>>>,
    /// The id of the chosen column's first message.
    pub active_column_id: Text,
    /// On a step, the members' answers to a broadcast.
    pub council: Vec<Message>,
    /// Replies to a running tool's output.
    pub signal_callbacks: Vec<Message>,
    /// Closing replies after a long-running tool ended.
    pub task_completions: Vec<Message>,
    /// Messages pinned inside a `compressedGroup`.
    pub pinned: Vec<Message>,
}

impl Card {
    /// Every list of messages in the card.
    pub fn lists(&self) -> impl Iterator<Item = &Vec<Message>> {
        let optional = [&self.children, &self.members, &self.tasks].into_iter().flatten();
        let plain = [&self.council, &self.signal_callbacks, &self.task_completions, &self.pinned];
        optional.chain(self.columns.iter().flatten()).chain(plain)
    }

    /// Every list of messages in the card, to change in place.
    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Message>> {
        let Self { children, members, tasks, columns, council, pinned, .. } = self;
        let plain = [council, &mut self.signal_callbacks, &mut self.task_completions, pinned];
        [children, members, tasks]
            .into_iter()
            .flatten()
            .chain(columns.iter_mut().flatten())
            .chain(plain)
    }
}
