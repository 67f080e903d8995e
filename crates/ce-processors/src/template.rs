//! Wrapping what the user wrote in the agent's template.

use ce_core::{Context, Passage, RepairKind, Segment, SegmentKind, Text};
use ce_slots::wrapper;

use crate::variables::{Growth, TooMuchText, placeholders};

/// How much of a template each message gets before it counts toward the limit on added text.
const FREE_BYTES: usize = 1024;

/// Replaces the words of each user message by `template`, with those words at each `{{text}}`.
/// Injected context stays outside.
pub fn apply_input_template(context: &mut Context<'_>, template: &Text) -> Result<(), TooMuchText> {
    if template.is_empty() {
        context.idle();
        return Ok(());
    }
    let pieces = split(template, context.step());
    let mut growth = Growth::default();
    let mut replaced = Vec::new();
    let mut changed = 0;
    for message in context.messages.iter_mut().filter(|message| message.is_from_user()) {
        let is_list = !message.content.parts().is_empty();
        let Some(passage) = message.content.passages_mut().next() else { continue };
        // Injection made this text part, for a message of media alone.
        if passage.position(SegmentKind::WrapperStart) == Some(0) && is_list {
            continue;
        }
        let mut outcome = Ok(());
        wrapper::edit_words(passage, |words| {
            let size: usize = words.texts().map(Text::max_len).sum();
            let copies = size.saturating_mul(pieces.len().saturating_sub(2));
            outcome = growth.add(copies.saturating_add(template.len().saturating_sub(FREE_BYTES)));
            if outcome.is_ok() {
                *words = join(&pieces, words);
            }
        });
        outcome?;
        if pieces.len() == 1 {
            replaced.push(message.id.clone());
        }
        changed +=
            usize::from(pieces.len() != 2 || pieces.iter().any(|piece| !piece.text.is_empty()));
    }
    for id in &replaced {
        context.repair(
            RepairKind::TextReplaced,
            id,
            "the input template has no {{text}}, so it replaced the user's words",
        );
    }
    context.metadata.set("inputTemplateProcessed", changed);
    Ok(())
}

/// The template's text before, between and after its `{{text}}`s.
fn split(template: &Text, step: &'static str) -> Vec<Segment> {
    let piece = |text| Segment::new(template.slice(text), SegmentKind::Instruction, step);
    let mut pieces = Vec::new();
    let mut copied = 0;
    for (range, _) in placeholders(template) {
        // Only `{{text}}` is syntax here, so braces before it, as in `{"q":{{{text}}}}`, are text.
        let start = range.start + template[range.clone()].rfind("{{").unwrap_or(0);
        if template[start + 2..range.end - 2].trim() == "text" {
            pieces.push(piece(&template[copied..start]));
            copied = range.end;
        }
    }
    pieces.push(piece(&template[copied..]));
    pieces
}

fn join(pieces: &[Segment], words: &Passage) -> Passage {
    let mut joined = Passage::default();
    for (at, piece) in pieces.iter().enumerate() {
        if at > 0 {
            joined.extend(words.segments().iter().cloned());
        }
        joined.push(piece.clone());
    }
    joined
}
