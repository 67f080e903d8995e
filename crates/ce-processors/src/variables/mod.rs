//! Filling `{{variables}}` in instructions, and leaving data as it is.

mod clocks;
mod code;
mod expand;
mod values;

use ce_core::{Context, Message, Place, Repair, RepairKind, Role, Segment, SegmentKind, Text};
use ce_slots::{guard, wrapper};
use serde_json::{Value, json};

use crate::function::{Function, has_activated};
use expand::Expander;
pub(crate) use expand::{Growth, placeholders};
pub use expand::{MAX_ADDED_BYTES, TooMuchText, render_template};
pub use values::Variables;

/// How many passes are made by default, so that a value may hold placeholders itself.
pub const DEFAULT_DEPTH: usize = 2;

const PREVIEW_CHARS: usize = 200;

/// How a message's own text is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Instruction,
    /// Instruction, except for its Markdown code.
    Typed,
    Data,
}

/// Fills placeholders in instructions, in up to `depth` passes. What the user typed outside code
/// counts too if the context trusts it. Of tool results, only activations and those of
/// `variable_tools` count as instructions.
pub fn fill_variables(
    context: &mut Context<'_>,
    variables: &Variables,
    variable_tools: &[Text],
    depth: usize,
) -> Result<(), TooMuchText> {
    let mut expander = Expander::new(variables, depth);
    expander.clocks = clocks::Clocks::of(context);
    let variable_tools: foldhash::HashSet<&str> = variable_tools.iter().map(Text::as_str).collect();
    let mut failures = Vec::new();
    let mut changed = 0;
    for (index, message) in context.messages.iter_mut().enumerate() {
        let reading = match message.trace.stored_role {
            Role::System => Reading::Instruction,
            Role::User if context.trust_user_text && message.trace.place == Place::History => {
                Reading::Typed
            }
            Role::Tool => match Function::of_result(message) {
                function if has_activated(function, message) || function.is_in(&variable_tools) => {
                    Reading::Instruction
                }
                _ => Reading::Data,
            },
            _ => Reading::Data,
        };
        changed += usize::from(fill_message(message, reading, &mut expander)?);
        if !expander.failures.is_empty() {
            let failed = std::mem::take(&mut expander.failures);
            context.metadata.repairs.extend(failed.iter().map(|(name, error)| {
                Repair::new(
                    RepairKind::VariableFailed,
                    &message.id,
                    format!("left {{{{{name}}}}} as it is: {error}"),
                )
            }));
            failures.push(describe_failure(message, index, failed));
        }
    }
    if let Some(clocks) = expander.clocks {
        clocks.send(context);
    }
    context.metadata.set("placeholderVariablesProcessed", changed);
    if !failures.is_empty() {
        context.metadata.set("placeholderVariablesFailures", Value::from(failures));
    }
    if !expander.unknown.is_empty() {
        context.metadata.set("unresolvedPlaceholders", Value::from(expander.unknown));
    }
    Ok(())
}

fn fill_message(
    message: &mut Message,
    own: Reading,
    expander: &mut Expander<'_>,
) -> Result<bool, TooMuchText> {
    let reading = |segment: &Segment| match segment.kind {
        SegmentKind::Stored => own,
        SegmentKind::Instruction | SegmentKind::EscapedInstruction => Reading::Instruction,
        SegmentKind::Data | SegmentKind::WrapperStart | SegmentKind::WrapperEnd => Reading::Data,
    };
    let may_change =
        |segment: &Segment| reading(segment) != Reading::Data && segment.text.may_contain("{{");
    let mut changed = false;
    for passage in message.content.passages_mut() {
        let Some(first) = passage.segments().iter().position(may_change) else { continue };
        if own == Reading::Typed {
            wrapper::load_saved(passage);
        }
        for segment in
            passage.segments_mut()[first..].iter_mut().filter(|segment| may_change(segment))
        {
            expander.escapes = segment.kind == SegmentKind::EscapedInstruction;
            let filled = match reading(segment) {
                Reading::Typed => expand_outside_code(&segment.text, expander)?,
                _ => expander.expand(&segment.text)?,
            };
            if let Some(filled) = filled {
                // The whole is guarded, since a marker or a tag can be split between values.
                segment.text =
                    guard(&filled, segment.holders.as_deref().map_or(&[], Vec::as_slice));
                changed = true;
            }
        }
    }
    Ok(changed)
}

fn expand_outside_code(
    text: &Text,
    expander: &mut Expander<'_>,
) -> Result<Option<Text>, TooMuchText> {
    let mut out = String::new();
    let (mut copied, mut prose) = (0, 0);
    for code in code::code_ranges(text).into_iter().chain(std::iter::once(text.len()..text.len())) {
        if let Some(filled) = expander.expand(&text.slice(&text[prose..code.start]))? {
            out.push_str(&text[copied..prose]);
            out.push_str(&filled);
            copied = code.start;
        }
        prose = code.end;
    }
    Ok((copied > 0).then(|| (out + &text[copied..]).into()))
}

fn describe_failure(message: &Message, index: usize, failed: Vec<(String, String)>) -> Value {
    let (names, errors): (Vec<_>, Vec<_>) = failed.into_iter().unzip();
    json!({
        "error": errors.join("; "),
        "messageId": message.id,
        "messageIndex": index,
        "messageRole": message.role,
        "contentPreview": message.content.text().chars().take(PREVIEW_CHARS).collect::<String>(),
        "unresolvedPlaceholders": names,
    })
}
