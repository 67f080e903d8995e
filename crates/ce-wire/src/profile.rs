//! The questions that every API must answer. Nothing here has a default.

use std::sync::OnceLock;

use ce_core::json::Writer;
use ce_core::{Repair, Role, Text};
use ce_models::{ChatTools, Efforts, Family, Model};
use serde_json::Value;

use crate::import::Importer;
use crate::media::Media;
use crate::object::Object;
use crate::params::{Choice, Fields, Format, Params, Setting, Situation};
use crate::plan::{Block, Entry, Plan};
use crate::replay::{Opaque, Thought};
use crate::reply::Fold;
use crate::settings::overridden;
use crate::tools::{Callable, Offered};
use crate::{RenderError, Target};

/// Dotted paths into a body.
pub(crate) type Paths = &'static [(Setting, &'static str)];

/// How an API is spoken, whatever the model.
pub(crate) struct Api {
    pub(crate) name: &'static str,
    /// Adds what this API says of a model, to what its name does.
    pub(crate) fit: fn(&mut Model),
    pub(crate) profile: fn(&Model, &Params) -> Profile,
    /// Writes the members of a body, but for the settings.
    pub(crate) write: fn(&Plan<'_>, &mut Writer<'_>),
    pub(crate) write_tool: fn(&Offered<'_>, &mut Writer<'_>),
    pub(crate) reader: fn() -> Box<dyn Fold>,
    /// If a declaration is in this API's own form, what it lets the model call.
    pub(crate) own_tool: fn(&Object) -> Option<Vec<Callable>>,
    /// Every place where some model of this API takes a portable setting.
    pub(crate) paths: Paths,
    pub(crate) read_choice: fn(&Value) -> Option<Choice>,
    pub(crate) read_format: fn(&Value) -> Option<Format>,
    /// The keys of its other settings, but for the two lists below.
    pub(crate) fields: &'static [&'static str],
    /// Those that it has in common with an OpenAI chat request.
    pub(crate) openai_fields: &'static [&'static str],
    /// Those that stand for history on its server.
    pub(crate) stored_history: &'static [&'static str],
    /// What a function's declaration may have beside its name, description, schema and `strict`.
    pub(crate) tool_keys: &'static [&'static str],
    pub(crate) pause: Pause,
    /// A stored part in this API's own form, which is then sent as it is.
    pub(crate) own_part: fn(&Object) -> Option<Opaque>,
    /// What answers an opaque block that nobody has answered. Without one the block goes.
    pub(crate) stand_in_answer: fn(&Object) -> Option<Value>,
    /// Whether text and media can be signed, as calls can.
    pub(crate) signs_parts: bool,
    /// The top-level key for system text, if there is one.
    pub(crate) system_key: Option<&'static str>,
    pub(crate) import: Importer,
    pub(crate) endpoint: crate::endpoint::Endpoint,
}

/// What an API takes for one model.
pub(crate) struct Profile {
    pub(crate) turns: TurnRules,
    pub(crate) calls: CallRules,
    pub(crate) media: MediaRules,
    pub(crate) reasoning: ReasoningRules,
    /// Absent where a body has no cache markers.
    pub(crate) marks: Option<MarkRules>,
    pub(crate) settings: SettingRules,
}

#[expect(clippy::struct_excessive_bools, reason = "each is a question of its own")]
pub(crate) struct TurnRules {
    /// Whether a conversation may neither start nor end with the assistant.
    pub(crate) user_at_both_ends: bool,
    pub(crate) late_system: LateSystem,
    pub(crate) after_results: AfterResults,
    /// Whether no two neighbours may have one role, as chat templates demand.
    pub(crate) alternates: bool,
    pub(crate) participant_names: bool,
    /// Whether each of an assistant's blocks is framed as a message.
    pub(crate) blocks_are_messages: bool,
    /// Whether a turn with a file must have text too.
    pub(crate) files_need_text: bool,
}

/// What becomes of a system message that follows another role.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LateSystem {
    Stays,
    StaysBetweenUserAndAssistant,
    /// It becomes the user's, unless it has a block that only a system message may have.
    StaysIfItMust,
    BecomesUser,
}

/// What a user turn needs between itself and a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AfterResults {
    Nothing,
    Bridge,
    BridgeBeforeFiles,
}

/// How a turn that the provider paused goes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pause {
    Never,
    /// It is sent as the last turn, and the provider's own calls may wait for their results.
    GoesLast,
    /// The prompt before it is sent again.
    IsLeftOut,
}

#[expect(clippy::struct_excessive_bools, reason = "each is a question of its own")]
pub(crate) struct CallRules {
    pub(crate) max_tools: usize,
    pub(crate) max_in_a_message: usize,
    /// Whether an id is exactly nine letters and digits.
    pub(crate) short_ids: bool,
    /// Whether arguments are an object rather than JSON text.
    pub(crate) object_arguments: bool,
    pub(crate) restricts_argument_names: bool,
    /// Whether a result has a place to say that it failed.
    pub(crate) error_flag: bool,
    pub(crate) result_repeats_name: bool,
    /// The types of call whose result holds nothing but text.
    pub(crate) answered_in_text: &'static [&'static str],
    /// Whether past calls are refused when no tool is declared.
    pub(crate) need_a_tool: bool,
    /// How many tools may be strict.
    pub(crate) max_strict: usize,
}

pub(crate) struct MediaRules {
    pub(crate) takes: fn(&Media) -> bool,
    /// Whether a result can hold it, given whether the call failed.
    pub(crate) fits_in_result: fn(&Media, bool) -> bool,
    /// Whether an assistant's turn takes media that this API did not make.
    pub(crate) from_assistant: bool,
    /// What an image costs a model that the catalogue has no rule for.
    pub(crate) image_tokens: fn(&Media) -> usize,
    pub(crate) images_in_a_turn: Option<u32>,
    /// How many files a request may have.
    pub(crate) files: Option<u32>,
}

pub(crate) struct ReasoningRules {
    /// The family that an unknown name is taken for. Models of one family read each other's
    /// signatures. With none, only the model that made something gets it back.
    pub(crate) issuer: Option<Family>,
    /// Whether the issuer takes a thought back.
    pub(crate) takes: fn(&Thought) -> bool,
    pub(crate) signs_calls: bool,
    /// What goes on a step's first call if that has no signature.
    pub(crate) stand_in_signature: Option<&'static str>,
    /// Whether thinking must open its turn, as Claude's must.
    pub(crate) opens_turn: bool,
    /// Present where a signature can be bound to the prompt before it.
    pub(crate) binding: Option<WriteEntry>,
}

/// Writes an entry's blocks, less thinking and cache markers.
pub(crate) type WriteEntry = fn(&Plan<'_>, &Entry<'_>, &mut Writer<'_>);

pub(crate) struct MarkRules {
    /// Whether a marker may follow these blocks.
    pub(crate) takes: fn(Role, &[Block<'_>]) -> bool,
    /// How many a request may have.
    pub(crate) most: usize,
    /// How many blocks are searched from a marker, the marked one included.
    pub(crate) look_back: usize,
    pub(crate) on_tools: bool,
}

#[expect(clippy::struct_excessive_bools, reason = "each is a question of its own")]
pub(crate) struct SettingRules {
    pub(crate) names_model: bool,
    /// The key that the conversation goes under.
    pub(crate) conversation: &'static str,
    /// Whether the prompt's system text goes under the API's `system_key`.
    pub(crate) fills_system_key: bool,
    /// Where this model takes each portable setting.
    pub(crate) paths: Paths,
    /// Where else it takes one that the caller put there.
    pub(crate) also_taken: Paths,
    pub(crate) needs_limit: bool,
    pub(crate) max_temperature: u8,
    /// Whether `stop` must be a list.
    pub(crate) stop_is_list: bool,
    /// When the model takes tools through this API.
    pub(crate) tools: ChatTools,
    pub(crate) refused_efforts: Efforts,
    /// A format in this API's form: nothing for text, or if it has none.
    pub(crate) spell_format: fn(&Format) -> Vec<(&'static str, Value)>,
    /// Whether asking for JSON without a schema needs a prompt that says so.
    pub(crate) json_needs_the_word: bool,
    /// Forbids parallel calls, where that has no path of its own.
    pub(crate) forbid_parallel: Option<fn(&mut Fields)>,
    /// A choice in this API's form, if it has one.
    pub(crate) spell_choice: fn(&Choice) -> Option<Value>,
    /// The API's last word on the settings, once the portable ones are in their places.
    pub(crate) finish: Finish,
}

pub(crate) type Finish =
    fn(&mut Params, &Situation<'_>, &mut Vec<Repair>) -> Result<(), RenderError>;

/// A target, and the model that a request goes to.
pub(crate) struct Rules {
    pub(crate) target: Target,
    pub(crate) model_name: Text,
    pub(crate) model: Model,
    pub(crate) profile: Profile,
    /// The first other model that was looked up. Most of a history is by one.
    other: OnceLock<(Text, Author)>,
}

/// What matters of the model that wrote a message.
#[derive(Clone, Copy)]
pub(crate) struct Author {
    pub(crate) family: Option<Family>,
    pub(crate) binds_thinking: bool,
}

impl Rules {
    pub(crate) fn new(target: Target, params: &Params) -> Result<Self, RenderError> {
        let mut rules = Self::by_name(target, params);
        if params.model_info.is_some() {
            rules.model = overridden(&rules.model, params.model_info.as_ref())?;
            rules.profile = (target.api().profile)(&rules.model, params);
        }
        Ok(rules)
    }

    /// The same for what cannot fail. An override that is wrong has failed the body already.
    pub(crate) fn at_best(target: Target, params: &Params) -> Self {
        Self::new(target, params).unwrap_or_else(|_| Self::by_name(target, params))
    }

    fn by_name(target: Target, params: &Params) -> Self {
        let mut model = Model::named(&params.model);
        (target.api().fit)(&mut model);
        let profile = (target.api().profile)(&model, params);
        Self { target, model_name: params.model.clone(), model, profile, other: OnceLock::new() }
    }

    /// Whether Claude's limits on settings hold: it is Claude, or any model behind Claude's API.
    pub(crate) fn follows_claude(&self) -> bool {
        self.model.family == Some(Family::Anthropic) || self.profile.reasoning.opens_turn
    }

    pub(crate) fn author(&self, name: &Text) -> Author {
        let of =
            |model: &Model| Author { family: model.family, binds_thinking: model.bound_thinking };
        if *name == self.model_name {
            return of(&self.model);
        }
        let look_up = || of(&Model::named(name));
        match self.other.get_or_init(|| (name.clone(), look_up())) {
            (known, author) if known == name => *author,
            _ => look_up(),
        }
    }

    /// Whether the model reads what `author` issued through this API. An import may name none.
    pub(crate) fn reads_replies_of(&self, author: &Text) -> bool {
        *author == self.model_name
            || author.is_empty()
            || self.profile.reasoning.issuer.is_some_and(|usual| {
                self.author(author).family.unwrap_or(usual) == self.model.family.unwrap_or(usual)
            })
    }

    /// The same for a message that does not say which API it came from. `author` may be empty.
    pub(crate) fn may_have_issued(&self, author: &Text) -> bool {
        let issuer = self.profile.reasoning.issuer;
        let Some(issuer) = issuer else { return *author == self.model_name && !author.is_empty() };
        if author.is_empty() || *author == self.model_name {
            // A name that says nothing is at least the one that this target is being asked for.
            self.model.family.is_none_or(|family| family == issuer)
        } else {
            self.author(author).family == Some(issuer)
        }
    }
}
