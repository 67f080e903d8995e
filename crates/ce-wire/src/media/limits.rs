//! Whether a model takes one piece of media, and its measures for the limits on all of them.

use ce_models::Model;

use super::mime::{GIF, PDF};
use super::{Media, MediaKind, Source};

impl Media {
    /// Whether the model is known to take none of its type.
    pub(crate) fn is_refused_by(&self, model: &Model) -> bool {
        let takes = &model.media;
        Some(false)
            == match self.kind {
                MediaKind::Image if self.mime == GIF && takes.gif == Some(false) => takes.gif,
                MediaKind::Image => takes.image,
                MediaKind::Audio => takes.audio,
                MediaKind::Video => takes.video,
                MediaKind::File => takes.pdf.filter(|_| self.mime == PDF),
            }
    }

    /// Whether it is over one of the model's limits all by itself.
    pub(crate) fn is_too_large_for(&self, model: &Model) -> bool {
        let limits = &model.limits;
        let passes = |limit: Option<u32>, measure: &dyn Fn() -> usize| {
            limit.is_some_and(|limit| measure() > limit as usize)
        };
        let patches =
            || self.size().map_or(0, |(wide, high)| wide.div_ceil(32) * high.div_ceil(32));
        // Where the model shrinks an image, its patches are no limit.
        let is_shrunk = matches!(self.detail, Some("low" | "high"));
        self.kind == MediaKind::Image
            && (passes(limits.image_bytes, &|| self.bytes())
                || passes(limits.image_side, &|| self.longer_side())
                || passes(limits.image_patches.filter(|_| !is_shrunk), &patches))
    }

    /// The length of its base64. A link has none.
    pub(crate) fn spelt_bytes(&self) -> usize {
        if let Source::Inline(start) = self.source { self.stored.len() - start } else { 0 }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.spelt_bytes() / 4 * 3
    }

    pub(crate) fn longer_side(&self) -> usize {
        self.size().map_or(0, |(width, height)| width.max(height))
    }
}
