//! A document in full, within its budget.

use ce_core::Text;
use ce_slots::Block;

use super::Document;

/// A longer run without spaces, such as base64, counts as several words.
const LONGEST_WORD: usize = 32;

pub(super) fn has_text(document: &Document) -> bool {
    is_file(document) || !document.content.is_blank()
}

fn is_file(document: &Document) -> bool {
    document.policy_load_format == "file"
}

pub(super) fn write(block: &mut Block, document: &Document) {
    let content = within_budget(&document.content, document.load_rules.max_tokens);
    let write_content = |block: &mut Block| {
        // Whoever wrote a page on the web may read no variable.
        let write =
            if document.source_type == "web" { Block::verbatim } else { Block::instruction };
        write(block.newline(), &content);
    };
    if is_file(document) {
        let tag = block.tag("agent_document").optional("id", &document.id);
        let tag = tag.optional("filename", &document.filename);
        tag.optional("title", &document.title).lines(write_content);
    } else {
        write_content(block);
    }
}

fn within_budget(content: &Text, max_tokens: Option<f64>) -> Text {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is positive")]
    let budget = max_tokens.filter(|&max| max > 0.0).map(|max| max as usize);
    match budget.and_then(|budget| token_starts(content).nth(budget)) {
        Some(end) => format!("{}\n...[truncated]", content[..end].trim_end()).into(),
        None => content.clone(),
    }
}

/// A token is a word, or one character of a script that is written without spaces.
fn token_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut room = 0;
    text.char_indices().filter_map(move |(at, c)| {
        if c.is_whitespace() || is_unspaced(c) {
            room = 0;
            return (!c.is_whitespace()).then_some(at);
        }
        let starts = room == 0;
        room = if starts { LONGEST_WORD } else { room } - 1;
        starts.then_some(at)
    })
}

fn is_unspaced(c: char) -> bool {
    matches!(
        c,
        '\u{e00}'..='\u{109f}' // Thai, Lao, Tibetan, Burmese
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{2e80}'..='\u{a4cf}' // Chinese, Japanese, Yi
        | '\u{f900}'..='\u{faff}'
        | '\u{ff00}'..='\u{ffef}'
        | '\u{20000}'..='\u{3ffff}'
    )
}
