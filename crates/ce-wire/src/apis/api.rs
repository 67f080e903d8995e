//! The questions that every API must answer, whatever the model. Nothing here has a default.

use ce_core::json::Writer;
use ce_models::Model;
use serde_json::Value;

use crate::endpoint::Endpoint;
use crate::import::Importer;
use crate::object::Object;
use crate::params::{Choice, Format, Params};
use crate::plan::Plan;
use crate::profile::{Paths, Profile};
use crate::replay::Opaque;
use crate::reply::Fold;
use crate::tools::{Callable, Offered};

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
    pub(crate) endpoint: Endpoint,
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
