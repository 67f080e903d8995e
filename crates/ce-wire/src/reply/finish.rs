//! From a finished draft to the reply.

use ce_core::{Message, PromptSize, RepairKind, Text, ToolCall};
use ce_models::Model;
use foldhash::HashSet;

use super::calls::{Judged, Refusal, too_long};
use super::message::Assembled;
use super::{Body, Draft, Ending, FinishReason, Rejection, Reply, Usage, Written, summary};
use crate::apis::Pause;
use crate::params::Params;
use crate::rules::Rules;
use crate::{ReplyError, arguments};

impl Draft {
    pub(super) fn into_reply(mut self) -> Result<Reply, ReplyError> {
        let mut judge = self.judge.take().ok_or_else(|| self.unreadable("there is no ticket"))?;
        let ticket = judge.ticket().clone();
        let params = Params::for_model(&ticket.0.model, ticket.0.model_info.as_ref());
        let Rules { profile, model: entry, .. } = Rules::new(self.target, &params)?;
        for piece in &mut self.pieces {
            match &mut piece.body {
                Body::Call(call) if call.is_announced => {}
                Body::Call(call) if self.is_whole => judge.give_id(call, &self.id),
                body @ Body::Call(_) => *body = Body::Nothing,
                _ => {}
            }
        }
        let mut turn = Assembled::new(std::mem::take(&mut self.pieces));
        turn.pair_opaque_blocks(&mut ticket.0.open.iter().cloned().collect());

        let mut judged = Judged::default();
        for (index, call) in turn.calls.iter().enumerate() {
            let barred = self.bars(call.0.is_cut, index + 1 == turn.calls.len());
            judge.judge(call, barred, profile.calls.restricts_argument_names, &mut judged);
        }
        let finish_reason = self.finish_reason(!turn.calls.is_empty());
        if self.is_whole && self.ending == Ending::Waits {
            let detail = format!("the reply waits for more than a tool's result: {}", self.detail);
            self.report(RepairKind::ReplyWaits, detail);
        }
        let goes_on = matches!(finish_reason, FinishReason::Paused | FinishReason::Interrupted);
        let done = turn.calls.is_empty() && !goes_on;

        let model = self.model.or(&ticket.0.model).clone();
        // A deployment's name says nothing, and its reply names the model.
        let prices = || {
            entry.prices.or_else(|| entry.family.is_none().then(|| Model::named(&model).prices)?)
        };
        if self.usage != Usage::default() && self.usage.cost.is_none() {
            self.usage.cost = prices().map(|it| self.usage.priced(&it, self.cached_for_an_hour));
        }
        let mut replay = self.replay;
        replay.model =
            Some(&ticket.0.model).filter(|it| **it != model).cloned().unwrap_or_default();
        replay.prefix =
            turn.thoughts().next().map(|_| ticket.0.prefix.digest().clone()).unwrap_or_default();
        replay.paused = finish_reason == FinishReason::Paused;
        replay.kept = self.kept.non_empty_json();
        replay.notes = ticket.0.notes.clone();
        // What a provider's own tool read is in the bill, which then says nothing of the prompt.
        let is_swollen = self.used_own_tool || replay.kept.is_some() || turn.has_opaque_blocks();
        let billed =
            usize::try_from(self.usage.input_tokens).ok().filter(|&it| it > 0 && !is_swollen);
        replay.notes.size =
            replay.notes.size.zip(billed).map(|(size, billed)| PromptSize { billed, ..size });
        if replay.notes.summary.is_some() {
            let is_whole = finish_reason == FinishReason::Stop && turn.calls.is_empty();
            let (message, repair) = summary::row(is_whole.then(|| turn.text()), replay, model);
            self.repairs.extend(repair);
            let (text, reasoning, calls, rejected) = Default::default();
            let Self { detail, usage, repairs, .. } = self;
            return Ok(Reply {
                text,
                reasoning,
                messages: vec![message],
                calls,
                rejected,
                done: false,
                finish_reason,
                detail,
                usage,
                repairs,
            });
        }
        let text = turn.text();
        let signs_parts = self.target.api().signs_parts;
        let mut message = turn.into_message(replay, judged.stored, signs_parts);
        message.model = model;
        Ok(Reply {
            text,
            reasoning: message.reasoning.as_ref().map_or(Text::EMPTY, |it| it.text().clone()),
            messages: [message].into_iter().chain(judged.errors).collect(),
            calls: judged.calls,
            rejected: judged.rejected,
            done,
            finish_reason,
            detail: self.detail,
            usage: self.usage,
            repairs: self.repairs,
        })
    }

    /// The message for an imported turn. `open` is what earlier turns asked, and `is_last` says
    /// that the history ends here.
    pub(crate) fn into_imported(mut self, open: &mut HashSet<Text>, is_last: bool) -> Message {
        let last = self.pieces.iter().rfind(|piece| !matches!(piece.body, Body::Nothing));
        let is_midway = last.is_some_and(|piece| matches!(piece.body, Body::Opaque(_)));
        self.replay.paused = is_last && is_midway && self.target.api().pause == Pause::GoesLast;
        self.replay.kept = self.kept.non_empty_json();
        let mut turn = Assembled::new(self.pieces);
        turn.pair_opaque_blocks(open);
        let stored = |(written, arguments): &(Written, Text)| ToolCall {
            thought_signature: written.signature.clone(),
            ..ToolCall::new(&written.called.id, &written.name, arguments::as_text(arguments))
        };
        let calls: Vec<_> = turn.calls.iter().map(stored).collect();
        let signs_parts = self.target.api().signs_parts;
        let needs_issuer = !turn.is_plain(signs_parts)
            || turn.thoughts().next().is_some()
            || calls.iter().any(|call| !call.thought_signature.is_empty())
            || self.replay.other_members.is_some()
            || self.replay.kept.is_some();
        let mut message = turn.into_message(self.replay, calls, signs_parts);
        message.metadata.take_if(|_| !needs_issuer);
        message
    }

    /// Why the way that the reply ended rules a call out, if it does.
    fn bars(&self, is_cut: bool, is_last: bool) -> Option<Refusal> {
        let (reason, why) = match self.ending {
            _ if !self.is_whole => (Rejection::Truncated, "the reply was interrupted"),
            Ending::Length if is_last || is_cut => return Some(too_long()),
            Ending::Malformed => (Rejection::InvalidArguments, "the call was malformed"),
            Ending::Refusal => (Rejection::Truncated, "the provider stopped the reply"),
            _ if is_cut => (Rejection::Truncated, "the call was not finished"),
            _ => return None,
        };
        Some((reason, why.to_owned()))
    }

    fn finish_reason(&self, has_calls: bool) -> FinishReason {
        match self.ending {
            _ if !self.is_whole => FinishReason::Interrupted,
            Ending::Stop if !has_calls => FinishReason::Stop,
            Ending::Stop | Ending::Calls => FinishReason::ToolCalls,
            Ending::Length => FinishReason::Length,
            Ending::Refusal => FinishReason::Refusal,
            Ending::Paused => FinishReason::Paused,
            Ending::Malformed | Ending::Waits | Ending::Other => FinishReason::Other,
        }
    }
}
