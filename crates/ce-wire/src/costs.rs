//! Upper bounds on the tokens that a target adds to a prompt's text.
//!
//! A message is planned as it would be for a body, and the plan is counted. Only what its neighbours
//! could add, such as a bridging turn, is an allowance.

use std::hash::{BuildHasher, Hasher};

use ce_core::internal::SEED;
use ce_core::json::Writer;
use ce_core::{CountTokens, Json, Message, Role, TargetCosts, Text, Tool};
use serde_json::Value;

use crate::media::Media;
use crate::names::{is_property_name, made_name};
use crate::params::Params;
use crate::plan::{Entry, Plan, PlannedBlock, PlannedCall, Said, Words, fillers};
use crate::profile::{AfterResults, Profile};
use crate::rules::Rules;
use crate::tools::{self, Offered};
use crate::{Settings, Target, arguments};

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
/// An allowance for the hidden description of a provider's own tool.
const PROVIDERS_TOOL: usize = 700;

impl Target {
    /// What this target adds to a prompt's text, for a budget to count.
    pub fn costs(self, settings: &Settings) -> impl TargetCosts + use<> {
        costs_for(Some(self), settings)
    }
}

/// A target's costs. With none they are `openai-chat`'s, except that no media becomes a note, since
/// the prompt is then printed with all of it.
#[doc(hidden)]
pub fn costs_for(target: Option<Target>, settings: &Settings) -> impl TargetCosts + use<> {
    let named = target.unwrap_or(Target::PLAIN);
    let params =
        Params::read(settings, named).unwrap_or_else(|_| Params::for_model(&settings.model, None));
    let mut rules = Rules::at_best(named, &params);
    if target.is_none() {
        let Rules { profile: Profile { media, turns, .. }, model, .. } = &mut rules;
        media.takes = |_| true;
        media.from_assistant = true;
        (model.media, model.limits) = Default::default();
        (turns.user_at_both_ends, turns.alternates) = (false, false);
        turns.after_results = AfterResults::Nothing;
    }
    let system = params.given_system(named).map(|system| system.to_string().into()).into_iter();
    let tools = params.tools.iter().flatten().map(|tool| tool.compact().into());
    let format = params.format_text();
    let counting = rules.model.counting;
    let hidden =
        counting.request as usize + format.as_ref().map_or(0, |_| counting.output_schema as usize);
    let given_tools = params.tools.as_ref().map_or(0, Vec::len);
    let from_params = system.chain(tools).chain(format).collect();
    let key = SEED.hash_one((target.map(Target::name), settings.spelling()));
    Costs { rules, key, from_params, hidden, given_tools, is_printed: target.is_none() }
}

struct Costs {
    rules: Rules,
    /// A hash of all that the rules were made from.
    key: u64,
    /// What `params` adds to the prompt.
    from_params: Vec<Text>,
    /// What the provider adds to it, tools aside.
    hidden: usize,
    /// How many tools `params` has.
    given_tools: usize,
    /// Whether there is no target, so that all stored reasoning goes out.
    is_printed: bool,
}

impl TargetCosts for Costs {
    fn request(&self, has_tools: bool, counter: &dyn CountTokens) -> usize {
        let Rules { profile, model, .. } = &self.rules;
        let ends = if profile.turns.user_at_both_ends { 2 } else { 0 };
        let given = self.from_params.iter().map(|text| PART + counter.count_text(text));
        let tools = match has_tools || self.given_tools > 0 {
            true => model.counting.tools as usize,
            false if profile.calls.need_a_tool => {
                model.counting.tools as usize + self.tool(&tools::STAND_IN, counter)
            }
            false => 0,
        };
        REQUEST
            + self.hidden
            + tools
            + ends * bridge(&fillers::USER_BRIDGE, counter)
            + given.sum::<usize>()
    }

    fn tool(&self, tool: &Tool, counter: &dyn CountTokens) -> usize {
        let (target, counting) = (self.rules.target, self.rules.model.counting);
        let indents = counting.indents_tools;
        let own = [
            tool.name.as_str(),
            tool.description.as_deref().unwrap_or_default(),
            tool.parameters.as_ref().map_or("", Json::as_str),
            // Its schema is rewritten for the model.
            self.rules.model_name.as_str(),
            if indents { "indented" } else { "" },
        ];
        let rest = tool.rest.iter().flat_map(|(key, value)| [key.as_str(), value.as_str()]);
        let all: Vec<&str> =
            if tool.rest.is_empty() { Vec::new() } else { own.into_iter().chain(rest).collect() };
        let declaration = || {
            let mut out = Vec::new();
            let writer = &mut Writer::new(&mut out);
            if tool.is_provided() {
                writer.value(tool);
            } else {
                (target.api().write_tool)(&Offered::new(tool, &self.rules), writer);
            }
            // The model sees the characters, however they were escaped.
            let value = serde_json::from_slice::<Value>(&out);
            let spell = |value| if indents { format!("{value:#}") } else { format!("{value}") };
            value.map_or_else(|_| String::from_utf8_lossy(&out).into(), spell)
        };
        let inputs = if all.is_empty() { &own[..] } else { &all };
        // A provider explains its own tool to the model.
        let hidden = if tool.is_provided() { PROVIDERS_TOOL } else { 0 };
        PART + hidden + counter.count_derived(target.name(), inputs, &declaration)
    }

    fn most_tools(&self) -> usize {
        self.rules.profile.calls.max_tools.saturating_sub(self.given_tools)
    }

    fn whole(&self, message: &Message, counter: &dyn CountTokens) -> usize {
        let count = || counter.count_content(&message.content) + self.message(message, counter);
        let mut hasher = SEED.build_hasher();
        hasher.write_u64(self.key);
        message.tool_call_id.fingerprint(&mut hasher);
        match Said::from(message).fingerprint(&mut hasher) {
            Some(()) => counter.remembered(hasher.finish(), &count),
            None => count(),
        }
    }

    fn message(&self, message: &Message, counter: &dyn CountTokens) -> usize {
        let plan = Plan::of_message(&self.rules, message);
        if plan.entries.is_empty() {
            // If every message turns out to be empty, a bridge stands for them.
            return bridge(&fillers::USER_BRIDGE, counter);
        }
        let meter = Meter { rules: &self.rules, counter };
        let has_thought =
            || plan.entries.iter().flat_map(|it| plan.blocks(it)).any(|it| it.thought().is_some());
        let printed = message.reasoning.as_ref().filter(|_| self.is_printed && !has_thought());
        let entries = plan.entries.iter().map(|entry| meter.entry(entry, plan.blocks(entry)));
        entries.chain(printed.map(|reasoning| MESSAGE + meter.text(reasoning.text()))).sum()
    }
}

struct Meter<'a> {
    rules: &'a Rules,
    counter: &'a dyn CountTokens,
}

impl Meter<'_> {
    fn entry(&self, entry: &Entry<'_>, blocks: &[PlannedBlock<'_>]) -> usize {
        let profile = &self.rules.profile;
        let is_split = profile.turns.blocks_are_messages && entry.role == Role::Assistant;
        let parts = blocks.iter().filter(|block| block.call().is_none()).count();
        let mut tokens = MESSAGE + parts.saturating_sub(1) * if is_split { MESSAGE } else { PART };
        // A template puts tags around each call and each result too.
        let tagged = blocks.len() - parts + usize::from(entry.answers.is_some());
        tokens += self.rules.model.counting.message as usize * (1 + 3 * tagged);
        tokens += entry.name.as_ref().map_or(0, |name| PART + self.text(name));
        tokens += self.json(entry.other_members.as_ref());
        if let Some(answers) = &entry.answers {
            tokens += RESULT + self.text(&answers.id);
            if profile.turns.after_results != AfterResults::Nothing {
                tokens += bridge(&fillers::ASSISTANT_BRIDGE, self.counter);
            }
        }
        let is_answer =
            entry.role == Role::Assistant && blocks.iter().all(|it| it.call().is_none());
        if profile.turns.alternates && (is_answer || entry.name.is_some())
            || profile.reasoning.opens_turn && blocks.iter().any(|block| block.thought().is_some())
        {
            tokens += bridge(&fillers::USER_BRIDGE, self.counter);
        }
        tokens + blocks.iter().map(|block| self.block(block)).sum::<usize>()
    }

    /// What a signature or encrypted data stands for is unknown, but its base64 has more tokens.
    fn block(&self, block: &PlannedBlock<'_>) -> usize {
        match block {
            PlannedBlock::Text(words, span) => {
                let labels = span.as_ref().map_or(0, |span| {
                    let citations = span.citations.iter().map(|it| self.json(Some(it)));
                    self.text(&span.signature) + self.text(&span.phase) + citations.sum::<usize>()
                });
                labels
                    + match words {
                        Words::Stored(_) => 0,
                        Words::Cut(_) => MESSAGE,
                        Words::Made(text) => self.text(text),
                    }
            }
            PlannedBlock::Media(media) => {
                let signature = media.signature.as_ref().map_or(0, |it| self.text(it));
                self.media(media) + signature + self.json(media.other_members.as_ref())
            }
            PlannedBlock::Thought(thought) => {
                let texts = thought.texts().chain([&thought.signature, &thought.id]);
                let texts = texts.map(|text| self.text(text)).sum::<usize>();
                MESSAGE + texts + self.json(thought.other_members.as_ref())
            }
            PlannedBlock::Call(call) => self.call(call),
            PlannedBlock::Opaque(opaque, _) => {
                let stand_in_answer = opaque.asks.non_empty().map_or(0, |id| CALL + self.text(id));
                let block = || self.json(Some(&opaque.block));
                MESSAGE
                    + opaque.media.as_ref().map_or_else(block, |it| self.media(it))
                    + stand_in_answer
            }
        }
    }

    fn media(&self, media: &Media) -> usize {
        let as_media = || media.tokens(&self.rules.model, self.rules.profile.media.image_tokens);
        let tokens = media.text().map_or_else(as_media, |it| CALL + self.text(&it));
        // A limit may put a note in its place.
        tokens.max(self.text(&media.note(Media::OVER_LIMIT)))
    }

    fn call(&self, call: &PlannedCall<'_>) -> usize {
        let rules = &self.rules.profile.calls;
        let names = self.text(&call.name) * if rules.result_repeats_name { 2 } else { 1 };
        let arguments = if rules.restricts_argument_names {
            let longest = || with_new_names(&call.arguments);
            self.counter.count_derived("renamed arguments", &[&call.arguments], &longest)
        } else {
            self.text(&call.arguments)
        };
        let signature = call.signature.as_ref().map_or(0, |signature| self.text(signature));
        // A result repeats some of its call's other members.
        CALL + self.text(&call.id)
            + names
            + arguments
            + signature
            + 2 * self.json(call.other_members())
    }

    fn text(&self, text: &Text) -> usize {
        text.non_empty().map_or(0, |text| self.counter.count_text(text))
    }

    fn json(&self, json: Option<&Json>) -> usize {
        json.map_or(0, |json| {
            self.counter.count_derived("json", &[json.as_str()], &|| json.compact().into())
        })
    }
}

fn bridge(text: &Text, counter: &dyn CountTokens) -> usize {
    MESSAGE + counter.count_text(text)
}

/// The arguments, followed by the new name of each key that a tool's schema may give one.
fn with_new_names(object: &str) -> String {
    let members = arguments::members(object).unwrap_or_default();
    let renamed = members.keys().filter(|key| !is_property_name(key));
    renamed.fold(object.to_owned(), |all, key| all + " " + &made_name(key, 0))
}
