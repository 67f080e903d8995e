//! What media costs.

use std::io::BufReader;

use super::decoded::Decoded;
use super::{Kind, Media, Source};
use crate::model::{Model, Quirk};
use crate::profile::Rules;

/// Audio, video and files, whose length is not known.
const OTHER_MEDIA: usize = 1_000;

/// Keeps the arithmetic in range whatever a header claims. No provider takes a longer side.
const MAX_SIDE: usize = 65_535;

/// Width and height.
type Size = (usize, usize);

impl Media {
    pub(crate) fn tokens(&self, rules: &Rules) -> usize {
        match self.kind {
            Kind::Image => (rules.profile.media.image_tokens)(self, &rules.model),
            _ => OTHER_MEDIA,
        }
    }

    fn size(&self) -> Option<Size> {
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

pub(crate) fn as_openai(image: &Media, model: &Model) -> usize {
    let size = image.size();
    let (tiled, patched) = (tiled(size, image.detail), patched(size, image.detail));
    match (model.has(Quirk::TiledImages), model.has(Quirk::PatchedImages)) {
        (true, _) => tiled,
        (_, true) => patched,
        _ => tiled.max(patched),
    }
}

pub(crate) fn as_claude(image: &Media, model: &Model) -> usize {
    let largest = if model.has(Quirk::SmallImages) { 1_568 } else { 4_784 };
    image.size().map_or(largest, |size| squares(size, 28).min(largest))
}

pub(crate) fn as_mistral(image: &Media, _: &Model) -> usize {
    squares(image.size().map_or((1_540, 1_540), |size| fit(size, 1_540)), 28)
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

fn tiled(size: Option<Size>, detail: Option<&str>) -> usize {
    if detail == Some("low") {
        return 85;
    }
    let size = fit(size.unwrap_or((768, 2_048)), 2_048);
    85 + 170 * squares(shrink(size, size.0.min(size.1), 768), 512)
}

fn patched(size: Option<Size>, detail: Option<&str>) -> usize {
    const SHRUNK: usize = 2_500;
    let patches = size.map_or(SHRUNK, |size| squares(size, 32));
    let shrinks = matches!(detail, Some("low" | "high"));
    (if shrinks { patches.min(SHRUNK) } else { patches } * 6).div_ceil(5)
}
