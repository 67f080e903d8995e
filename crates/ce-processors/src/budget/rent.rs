//! What leaving the steps after thrift's edge whole has cost.

use super::ledger::Entry;

/// Hundredths of the plain price: for a token read from the cache, and what writing it costs more.
const READ: usize = 10;
const REWRITE: usize = 115;

#[derive(Default)]
pub(super) struct Rent {
    /// In hundredths of a token.
    paid: usize,
    /// The old forms that moving the edge would give, and what they would save.
    forms: Vec<(usize, Entry)>,
    saving: usize,
    /// The cached tokens from the first of those on.
    cached: usize,
    reach: usize,
    moved_from: Option<usize>,
}

impl Rent {
    /// How many groups of the past the forms are for.
    pub(super) fn reach(&self) -> usize {
        self.reach
    }

    /// Where the edge was before this call moved it.
    pub(super) fn moved_from(&self) -> Option<usize> {
        self.moved_from
    }

    /// Adds the forms of the groups up to `reach`. `cached` gives the cached tokens from a message
    /// on.
    pub(super) fn add_forms(
        &mut self,
        reach: usize,
        forms: Vec<(usize, Entry)>,
        saving: usize,
        cached: impl FnOnce(usize) -> usize,
    ) {
        if let Some(&(first, _)) = forms.first().filter(|_| self.forms.is_empty()) {
            self.cached = cached(first);
        }
        self.saving += saving;
        self.forms.extend(forms);
        self.reach = reach;
    }

    pub(super) fn add_cached(&mut self, tokens: usize) {
        self.cached += if self.forms.is_empty() { 0 } else { tokens };
    }

    /// Pays for one call, and says whether moving the edge is now worth it.
    pub(super) fn pay(&mut self) -> bool {
        (self.moved_from, self.paid) = (None, self.paid + READ * self.saving);
        self.saving > 0 && self.paid >= REWRITE * self.cached.saturating_sub(self.saving)
    }

    /// Starts again, and gives the forms.
    pub(super) fn reset(&mut self, moved_from: Option<usize>) -> Vec<(usize, Entry)> {
        std::mem::replace(self, Self { moved_from, ..Self::default() }).forms
    }
}
