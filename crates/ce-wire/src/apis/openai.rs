//! What OpenAI's two APIs have in common.

use ce_core::json::{self, Writer};
use ce_core::{Repair, Text};
use ce_models::{Family, Model};

use crate::object::Object;
use crate::params::{Params, Situation};
use crate::plan::PlannedBlock;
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
    takes: fn(ce_core::Role, &[PlannedBlock<'_>]) -> bool,
) -> Option<MarkRules> {
    takes_marks(model).then_some(MarkRules { takes, look_back: 0, most: 3, on_tools: false })
}

fn takes_marks(model: &Model) -> bool {
    model.cache_markers && model.family == Some(Family::OpenAi)
}

pub(super) fn write_mark(is_marked: bool, writer: &mut Writer<'_>) {
    if is_marked {
        writer.key("prompt_cache_breakpoint").raw(r#"{"mode":"explicit"}"#);
    }
}

/// Leaves out the settings that are refused without another, or by an older model.
pub(super) fn drop_unusable(
    params: &mut Params,
    situation: &Situation<'_>,
    repairs: &mut Vec<Repair>,
) {
    if params.get("stream").is_none_or(|stream| stream != true) {
        params.drop_field("stream_options", "the reply is not streamed", repairs);
    }
    let model = &situation.rules.model;
    if model.served_by_openai && !takes_marks(model) {
        params.drop_field("prompt_cache_options", "the model does not take it", repairs);
    }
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
        cost: counts.text("cost").parse().ok().filter(|cost: &f64| cost.is_finite()),
    }
}
