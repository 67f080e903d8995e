//! The vocabularies that are built in.

use std::fmt;
use std::str::FromStr;

use ce_models::{Model, Tokenizer};

use super::count_in_pieces;
use crate::Counter;

macro_rules! encodings {
    ($($(#[cfg $cfg:tt])? $variant:ident $name:literal $table:literal $($tokenizer:ident)|+, $doc:literal)*) => {
        /// A published vocabulary, as an exact counter. Its table is loaded by the first count.
        ///
        /// Text such as `<|endoftext|>` is ordinary text.
        ///
        /// ```
        /// use ce_tokens::{Counter, Encoding};
        ///
        /// assert_eq!(Encoding::for_model("openai/gpt-5.2"), Some(Encoding::O200kBase));
        /// assert_eq!(Encoding::O200kBase.count("Hello, world!"), 4);
        /// ```
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Encoding {
            $($(#[cfg $cfg])? #[doc = $doc] $variant,)*
        }

        impl Encoding {
            /// Those that this build has.
            pub const ALL: &[Self] = &[$($(#[cfg $cfg])? Self::$variant),*];

            /// The encoding of a vocabulary in the catalogue of `ce-models`, if this build has it.
            pub fn of(tokenizer: Tokenizer) -> Option<Self> {
                match tokenizer {
                    $($(#[cfg $cfg])? $(Tokenizer::$tokenizer)|+ => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// Its name.
            pub fn as_str(self) -> &'static str {
                match self {
                    $($(#[cfg $cfg])? Self::$variant => $name,)*
                }
            }

            fn table(self) -> Option<&'static tiktoken::CoreBpe> {
                tiktoken::get_encoding(match self {
                    $($(#[cfg $cfg])? Self::$variant => $table,)*
                })
            }
        }
    };
}

encodings! {
    O200kBase "o200k_base" "o200k_base" O200kBase, "GPT-4o and all since."
    Cl100kBase "cl100k_base" "cl100k_base" Cl100kBase, "GPT-3.5, GPT-4 and the embedding models."
    #[cfg(feature = "deepseek")] DeepseekV3 "deepseek_v3" "deepseek_v3" DeepseekV3, "DeepSeek, from V3 on."
    #[cfg(feature = "glm")] Glm4 "glm4" "glm4" Glm4, "GLM, from 4 on."
    #[cfg(feature = "kimi")] KimiK2 "kimi_k2" "kimi_k2" KimiK2 | KimiK3, "Kimi K2 and K3."
    #[cfg(feature = "llama")] Llama3 "llama3" "llama3" Llama3, "Llama 3."
    #[cfg(feature = "mistral")] Tekken "tekken" "mistral_v3" Tekken, "Mistral, from Nemo on."
    #[cfg(feature = "qwen")] Qwen2 "qwen2" "qwen2" Qwen2, "Qwen 2 to 3."
}

impl Encoding {
    /// The encoding of a model, by the catalogue of `ce-models`. It loads nothing.
    pub fn for_model(model: &str) -> Option<Self> {
        Self::of(Model::named(model).tokenizer?)
    }
}

impl Counter for Encoding {
    fn count(&self, text: &str) -> usize {
        let table = self.table();
        count_in_pieces(text, |piece| Some(table?.count(piece)))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A name that is not an [`Encoding`]'s.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown encoding `{0}`: expected one of {names}", names = names())]
pub struct UnknownEncoding(String);

fn names() -> String {
    Encoding::ALL.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", ")
}

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(name: &str) -> Result<Self, UnknownEncoding> {
        let named = Self::ALL.iter().find(|encoding| encoding.as_str() == name);
        named.copied().ok_or_else(|| UnknownEncoding(name.to_owned()))
    }
}
