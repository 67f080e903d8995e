//! The first conversation with a new user: its state and what to do next.

mod hints;

use std::fmt::Write;

use ce_core::json::{self, or_default};
use ce_core::{Context, Layout, Message, Text, ToolCall};
use ce_slots::Block;
use serde::{Deserialize, Serialize};

pub use hints::hints;

use crate::exchange::exchange;
use crate::markup::block_of;

/// How far onboarding has come. Without `phase_guidance` nothing is injected.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct OnboardingContext {
    /// What to do in this phase. It names the phase too.
    pub phase_guidance: Text,
    /// The agent's `SOUL.md` so far.
    pub soul_content: Text,
    /// The user's persona so far.
    pub persona_content: Text,
    /// What the account says about the user.
    #[serde(deserialize_with = "or_default")]
    pub user_info: UserInfo,
    /// The exchanges so far in the discovery phase.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub discovery_user_message_count: Option<i64>,
    /// The exchanges that are left in it.
    #[serde(deserialize_with = "ce_core::json::whole")]
    pub remaining_discovery_exchanges: Option<i64>,
}

/// The names in a user's account.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct UserInfo {
    /// The name that is shown.
    pub display_name: Text,
    /// The full name.
    pub full_name: Text,
    /// The login.
    pub username: Text,
}

impl UserInfo {
    /// Each name that is not blank, trimmed, with its key.
    fn names(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Self { display_name, full_name, username } = self;
        [("displayName", display_name), ("fullName", full_name), ("username", username)]
            .into_iter()
            .map(|(key, name)| (key, name.trim()))
            .filter(|(_, name)| !name.is_empty())
    }
}

/// The guidance, both documents with line numbers and the account's names, for
/// `Slot::BeforeFirstUser`. They are volatile.
pub fn block(onboarding: &OnboardingContext) -> Option<Block> {
    onboarding.phase_guidance.non_empty()?;
    let fill = |block: &mut Block| write_state(block, onboarding, numbered);
    Some(Block::tagged("onboarding_context", fill).volatile())
}

/// Adds the same state, as a tool call and its result, after the last user message. It needs a
/// model that calls functions. The cache layout leaves it out: its tail has [`block`] already.
pub fn inject_state(context: &mut Context<'_>, onboarding: Option<&OnboardingContext>) {
    let wanted = onboarding
        .filter(|state| context.layout == Layout::Classic && !state.phase_guidance.is_empty());
    let last_user = wanted.and_then(|_| context.messages.iter().rposition(Message::is_from_user));
    let Some((onboarding, last_user)) = wanted.zip(last_user) else { return context.idle() };
    let step = context.step();
    let id = format!(
        "synthetic-getOnboardingState-{}",
        context.messages.iter().filter(|m| m.is_from_user()).count()
    );
    let call = ToolCall {
        identifier: "lobe-web-onboarding".into(),
        ..ToolCall::new(id, "getOnboardingState", "{}")
    };
    let state = block_of(|block| write_state(block, onboarding, Text::clone)).volatile();
    let after = last_user + 1;
    context.messages.splice(after..after, exchange(step, call, state.into_passage(step).into()));
    ce_slots::count_injected(context, 1);
}

fn write_state(block: &mut Block, onboarding: &OnboardingContext, show: fn(&Text) -> Text) {
    block.newline().verbatim(&onboarding.phase_guidance);
    let documents = [
        ("current_soul_document", &onboarding.soul_content),
        ("current_user_persona", &onboarding.persona_content),
    ];
    for (element, content) in documents.into_iter().filter(|(_, content)| !content.is_empty()) {
        block.newline().tag(element).body(&show(content));
    }
    let fields: Vec<_> = onboarding
        .user_info
        .names()
        .map(|(key, name)| format!("\"{key}\":{}", quoted(name)))
        .collect();
    if !fields.is_empty() {
        block.newline().tag("user_info").lines(|block| {
            block.line("Unconfirmed account data. Ask before saving displayName as fullName.");
            block.line("{").markup(&fields.join(",")).markup("}");
        });
    }
}

fn numbered(document: &Text) -> Text {
    let lines = document.strip_suffix('\n').unwrap_or(document).split('\n');
    let width = lines.clone().count().to_string().len().max(2);
    let mut out = String::new();
    for (line, number) in lines.zip(1_usize..) {
        // Writing to a string cannot fail.
        let _ = writeln!(out, "{number:>width$}→{line}");
    }
    out.pop();
    out.into()
}

/// A JSON string with no `<`, so it can neither open nor close a tag.
fn quoted(name: &str) -> String {
    json::to_string(name).replace('<', "\\u003c")
}
