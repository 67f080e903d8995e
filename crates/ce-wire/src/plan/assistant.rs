//! Adding an assistant's turn to a plan: its reasoning, text, calls and opaque blocks.

use std::borrow::Cow;

use ce_core::{RepairKind, Role, Text, ToolCall, Turn};

use super::arrange::arrange;
use super::binding::Link;
use super::content::Own;
use super::returned::{Left, Returned};
use super::{Plan, PlannedBlock, PlannedCall, Provenance, Said};
use crate::arguments;
use crate::replay::{Item, TextBlock};

impl<'a> Plan<'a> {
    /// Adds an assistant's turn and the results of its calls.
    pub(super) fn add_step(
        &mut self,
        said: &Said<'a>,
        results: &mut impl Iterator<Item = &'a Turn>,
        origin: Provenance,
    ) {
        let profile = &self.rules.profile;
        let mut returned = Returned::new(said, self.rules);
        let signed = returned.is_own && profile.reasoning.signs_calls;
        let mut batches = said.calls.chunks(profile.calls.max_in_a_message);
        let (other_members, paused) = (returned.other_members.take(), returned.paused);
        self.resume = returned.resume.take();

        let start = self.blocks.len();
        let own = Own {
            signatures: signed && self.rules.target.api().signs_parts,
            media: returned.own_media(),
        };
        self.add_content(said, own);
        self.add_calls(batches.next().unwrap_or_default(), signed, said);
        self.restore(returned, start, other_members.is_some(), said);
        if self.blocks.len() == start {
            return self.report_empty(said);
        }
        let name = self.participant(said);
        let entry = self.close(Role::Assistant, origin, start);
        (entry.name, entry.other_members, entry.paused) = (name, other_members, paused);
        self.add_results(start, results, origin);

        for batch in batches {
            let detail = "calls past the target's limit go in another turn";
            self.report(RepairKind::CallsSplit, said.id, detail);
            let start = self.blocks.len();
            self.add_calls(batch, signed, said);
            self.close(Role::Assistant, Provenance::Added, start);
            self.add_results(start, results, origin);
        }
    }

    fn add_calls(&mut self, calls: &'a [ToolCall], signed: bool, said: &Said<'_>) {
        for call in calls {
            let id = self.ids.sent(&call.id, &self.rules.profile.calls);
            if let Cow::Owned(made) = &id {
                let detail = ["the call id `", &call.id, "` is sent as `", made, "`"].concat();
                self.report(RepairKind::CallIdRewritten, said.id, detail);
            }
            let own_name = call.function_name();
            let name = self.tools.replacement(own_name).map_or(Cow::Borrowed(own_name), |made| {
                let detail = format!("a call of `{own_name}` is sent as `{made}`");
                self.report(RepairKind::ToolRenamed, said.id, detail);
                Cow::Owned(made)
            });
            let arguments = self.arguments(call, said);
            let signature = self.returned_signature(&call.thought_signature, signed, said);
            self.blocks.push(PlannedBlock::Call(PlannedCall {
                id,
                name,
                arguments,
                signature,
                called: None,
            }));
        }
    }

    fn arguments(&mut self, call: &'a ToolCall, said: &Said<'_>) -> Cow<'a, Text> {
        if !self.rules.profile.calls.object_arguments {
            return Cow::Borrowed(arguments::as_text(&call.arguments));
        }
        let (object, changed) = arguments::as_object(&call.arguments);
        if changed {
            let detail = format!("the arguments of `{}` are made an object", call.id);
            self.report(RepairKind::ArgumentsRewritten, said.id, detail);
        }
        let renames = self.tools.get(call.function_name()).and_then(|tool| tool.renames());
        renames.and_then(|renames| arguments::renamed(&object, renames)).map_or(object, Cow::Owned)
    }

    /// Puts what goes back among the blocks from `start` on, and reports what does not.
    fn restore(&mut self, returned: Returned, start: usize, has_members: bool, said: &Said<'_>) {
        let Returned { items, loose_signature, prefix, paused, mut left, .. } = returned;
        let rules = &self.rules.profile.reasoning;
        left.reasoning |= !loose_signature.is_empty() && self.blocks.len() == start;
        let pairs =
            |item: &Item| matches!(item, Item::Opaque(it) if !it.asks.or(&it.answers).is_empty());
        self.has_unfinished |= paused || items.iter().any(pairs);
        if !items.is_empty() {
            let plain = self.blocks.split_off(start);
            arrange(items, plain, &mut self.blocks);
        }
        let spoken = Self::spoken_length(&self.blocks[start..], paused);
        if start + spoken < self.blocks.len() {
            self.blocks.truncate(start + spoken);
            left.reasoning = true;
            left.gap |= spoken == 0;
        }
        self.report_left(&left, said);
        // A gateway's signatures are among the message's other members.
        if rules.signs_calls && !has_members {
            self.sign(start, loose_signature, said);
        }
        let has_thoughts = || self.blocks[start..].iter().any(|block| block.thought().is_some());
        if rules.binding.is_some() && (left.gap || has_thoughts()) {
            let is_bound = self.rules.model.bound_thinking
                || !prefix.is_empty()
                || self.rules.author(said.model).binds_thinking;
            let start = (!left.gap).then_some(start);
            self.links.push(Link { start, prefix, is_bound, message_id: said.id.clone() });
        }
    }

    fn report_left(&mut self, left: &Left, said: &Said<'_>) {
        if left.reasoning {
            let detail = Text::from_static("the target does not take this reasoning back");
            self.report(RepairKind::ReasoningDropped, said.id, detail);
        }
        for name in &left.blocks {
            let detail = format!("`{name}` goes back only to its issuer");
            self.report(RepairKind::BlockDropped, said.id, detail);
        }
    }

    /// Signs the first call, where the target demands it. With no call, `loose` goes on the text.
    fn sign(&mut self, start: usize, loose: Text, said: &Said<'_>) {
        let loose = Some(loose).filter(|signature| !signature.is_empty());
        let blocks = &mut self.blocks[start..];
        let first_call = blocks.iter().position(|block| block.call().is_some());
        let last_text = || blocks.iter().rposition(|block| block.words().is_some());
        match first_call.or_else(last_text).map(|at| &mut blocks[at]) {
            Some(PlannedBlock::Text(_, span @ None)) => {
                *span = loose.map(|it| TextBlock::signed(it).into());
            }
            Some(PlannedBlock::Call(PlannedCall { signature: signature @ None, .. })) => {
                let stand_in = self.rules.profile.reasoning.stand_in_signature;
                let is_made = loose.is_none() && stand_in.is_some();
                *signature = loose.or(stand_in.map(Text::from_static));
                if is_made {
                    let detail = Text::from_static("an unsigned call gets Gemini's stand-in");
                    self.report(RepairKind::SignatureStandIn, said.id, detail);
                }
            }
            _ => {}
        }
    }
}
