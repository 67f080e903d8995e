//! The cuts that reach what the model has not read yet: the newest step, and injected data.

use super::clip::fair_share;
use super::cuts::STEPS_DROPPED;
use super::ledger::Clip;
use super::walk::Walk;

const NEWEST_DROPPED: &str =
    "[Your last step ran, but is too large for the context window. Make fewer calls at once.]";

impl Walk<'_> {
    /// Clips the newest step to the room that the past has left it.
    pub(super) fn clip_newest(&mut self, limit: usize) {
        let (newest, tokens) = (Self::loose(self.newest.as_ref()), self.newest_tokens());
        let room = (limit + tokens).saturating_sub(self.size()).max(self.newest_share(limit));
        if tokens <= room {
            return;
        }
        self.ledger.cut = "the newest step";
        let old = self.ledger.trial(newest.start, |keep| keep.reasoning = false);
        if let Some(old) = old.filter(|old| self.ledger.saving(newest.start, old) > room / 2) {
            self.ledger.accept(newest.start, old);
        }
        self.share(&newest.collect::<Vec<_>>(), None, room);
    }

    /// Clips injected data. If even that is not enough, all goes that can. Unlike the others, these
    /// cuts last only while they are needed.
    pub(super) fn cut_what_stays(&mut self) {
        let (limit, staying) = (self.limit(), self.staying.clone());
        if self.size() <= limit {
            return;
        }
        let (newest, question) = (Self::loose(self.newest.as_ref()), self.wrapped_question());
        self.ledger.cut = "the last resort";
        let others = self.size() - self.data_tokens(&staying, question) - self.newest_tokens();
        self.share(&newest.clone().collect::<Vec<_>>(), None, limit.saturating_sub(others));
        if !newest.is_empty() && others + self.newest_tokens() > limit {
            self.ledger.drop_note();
            self.ledger.drop_all(newest.clone(), NEWEST_DROPPED);
        }

        self.ledger.cut = "injected data";
        let others = self.size() - self.data_tokens(&staying, question);
        // In coarse steps, so that it is the same from one call to the next.
        let (room, unit) = (limit.saturating_sub(others), limit / 16 + 1);
        self.share(&staying, question, if room > 2 * unit { room - room % unit } else { room });

        self.ledger.cut = "the last resort";
        for range in staying.iter().rev().map(|&at| at..at + 1).chain([newest]) {
            if self.size() > limit && !range.is_empty() {
                self.ledger.drop_all(range, STEPS_DROPPED);
            }
        }
        if self.size() > limit {
            self.ledger.drop_note();
        }
        if let Some(at) = question.filter(|_| self.size() > limit) {
            self.ledger.shorten(at, |keep| keep.wrapper = false);
        }
    }

    pub(super) fn data_tokens(&self, messages: &[usize], question: Option<usize>) -> usize {
        let whole = messages.iter().map(|&at| self.ledger.tokens(at..at + 1));
        whole.chain(question.map(|at| self.ledger.wrapper_tokens(at))).sum()
    }

    /// Clips messages, and a question's wrapper, to one size: the largest that lets them fit `room`.
    fn share(&mut self, messages: &[usize], question: Option<usize>, room: usize) {
        let mut sizes: Vec<_> = messages.iter().map(|&at| self.data_tokens(&[at], None)).collect();
        sizes.push(self.data_tokens(&[], question));
        let mut each = fair_share(sizes, room);
        while self.data_tokens(messages, question) > room {
            for &at in messages {
                self.clip_all(at..at + 1, each, 0);
            }
            if let Some(at) = question {
                self.ledger.clip(at, Clip::Data, each);
            }
            if each == 0 {
                break;
            }
            each = each * 3 / 4;
        }
    }

    /// Data that could not fit beside an empty history is clipped whatever else goes, so it is
    /// clipped first and leaves the history some room.
    pub(super) fn clip_hopeless_data(&mut self, limit: usize) {
        let (staying, question) = (self.staying.clone(), self.wrapped_question());
        self.ledger.cut = "injected data";
        let room = limit.saturating_sub(self.fixed);
        if self.data_tokens(&staying, None) > room {
            self.share(&staying, None, room / 2);
        }
        let room = limit.saturating_sub(self.uncuttable());
        if self.data_tokens(&[], question) > room {
            self.share(&[], question, room / 2);
        }
    }
}
