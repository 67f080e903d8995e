//! Tool calls and their results.

mod convert;
mod disabled;
mod pairing;
mod reorder;

use ce_core::{Message, Text};

pub use convert::{convert_calls, dotted_name, strip_calls};
pub use disabled::drop_disabled_calls;
pub(crate) use pairing::Pairing;
pub use reorder::pair_results;

/// Gives a result that has no content its error's message.
pub(crate) fn fall_back_on_error(result: &mut Message) {
    if let Some(message) = result.error.as_ref().and_then(|error| error.message.non_empty())
        && result.content.is_empty()
    {
        result.content = Text::clone(message).into();
    }
}
