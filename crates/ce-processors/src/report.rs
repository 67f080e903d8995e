//! Reporting a repair while the messages are borrowed, which `Context::repair` does not allow.

use ce_core::{Repair, RepairKind, Text};

pub(crate) trait Report {
    fn report(&mut self, kind: RepairKind, message_id: &Text, detail: impl Into<Text>);
}

impl Report for Vec<Repair> {
    fn report(&mut self, kind: RepairKind, message_id: &Text, detail: impl Into<Text>) {
        self.push(Repair::new(kind, message_id, detail));
    }
}
