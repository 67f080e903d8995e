//! Which function a call or a result is of.

use ce_core::{Message, Passage, ToolCall};
use ce_tools::SEPARATOR;
use foldhash::HashSet;

pub(crate) const NO_SUCH_SKILL: &str = "There is no such skill.";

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
            is_engines: call.is_engines(),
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
                is_engines: plugin.is_engines(),
            },
            None => Self::named(&result.name),
        }
    }

    /// Whether the function turns on a skill or a tool, so that its result is an instruction.
    fn activates(self) -> bool {
        if self.is_engines {
            return self.api_name == ToolCall::ACTIVATE_SKILL;
        }
        matches!(
            ToolCall::split_name(self.identifier, self.api_name),
            ("lobe-activator", "activateTools" | ToolCall::ACTIVATE_SKILL)
                | ("lobe-skills", ToolCall::ACTIVATE_SKILL)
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

/// Whether a result is one that the engine gives.
pub(crate) fn is_open(result: &Message) -> bool {
    result.trace.index.is_none() && result.plugin.as_ref().is_some_and(|it| it.is_engines())
}

/// Whether a result is that of a call that turned on a skill or a tool. Any model can write such a
/// call, so one that failed has no standing.
pub(crate) fn has_activated(function: Function<'_>, result: &Message) -> bool {
    function.activates()
        && result.error.is_none()
        && !result.content.passages().flat_map(Passage::texts).eq([NO_SUCH_SKILL])
}
