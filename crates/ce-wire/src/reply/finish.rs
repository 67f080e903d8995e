//! From a finished draft to the reply.

use ce_core::{RepairKind, Text};

use super::calls::{Judged, Refusal, too_long};
use super::message::Turn;
use super::{Body, Draft, Ending, FinishReason, Rejection, Reply};
use crate::params::Params;
use crate::profile::{Rules, Signed};

impl Draft {
    pub(super) fn into_reply(mut self) -> Reply {
        let ticket = self.judge.ticket().clone();
        let profile = Rules::new(self.target, &Params::for_model(&ticket.0.model)).profile;
        for piece in &mut self.pieces {
            match &mut piece.body {
                Body::Call(call) if call.is_announced => {}
                Body::Call(call) if self.is_whole => self.judge.give_id(call, &self.id),
                body @ Body::Call(_) => *body = Body::Nothing,
                _ => {}
            }
        }
        let mut turn = Turn::new(std::mem::take(&mut self.pieces));
        turn.pair_opaque_blocks(&ticket.0.open);

        let mut judged = Judged::default();
        for (index, call) in turn.calls.iter().enumerate() {
            let barred = self.bars(call.0.is_cut, index + 1 == turn.calls.len());
            self.judge.judge(call, barred, profile.calls.restricts_argument_names, &mut judged);
        }
        let finish_reason = self.finish_reason(!turn.calls.is_empty());
        if self.is_whole && self.ending == Ending::Waits {
            let detail = format!("the reply waits for more than a tool's result: {}", self.detail);
            self.report(RepairKind::ReplyWaits, detail);
        }
        let goes_on = matches!(finish_reason, FinishReason::Paused | FinishReason::Interrupted);
        let done = turn.calls.is_empty() && !goes_on;

        let model = self.model.or(&ticket.0.model).clone();
        let mut replay = self.replay;
        replay.model =
            Some(&ticket.0.model).filter(|it| **it != model).cloned().unwrap_or_default();
        replay.prefix = turn.thoughts().next().map(|_| ticket.0.prefix.clone()).unwrap_or_default();
        replay.paused = finish_reason == FinishReason::Paused;
        replay.kept = self.kept.some();
        let text = turn.text();
        let signs_parts = profile.reasoning.signed == Signed::AnyPart;
        let mut message = turn.into_message(replay, judged.stored, signs_parts);
        message.model = model;
        Reply {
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
        }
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
