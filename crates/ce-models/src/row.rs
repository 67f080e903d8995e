//! A row of the generated table, and how it amends the rules.

use crate::{Effort, Efforts, Model, Prices, Sampling, Tier};

/// What `litellm` states of a model. It often leaves a fact out, so some have a flag each way.
pub(crate) mod flags {
    pub(crate) const IMAGE: u16 = 1;
    pub(crate) const NO_IMAGE: u16 = 1 << 1;
    pub(crate) const PDF: u16 = 1 << 2;
    pub(crate) const NO_PDF: u16 = 1 << 3;
    pub(crate) const AUDIO: u16 = 1 << 4;
    pub(crate) const NO_AUDIO: u16 = 1 << 5;
    pub(crate) const VIDEO: u16 = 1 << 6;
    pub(crate) const NO_VIDEO: u16 = 1 << 7;
    pub(crate) const NO_SAMPLING: u16 = 1 << 8;
    pub(crate) const NO_STOP: u16 = 1 << 9;
    pub(crate) const NO_SCHEMA: u16 = 1 << 10;
    pub(crate) const NO_STRICT: u16 = 1 << 11;
    pub(crate) const RESPONSES: u16 = 1 << 12;
}

/// A figure of 0 is absent.
pub(crate) struct Row(
    /// The id.
    pub(crate) &'static str,
    /// The window, the input limit and the output limit.
    pub(crate) [u32; 3],
    /// The [`flags`].
    pub(crate) u16,
    /// The [`Efforts`] that are not ruled out.
    pub(crate) u8,
    /// The fields of each [`Tier`], the plain prices first.
    pub(crate) &'static [(u32, [f64; 5])],
);

impl Row {
    /// Figures and media replace the family's. Settings can only be taken away.
    pub(crate) fn amend(&self, model: &mut Model) {
        let &Self(_, sizes, bits, efforts, _) = self;
        let has = |flag| bits & flag != 0;
        if let [window @ Some(_), input, output] = sizes.map(|size| (size > 0).then_some(size)) {
            (model.context_window, model.input_limit, model.output_limit) = (window, input, output);
        }
        model.prices = self.prices();
        for (taken, yes, no) in [
            (&mut model.media.image, flags::IMAGE, flags::NO_IMAGE),
            (&mut model.media.pdf, flags::PDF, flags::NO_PDF),
            (&mut model.media.audio, flags::AUDIO, flags::NO_AUDIO),
            (&mut model.media.video, flags::VIDEO, flags::NO_VIDEO),
        ] {
            if has(yes | no) {
                *taken = Some(has(yes));
            }
        }
        if has(flags::NO_SAMPLING) {
            model.sampling = Sampling::Never;
        }
        if has(flags::NO_STOP) {
            model.stop_limit = Some(0);
        }
        model.structured_output &= !has(flags::NO_SCHEMA);
        model.strict_tools &= !has(flags::NO_STRICT);
        model.responses_only |= has(flags::RESPONSES);
        if Efforts(efforts) != Efforts::ALL {
            model.efforts = Some(Efforts(model.efforts.unwrap_or(Efforts::ALL).0 & efforts));
        }
        if model.sampling == Sampling::AtEffortNone && !Efforts(efforts).contains(Effort::None) {
            crate::rules::always_reasons(model);
        }
    }

    pub(crate) fn prices(&self) -> Option<Prices> {
        Prices::from_tiers(self.4.iter().map(|&(above, [input, output, cache @ ..])| {
            let [cache_read, cache_write, cache_write_1h] =
                cache.map(|rate| (rate > 0.0).then_some(rate));
            Tier { above, input, output, cache_read, cache_write, cache_write_1h }
        }))
    }
}
