//! All that depends on a model's name.

use Family::{Anthropic, DeepSeek, Google, Llama, Mistral, Nova, OpenAi, Writer};
use Quirk::{
    CacheMarks, ForcedTool, ImagesInResults, NoMaxTokens, PatchedImages, SmallImages, TiledImages,
    ToolsNeedNoEffort, UnboundThinking,
};

/// Who issues a signature, and so who may have it back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    OpenAi,
    Anthropic,
    Google,
    DeepSeek,
    Mistral,
    Nova,
    Llama,
    Writer,
}

/// Each is worded so that a model without it gets the body that more models accept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// Takes OpenAI's explicit cache markers.
    CacheMarks,
    /// Refuses tools in Chat Completions unless `reasoning_effort` is `none`.
    ToolsNeedNoEffort,
    /// Refuses `max_tokens`, the older name of the output limit.
    NoMaxTokens,
    /// Bills images by 512-pixel tiles.
    TiledImages,
    /// Bills images by 32-pixel patches.
    PatchedImages,
    /// A signature holds whatever comes before it.
    UnboundThinking,
    /// Can be made to call a tool.
    ForcedTool,
    /// Shrinks images to Anthropic's older limit.
    SmallImages,
    /// Takes images inside a Gemini function response.
    ImagesInResults,
}

/// Major and minor.
type Version = (u8, u8);

/// Also matches a name that has no version.
const ANY: Version = (0, 0);

/// A word of the name, the first version, and what holds from it on. The first match wins.
const MODELS: &[(&str, Version, Family, &[Quirk])] = &[
    ("gpt", (5, 6), OpenAi, &[PatchedImages, NoMaxTokens, ToolsNeedNoEffort, CacheMarks]),
    ("gpt", (5, 4), OpenAi, &[PatchedImages, NoMaxTokens, ToolsNeedNoEffort]),
    ("gpt", (5, 0), OpenAi, &[PatchedImages, NoMaxTokens]),
    ("gpt", (4, 0), OpenAi, &[TiledImages]),
    ("gpt", ANY, OpenAi, &[]),
    ("chatgpt", ANY, OpenAi, &[]),
    ("codex", ANY, OpenAi, &[NoMaxTokens]),
    ("o1", ANY, OpenAi, &[NoMaxTokens]),
    ("o3", ANY, OpenAi, &[NoMaxTokens]),
    ("o4", ANY, OpenAi, &[NoMaxTokens]),
    ("fable", (5, 1), Anthropic, &[]),
    ("mythos", (5, 1), Anthropic, &[]),
    ("claude", (5, 5), Anthropic, &[]),
    ("claude", (4, 7), Anthropic, &[UnboundThinking, ForcedTool]),
    ("claude", (2, 0), Anthropic, &[UnboundThinking, ForcedTool, SmallImages]),
    ("claude", ANY, Anthropic, &[]),
    ("gemini", (3, 0), Google, &[ImagesInResults]),
    ("gemini", ANY, Google, &[]),
    ("deepseek", ANY, DeepSeek, &[]),
    ("nova", ANY, Nova, &[]),
    ("meta", ANY, Llama, &[]),
    ("writer", ANY, Writer, &[]),
    ("mistral", ANY, Mistral, &[]),
    ("magistral", ANY, Mistral, &[]),
    ("ministral", ANY, Mistral, &[]),
    ("mixtral", ANY, Mistral, &[]),
    ("codestral", ANY, Mistral, &[]),
    ("devstral", ANY, Mistral, &[]),
    ("pixtral", ANY, Mistral, &[]),
    ("voxtral", ANY, Mistral, &[]),
];

/// What the table says of a model. The default is an unknown one.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Model {
    pub(crate) family: Option<Family>,
    /// Whether the name is one that OpenAI itself serves.
    pub(crate) is_at_openai: bool,
    quirks: &'static [Quirk],
}

impl Model {
    /// Looks up a name, which may have a gateway's prefix and a date.
    pub(crate) fn named(name: &str) -> Self {
        let mut buffer = [&[][..]; 12];
        let split = name.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
        let count = buffer.iter_mut().zip(split).map(|(slot, word)| *slot = word).count();
        let words = &buffer[..count];
        let version = version(words);
        let row = MODELS.iter().find(|(known, since, ..)| {
            version >= *since
                && words.iter().any(|word| word.eq_ignore_ascii_case(known.as_bytes()))
        });
        row.map_or_else(Self::default, |&(_, _, family, quirks)| Self {
            family: Some(family),
            is_at_openai: family == OpenAi && !name.contains('/') && !name.contains("oss"),
            quirks,
        })
    }

    pub(crate) fn has(self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }
}

/// Longer numbers are dates and sizes.
fn version(words: &[&[u8]]) -> Version {
    let mut words = words.iter();
    let major = words.find_map(|word| match word {
        [digit @ b'1'..=b'9'] | [digit @ b'4', b'o'] => Some(digit - b'0'),
        _ => None,
    });
    let minor = match words.next() {
        Some([digit @ b'0'..=b'9']) => digit - b'0',
        Some([b'1', digit @ b'0'..=b'9']) => 10 + digit - b'0',
        _ => 0,
    };
    major.map_or(ANY, |major| (major, minor))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_find_their_row() {
        for (name, family, quirk, has) in [
            ("gpt-4o-2024-08-06", Some(OpenAi), TiledImages, true),
            ("gpt-5-2025-08-07", Some(OpenAi), CacheMarks, false),
            ("gpt-5.5", Some(OpenAi), CacheMarks, false),
            ("openai/GPT-5.6-sol", Some(OpenAi), CacheMarks, true),
            ("gpt-5.10", Some(OpenAi), CacheMarks, true),
            ("gpt-oss-120b", Some(OpenAi), CacheMarks, false),
            ("gpt-35-turbo", Some(OpenAi), CacheMarks, false),
            ("claude-3-5-sonnet-20241022", Some(Anthropic), SmallImages, true),
            ("claude-sonnet-4-20250514", Some(Anthropic), SmallImages, true),
            ("us.anthropic.claude-opus-4-7-v1:0", Some(Anthropic), SmallImages, false),
            ("claude-fable-5", Some(Anthropic), UnboundThinking, true),
            ("claude-fable-5-1", Some(Anthropic), UnboundThinking, false),
            ("claude-sonnet-5.5", Some(Anthropic), ForcedTool, false),
            ("claude-next", Some(Anthropic), ForcedTool, false),
            ("models/gemini-2.5-pro", Some(Google), ImagesInResults, false),
            ("gemini-3-pro-preview", Some(Google), ImagesInResults, true),
            ("llama-3.3-70b", None, UnboundThinking, false),
        ] {
            let model = Model::named(name);
            assert_eq!((model.family, model.has(quirk)), (family, has), "{name}");
        }
    }
}
