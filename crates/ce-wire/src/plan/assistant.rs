//! Adding an assistant's turn to a plan: its reasoning, text and calls, in their order.

use std::borrow::Cow;

use ce_core::{Role, Step, Text, ToolCall, Turn};

use super::binding::Link;
use super::results::{Ids, in_call_order};
use super::{Block, Call, Origin, Plan, Words, words};
use crate::model::{Model, Quirk};
use crate::recall::{Recalled, Stored};
use crate::replay::{Item, Span};
use crate::{RenderError, Target, arguments};

impl<'a> Plan<'a> {
    /// Adds an assistant's turn and the results of its calls.
    pub(super) fn add_step(
        &mut self,
        turn: &'a Turn,
        step: &'a Step,
        results: &'a [Turn],
        origin: Origin,
        ids: &mut Ids,
    ) -> Result<(), RenderError> {
        let mut results = in_call_order(&step.calls, results)?;
        let stored = Stored {
            parts: turn.content.parts(),
            reasoning: step.reasoning.as_deref(),
            model: &step.model,
            replay: step.replay.as_ref(),
        };
        let recalled = Recalled::new(stored, &self.rules);
        let signed = recalled.keeps_signatures;
        let mut batches = step.calls.chunks(self.rules.target.max_calls_in_a_message());

        let start = self.blocks.len();
        self.add_content(turn, signed, &mut Vec::new());
        self.add_calls(batches.next().unwrap_or_default(), signed, turn, ids);
        self.restore(recalled, start, turn, step);
        if self.blocks.len() == start {
            self.report_empty(turn);
            return Ok(());
        }
        let name = self.participant(turn);
        self.close(Role::Assistant, origin, start).name = name;
        self.add_results(start, &mut results, origin);

        for batch in batches {
            self.report(
                "calls_split",
                &turn.id,
                "calls past the target's limit go in another turn",
            );
            let start = self.blocks.len();
            self.add_calls(batch, signed, turn, ids);
            self.close(Role::Assistant, Origin::Added, start);
            self.add_results(start, &mut results, origin);
        }
        Ok(())
    }

    fn add_calls(&mut self, calls: &'a [ToolCall], signed: bool, turn: &Turn, ids: &mut Ids) {
        for call in calls {
            let id = ids.sent(&call.id);
            if let Cow::Owned(made) = &id {
                let detail = ["the call id `", &call.id, "` is sent as `", made, "`"].concat();
                self.report("call_id_rewritten", &turn.id, detail);
            }
            let own_name = call.function_name();
            let name = self.tools.replacement(own_name).map_or(Cow::Borrowed(own_name), |made| {
                let detail = format!("a call of `{own_name}` is sent as `{made}`");
                self.report("tool_renamed", &turn.id, detail);
                Cow::Owned(made)
            });
            let arguments = self.arguments(call, turn);
            let signature = self.returned_signature(&call.thought_signature, signed, turn);
            self.blocks.push(Block::Call(Call { id, name, arguments, signature }));
        }
    }

    fn arguments(&mut self, call: &'a ToolCall, turn: &Turn) -> Cow<'a, Text> {
        if !self.rules.target.has_structured_calls() {
            return Cow::Borrowed(arguments::as_text(&call.arguments));
        }
        let (object, changed) = arguments::as_object(&call.arguments);
        if changed {
            let detail = format!("the arguments of `{}` are made an object", call.id);
            self.report("arguments_rewritten", &turn.id, detail);
        }
        let renames = self.tools.get(call.function_name()).and_then(|tool| tool.renames());
        renames.and_then(|renames| arguments::renamed(&object, renames)).map_or(object, Cow::Owned)
    }

    /// Puts reasoning and signatures among the blocks from `start` on.
    fn restore(&mut self, recalled: Recalled, start: usize, turn: &Turn, step: &Step) {
        let Recalled { items, loose_signature, prefix, mut withheld, mut leaves_gap, .. } =
            recalled;
        let target = self.rules.target;
        withheld |= !loose_signature.is_empty() && self.blocks.len() == start;
        if !items.is_empty() {
            let plain = self.blocks.split_off(start);
            arrange(items, plain, target, &mut self.blocks);
        }
        // Reasoning that leads to nothing is refused, and so is a turn of only a signature.
        let says_something = self.blocks[start..].iter().any(|block| match block {
            Block::Text(words, _) => !words.texts().all(Text::is_blank),
            other => other.thought().is_none(),
        });
        while self.blocks[start..].last().is_some_and(|b| !says_something || b.thought().is_some())
        {
            self.blocks.pop();
            withheld = true;
            leaves_gap |= !says_something;
        }
        if withheld {
            self.report(
                "reasoning_dropped",
                &turn.id,
                "the target does not take this reasoning back",
            );
        }
        if target == Target::Gemini {
            self.sign(start, loose_signature, turn);
        }
        let has_thoughts = || self.blocks[start..].iter().any(|block| block.thought().is_some());
        if target == Target::Anthropic && (leaves_gap || has_thoughts()) {
            let author = Model::named(&step.model);
            let is_bound = !self.rules.model.has(Quirk::UnboundThinking)
                || !prefix.is_empty()
                || author.family.is_some() && !author.has(Quirk::UnboundThinking);
            let blocks = if leaves_gap { start..start } else { start..self.blocks.len() };
            self.links.push(Link { blocks, prefix, is_bound, message_id: turn.id.clone() });
        }
    }

    /// Gives the first call a signature, as Gemini demands. With no call, `loose` goes on the text.
    fn sign(&mut self, start: usize, loose: Text, turn: &Turn) {
        let loose = Some(loose).filter(|signature| !signature.is_empty());
        let blocks = &mut self.blocks[start..];
        let first_call = blocks.iter().position(|block| block.call().is_some());
        let last_text = || blocks.iter().rposition(|block| block.words().is_some());
        let block = first_call.or_else(last_text).map(|at| &mut blocks[at]);
        let Some(Block::Call(Call { signature, .. }) | Block::Text(_, signature)) = block else {
            return;
        };
        *signature = signature.take().or(loose);
        if signature.is_none() && first_call.is_some() {
            *signature = Some(words::UNSIGNED.into());
            self.report("signature_stand_in", &turn.id, "an unsigned call gets Gemini's stand-in");
        }
    }
}

/// Appends `plain`, which is content and then calls, in the order of `items`.
fn arrange<'a>(
    items: Vec<Item>,
    mut plain: Vec<Block<'a>>,
    target: Target,
    out: &mut Vec<Block<'a>>,
) {
    let mut calls =
        plain.split_off(plain.iter().take_while(|b| b.call().is_none()).count()).into_iter();
    let spans: Vec<_> = items
        .iter()
        .filter_map(|item| if let Item::Text(span) = item { Some(span) } else { None })
        .collect();
    let mut pieces = split(&plain, &spans).map(Vec::into_iter);
    let mut spans_left = spans.len();
    if pieces.is_some() {
        plain.clear();
    }
    for item in items {
        match item {
            Item::Thought(thought) => out.push(Block::Thought(thought.into())),
            Item::Call => {
                if spans_left == 0 {
                    out.append(&mut plain);
                }
                out.extend(calls.next());
            }
            Item::Text(span) => {
                spans_left -= 1;
                let label = match target {
                    Target::Gemini => span.signature.non_empty(),
                    Target::OpenAiResponses => span.phase.non_empty(),
                    _ => None,
                };
                let piece = pieces.as_mut().and_then(Iterator::next);
                let is_signed = target == Target::Gemini && label.is_some();
                let piece = piece.filter(|text| is_signed || !text.is_blank());
                let at = out.len();
                out.extend(piece.map(Block::made));
                out.append(&mut plain);
                if let (Some(Block::Text(_, slot)), Some(label)) = (out.get_mut(at), label) {
                    *slot = Some(label.clone());
                }
            }
        }
    }
    out.append(&mut plain);
    out.extend(calls);
}

/// The text of each span, unless one span has it all or the content has been edited since.
fn split(content: &[Block<'_>], spans: &[&Span]) -> Option<Vec<Text>> {
    let text = match (content, spans) {
        ([], [_, ..]) => Text::EMPTY,
        ([Block::Text(Words::Stored(passage), None)], [_, _, ..]) => passage.to_text(),
        _ => return None,
    };
    let mut end = 0;
    let pieces = spans.iter().map(|span| {
        let between = text.get(std::mem::replace(&mut end, span.end)..span.start)?;
        let piece = text.get(span.start..span.end).filter(|_| between.trim().is_empty())?;
        Some(text.slice(piece))
    });
    pieces.collect::<Option<_>>().filter(|_| end == text.len())
}
