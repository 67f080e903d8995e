//! The cuts that reach what the model has not read yet: the newest step, and injected data.

use super::clip::fair_share;
use super::cut_kind::Cut;
use super::ledger::Clip;
use super::outcome::DropNote;
use super::walk::Walk;

impl Walk<'_> {
    /// Clips the newest step to the room that the past has left it.
    pub(super) fn clip_newest(&mut self, limit: usize) {
        let (newest, tokens) = (Self::loose(self.newest.as_ref()), self.newest_tokens());
        let room = (limit + tokens).saturating_sub(self.size()).max(self.newest_share(limit));
        if tokens <= room {
            return;
        }
        let old = self.ledger.trial(newest.start, |keep| keep.reasoning = false);
        if let Some(old) = old.filter(|old| self.ledger.saving(newest.start, old) > room / 2) {
            self.ledger.accept(Cut::NewestStep, newest.start, old);
        }
        self.share(Cut::NewestStep, &newest.collect::<Vec<_>>(), None, room);
    }

    /// Clips injected data. If even that is not enough, all goes that can. Unlike the others, these
    /// cuts last only while they are needed.
    pub(super) fn cut_what_stays(&mut self) {
        let (limit, staying) = (self.limit(), self.staying.clone());
        if self.size() <= limit {
            return;
        }
        let (newest, question) = (Self::loose(self.newest.as_ref()), self.wrapped_question());
        let others = self.size() - self.data_tokens(&staying, question) - self.newest_tokens();
        self.share(
            Cut::LastResort,
            &newest.clone().collect::<Vec<_>>(),
            None,
            limit.saturating_sub(others),
        );
        if !newest.is_empty() && others + self.newest_tokens() > limit {
            self.ledger.drop_note();
            self.ledger.drop_all(Cut::LastResort, newest.clone(), DropNote::NewestStep);
        }

        let others = self.size() - self.data_tokens(&staying, question);
        // In coarse steps, so that it is the same from one call to the next.
        let (room, unit) = (limit.saturating_sub(others), limit / 16 + 1);
        self.share(
            Cut::InjectedData,
            &staying,
            question,
            if room > 2 * unit { room - room % unit } else { room },
        );

        for range in staying.iter().rev().map(|&at| at..at + 1).chain([newest]) {
            if self.size() > limit && !range.is_empty() {
                self.ledger.drop_all(Cut::LastResort, range, DropNote::Steps);
            }
        }
        if self.size() > limit {
            self.ledger.drop_note();
        }
        if let Some(at) = question.filter(|_| self.size() > limit) {
            self.ledger.shorten(Cut::LastResort, at, |keep| keep.wrapper = false);
        }
    }

    pub(super) fn data_tokens(&self, messages: &[usize], question: Option<usize>) -> usize {
        let whole = messages.iter().map(|&at| self.ledger.tokens(at..at + 1));
        whole.chain(question.map(|at| self.ledger.wrapper_tokens(at))).sum()
    }

    /// Clips messages, and a question's wrapper, to one size: the largest that lets them fit
    /// `room`.
    fn share(&mut self, cut: Cut, messages: &[usize], question: Option<usize>, room: usize) {
        let mut sizes: Vec<_> = messages.iter().map(|&at| self.data_tokens(&[at], None)).collect();
        sizes.push(self.data_tokens(&[], question));
        let mut each = fair_share(sizes, room);
        while self.data_tokens(messages, question) > room {
            for &at in messages {
                self.clip_all(cut, at..at + 1, each, 0);
            }
            if let Some(at) = question {
                self.ledger.clip(cut, at, Clip::Data, each);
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
        let room = limit.saturating_sub(self.fixed);
        if self.data_tokens(&staying, None) > room {
            self.share(Cut::InjectedData, &staying, None, room / 2);
        }
        let room = limit.saturating_sub(self.uncuttable());
        if self.data_tokens(&[], question) > room {
            self.share(Cut::InjectedData, &[], question, room / 2);
        }
    }
}
