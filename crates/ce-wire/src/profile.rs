//! The questions that every API must answer. Nothing here has a default.

use ce_core::json::Writer;
use ce_core::{Repair, Role, Text};
use serde_json::Value;

use crate::media::Media;
use crate::model::{Family, Model};
use crate::object::Object;
use crate::params::{Choice, Params, Setting, Situation};
use crate::plan::{Block, Entry, Plan};
use crate::replay::{Opaque, Thought};
use crate::reply::Fold;
use crate::tools::{Callable, Offered};
use crate::{RenderError, Target};

/// Dotted paths into a body. A setting is written to its first, and read from any.
pub(crate) type Paths = &'static [(Setting, &'static str)];

/// How an API is spoken, whatever the model.
pub(crate) struct Api {
    pub(crate) name: &'static str,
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
    pub(crate) participant_names: bool,
    /// Whether each of an assistant's blocks is framed as a message.
    pub(crate) blocks_are_messages: bool,
    /// Whether a turn with a file must have text too.
    pub(crate) files_need_text: bool,
    pub(crate) pause: Pause,
    /// A stored part in this API's own form, which is then sent as it is.
    pub(crate) own_part: fn(&Object) -> Option<Opaque>,
    /// What answers an opaque block that nobody has answered. Without one the block goes.
    pub(crate) stand_in_answer: fn(&Object) -> Option<Value>,
}

/// What becomes of a system message that follows another role.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LateSystem {
    Stays,
    StaysBetweenUserAndAssistant,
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
    /// Whether past calls are refused when no tool is declared.
    pub(crate) need_a_tool: bool,
}

pub(crate) struct MediaRules {
    pub(crate) takes: fn(&Media) -> bool,
    /// Whether a result can hold it, given whether the call failed.
    pub(crate) fits_in_result: fn(&Media, bool) -> bool,
    /// Whether an assistant's turn takes media that this API did not make.
    pub(crate) from_assistant: bool,
    pub(crate) image_tokens: fn(&Media, &Model) -> usize,
}

pub(crate) struct ReasoningRules {
    /// The family that an unknown name is taken for. Models of one family read each other's
    /// signatures. With none, only the model that made something gets it back.
    pub(crate) issuer: Option<Family>,
    /// Whether the issuer takes a thought back.
    pub(crate) takes: fn(&Thought) -> bool,
    pub(crate) signed: Signed,
    /// What goes on a step's first call if that has no signature.
    pub(crate) stand_in_signature: Option<&'static str>,
    /// Whether thinking must open its turn, as Claude's must.
    pub(crate) opens_turn: bool,
    /// Present where a signature can be bound to the prompt before it.
    pub(crate) binding: Option<WriteEntry>,
}

/// Writes an entry's blocks, less thinking and cache markers.
pub(crate) type WriteEntry = fn(&Plan<'_>, &Entry<'_>, &mut Writer<'_>);

/// What carries a signature, besides a thought.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signed {
    Nothing,
    Calls,
    AnyPart,
}

pub(crate) struct MarkRules {
    /// Whether a marker may follow these blocks.
    pub(crate) takes: fn(Role, &[Block<'_>]) -> bool,
    /// How many blocks are searched from a marker, the marked one included.
    pub(crate) look_back: usize,
    pub(crate) on_tools: bool,
}

#[expect(clippy::struct_excessive_bools, reason = "each is a question of its own")]
pub(crate) struct SettingRules {
    pub(crate) names_model: bool,
    /// The keys that the conversation and the system text go under.
    pub(crate) conversation: &'static str,
    pub(crate) system: Option<&'static str>,
    /// Where this model takes each portable setting.
    pub(crate) paths: Paths,
    pub(crate) needs_limit: bool,
    pub(crate) max_temperature: u8,
    /// Whether `stop` must be a list.
    pub(crate) stop_is_list: bool,
    pub(crate) can_force_tool: bool,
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
}

impl Rules {
    pub(crate) fn new(target: Target, params: &Params) -> Self {
        let model = Model::named(&params.model);
        let profile = (target.api().profile)(&model, params);
        Self { target, model_name: params.model.clone(), model, profile }
    }

    /// Whether the model reads what `author` issued through this API.
    pub(crate) fn reads_replies_of(&self, author: &Text) -> bool {
        *author == self.model_name
            || self.profile.reasoning.issuer.is_some_and(|usual| {
                Model::named(author).family.unwrap_or(usual) == self.model.family.unwrap_or(usual)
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
            Model::named(author).family == Some(issuer)
        }
    }
}
