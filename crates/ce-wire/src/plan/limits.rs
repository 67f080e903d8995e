//! The limits on all of a request's media together.
//!
//! The oldest become notes, down to three quarters of a limit. Which ones depends only on the turns
//! up to the one that passed it, so the notes stay put, and the cache holds, until it is passed again.

use ce_core::{RepairKind, Role, Text};
use ce_models::Limits;

use super::{Plan, PlannedBlock};
use crate::media::{Media, MediaKind};

/// Bytes of a body that its tools, settings and punctuation are allowed.
const BODY_ALLOWANCE: usize = 1 << 20;

/// One piece of media.
struct Item {
    block: usize,
    entry: usize,
    /// How many of the assistant's turns come before it.
    turn: usize,
    /// The bytes of all text up to the next piece.
    text_bytes: usize,
    is_gone: bool,
}

/// A limit on a sum over the media.
struct Rule<'a> {
    most: Option<u32>,
    weight: &'a dyn Fn(&Media) -> usize,
    /// The rule holds only while some such piece is among them.
    beside: Option<&'a dyn Fn(&Media) -> bool>,
    is_per_turn: bool,
    counts_text: bool,
}

impl<'a> Rule<'a> {
    fn new(most: Option<u32>, weight: &'a dyn Fn(&Media) -> usize) -> Self {
        Self { most, weight, beside: None, is_per_turn: false, counts_text: false }
    }
}

impl Plan<'_> {
    pub(super) fn settle_limits(&mut self) {
        if self.blocks.iter().all(|block| block.shown().is_none()) {
            return;
        }
        let (limits, api) = (&self.rules.model.limits, &self.rules.profile.media);
        let is = |kind| move |media: &Media| usize::from(media.kind == kind);
        let (image, file) = (is(MediaKind::Image), is(MediaKind::File));
        let (image_bytes, pdf_bytes) = (
            |it: &Media| image(it) * it.bytes(),
            |it: &Media| usize::from(it.is_pdf()) * it.bytes(),
        );
        let side = limits.many_images_side.map_or(usize::MAX, |side| side as usize);
        let is_large = |media: &Media| media.kind == MediaKind::Image && media.longer_side() > side;
        let many = limits.many_images_side.and(Limits::MANY_IMAGES.try_into().ok());
        let pages = |media: &Media| media.pages().unwrap_or(0);
        let rules = [
            Rule::new(limits.images, &image),
            Rule { beside: Some(&is_large), ..Rule::new(many, &image) },
            Rule { is_per_turn: true, ..Rule::new(api.images_in_a_turn, &image) },
            Rule::new(api.files, &file),
            Rule::new(limits.all_image_bytes, &image_bytes),
            Rule::new(limits.pdf_bytes, &pdf_bytes),
            Rule::new(limits.pdf_pages, &pages),
            Rule { counts_text: true, ..Rule::new(limits.body_bytes, &Media::spelt_bytes) },
        ];
        let mut items = self.items();
        for rule in &rules {
            self.apply(rule, &mut items);
        }
        for item in items.iter().filter(|item| item.is_gone) {
            let note = self.blocks[item.block].shown().map(|media| media.note(Media::OVER_LIMIT));
            let note = note.unwrap_or_default();
            self.report(RepairKind::MediaOmitted, &Text::EMPTY, &note);
            self.blocks[item.block] = PlannedBlock::made(note);
        }
    }

    fn items(&self) -> Vec<Item> {
        let (mut items, mut turn, mut text_bytes) = (Vec::<Item>::new(), 0, BODY_ALLOWANCE);
        for (entry, said) in self.entries.iter().enumerate() {
            turn += usize::from(said.role == Role::Assistant);
            for block in said.blocks.clone() {
                if self.blocks[block].shown().is_some() {
                    items.push(Item { block, entry, turn, text_bytes, is_gone: false });
                } else {
                    text_bytes += self.blocks[block].text_bytes();
                    items.last_mut().into_iter().for_each(|last| last.text_bytes = text_bytes);
                }
            }
        }
        items
    }

    fn apply(&self, rule: &Rule<'_>, items: &mut [Item]) {
        let Some(most) = rule.most.map(|most| most as usize) else { return };
        let measure = |item: &Item| {
            let media = self.blocks[item.block].shown().filter(|_| !item.is_gone);
            let weight = media.map_or(0, rule.weight);
            // Reading an image's size is slow, and there must be many for it to matter.
            let is_beside =
                |is: &dyn Fn(&Media) -> bool| items.len() > most && media.is_some_and(is);
            (weight, usize::from(rule.beside.is_none_or(is_beside)))
        };
        let measures: Vec<_> = items.iter().map(measure).collect();
        let (mut oldest, mut sum, mut beside) = (0, 0_usize, 0);
        for newest in 0..items.len() {
            let Item { entry, turn, text_bytes, .. } = items[newest];
            let room = most.saturating_sub(if rule.counts_text { text_bytes } else { 0 });
            let (weight, is_beside) = measures[newest];
            // One that could never be sent takes no others with it.
            items[newest].is_gone |= weight > room;
            if rule.is_per_turn && items[oldest].turn != turn {
                (oldest, sum, beside) = (newest, 0, 0);
            }
            if !items[newest].is_gone {
                (sum, beside) = (sum + weight, beside + is_beside);
            }
            let is_over = sum > room;
            while is_over && beside > 0 && oldest <= newest {
                // The newest message loses no more than it must.
                if sum <= if items[oldest].entry == entry { room } else { room / 4 * 3 } {
                    break;
                }
                let (weight, is_beside) = measures[oldest];
                if weight > 0 && !std::mem::replace(&mut items[oldest].is_gone, true) {
                    (sum, beside) = (sum - weight, beside - is_beside);
                }
                oldest += 1;
            }
            oldest = oldest.min(newest);
        }
    }
}
