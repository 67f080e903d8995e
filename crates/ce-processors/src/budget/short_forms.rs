//! Stubs, clipped arguments and the engine's answers, which take a pass over the text to make and so are remembered.

use std::hash::{BuildHasher, Hasher};
use std::sync::{Mutex, PoisonError};

use ce_core::{Message, Text};
use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::arguments;
use super::names::names;

const GENERATION_BYTES: usize = 8 << 20;
const ENTRY_BYTES: usize = 64;
const MOST_NAME_BYTES: usize = 2_000;

/// The short forms that builds have made, by content, in about 16 MiB. Threads can share it.
#[derive(Default)]
pub struct ShortForms {
    seed: RandomState,
    generations: Mutex<Generations>,
}

/// What is not asked for during one generation is forgotten in the next.
#[derive(Default)]
struct Generations {
    young: HashMap<u64, Text>,
    old: HashMap<u64, Text>,
    young_bytes: usize,
}

impl ShortForms {
    /// A key for what comes of `text` after whatever `start` stands for.
    pub(crate) fn key_of_bytes(&self, start: u64, text: &str) -> u64 {
        self.seed.hash_one((start, text))
    }

    /// The same for shared texts, which it need not decode.
    pub(crate) fn key<'a>(&self, start: u64, texts: impl IntoIterator<Item = &'a Text>) -> u64 {
        let mut hasher = self.seed.build_hasher();
        hasher.write_u64(start);
        texts.into_iter().for_each(|text| text.fingerprint(&mut hasher));
        hasher.finish()
    }

    pub(crate) fn get_or_make(&self, key: u64, make: impl FnOnce() -> String) -> Text {
        let lock = || self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        let mut all = lock();
        if let Some(text) = all.young.get(&key) {
            return text.clone();
        }
        let old = all.old.remove(&key);
        drop(all);
        let text = old.unwrap_or_else(|| make().into());
        let mut all = lock();
        if all.young_bytes > GENERATION_BYTES {
            *all = Generations { old: std::mem::take(&mut all.young), ..Generations::default() };
        }
        all.young_bytes += ENTRY_BYTES + text.len();
        all.young.insert(key, text.clone());
        text
    }

    /// A call's arguments in about `keep` bytes.
    pub(super) fn arguments(&self, whole: &Text, keep: usize) -> Text {
        if keep == usize::MAX || whole.len() <= keep {
            return whole.clone();
        }
        self.get_or_make(self.key(keep as u64, [whole]), || arguments::clipped(whole, keep))
    }
}

/// The names that old forms have shown so far, which later stubs need not repeat.
#[derive(Default)]
pub(super) struct Shown {
    /// Stands for all that was shown.
    key: u64,
    names: HashSet<Box<str>>,
    /// Texts whose names are added only once a stub has to be made.
    unread: Vec<Text>,
}

impl Shown {
    pub(super) fn add(&mut self, message: &Message, forms: &ShortForms) {
        let arguments = message.calls.iter().map(|call| &call.arguments);
        let start = self.unread.len();
        self.unread.extend(texts(message).chain(arguments).cloned());
        self.key = forms.key(self.key, &self.unread[start..]);
    }

    /// The stub for a result.
    pub(super) fn stub(&mut self, result: &Message, handle: &Text, forms: &ShortForms) -> Text {
        // The complement keeps this key apart from those of `add` and of arguments.
        forms.get_or_make(forms.key(!self.key, texts(result).chain([handle])), || {
            for text in self.unread.drain(..) {
                let text = text.replace("\\n", " ");
                self.names.extend(names(&text).map(|(_, name)| name.into()));
            }
            self.stub_of(&result.content.text(), handle)
        })
    }

    fn stub_of(&self, text: &str, handle: &str) -> String {
        // A result that is JSON has its line breaks escaped.
        let (text, mut seen) = (text.replace("\\n", " "), HashSet::default());
        let mut new: Vec<_> = names(&text)
            .filter(|(_, name)| !self.names.contains(*name) && seen.insert(*name))
            .collect();
        new.sort_by_key(|&(kind, _)| kind);
        let mut room = MOST_NAME_BYTES.min(text.len() / 2);
        let fits = |name: &&str| room.checked_sub(name.len() + 1).map(|left| room = left).is_some();
        match new.into_iter().map(|(_, name)| name).take_while(fits).collect::<Vec<_>>().join(" ") {
            list if list.is_empty() => format!("[Old result removed{handle}.]"),
            list => format!("[Old result removed{handle}. It named: {list}]"),
        }
    }
}

fn texts(message: &Message) -> impl Iterator<Item = &Text> {
    message.content.passages().flat_map(ce_core::Passage::texts)
}
