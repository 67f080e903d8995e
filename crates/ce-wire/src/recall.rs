//! Which of an assistant message's reasoning and signatures a target gets back.

use ce_core::{Json, Part, Reasoning, Text};
use serde::Deserialize;

use crate::Target;
use crate::replay::{Item, Replay, Thought};
use crate::rules::Rules;

/// Where an assistant message keeps its reasoning and its author.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) parts: &'a [Part],
    pub(crate) reasoning: Option<&'a Reasoning>,
    pub(crate) model: &'a Text,
    pub(crate) replay: Option<&'a Json>,
}

/// What goes back.
#[derive(Default)]
pub(crate) struct Recalled {
    /// The thoughts that the target takes, in place among the text and the calls. What the list
    /// does not place comes after it.
    pub(crate) items: Vec<Item>,
    /// Whether signatures on calls and parts go back.
    pub(crate) keeps_signatures: bool,
    /// Gemini's signature, stored without its place.
    pub(crate) loose_signature: Text,
    /// The digest of what a signature is bound to.
    pub(crate) prefix: Text,
    /// Whether some reasoning stays behind.
    pub(crate) withheld: bool,
    /// Whether that may have been signed by this target.
    pub(crate) leaves_gap: bool,
}

impl Recalled {
    pub(crate) fn new(stored: Stored<'_>, rules: &Rules) -> Self {
        let target = rules.target;
        let mut items = stored.items();
        let (is_own, prefix) = match stored.replay.map(Replay::read) {
            None if items.is_empty() && target != Target::Gemini => return Self::default(),
            None => (rules.is_own(stored.model), Text::EMPTY),
            Some(None) => return Self { withheld: true, leaves_gap: true, ..Self::default() },
            Some(Some((issuer, replay))) => {
                if !replay.items.is_empty() {
                    items = replay.items;
                }
                (issuer.family() == target.family(), replay.prefix)
            }
        };
        let mut recalled = Self {
            prefix,
            keeps_signatures: is_own && target == Target::Gemini,
            ..Self::default()
        };
        let has_places =
            stored.replay.is_some() && items.iter().any(|item| !matches!(item, Item::Thought(_)));
        items.retain(|item| match item {
            Item::Thought(thought)
                if recalled.keeps_signatures && !has_places && !thought.signature.is_empty() =>
            {
                recalled.withheld |= !recalled.loose_signature.is_empty();
                recalled.loose_signature = thought.signature.clone();
                false
            }
            Item::Thought(thought) => {
                let returns = is_own && thought.can_return_to(target);
                recalled.withheld |= !returns;
                returns
            }
            Item::Text(span) => {
                recalled.withheld |= !is_own && !span.signature.is_empty();
                is_own && target != Target::OpenAiChat
            }
            Item::Call => is_own && target != Target::OpenAiChat,
        });
        Self { items, ..recalled }
    }
}

impl Stored<'_> {
    /// The thoughts among the parts, else the one of `reasoning`, which repeats them.
    fn items(&self) -> Vec<Item> {
        let mut items: Vec<_> =
            self.parts.iter().filter_map(thought_in).map(Item::Thought).collect();
        if let Some(reasoning) = self.reasoning.filter(|r| items.is_empty() && !r.is_blank()) {
            items.push(Item::Thought(Thought::new(reasoning.text(), &reasoning.signature)));
        }
        items
    }
}

/// The reasoning that a part holds.
pub(crate) fn thought_in(part: &Part) -> Option<Thought> {
    #[derive(Deserialize)]
    struct Redacted {
        #[serde(rename = "type")]
        kind: Text,
        data: Text,
    }

    match part {
        Part::Thinking { thinking, signature } => Some(Thought::new(thinking, signature)),
        Part::Other(json) => {
            let block = json.parse::<Redacted>().ok().filter(|b| b.kind == "redacted_thinking")?;
            Some(Thought { signature: block.data, redacted: true, ..Thought::default() })
        }
        _ => None,
    }
}
