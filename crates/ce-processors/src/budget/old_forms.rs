//! What is left of a step once it is old.

use ce_core::{Message, Role};

use super::Thrift;
use super::cut_kind::Cut;
use super::form::is_result;
use super::groups::{Group, Standing, is_kept};
use super::ledger::Entry;
use super::walk::Walk;

/// The bytes that old text beside a call keeps, and old arguments.
const OLD_TEXT: usize = 300;
pub(super) const OLD_ARGUMENTS: usize = 1_000;
/// A result of this many tokens says more than its stub would save.
const SHORT_RESULT: usize = 40;

impl Walk<'_> {
    /// The old form of each message in a group, where that is shorter.
    pub(super) fn old_forms(&mut self, group: &Group) -> Vec<(usize, Entry)> {
        let Self { ledger, shown, keep_tools, .. } = self;
        let (all, setup) = (&ledger.messages[group.range.clone()], ledger.setup);
        let is_step = matches!(group.standing, Standing::Step | Standing::KeptStep);
        let mut forms = Vec::new();
        for (offset, at) in group.range.clone().enumerate() {
            let message: &Message = &all[offset];
            let form = if group.standing == Standing::Superseded {
                ledger.trial_without(at)
            } else if is_result(message) {
                let is_long = ledger.text_tokens(at) > SHORT_RESULT
                    || message.content.parts().len() > 1
                    || message.content.passages().next().is_none();
                let stub = (is_long && !is_kept(all, offset, keep_tools))
                    .then(|| shown.stub(message, &ledger.handle(at), setup.memo));
                stub.and_then(|stub| {
                    ledger.trial(at, |keep| (keep.stub, keep.media) = (Some(stub), 0))
                })
            } else if is_step || message.role == Role::Assistant {
                ledger.trial(at, |keep| {
                    (keep.reasoning, keep.media) = (false, 0);
                    keep.words = keep.words.min(if is_step { OLD_TEXT } else { usize::MAX });
                    if setup.budget.thrift == Thrift::Lean {
                        keep.arguments = keep.arguments.min(OLD_ARGUMENTS);
                    }
                })
            } else {
                None
            };
            if is_step {
                shown.add(
                    form.as_ref().and_then(Entry::message).unwrap_or(ledger.current(at)),
                    setup.memo,
                );
            }
            forms.extend(form.map(|form| (at, form)));
        }
        forms
    }

    /// Clips a call's arguments to `bytes`, and removes a message's media.
    pub(super) fn clip_old(&mut self, cut: Cut, group: &Group, bytes: usize) {
        let first = &self.ledger.messages[group.range.start];
        if !(first.calls.is_empty() && first.content.parts().is_empty()) {
            self.ledger.shorten(cut, group.range.start, |keep| {
                (keep.arguments, keep.media) = (keep.arguments.min(bytes), 0);
            });
        }
    }
}
