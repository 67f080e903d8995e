//! Upper bounds on the tokens that a target adds to a prompt's text.

use ce_core::json::Writer;
use ce_core::{CountTokens, Json, Message, Part, Role, TargetCosts, Text, Tool, ToolCall};
use serde_json::Value;

use crate::media::{OTHER_MEDIA, Placed};
use crate::names::{
    is_call_id, is_participant_name, is_property_name, is_tool_name, made_id, made_name,
};
use crate::params::Params;
use crate::plan::words;
use crate::recall::{Recalled, Stored, thought_in};
use crate::replay::Item;
use crate::rules::Rules;
use crate::tools::Offered;
use crate::{Settings, Target, arguments, body};

/// What primes the reply.
const REQUEST: usize = 3;
/// The role and the delimiters of a message, or of an item that is framed like one.
const MESSAGE: usize = 4;
/// What sets a part off from its neighbours.
const PART: usize = 1;
/// What frames a call's id, name and arguments.
const CALL: usize = 8;
/// What frames a result's id, beyond a message.
const RESULT: usize = 3;

impl Target {
    /// What this target adds to a prompt's text, for a budget to count.
    pub fn costs(self, settings: &Settings) -> impl TargetCosts + use<> {
        costs_for(Some(self), settings)
    }
}

/// A target's costs. With none they are `openai-chat`'s, except that no media becomes a note, since
/// the prompt is then printed with all of it.
pub fn costs_for(target: Option<Target>, settings: &Settings) -> impl TargetCosts + use<> {
    let params = Params::read(settings).ok();
    let model = params.as_ref().map_or(&settings.model, |params| &params.model).clone();
    let given = ["tools", "system", "instructions", "systemInstruction"]
        .into_iter()
        .filter_map(|key| Some(params.as_ref()?.get(key)?.to_string().into()));
    let rules = Rules::new(target.unwrap_or(Target::OpenAiChat), model);
    Costs { rules, keeps_media: target.is_none(), from_params: given.collect() }
}

struct Costs {
    keeps_media: bool,
    rules: Rules,
    /// What `params` adds to the prompt.
    from_params: Vec<Text>,
}

impl TargetCosts for Costs {
    fn request(&self, counter: &dyn CountTokens) -> usize {
        let ends = if self.rules.target.needs_user_at_both_ends() { 2 } else { 0 };
        let from_params: usize = self.from_params.iter().map(|text| counter.count_text(text)).sum();
        REQUEST + ends * bridge(words::USER_BRIDGE, counter) + from_params
    }

    fn tool(&self, tool: &Tool, counter: &dyn CountTokens) -> usize {
        let target = self.rules.target;
        let inputs = [
            tool.name.as_str(),
            tool.description.as_deref().unwrap_or_default(),
            tool.parameters.as_ref().map_or("", Json::as_str),
        ];
        let declaration = || {
            let mut out = Vec::new();
            body::write_tool(target, &Offered::new(tool, target), &mut Writer::new(&mut out));
            // The model sees the characters, however they were escaped.
            let value = serde_json::from_slice::<Value>(&out);
            value.map_or_else(|_| String::from_utf8_lossy(&out).into(), |value| value.to_string())
        };
        PART + counter.count_derived(target.name(), &inputs, &declaration)
    }

    fn message(&self, message: &Message, counter: &dyn CountTokens) -> usize {
        let (parts, moves_media) = self.parts(message, counter);
        let own = match message.role {
            Role::Tool => self.result(message, moves_media, counter),
            Role::Assistant => self.step(message, counter) + self.participant(message, counter),
            _ => self.participant(message, counter),
        };
        // If every message turns out to be empty, a bridge stands for them.
        let is_silent = |part: &Part| part.passage().is_some() || thought_in(part).is_some();
        let may_be_empty = has_no_words(message) && message.content.parts().iter().all(is_silent);
        let least = if may_be_empty { bridge(words::USER_BRIDGE, counter) } else { 0 };
        least.max(MESSAGE + parts + own)
    }
}

impl Costs {
    /// The cost of media and notes, and whether some media goes in a turn after the results.
    fn parts(&self, message: &Message, counter: &dyn CountTokens) -> (usize, bool) {
        let is_split =
            self.rules.target == Target::OpenAiResponses && message.role == Role::Assistant;
        let parts = message.content.parts();
        let mut tokens = parts.len().saturating_sub(1) * if is_split { MESSAGE } else { PART };
        let mut moves_media = false;
        for part in parts.iter().filter(|part| thought_in(part).is_none()) {
            let placed = Placed::of(part, message.role, message.error.is_some(), &self.rules);
            moves_media |= matches!(placed, Some(Placed::AfterResults(_)));
            tokens += match placed {
                Some(Placed::Here(media) | Placed::AfterResults(media)) => {
                    media.tokens(&self.rules)
                }
                Some(Placed::Note(_)) if self.keeps_media => self.kept_media(part),
                Some(Placed::Note(note)) => counter.count_text(&note),
                None => 0,
            };
        }
        (tokens, moves_media)
    }

    /// Media where the target takes none: an image costs what it would in a user turn.
    fn kept_media(&self, part: &Part) -> usize {
        let priced = |part: &Part| match Placed::of(part, Role::User, false, &self.rules)? {
            Placed::Here(media) => Some(media.tokens(&self.rules)),
            Placed::AfterResults(_) | Placed::Note(_) => None,
        };
        let of_unknown_size =
            || matches!(part, Part::Image { .. }).then(|| priced(&Part::image("https://")));
        priced(part).or_else(|| of_unknown_size()?).unwrap_or(OTHER_MEDIA)
    }

    fn participant(&self, message: &Message, counter: &dyn CountTokens) -> usize {
        match message.name.non_empty().filter(|_| self.rules.target.takes_participant_names()) {
            Some(name) if is_participant_name(name) => PART + counter.count_text(name),
            Some(name) => PART + counter.count_text(&made_name(name, 0)),
            None => 0,
        }
    }

    fn result(&self, message: &Message, moves_media: bool, counter: &dyn CountTokens) -> usize {
        let target = self.rules.target;
        let count = |text: &'static str| counter.count_text(&text.into());
        let id = self.id(&message.tool_call_id, counter);
        let mut tokens = RESULT + id;
        if message.error.is_some() {
            tokens += count(words::FAILED) + PART;
        }
        if moves_media {
            tokens += MESSAGE + count(words::ATTACHED_BY) + id + 2 * PART + count(words::SEE_BELOW);
        } else if has_no_words(message) {
            tokens += count(words::NO_OUTPUT);
        }
        if target == Target::Mistral {
            tokens += bridge(words::ASSISTANT_BRIDGE, counter);
        }
        tokens
    }

    fn step(&self, message: &Message, counter: &dyn CountTokens) -> usize {
        let target = self.rules.target;
        let count = |text: &Text| text.non_empty().map_or(0, |text| counter.count_text(text));
        let stored = Stored {
            parts: message.content.parts(),
            reasoning: message.reasoning.as_deref(),
            model: &message.model,
            replay: message.metadata.as_ref().and_then(|metadata| metadata.replay.as_ref()),
        };
        let recalled = Recalled::new(stored, &self.rules);
        let mut tokens: usize = message.calls.iter().map(|call| self.call(call, counter)).sum();
        for item in &recalled.items {
            // What a signature stands for is unknown, but its base64 has more tokens than that.
            tokens += match item {
                Item::Thought(thought) => {
                    let texts = [&thought.text, &thought.signature, &thought.id].into_iter();
                    MESSAGE + texts.chain(&thought.summary).map(count).sum::<usize>()
                }
                Item::Text(span) => MESSAGE + count(&span.signature) + count(&span.phase),
                Item::Call => 0,
            };
        }
        if recalled.keeps_signatures {
            let on_parts = stored.parts.iter().filter_map(|part| match part {
                Part::Text { signature, .. } | Part::Image { signature, .. } => Some(signature),
                _ => None,
            });
            let on_calls = message.calls.iter().map(|call| &call.thought_signature);
            tokens += on_parts
                .chain(on_calls)
                .chain([&recalled.loose_signature])
                .map(count)
                .sum::<usize>();
        }
        let is_unsigned =
            |call: &ToolCall| !recalled.keeps_signatures || call.thought_signature.is_empty();
        match target {
            Target::Gemini if message.calls.first().is_some_and(is_unsigned) => {
                tokens + count(&words::UNSIGNED.into())
            }
            Target::Anthropic if !recalled.items.is_empty() => {
                tokens + bridge(words::USER_BRIDGE, counter)
            }
            _ => tokens,
        }
    }

    fn call(&self, call: &ToolCall, counter: &dyn CountTokens) -> usize {
        let target = self.rules.target;
        let name = call.function_name();
        let name = if is_tool_name(name) {
            counter.count_text(name)
        } else {
            counter.count_text(&made_name(name, 0))
        };
        // Gemini's result repeats the name.
        let names = if target == Target::Gemini { 2 * name } else { name };
        let arguments = if target.has_structured_calls() {
            let label =
                if target.restricts_property_names() { "renamed arguments" } else { "arguments" };
            counter.count_derived(label, &[&call.arguments], &|| {
                longest_object(&call.arguments, target)
            })
        } else {
            counter.count_text(arguments::as_text(&call.arguments))
        };
        CALL + self.id(&call.id, counter) + names + arguments
    }

    fn id(&self, id: &Text, counter: &dyn CountTokens) -> usize {
        if is_call_id(id, self.rules.target) {
            counter.count_text(id)
        } else {
            counter.count_text(&made_id(id.as_bytes(), 0))
        }
    }
}

fn has_no_words(message: &Message) -> bool {
    message.content.passages().all(ce_core::Passage::is_blank)
}

fn bridge(text: &'static str, counter: &dyn CountTokens) -> usize {
    MESSAGE + counter.count_text(&text.into())
}

/// The arguments as an object, followed by the new name of each key that may get one.
fn longest_object(stored: &Text, target: Target) -> String {
    let mut object = arguments::as_object(stored).0.to_string();
    let members = target.restricts_property_names().then(|| arguments::members(&object)).flatten();
    for key in
        members.iter().flat_map(|members| members.keys()).filter(|key| !is_property_name(key))
    {
        object.push(' ');
        object.push_str(&made_name(key, 0));
    }
    object
}
