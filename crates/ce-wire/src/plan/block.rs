//! What a plan is made of.

use std::borrow::Cow;
use std::ops::Range;

use ce_core::json::{WriteJson, Writer};
use ce_core::{Json, Passage, Role, Text};

use crate::media::Media;
use crate::replay::{Called, Opaque, TextBlock, Thought};

/// One message. It always has a block that is not a thought.
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Entry<'a> {
    pub(crate) role: Role,
    pub(crate) origin: Provenance,
    /// The participant, where the target takes one.
    pub(crate) name: Option<Text>,
    pub(crate) answers: Option<Answers<'a>>,
    /// Members that the message came with.
    pub(crate) other_members: Option<Json>,
    /// Whether a cache marker goes at its end.
    pub(crate) marked: bool,
    /// Whether what follows it has just changed, or may.
    pub(crate) is_edge: bool,
    /// Whether it is sent as more of the message before it.
    pub(crate) joins: bool,
    /// Whether the provider stopped in the middle of this turn.
    pub(super) paused: bool,
    pub(super) blocks: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provenance {
    History,
    /// Added by the engine, and there again in the next call.
    Added,
    /// What an earlier call sent as its tail, or after its question.
    Settled,
    /// Made to keep roles in an order that the target takes.
    Bridge,
    Tail,
}

/// The call that a result answers, as it is sent.
pub(crate) struct Answers<'a> {
    pub(crate) id: Cow<'a, Text>,
    pub(crate) name: Cow<'a, Text>,
    pub(crate) called: Option<Box<Called>>,
    pub(crate) is_error: bool,
}

pub(crate) enum PlannedBlock<'a> {
    /// With its signature, phase or citations, if the target gets any.
    Text(Words<'a>, Option<Box<TextBlock>>),
    Media(Box<Media>),
    Thought(Box<Thought>),
    Call(PlannedCall<'a>),
    /// With the answer that was made up for it, if any.
    Opaque(Box<Opaque>, Option<Json>),
}

pub(crate) struct PlannedCall<'a> {
    pub(crate) id: Cow<'a, Text>,
    pub(crate) name: Cow<'a, Text>,
    /// An object on one line, for a target that takes one.
    pub(crate) arguments: Cow<'a, Text>,
    pub(crate) signature: Option<Text>,
    pub(crate) called: Option<Box<Called>>,
}

#[derive(Clone)]
pub(crate) enum Words<'a> {
    Stored(&'a Passage),
    /// A stretch of what is stored.
    Cut(Text),
    Made(Text),
}

impl Words<'_> {
    pub(crate) fn texts(&self) -> impl Iterator<Item = &Text> {
        let (segments, text) = match self {
            Self::Stored(passage) => (passage.segments(), None),
            Self::Cut(text) | Self::Made(text) => (&[][..], Some(text)),
        };
        segments.iter().map(|segment| &segment.text).chain(text)
    }
}

impl WriteJson for Words<'_> {
    fn write_json(&self, writer: &mut Writer<'_>) {
        match self {
            Self::Stored(passage) => writer.value(*passage),
            Self::Cut(text) | Self::Made(text) => writer.value(text),
        };
    }
}

impl<'a> PlannedBlock<'a> {
    pub(super) fn made(text: impl Into<Text>) -> Self {
        Self::Text(Words::Made(text.into()), None)
    }

    pub(crate) fn words(&self) -> Option<&Words<'a>> {
        if let Self::Text(words, _) = self { Some(words) } else { None }
    }

    pub(crate) fn media(&self) -> Option<&Media> {
        if let Self::Media(media) = self { Some(media) } else { None }
    }

    /// Its media, also that inside an opaque block.
    pub(crate) fn shown(&self) -> Option<&Media> {
        self.media().or_else(|| self.opaque()?.media.as_deref())
    }

    /// About how many bytes of a body it takes, if it is not media.
    pub(super) fn text_bytes(&self) -> usize {
        const PUNCTUATION: usize = 100;
        let spelt = |text: &Text| text.max_len() + text.max_len() / 8;
        PUNCTUATION
            + match self {
                Self::Text(words, _) => words.texts().map(spelt).sum(),
                Self::Thought(thought) => {
                    thought.texts().chain([&thought.signature]).map(spelt).sum()
                }
                Self::Call(call) => spelt(&call.arguments),
                Self::Opaque(opaque, _) => opaque.block.as_str().len(),
                Self::Media(_) => 0,
            }
    }

    pub(crate) fn call(&self) -> Option<&PlannedCall<'a>> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    pub(crate) fn thought(&self) -> Option<&Thought> {
        if let Self::Thought(thought) = self { Some(thought) } else { None }
    }

    pub(crate) fn opaque(&self) -> Option<&Opaque> {
        if let Self::Opaque(opaque, _) = self { Some(opaque) } else { None }
    }

    /// Whether a turn of only such blocks would be refused.
    pub(super) fn is_silent(&self) -> bool {
        match self {
            Self::Text(words, _) => words.texts().all(Text::is_blank),
            other => other.thought().is_some(),
        }
    }
}

impl PlannedCall<'_> {
    /// The type of the block that it came in. Empty for a function.
    pub(crate) fn kind(&self) -> &str {
        self.called.as_ref().map_or("", |called| &called.kind)
    }

    /// That block's other members.
    pub(crate) fn other_members(&self) -> Option<&Json> {
        self.called.as_ref()?.other_members.as_ref()
    }
}
