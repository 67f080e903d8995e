//! Takes a model's name apart, without allocating.

use crate::Family::{self, Anthropic, Google, Nova, OpenAi, Writer, XAi};
use crate::patterns::{begins, is_one_of, without, word_starts};
use crate::stem::{Version, stem, version_in};

/// What gateways put before the open models that their makers serve too. After any other prefix,
/// such a name is that of weights, which anyone may run.
const MAKERS: &[&str] = &["dashscope", "deepseek", "minimax", "mistral", "moonshot", "z-ai", "zai"];

/// These are also the makers' accounts for weights, whose names have capitals.
const MAKERS_IN_LOWER_CASE: &[&str] = &["mistralai", "moonshotai", "qwen"];

/// What gateways put after a colon. Local servers put a size or a quantisation there.
const ROUTES: &[&str] = &["exacto", "extended", "floor", "free", "nitro", "online", "thinking"];

const BEDROCK_REGIONS: &[&str] = &["apac", "au", "ca", "eu", "global", "in", "jp", "us", "us-gov"];

const BEDROCK_VENDORS: &[&str] = &[
    "amazon",
    "anthropic",
    "deepseek",
    "google",
    "meta",
    "minimax",
    "mistral",
    "moonshot",
    "moonshotai",
    "openai",
    "qwen",
    "writer",
    "xai",
    "zai",
];

/// Endings that leave a model the same. Four digits alone (`-2411`) name another release.
const ENDINGS: &[&str] = &[
    "-########",
    "-####-##-##",
    "-##-####",
    "-##-##",
    "-00#",
    "-0",
    "-v#",
    "-latest",
    "-default",
    "-preview",
    "-exp",
    "[1m]",
];

/// A name in its parts: `PREFIX/[ft:]ID[:TAG]`.
#[allow(clippy::struct_excessive_bools)] // Independent facts.
pub(crate) struct Name<'a> {
    /// All but the tag.
    pub(crate) path: &'a str,
    pub(crate) id: &'a str,
    /// A bit for the first character of each of the id's words, which settles most searches.
    initials: u64,
    /// Bedrock's `VENDOR.NAME`: the id without its region.
    pub(crate) on_bedrock: Option<&'a str>,
    /// The id from its family's word on.
    pub(crate) bare: &'a str,
    pub(crate) family: Option<Family>,
    pub(crate) version: Version,
    pub(crate) fine_tuned: bool,
    pub(crate) free: bool,
    /// It names open weights, and so tells nothing of their server.
    pub(crate) weights: bool,
    pub(crate) served_by_openai: bool,
}

impl<'a> Name<'a> {
    pub(crate) fn parse(name: &'a str) -> Self {
        let name = name.trim();
        let start = name.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1);
        // What precedes a colon is a provider (`openai:gpt-5`) or `ft`, if a model follows it.
        let mut at = start;
        let mut fine_tuned = false;
        let found = name[start..].split([':']).take(3).find_map(|id| {
            let found = stem(id).map(|stem| (id, stem));
            if found.is_none() {
                at += id.len() + 1;
                fine_tuned |= id.eq_ignore_ascii_case("ft");
            }
            found
        });
        let (id, (offset, family, version)) = found.unwrap_or_else(|| {
            at = start;
            (&name[start..], (0, None, None))
        });
        let (path, tag) = name.split_at(at + id.len());
        let (vendor, bare) = id.split_at(offset);
        let tag = tag.strip_prefix(':');
        let on_bedrock = on_bedrock(id);
        // Only an imitation has a size: `Falcon-7B-Claude-Distill`.
        let family = family.filter(|family| !(matches!(family, OpenAi | Anthropic) && sized(id)));
        let open = !matches!(family, Some(OpenAi | Anthropic | Google | XAi | Nova | Writer));
        let local_tag = !fine_tuned && tag.is_some_and(|tag| !is_one_of(tag, ROUTES));
        Self {
            path,
            id,
            initials: word_starts(id).fold(0, |bits, at| bits | initial(&id.as_bytes()[at..])),
            on_bedrock,
            bare,
            family,
            version: version.unwrap_or_else(|| version_in(bare.as_bytes())),
            fine_tuned,
            free: tag.is_some_and(|tag| tag.eq_ignore_ascii_case("free")),
            weights: open && on_bedrock.is_none() && (local_tag || names_weights(&name[..at], id)),
            served_by_openai: family == Some(OpenAi)
                && start == 0
                && (vendor.is_empty() || vendor.ends_with('.') && on_bedrock.is_none()),
        }
    }

    /// Whether the id has these words, in any case and with any separator.
    pub(crate) fn has(&self, words: &str) -> bool {
        self.initials & initial(words.as_bytes()) != 0
            && word_starts(self.id).any(|at| begins(&self.id.as_bytes()[at..], words))
    }

    /// The model that this name stands for, at the same host.
    pub(crate) fn standing_for(self, target: &'a str) -> Self {
        let Self { id, initials, bare, version, .. } = Self::parse(target);
        Self { id, initials, bare, version, ..self }
    }
}

fn initial(word: &[u8]) -> u64 {
    // The digits, at 48 to 57, stay apart from the letters, which go to 1 to 26.
    word.first().map_or(0, |byte| 1 << (byte.to_ascii_uppercase() % 64))
}

/// The id without its date or a like ending.
pub(crate) fn shortened(id: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|ending| without(id, ending))
}

fn on_bedrock(id: &str) -> Option<&str> {
    let (first, rest) = id.split_once(['.'])?;
    let regional = is_one_of(first, BEDROCK_REGIONS);
    let id = if regional { rest } else { id };
    let (maker, _) = id.split_once(['.'])?;
    is_one_of(maker, BEDROCK_VENDORS).then_some(id)
}

fn names_weights(prefix: &str, id: &str) -> bool {
    let owner = prefix.rsplit(['/', ':']).nth(1);
    let by_maker = owner.is_none_or(|owner| {
        is_one_of(owner, MAKERS)
            || MAKERS_IN_LOWER_CASE.contains(&owner) && !id.bytes().any(|b| b.is_ascii_uppercase())
    });
    let file = id.rsplit(['.', '-']).next().is_some_and(|end| end.eq_ignore_ascii_case("gguf"));
    // Mistral's API has sizes too: `ministral-8b-latest`, `ministral-8b-2512`.
    let release = ["b-latest", "b-####"].iter().any(|ending| without(id, ending).is_some());
    !by_maker || file || sized(id) && !release
}

/// Whether it gives a number of parameters, such as `27b`.
fn sized(id: &str) -> bool {
    let id = id.as_bytes();
    (0..id.len()).any(|at| match id[at..] {
        [b'0'..=b'9', b'b' | b'B', ref rest @ ..] => {
            !rest.first().is_some_and(u8::is_ascii_alphanumeric)
        }
        _ => false,
    })
}
