//! Whole numbers of tokens from fractions, as decimal arithmetic would give them.

/// `tokens` times `factor`, rounded up.
pub fn scale_up(tokens: usize, factor: f64) -> usize {
    whole(product(tokens, factor).ceil())
}

/// `tokens` times `factor`, rounded down.
pub(crate) fn scale_down(tokens: usize, factor: f64) -> usize {
    whole(product(tokens, factor).floor())
}

/// In binary, 100 × 1.1 is a hair over 110 and 100 × 0.29 a hair under 29. Both are meant as whole.
#[expect(clippy::cast_precision_loss, reason = "real counts are far below 2^53")]
fn product(tokens: usize, factor: f64) -> f64 {
    let product = tokens as f64 * factor;
    let nearest = product.round();
    if (product - nearest).abs() <= nearest * 2.0 * f64::EPSILON { nearest } else { product }
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "`as` saturates")]
fn whole(value: f64) -> usize {
    value as usize
}
