//! The questions that every API must answer for a model. Nothing here has a default.

use ce_core::json::Writer;
use ce_core::{Repair, Role};
use ce_models::{ChatTools, Efforts, Family};
use serde_json::Value;

use crate::RenderError;
use crate::media::Media;
use crate::params::{Choice, Fields, Format, Params, Setting, Situation};
use crate::plan::{Entry, Plan, PlannedBlock};
use crate::replay::Thought;

/// Dotted paths into a body.
pub(crate) type Paths = &'static [(Setting, &'static str)];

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
    pub(crate) takes: fn(Role, &[PlannedBlock<'_>]) -> bool,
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
