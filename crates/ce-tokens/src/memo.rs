//! Counts remembered by content.

use std::fmt;
use std::hash::{BuildHasher, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ce_core::{CountTokens, Text};
use foldhash::quality::{FoldHasher, RandomState};
use smallvec::SmallVec;

use crate::Counter;

const SET_BITS: u32 = 16;
const WAYS: usize = 8;
const COUNT_BITS: u32 = 24;
const COUNT_MASK: u64 = (1 << COUNT_BITS) - 1;

/// The entries for one value of a hash's low bits, newest first. Each is the hash's top 40 bits and
/// the count plus one, or zero if vacant. An entry is one word, so a race can lose or repeat one
/// but never pair a hash with another's count.
type Set = [AtomicU64; WAYS];

/// A counter that remembers, so that a conversation is tokenised once and not on every call.
///
/// It keeps a hash and a count for each of the latest 250,000 or so texts, in 4 MiB that it
/// reserves on first use. Threads share it without a lock. The hash is seeded at random, and the
/// chance of taking a new text for a known one is under 1 in 10¹¹.
///
/// ```
/// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
///
/// use ce_core::{CountTokens, Text};
/// use ce_tokens::Memo;
///
/// let calls = AtomicUsize::new(0);
/// let memo = Memo::new(|text: &str| {
///     calls.fetch_add(1, Relaxed);
///     text.len()
/// });
/// assert_eq!(memo.count_text(&Text::new("Hello")), 5);
/// assert_eq!(memo.count_text(&Text::new("Hello")), 5);
/// assert_eq!(calls.load(Relaxed), 1);
/// ```
pub struct Memo<C> {
    counter: C,
    table: OnceLock<Table>,
}

struct Table {
    seed: RandomState,
    sets: Box<[Set]>,
}

/// Keeps the keys of the different kinds of question apart.
enum Question {
    Texts,
    Str,
    Derived,
    Sum,
}

impl<C: Counter> Memo<C> {
    /// Wraps a counter. This allocates nothing, and can initialise a `static`.
    pub const fn new(counter: C) -> Self {
        Self { counter, table: OnceLock::new() }
    }

    /// The counter inside, for text that is not worth remembering.
    pub fn counter(&self) -> &C {
        &self.counter
    }

    #[inline]
    fn look_up(
        &self,
        question: Question,
        write_key: impl FnOnce(&mut FoldHasher<'static>),
        count: impl FnOnce() -> usize,
    ) -> usize {
        // Zeroed memory comes from the system a page at a time, as it is touched.
        let table = self.table.get_or_init(|| Table {
            seed: RandomState::default(),
            sets: bytemuck::zeroed_slice_box(1 << SET_BITS),
        });
        let mut hasher = table.seed.build_hasher();
        hasher.write_u64(question as u64);
        write_key(&mut hasher);
        let hash = hasher.finish();
        let set = &table.sets[(hash & ((1 << SET_BITS) - 1)) as usize];
        let tag = hash & !COUNT_MASK;
        find(set, tag).unwrap_or_else(|| {
            let tokens = count();
            insert(set, tag, tokens);
            tokens
        })
    }
}

#[inline]
fn find(set: &Set, tag: u64) -> Option<usize> {
    let entry = set.iter().map(|way| way.load(Relaxed)).find(|entry| entry & !COUNT_MASK == tag)?;
    ((entry & COUNT_MASK) as usize).checked_sub(1)
}

/// Pushes out the oldest entry. A count too large for an entry is not kept.
fn insert(set: &Set, tag: u64, tokens: usize) {
    if (tokens as u64) < COUNT_MASK {
        set.iter().fold(tag | (tokens as u64 + 1), |newer, way| way.swap(newer, Relaxed));
    }
}

fn write_str(hasher: &mut impl Hasher, text: &str) {
    hasher.write_usize(text.len());
    hasher.write(text.as_bytes());
}

impl<C: Counter> CountTokens for Memo<C> {
    fn count_joined(&self, texts: &mut dyn Iterator<Item = &Text>) -> usize {
        let texts: SmallVec<[&Text; 16]> = texts.filter(|text| !text.is_empty()).collect();
        match texts[..] {
            [] => 0,
            [only] => self.count_text(only),
            _ => self.look_up(
                Question::Texts,
                |hasher| texts.iter().for_each(|text| text.fingerprint(hasher)),
                || self.counter.count(&texts.iter().map(|text| text.as_str()).collect::<String>()),
            ),
        }
    }

    #[inline]
    fn count_text(&self, text: &Text) -> usize {
        if text.is_empty() {
            return 0;
        }
        self.look_up(
            Question::Texts,
            |hasher| text.fingerprint(hasher),
            || self.counter.count(text),
        )
    }

    fn count_derived(&self, label: &str, inputs: &[&str], make: &dyn Fn() -> String) -> usize {
        let write_key = |hasher: &mut FoldHasher<'_>| {
            hasher.write_usize(inputs.len());
            write_str(hasher, label);
            for input in inputs {
                write_str(hasher, input);
            }
        };
        self.look_up(Question::Derived, write_key, || self.counter.count(&make()))
    }

    fn remembered(&self, key: u64, count: &dyn Fn() -> usize) -> usize {
        self.look_up(Question::Sum, |hasher| hasher.write_u64(key), count)
    }
}

impl<C: Counter> Counter for Memo<C> {
    fn count(&self, text: &str) -> usize {
        self.look_up(Question::Str, |hasher| write_str(hasher, text), || self.counter.count(text))
    }
}

impl<C> fmt::Debug for Memo<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Memo").finish_non_exhaustive()
    }
}
