//! One `SKILL.md` file.

use ce_core::{Text, json};

use crate::front_matter::field;
use crate::{ParseError, Skill};

const FENCE: &str = "---";

/// Reads the bytes of a `SKILL.md`: YAML front matter with `name` and `description`, then the body.
///
/// The name is also the identifier, and the body is the content. Other keys are not read. Line
/// endings become `\n`, so a prompt does not depend on where the file was saved.
pub fn parse(bytes: &[u8]) -> Result<Skill, ParseError> {
    let text = json::decode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    let (front_matter, body) = split(&text)?;
    let name = Text::from(field(front_matter, "name")?);
    Ok(Skill {
        identifier: name.clone(),
        name,
        description: field(front_matter, "description")?.into(),
        content: Text::new(without_leading_blank_lines(body).trim_end()),
        ..Skill::default()
    })
}

/// The front matter and the body.
fn split(text: &str) -> Result<(&str, &str), ParseError> {
    let text = text.trim_start();
    let (opening, rest) = text.split_once('\n').unwrap_or((text, ""));
    if opening.trim_end() != FENCE {
        return Err(ParseError::NoFrontMatter);
    }
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == FENCE {
            return Ok((&rest[..length], &rest[length + line.len()..]));
        }
        length += line.len();
    }
    Err(ParseError::UnclosedFrontMatter)
}

/// Keeps the first line's indentation, which Markdown gives a meaning.
fn without_leading_blank_lines(text: &str) -> &str {
    let leading = text.len() - text.trim_start().len();
    &text[text[..leading].rfind('\n').map_or(0, |at| at + 1)..]
}
