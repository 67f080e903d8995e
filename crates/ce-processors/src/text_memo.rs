//! Texts that take a pass over other text to make, and so are remembered.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use ce_core::Text;
use foldhash::HashMap;
use foldhash::quality::RandomState;

const GENERATION_BYTES: usize = 8 << 20;
const ENTRY_BYTES: usize = 64;

/// The stubs, clipped arguments and answers that builds have made, by content, in about 16 MiB.
/// Threads can share it.
#[derive(Default)]
pub struct TextMemo {
    seed: RandomState,
    generations: Mutex<Generations>,
}

/// What a key is for. Each `u64` is the key of what came before the texts.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Question<'a> {
    /// What old forms have shown.
    Shown(u64),
    /// A result's stub, after what was shown.
    Stub(u64),
    /// Arguments in so many bytes.
    Arguments(usize),
    /// The history that `recall` reads.
    History(u64),
    /// Its answer from that history, in so many bytes.
    Recall(u64, usize),
    /// The tools that a search reads, the last of which has this schema.
    Tools(u64, &'a str),
    /// Its answer from those tools.
    Search(u64),
}

/// What is not asked for during one generation is forgotten in the next.
#[derive(Default)]
struct Generations {
    young: HashMap<u64, Text>,
    old: HashMap<u64, Text>,
    young_bytes: usize,
}

impl TextMemo {
    /// The key for a question about some texts, which it need not decode.
    pub(crate) fn key<'a>(
        &self,
        question: Question<'_>,
        texts: impl IntoIterator<Item = &'a Text>,
    ) -> u64 {
        let mut hasher = self.seed.build_hasher();
        question.hash(&mut hasher);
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
}
