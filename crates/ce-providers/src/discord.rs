//! Where in Discord the conversation takes place.

use ce_core::Text;
use ce_core::json::scalar;
use ce_slots::{Block, Tag};
use serde::{Deserialize, Serialize};

/// A place in Discord.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DiscordContext {
    /// The server.
    pub guild: Option<Named>,
    /// The channel.
    pub channel: Option<Channel>,
    /// The thread in that channel.
    pub thread: Option<Named>,
}

/// A server or a thread.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Named {
    /// Discord's id for it.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub name: Text,
}

/// A channel.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Channel {
    /// Discord's id for it.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// Its name.
    pub name: Text,
    /// Discord's number for its type.
    #[serde(rename = "type", deserialize_with = "scalar")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<i64>"))]
    pub kind: Text,
    /// Its topic.
    pub topic: Text,
}

/// The server, channel and thread, for `Slot::BeforeFirstUser`. A thread alone gives nothing.
pub fn block(discord: &DiscordContext) -> Option<Block> {
    (discord.guild.is_some() || discord.channel.is_some()).then(|| {
        Block::tagged("discord_context", |block| {
            if let Some(guild) = &discord.guild {
                open(block, "guild", &guild.id, &guild.name).empty();
            }
            if let Some(channel) = &discord.channel {
                let tag = open(block, "channel", &channel.id, &channel.name);
                tag.optional("type", &channel.kind).optional("topic", &channel.topic).empty();
            }
            if let Some(thread) = &discord.thread {
                open(block, "thread", &thread.id, &thread.name).empty();
            }
        })
    })
}

fn open<'a>(block: &'a mut Block, element: &'static str, id: &str, name: &str) -> Tag<'a> {
    block.indented(2, element).attr("id", id).optional("name", name)
}
