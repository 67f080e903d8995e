//! Tool calls and their results.

mod convert;
mod disabled;
mod pairing;
mod reorder;

use ce_core::{Content, Json, Message, Part, Passage, Text, ToolCall};
use ce_tools::SEPARATOR;
use foldhash::HashSet;

use crate::engine_tools::{ACTIVATE_SKILL, NO_SUCH_SKILL, is_engines};
pub use convert::{convert_calls, dotted_name, strip_calls};
pub use disabled::drop_disabled_calls;
pub(crate) use pairing::Pairing;
pub use reorder::pair_results;

/// The function behind a call or a result, however that is stored.
#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    identifier: &'a str,
    /// With no identifier, the whole generated name.
    api_name: &'a str,
    is_engines: bool,
}

impl<'a> Function<'a> {
    pub(crate) fn of_call(call: &'a ToolCall) -> Self {
        Self {
            identifier: &call.identifier,
            api_name: &call.api_name,
            is_engines: is_engines(call),
        }
    }

    /// By the name that the model knows.
    pub(crate) fn named(name: &'a str) -> Self {
        Self { identifier: "", api_name: name, is_engines: false }
    }

    pub(crate) fn of_result(result: &'a Message) -> Self {
        match &result.plugin {
            Some(plugin) => Self {
                identifier: &plugin.identifier,
                api_name: &plugin.api_name,
                is_engines: plugin.identifier.is_empty()
                    && plugin.kind == ce_core::EngineTools::KIND,
            },
            None => Self::named(&result.name),
        }
    }

    /// Whether the function turns on a skill or a tool, so that its result is an instruction.
    fn activates(self) -> bool {
        if self.is_engines {
            return self.api_name == ACTIVATE_SKILL;
        }
        let parts = if self.identifier.is_empty() {
            let mut pieces = self.api_name.split(SEPARATOR);
            (pieces.next().unwrap_or_default(), pieces.next().unwrap_or_default())
        } else {
            (self.identifier, self.api_name)
        };
        matches!(
            parts,
            ("lobe-activator", "activateTools" | "activateSkill")
                | ("lobe-skills", "activateSkill")
        )
    }

    /// Whether its identifier is listed, or its name is a listed one or starts with one.
    pub(crate) fn is_in(self, identifiers: &HashSet<&str>) -> bool {
        if identifiers.is_empty() {
            return false;
        }
        if !self.identifier.is_empty() {
            return identifiers.contains(self.identifier);
        }
        // No target takes a longer name, and the bound keeps the search linear.
        let name = self.api_name;
        let mut ends = (0..name.len().min(128))
            .filter(|&end| name.as_bytes()[end..].starts_with(SEPARATOR.as_bytes()));
        identifiers.contains(name) || ends.any(|end| identifiers.contains(&name[..end]))
    }
}

/// Readies a result to be sent as a user message. The blocks that `is_data` picks become their JSON
/// text, since in a user message an API would act on them.
pub(crate) fn disown_result(content: &mut Content, is_data: impl Fn(&Json) -> bool) {
    if let Content::Parts(parts) = content {
        for part in parts {
            if let Part::Other(json) = part
                && is_data(json)
            {
                *part = Passage::from(Text::from(json.readable())).into();
            }
        }
    }
    ce_slots::disown(content);
}

/// Whether a result is that of a call that turned on a skill or a tool. Any model can write such a
/// call, so one that failed has no standing.
pub(crate) fn has_activated(function: Function<'_>, result: &Message) -> bool {
    function.activates()
        && result.error.is_none()
        && !result.content.passages().flat_map(Passage::texts).eq([NO_SUCH_SKILL])
}

/// Gives a result that has no content its error's message.
pub(crate) fn fall_back_on_error(result: &mut Message) {
    if let Some(message) = result.error.as_ref().and_then(|error| error.message.non_empty())
        && result.content.is_empty()
    {
        result.content = Text::clone(message).into();
    }
}
