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
    (SHELL_CALL, "shell", "action"),
    (LOCAL_SHELL_CALL, "local_shell", "action"),
    (PATCH_CALL, "apply_patch", "operation"),
];

const SHELL_CALL: &str = "shell_call";
const LOCAL_SHELL_CALL: &str = "local_shell_call";
const PATCH_CALL: &str = "apply_patch_call";
const CUSTOM_CALL: &str = "custom_tool_call";
