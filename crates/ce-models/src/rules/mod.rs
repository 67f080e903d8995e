//! What models take, by family and version.
//!
//! A family's table is read from the top, and every rule that fits a name is applied. So each
//! states only what changed, and a name newer than all of them gets the newest rules.

mod anthropic;
mod google;
mod openai;
mod others;

pub(crate) use openai::always_reasons;

use crate::name::Name;
use crate::stem::Version;
use crate::{Effort, Efforts, Family, Model};

/// The first version, words of which the name must have one (if any are given), and the change.
type Rule = (Version, &'static [&'static str], fn(&mut Model));

const ANY: Version = (0, 0);
const MB: u32 = 1 << 20;

pub(crate) fn apply(name: &Name, family: Family, model: &mut Model) {
    // The second table is of the maker's API, which says nothing of a server that runs the weights.
    let (own, served): (&[Rule], &[Rule]) = match family {
        Family::OpenAi => (openai::GPT, &[]),
        Family::Anthropic => (anthropic::CLAUDE, &[]),
        Family::Google => (google::GEMINI, &[]),
        Family::DeepSeek => (others::DEEPSEEK, others::DEEPSEEK_API),
        Family::Mistral => (others::MISTRAL, others::MISTRAL_API),
        Family::Kimi => (others::KIMI, others::KIMI_API),
        Family::Nova => (others::NOVA, &[]),
        Family::Llama => (others::LLAMA, &[]),
        Family::Qwen => (others::QWEN, &[]),
        Family::Glm => (others::GLM, &[]),
        Family::XAi => (others::GROK, &[]),
        Family::GptOss => (others::GPT_OSS, &[]),
        Family::Gemma => (others::GEMMA, &[]),
        Family::Writer | Family::MiniMax => (&[], &[]),
    };
    for (since, words, change) in own.iter().chain(if name.weights { &[] } else { served }) {
        if name.version >= *since && (words.is_empty() || words.iter().any(|word| name.has(word))) {
            change(model);
        }
    }
}

fn takes(model: &mut Model, efforts: &[Effort]) {
    model.efforts = Some(Efforts::of(efforts));
}

fn also_takes(model: &mut Model, effort: Effort) {
    model.efforts = Some(Efforts(model.efforts.unwrap_or_default().0 | Efforts::of(&[effort]).0));
}

fn refuses(model: &mut Model, effort: Effort) {
    model.efforts = Some(model.efforts.unwrap_or(Efforts::ALL).without(Efforts::of(&[effort])));
}

fn always_thinks(model: &mut Model) {
    (model.thinks_by_default, model.thinking_off_up_to) = (true, None);
}

fn takes_schemas(model: &mut Model, taken: bool) {
    (model.structured_output, model.strict_tools) = (taken, taken);
}
