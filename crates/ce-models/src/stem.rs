//! The family and version that a name tells.

use crate::Family::{
    self, Anthropic, DeepSeek, Gemma, Glm, Google, GptOss, Kimi, Llama, MiniMax, Mistral, Nova,
    OpenAi, Qwen, Writer, XAi,
};
use crate::patterns::{begins, word_starts};

/// Major and minor.
pub(crate) type Version = (u8, u8);

/// That of a name without a version.
const NEWEST: Version = (u8::MAX, 0);

/// The o-series has rules between those of GPT-4 and GPT-5.
pub(crate) const O_SERIES: Version = (4, 99);

/// How a family's names begin, and the version of those whose number does not tell it. `#` is any
/// digit. The first match wins.
const STEMS: &[(&str, Option<Family>, Option<Version>)] = &[
    ("gpt-oss", Some(GptOss), None),
    ("gpt-2", None, None),
    ("gpt-4all", None, None),
    ("gpt-j", None, None),
    ("gpt-neo", None, None),
    ("gpt-neox", None, None),
    ("gpt-35", Some(OpenAi), Some((3, 5))),
    ("gpt-audio", Some(OpenAi), Some((4, 1))),
    ("gpt-realtime", Some(OpenAi), Some((4, 1))),
    ("gpt-", Some(OpenAi), None),
    ("claude-instant", Some(Anthropic), Some((1, 0))),
    ("claude-v#", Some(Anthropic), Some((2, 0))),
    ("claude", Some(Anthropic), None),
    ("gemini", Some(Google), None),
    ("deepseek", Some(DeepSeek), None),
    ("chatgpt", Some(OpenAi), None),
    ("fable-#", Some(Anthropic), None),
    ("haiku-#", Some(Anthropic), None),
    ("mythos-#", Some(Anthropic), None),
    ("opus-#", Some(Anthropic), None),
    ("sonnet-#", Some(Anthropic), None),
    ("codestral", Some(Mistral), None),
    ("devstral", Some(Mistral), None),
    ("magistral", Some(Mistral), None),
    ("ministral", Some(Mistral), None),
    ("mistral", Some(Mistral), None),
    ("mixtral", Some(Mistral), None),
    ("pixtral", Some(Mistral), None),
    ("voxtral", Some(Mistral), None),
    ("gemma", Some(Gemma), None),
    ("glm", Some(Glm), None),
    ("grok", Some(XAi), None),
    ("kimi", Some(Kimi), None),
    ("moonshot-v1", Some(Kimi), Some((1, 0))),
    ("llama", Some(Llama), None),
    ("minimax", Some(MiniMax), None),
    ("palmyra", Some(Writer), None),
    ("qwen", Some(Qwen), None),
    ("qwq", Some(Qwen), Some((2, 5))),
];

/// These are words of other makers' names too (`Marco-o1`), so they count only at the start.
const LEADING_STEMS: &[(&str, Option<Family>, Option<Version>)] = &[
    ("o#", Some(OpenAi), Some(O_SERIES)),
    ("codex", Some(OpenAi), Some(O_SERIES)),
    ("computer-use", Some(OpenAi), Some((4, 1))),
    ("babbage-002", Some(OpenAi), Some((3, 0))),
    ("davinci-002", Some(OpenAi), Some((3, 0))),
    ("text-embedding-3", Some(OpenAi), Some((3, 0))),
    ("text-embedding-ada", Some(OpenAi), Some((3, 0))),
    ("nova", Some(Nova), None),
];

/// Where the model's own name starts, and what its first word tells.
pub(crate) fn stem(id: &str) -> Option<(usize, Option<Family>, Option<Version>)> {
    let mut stems = word_starts(id).filter_map(|at| {
        let (before, rest) = id.as_bytes().split_at(at);
        let leads = matches!(before, [] | [.., b'.']) || before.eq_ignore_ascii_case(b"openai-");
        let first = rest.first()?.to_ascii_lowercase();
        let is_it = |row: &&(&str, _, _)| row.0.as_bytes()[0] == first && begins(rest, row.0);
        let leading = || LEADING_STEMS.iter().filter(|_| leads).find(is_it);
        let &(_, family, version) = STEMS.iter().find(is_it).or_else(leading)?;
        Some((at, family, version))
    });
    let first = stems.next()?;
    let vendor = id[first.0..].split_once(['.']).map(|(vendor, _)| vendor);
    if let Some(vendor) = vendor.filter(|vendor| vendor.bytes().all(|b| b.is_ascii_alphabetic())) {
        // Bedrock's vendor may be a family's word too: `mistral.pixtral-large`, `deepseek.r1`.
        let after = first.0 + vendor.len() + 1;
        return stems.next().filter(|next| next.0 == after).or(Some(first));
    }
    // A model distilled from DeepSeek's is the one that its name ends in.
    let pupil = || stems.find(|stem| matches!(stem.1, Some(Llama | Qwen)));
    Some((first.1 == Some(DeepSeek)).then(pupil).flatten().unwrap_or(first))
}

/// The first lone digit, and the number after it. Longer numbers are dates and sizes.
pub(crate) fn version_in(mut text: &[u8]) -> Version {
    let ends = |rest: &[u8]| match rest {
        [b'o' | b'O' | b'v' | b'V', next, ..] | [next, ..] if !next.is_ascii_alphanumeric() => true,
        rest => matches!(rest, [] | [b'o' | b'O' | b'v' | b'V']),
    };
    while let [before, rest @ ..] = text {
        text = rest;
        match (before, rest) {
            // Bedrock's revision.
            (b'-', [b'v' | b'V', b'0'..=b'9', ..]) => break,
            (b'0'..=b'9', _) => {}
            (_, [major @ b'1'..=b'9', rest @ ..]) if ends(rest) => {
                let minor = match rest {
                    [_, ones @ b'0'..=b'9', rest @ ..] if ends(rest) => ones - b'0',
                    [_, tens @ b'1'..=b'9', ones @ b'0'..=b'9', rest @ ..] if ends(rest) => {
                        (tens - b'0') * 10 + (ones - b'0')
                    }
                    _ => 0,
                };
                return (major - b'0', minor);
            }
            _ => {}
        }
    }
    NEWEST
}
