//! What the model should do next, by phase.

use ce_core::{Message, Role, ToolCall};
use ce_slots::Block;

use super::{OnboardingContext, UserInfo, quoted};

const NO_SOUL: &str =
    "Once you have a name and emoji, create SOUL.md with writeDocument (type \"soul\").";
const NO_PERSONA: &str = "Once you know something of the user, create the persona with writeDocument (type \"persona\").";
const OWN_NAME: &str =
    "A name or avatar that the user gives you is agentName or agentEmoji. Settle these first.";
const SAVE_OWN_NAME: &str = "Save only agentName and agentEmoji with saveUserQuestion, then write \
    or update SOUL.md.";
const SAVE_USER_NAME: &str = "Save fullName with saveUserQuestion as soon as it is given. Put the \
    first fact in the persona at once.";
const RECORD_JOB: &str =
    "Record the user's job with updateDocument. Collect neither interests nor reply language.";
const OPEN_MARKETPLACE: &str = "Summarise, call showAgentMarketplace once (requestId, 1 to 3 \
    categoryHints, prompt), then end your turn. Skip it if the user is leaving early.";
const AFTER_MARKETPLACE: &str = "Do not reopen the marketplace. Acknowledge its result \
    (installedAgentIds, selectedTemplateIds, skipped or cancelled), add any picks to the persona, \
    then call finishOnboarding.";
const ALWAYS: &str = "Only tool calls save facts: writeDocument for an empty document, then \
    updateDocument (insertAt, replaceLines, deleteLines by the line numbers shown; replace, delete \
    by text).\n\
    Never ask a question in a message that calls a tool.\n\
    A short \"ok\" confirms; it is not a wish to leave.";
const EARLY_EXIT: &str = "Only if the user clearly wants to stop: save what you can without \
    retrying, say goodbye, call finishOnboarding and skip the marketplace.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    AgentIdentity,
    UserIdentity,
    Discovery,
    Summary,
}

/// The first whose name is in the guidance is the current one.
const PHASES: [(&str, Phase); 4] = [
    ("Agent Identity", Phase::AgentIdentity),
    ("User Identity", Phase::UserIdentity),
    ("Discovery", Phase::Discovery),
    ("Summary", Phase::Summary),
];

/// The next actions, for `Slot::UserAtEnd`. `messages` show whether the marketplace was opened.
pub fn hints(onboarding: &OnboardingContext, messages: &[Message]) -> Option<Block> {
    let guidance = onboarding.phase_guidance.non_empty()?;
    let phase = PHASES.iter().find(|(name, _)| guidance.contains(name)).map(|&(_, phase)| phase);
    let counters =
        onboarding.discovery_user_message_count.zip(onboarding.remaining_discovery_exchanges);
    let block = Block::tagged("next_actions", |block| {
        if let Some((done, left)) = counters.filter(|_| guidance.contains("Discovery")) {
            write_progress(block, done, left);
        }
        if onboarding.soul_content.is_empty() {
            block.line(NO_SOUL);
        }
        if onboarding.persona_content.is_empty() {
            block.line(NO_PERSONA);
        }
        if let Some(phase) = phase {
            write_phase(block, phase, &onboarding.user_info, messages);
        }
        block.line(ALWAYS);
        if phase != Some(Phase::Summary) {
            block.line(EARLY_EXIT);
        }
    });
    Some(block.volatile())
}

fn write_progress(block: &mut Block, done: i64, left: i64) {
    block.line("Discovery exchanges so far: ").display(done);
    if left > 0 {
        block.display(format_args!(" of {}; {left} left.", done.saturating_add(left)));
        block.markup(" Ask only about the user's job, and save it.");
    } else {
        block.markup(". Move to Summary once the user's job is saved.");
    }
}

fn write_phase(block: &mut Block, phase: Phase, user: &UserInfo, messages: &[Message]) {
    let hint = match phase {
        Phase::AgentIdentity => {
            let mut names: Vec<_> = user.names().map(|(_, name)| quoted(name)).collect();
            names.dedup();
            block.line(OWN_NAME).line("The account's names");
            if !names.is_empty() {
                block.markup(" (").markup(&names.join(", ")).markup(")");
            }
            block.markup(" are the user's, not yours.");
            SAVE_OWN_NAME
        }
        Phase::UserIdentity => {
            if !user.display_name.is_blank() {
                let name = quoted(user.display_name.trim());
                block.line("Confirm the displayName ").markup(&name).markup(" before using it.");
            }
            SAVE_USER_NAME
        }
        Phase::Discovery => RECORD_JOB,
        Phase::Summary if messages.iter().any(opened_marketplace) => AFTER_MARKETPLACE,
        Phase::Summary => OPEN_MARKETPLACE,
    };
    block.line(hint);
}

fn opened_marketplace(message: &Message) -> bool {
    let opens = |call: &ToolCall| call.function().1 == "showAgentMarketplace";
    let is_step = !matches!(message.role, Role::User | Role::System | Role::Tool);
    (is_step && message.calls.iter().any(opens)) || message.nested().any(opened_marketplace)
}
