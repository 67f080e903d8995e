//! What OpenAI's two APIs have in common.

use ce_core::Text;
use ce_core::json::{self, Writer};

use crate::model::{Model, Quirk};
use crate::object::Object;
use crate::plan::Block;
use crate::profile::MarkRules;
use crate::reply::Usage;

/// A custom tool's free text is offered as the one argument `input`, between these two.
pub(super) const INPUT_START: Text = Text::from_static(r#"{"input":""#);
pub(super) const INPUT_END: Text = Text::from_static(r#""}"#);

/// Free text as the inside of a JSON string.
pub(super) fn escaped(text: &str) -> Text {
    let literal = json::to_string(text);
    Text::new(&literal[1..literal.len() - 1])
}

/// The free text in a custom call's arguments.
pub(super) fn input_of(arguments: &Text) -> Text {
    let members = json::from_str::<Object>(arguments.as_str()).unwrap_or_default();
    if members.has("input") { members.text("input") } else { arguments.clone() }
}

/// OpenAI looks only where there are markers.
pub(super) fn marks(
    model: &Model,
    takes: fn(ce_core::Role, &[Block<'_>]) -> bool,
) -> Option<MarkRules> {
    model.has(Quirk::CacheMarks).then_some(MarkRules { takes, look_back: 0, on_tools: false })
}

/// Writes a list of parts, with a marker on the last if `marked`.
pub(super) fn write_parts<'b, 'a: 'b>(
    blocks: impl Iterator<Item = &'b Block<'a>>,
    marked: bool,
    writer: &mut Writer<'_>,
    write_fields: impl Fn(&Block<'_>, &mut Writer<'_>),
) {
    let mut parts = blocks.peekable();
    writer.array(|writer| {
        while let Some(block) = parts.next() {
            writer.object(|writer| {
                write_fields(block, writer);
                if marked && parts.peek().is_none() {
                    writer.key("prompt_cache_breakpoint").raw(r#"{"mode":"explicit"}"#);
                }
            });
        }
    });
}

/// Reads `usage`, whose keys start with these words for the input and the output.
pub(super) fn usage(counts: &Object, input: &str, output: &str) -> Usage {
    let [(input, read), (output, written)] = [input, output].map(|word| {
        let count = counts.count(&format!("{word}_tokens")).unwrap_or(0);
        (count, counts.object(&format!("{word}_tokens_details")))
    });
    let cached = [
        counts.count("prompt_cache_hit_tokens"),
        read.count("cached_tokens"),
        counts.count("num_cached_tokens"),
        counts.count("cached_tokens"),
    ];
    // Some servers leave reasoning out of the output, as the total shows.
    let beyond_input = counts.count("total_tokens").unwrap_or(0).saturating_sub(input);
    Usage {
        input_tokens: input,
        cached_tokens: cached.into_iter().flatten().find(|&count| count > 0).unwrap_or(0),
        cache_write_tokens: read.count("cache_write_tokens").unwrap_or(0),
        output_tokens: output.max(beyond_input),
        reasoning_tokens: written.count("reasoning_tokens").unwrap_or(0),
    }
}
