//! What media costs.

use std::io::BufReader;

use ce_models::{ImageTokens, Model};

use super::decoded::Decoded;
use super::{Media, MediaKind, Source};

/// Audio, video and files, whose length is not known.
const OTHER_MEDIA: usize = 1_000;

/// Keeps the arithmetic in range whatever a header claims. No provider takes a longer side.
const MAX_SIDE: usize = 65_535;

/// Width and height.
type Size = (usize, usize);

impl Media {
    /// `fallback` is for an image, if the model has no rule for one.
    pub(crate) fn tokens(&self, model: &Model, fallback: fn(&Self) -> usize) -> usize {
        match self.kind {
            MediaKind::Image => match model.image_tokens {
                Some(rule) => by_rule(self, rule),
                None => fallback(self),
            },
            // No provider takes more pages, whatever a file claims.
            _ => match self.pages() {
                Some(pages) => pages.clamp(1, 10_000) * model.counting.page as usize,
                None => OTHER_MEDIA,
            },
        }
    }

    pub(super) fn size(&self) -> Option<Size> {
        let Source::Inline(start) = self.source else { return None };
        let size = imagesize::reader_size(BufReader::with_capacity(
            96,
            Decoded::new(&self.stored[start..]),
        ))
        .ok()?;
        (size.width > 0 && size.height > 0)
            .then_some((size.width.min(MAX_SIDE), size.height.min(MAX_SIDE)))
    }
}

fn by_rule(image: &Media, rule: ImageTokens) -> usize {
    match rule {
        ImageTokens::Tiles { base, tile } => base as usize + tile as usize * tiles(image),
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "not negative")]
        ImageTokens::Patches { factor } => {
            patches(image).saturating_mul((factor * 100.0).round() as usize).div_ceil(100)
        }
        ImageTokens::Squares { cap } => {
            image.size().map_or(usize::MAX, |size| squares(size, 28)).min(cap as usize)
        }
        ImageTokens::Fixed { tokens } => tokens as usize,
    }
}

pub(crate) fn as_openai(image: &Media) -> usize {
    let tiled = by_rule(image, ImageTokens::Tiles { base: 85, tile: 170 });
    tiled.max(by_rule(image, ImageTokens::Patches { factor: 1.2 }))
}

pub(crate) fn as_claude(image: &Media) -> usize {
    by_rule(image, ImageTokens::Squares { cap: 4_784 })
}

pub(crate) fn as_mistral(image: &Media) -> usize {
    by_rule(image, ImageTokens::Squares { cap: 3_025 })
}

fn squares((width, height): Size, side: usize) -> usize {
    width.div_ceil(side) * height.div_ceil(side)
}

/// Scales down, if need be, so that `length` becomes `limit`.
fn shrink((width, height): Size, length: usize, limit: usize) -> Size {
    let scale = |side: usize| (side * limit.min(length)).div_ceil(length);
    (scale(width), scale(height))
}

fn fit(size: Size, limit: usize) -> Size {
    shrink(size, size.0.max(size.1), limit)
}

fn tiles(image: &Media) -> usize {
    if image.detail == Some("low") {
        return 0;
    }
    let size = fit(image.size().unwrap_or((768, 2_048)), 2_048);
    squares(shrink(size, size.0.min(size.1), 768), 512)
}

fn patches(image: &Media) -> usize {
    const SHRUNK: usize = 2_500;
    let patches = image.size().map_or(SHRUNK, |size| squares(size, 32));
    if matches!(image.detail, Some("low" | "high")) { patches.min(SHRUNK) } else { patches }
}
