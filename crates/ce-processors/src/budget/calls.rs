//! What the walk has seen of the calls so far.

#[derive(Default)]
pub(super) struct Calls {
    /// For each reply, its place and the room that its prompt had left.
    rooms: Vec<(usize, usize)>,
    peak: usize,
    was_over: bool,
}

impl Calls {
    pub(super) fn add_reply(&mut self, at: usize, room: usize) {
        self.rooms.push((at, room));
        (self.peak, self.was_over) = (0, false);
    }

    /// Notes the prompt's size before any cut.
    pub(super) fn see(&mut self, size: usize, is_over: bool) {
        self.peak = self.peak.max(size);
        self.was_over |= is_over;
    }

    /// The largest that the prompt has been since the last reply.
    pub(super) fn peak(&self) -> usize {
        self.peak
    }

    /// The end and the room of the latest prompt that has room for `needed`. That of the `current`
    /// one counts if it took no cut.
    pub(super) fn prompt_with_room(
        &self,
        current: (usize, usize),
        needed: usize,
    ) -> Option<(usize, usize)> {
        let current = (!self.was_over).then_some(current);
        current
            .into_iter()
            .chain(self.rooms.iter().rev().copied())
            .find(|&(_, room)| room >= needed)
    }
}
