//! What a provider's cache depends on besides the prompt's text.

use std::time::Duration;

use ce_core::{Json, Message, Notes, Prompt, Speaker};
use ce_models::{Family, Model};

use crate::object::{Object, json_of};
use crate::params::{Params, Setting};
use crate::replay::Replay;
use crate::{CacheTtl, Settings, Target};

/// A setting that a cached prefix depends on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct CacheKey {
    /// What it is called.
    pub name: &'static str,
    /// Its value, only to be compared.
    pub value: String,
    /// Where a prompt stops being cached if it changes.
    pub from: Section,
}

/// The sections of a prompt, in the order that a provider reads them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Section {
    /// The tools' definitions.
    Tools,
    /// The system text.
    System,
    /// The conversation.
    Messages,
}

/// How a prompt is cached.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[doc(hidden)]
pub struct CachePolicy {
    /// The same keys for any settings, the furthest-reaching first.
    pub keys: Vec<CacheKey>,
    /// The lifetime that its markers ask for.
    pub ttl: CacheTtl,
    /// How long an unused prefix stays cached, where the provider says.
    pub lifetime: Option<Duration>,
}

impl Settings {
    /// How `prompt` is cached under these settings.
    #[doc(hidden)]
    pub fn cache_policy(&self, target: Option<Target>, prompt: &Prompt) -> CachePolicy {
        let target = target.unwrap_or(Target::PLAIN);
        let params = Params::read(self, target).unwrap_or_default();
        let model = self.model_entry().unwrap_or_default();
        let has_system = prompt.messages.first().is_some_and(|it| it.speaker == Speaker::System);
        let ttl = params.own_marks(target, has_system).1.on_messages;
        let minutes = match ttl {
            _ if model.family == Some(Family::OpenAi) => 30,
            CacheTtl::FiveMinutes => 5,
            CacheTtl::OneHour => 60,
        };
        CachePolicy {
            keys: self.cache_keys(target, &params, &model, prompt.forbid_calls),
            ttl,
            lifetime: model.cache_markers.then(|| Duration::from_mins(minutes)),
        }
    }

    fn cache_keys(
        &self,
        target: Target,
        params: &Params,
        model: &Model,
        forbid_calls: bool,
    ) -> Vec<CacheKey> {
        let given =
            |all: &[Setting]| all.iter().map(|&it| params.spelt(it)).collect::<Vec<_>>().join(" ");
        let fields = |all: &[&str]| {
            all.iter().filter_map(|key| Some(params.get(key)?.to_string())).collect()
        };
        // Only Claude's prompt says whether a tool must be called.
        let is_claude = model.family == Some(Family::Anthropic);
        let choice = is_claude
            .then(|| format!("{} {forbid_calls}", given(&[Setting::Choice, Setting::Parallel])));
        [
            ("model", self.model_name().to_string(), Section::Tools),
            ("prompt_cache_key", fields(&["prompt_cache_key", "cachedContent"]), Section::Tools),
            (
                "params.tools",
                params.tools.iter().flatten().map(Json::readable).collect(),
                Section::Tools,
            ),
            (
                "params.system",
                params.given_system(target).map(ToString::to_string).unwrap_or_default(),
                Section::System,
            ),
            ("response_format", given(&[Setting::Format]), Section::System),
            (
                "reasoning_effort",
                given(&[Setting::Effort, Setting::Thinking, Setting::Budget]),
                Section::Messages,
            ),
            ("tool_choice", choice.unwrap_or_default(), Section::Messages),
        ]
        .map(|(name, value, from)| CacheKey { name, value, from })
        .into()
    }
}

impl Target {
    /// Gives a stored reply other notes, as if another prompt of this API's had been sent for it.
    #[doc(hidden)]
    pub fn store_notes(self, reply: &mut Message, notes: &Notes) {
        let stored = &mut reply.metadata.get_or_insert_default().replay;
        let mut replay =
            Object::of(stored.take().unwrap_or_else(|| Replay::new(self).stored()).json());
        replay.set("notes", Json::written(|writer| _ = writer.serialized(notes)));
        *stored = Some(json_of(&replay).into());
    }
}
