//! The window to go by after a provider has refused a prompt as too long.

use super::Turn;
use crate::Request;

/// `tokens` and `limit` are the provider's figures, if it gave any.
pub(super) fn lower_window(
    request: &Request,
    turn: &Turn,
    tokens: Option<u64>,
    limit: Option<u64>,
) -> usize {
    let [tokens, limit] =
        [tokens, limit].map(|it| it.and_then(|it| usize::try_from(it).ok()).filter(|&it| it > 0));
    let (budget, output) =
        (request.budget.clone().unwrap_or_default(), request.given_settings().output_limit());
    let counted = turn.metadata().count("budget.tokens");
    let size = counted.or(tokens).unwrap_or(turn.bytes / 4);
    let stated = limit.map(|window| window.saturating_sub(budget.reserve(window, output)));
    let fits = match (stated, tokens) {
        // Our count was too low by this much.
        (Some(room), Some(tokens)) if tokens > size => room.saturating_mul(size) / tokens,
        (Some(room), _) => room,
        (None, _) => size / 4 * 3,
    };
    let fits = fits.min(size / 10 * 9).max(1);
    let window = fits.saturating_add(budget.reserve((fits / 3).saturating_mul(4), output));
    // A reply that was to be longer than the window has left no room to go by.
    limit.filter(|_| stated == Some(0)).unwrap_or(window)
}
