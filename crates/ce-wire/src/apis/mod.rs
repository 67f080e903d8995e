//! The model APIs. All that is known of one is in its folder; to add one, add it to the list below.

mod anthropic;
mod api;
mod bedrock;
mod chat;
mod gemini;
mod openai;
mod responses;
mod spelling;

use std::fmt;
use std::str::FromStr;

use ce_core::Text;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::UnknownTarget;
pub(crate) use api::{Api, Pause};

macro_rules! targets {
    ($($(#[$doc:meta])* $target:ident => $api:path,)*) => {
        /// A model API, whose requests can be written and whose replies can be read.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Target {
            $($(#[$doc])* $target,)*
        }

        impl Target {
            /// Every target.
            pub const ALL: [Self; [$(Self::$target),*].len()] = [$(Self::$target),*];

            pub(crate) const fn api(self) -> &'static Api {
                match self {
                    $(Self::$target => &$api,)*
                }
            }
        }
    };
}

targets! {
    /// OpenAI's Chat Completions, and the servers that copy it.
    OpenAiChat => chat::OPENAI,
    /// OpenAI's Responses, used statelessly.
    OpenAiResponses => responses::API,
    /// Anthropic's Messages.
    Anthropic => anthropic::API,
    /// Google's `generateContent`.
    Gemini => gemini::API,
    /// DeepSeek's dialect of Chat Completions.
    DeepSeek => chat::DEEPSEEK,
    /// Mistral's dialect of Chat Completions.
    Mistral => chat::MISTRAL,
    /// Amazon Bedrock's Converse.
    Bedrock => bedrock::API,
}

impl Target {
    /// The API whose form a prompt is printed in when no target is named.
    pub(crate) const PLAIN: Self = Self::OpenAiChat;

    /// The name that it is parsed from, such as `openai-chat`.
    pub const fn name(self) -> &'static str {
        self.api().name
    }
}

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        let known = Self::ALL.into_iter().find(|target| target.name() == name);
        known.ok_or_else(|| UnknownTarget(name.to_owned()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Text::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

ce_core::schema_like!(Target, String);
