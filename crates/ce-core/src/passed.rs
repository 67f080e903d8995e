//! Checks that some text has passed. A conversation has the same schemas and arguments at every
//! call, and hashing one takes a tenth of the time of checking it.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::RandomState;

const SLOT_BITS: u32 = 11;

/// Seeded at random, so that nobody can make two texts collide.
pub static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// The hashes of the latest inputs that passed one check.
pub struct Passed([AtomicU64; 1 << SLOT_BITS]);

impl Passed {
    /// None yet.
    #[expect(clippy::new_without_default, reason = "it only makes statics")]
    pub const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; 1 << SLOT_BITS])
    }

    /// What `check` gives, which must depend only on `input`.
    pub fn check(&self, input: impl Hash, check: impl FnOnce() -> bool) -> bool {
        let hash = SEED.hash_one(input);
        // The slot has the low bits, so one of them is free to tell a hash from a vacancy.
        let (slot, mark) = (&self.0[(hash & ((1 << SLOT_BITS) - 1)) as usize], hash | 1);
        if slot.load(Relaxed) == mark {
            return true;
        }
        let passes = check();
        if passes {
            slot.store(mark, Relaxed);
        }
        passes
    }
}
