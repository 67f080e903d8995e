//! Keeping what is the engine's own business out of a reply's events.

use ce_core::Text;
use foldhash::HashSet;

use super::{Event, Reply};
use crate::Ticket;

pub(super) struct Screen {
    is_summary: bool,
    own_tools: HashSet<Text>,
    /// The ids of the calls of those.
    own_calls: HashSet<Text>,
}

impl Screen {
    pub(super) fn new(ticket: &Ticket) -> Self {
        let own =
            ticket.0.tools.iter().filter(|tool| tool.is_engines).map(|tool| tool.name.clone());
        Self {
            is_summary: ticket.0.notes.summary.is_some(),
            own_tools: own.collect(),
            own_calls: HashSet::default(),
        }
    }

    pub(super) fn passes(&mut self, event: &Event) -> bool {
        match event {
            _ if self.is_summary => false,
            Event::Call { id, identifier, api_name }
                if identifier.is_empty() && self.own_tools.contains(api_name) =>
            {
                self.own_calls.insert(id.clone());
                false
            }
            Event::Arguments { id, .. } => !self.own_calls.contains(id),
            _ => true,
        }
    }

    /// The events of the calls that came through `useTool`, whose names are known only at their end.
    pub(super) fn held_back(&self, reply: &Reply) -> impl Iterator<Item = Event> {
        reply.calls.iter().filter(|call| self.own_calls.contains(&call.id)).flat_map(|call| {
            let (identifier, api_name) = (call.identifier.clone(), call.api_name.clone());
            let arguments =
                Event::Arguments { id: call.id.clone(), text: call.arguments_json.as_str().into() };
            [Event::Call { id: call.id.clone(), identifier, api_name }, arguments]
        })
    }
}
