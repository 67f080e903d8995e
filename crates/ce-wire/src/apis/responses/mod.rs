//! OpenAI's Responses, used statelessly.

mod endpoint;
mod import;
mod items;
mod profile;
mod read;
mod write;

pub(super) use profile::API;

/// The calls of built-in tools that the client runs: the item's type, the tool's, and the member
/// that is offered as the arguments.
const CLIENT_CALLS: [(&str, &str, &str); 3] = [
    ("shell_call", "shell", "action"),
    ("local_shell_call", "local_shell", "action"),
    ("apply_patch_call", "apply_patch", "operation"),
];

const CUSTOM_CALL: &str = "custom_tool_call";
