//! How to behave as a bot in a chat platform.

use ce_core::json::or_default;
use ce_core::{Context, Layout, Text};
use ce_slots::{Block, Slot, place_all};
use serde::{Deserialize, Serialize};

use crate::markup::{Markup, block_of};

const BEHAVIOR: &str = "Fit in and be brief. If context is missing, call readMessages rather than \
    ask. Mention no UI of other products.";
const DELIVERY: &str = "Plain replies are delivered for you. Use sendMessage or sendDirectMessage \
    only when asked to reach another channel or person.";
const FORMATTING: &str = "Markdown and HTML do not render. Lay out plain text.";

/// The chat platform that the agent speaks in.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct BotPlatformContext {
    /// Its name, such as `Slack`.
    pub platform_name: Text,
    /// Whether it renders Markdown. Absent means that it does.
    pub supports_markdown: Option<bool>,
    /// What went wrong while reading the user's message.
    #[serde(deserialize_with = "or_default")]
    pub warnings: Vec<Text>,
}

/// Adds the platform's rules to the system message. The cache layout sends the warnings in the
/// tail.
pub fn inject(context: &mut Context<'_>, platform: Option<&BotPlatformContext>) {
    let Some(platform) = platform else { return context.idle() };
    let warnings = platform.warnings.as_slice();
    let (inside, apart) = match context.layout {
        Layout::Classic => (warnings, &[][..]),
        Layout::Cache => (&[][..], warnings),
    };
    let rules = rules(platform, inside);
    let rules = if inside.is_empty() { rules } else { rules.volatile() };
    let apart = (!apart.is_empty()).then(|| block_of(|b| write_warnings(b, apart)).volatile());
    place_all(context, [(Slot::System, Some(rules)), (Slot::System, apart)]);
}

fn rules(platform: &BotPlatformContext, warnings: &[Text]) -> Block {
    let mut block = Block::new();
    block.tag("bot_platform_context").attr("platform", &platform.platform_name).lines(|block| {
        block.line("You are a member of this ").escaped(&platform.platform_name).markup(" chat.");
        block.newline().prose("behavior", BEHAVIOR);
        block.newline().prose("message_delivery", DELIVERY);
        if platform.supports_markdown == Some(false) {
            block.newline().prose("formatting", FORMATTING);
        }
        if !warnings.is_empty() {
            write_warnings(block.newline(), warnings);
        }
    });
    block
}

fn write_warnings(block: &mut Block, warnings: &[Text]) {
    block.tag("processing_warnings").lines(|block| {
        block.line("These went wrong with the user's message. Tell them briefly.");
        for warning in warnings {
            block.line("- ").escaped(warning);
        }
    });
}
