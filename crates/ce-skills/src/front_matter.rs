//! Reading one key of front matter as people type it, which is often not valid YAML.
//!
//! Each key is cut out and read alone, so a fault under another key costs nothing. Unquoted text is
//! read here, because YAML refuses `Use when: x` and silently ends `Fixes #12` at the `#`. Quotes,
//! block scalars and aliases are left to the YAML parser.

use serde::Deserialize;

use crate::ParseError;

/// The YAML parser's time is quadratic in open brackets and in `%` directives.
const MAX_COSTLY_MARKS: usize = 256;

/// The trimmed, non-empty text under `key`, which is `name` or `description`.
pub(crate) fn field(front_matter: &str, key: &'static str) -> Result<String, ParseError> {
    let value = match raw_value(front_matter, key) {
        Some(raw) => read_value(&raw, front_matter, key).ok_or(ParseError::NotText(key))?,
        // The mapping may be indented, in braces, or have quoted keys.
        None => from_document(front_matter, key).unwrap_or_default(),
    };
    Some(value.trim())
        .filter(|value| !value.is_empty())
        .map(str::to_owned)
        .ok_or(ParseError::Missing(key))
}

/// What follows `key:` at the start of a line, up to the next key.
fn raw_value(front_matter: &str, key: &str) -> Option<String> {
    let mut lines = front_matter.split_inclusive('\n');
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':'))?;
    // A long description is sometimes wrapped without indentation.
    let is_wrapped = |line: &str| key == "description" && !line.contains(':');
    let continues = |line: &&str| line.starts_with(char::is_whitespace) || is_wrapped(line);
    Some(std::iter::once(first).chain(lines.take_while(continues)).collect())
}

fn read_value(raw: &str, front_matter: &str, key: &str) -> Option<String> {
    let text = fold(raw);
    let alone = || from_yaml::<String>(raw.trim_start());
    let in_document = || from_document(front_matter, key);
    // `"Deep" research` and `[Beta] Sorts mail` only start like YAML.
    let as_typed = |closer: char| text[1..].contains(closer).then(|| text.clone());
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => alone().or_else(in_document).or_else(|| as_typed(quote)),
        Some('[') => as_typed(']'),
        Some('{') => as_typed('}'),
        Some('|' | '>') => alone().or_else(|| Some(fold(without_block_header(raw)))),
        Some('*' | '&') => in_document().or(Some(text)),
        Some('!') if text.starts_with("!!") => alone(),
        _ if matches!(text.as_str(), "~" | "null") => Some(String::new()),
        _ => Some(text),
    }
}

/// For `> text` on one line, or a block with uneven indentation.
fn without_block_header(raw: &str) -> &str {
    raw.trim_start().trim_start_matches(['|', '>']).trim_start_matches(['-', '+'])
}

/// Joins lines as YAML does for unquoted text: by a space, or a line break for each blank line.
fn fold(raw: &str) -> String {
    let mut text = String::new();
    for (index, line) in raw.lines().map(str::trim).enumerate() {
        let words = without_comment(line, index > 0);
        if line.is_empty() {
            text.push('\n');
        } else if !words.is_empty() {
            text.push_str(if text.ends_with('\n') { "" } else { " " });
            text.push_str(words);
        }
    }
    text.trim().to_owned()
}

/// A comment starts at a `#` that stands alone, or that starts a line of its own and no number.
fn without_comment(line: &str, is_own_line: bool) -> &str {
    let starts_comment = |&(at, _): &(usize, &str)| {
        let (before, next) = (&line[..at], line[at + 1..].chars().next());
        if before.is_empty() && is_own_line {
            return !next.is_some_and(|next| next.is_ascii_digit());
        }
        (before.is_empty() || before.ends_with([' ', '\t'])) && next.is_none_or(char::is_whitespace)
    };
    line.match_indices('#').find(starts_comment).map_or(line, |(at, _)| line[..at].trim_end())
}

fn from_document(front_matter: &str, key: &str) -> Option<String> {
    // Other keys are skipped without following their aliases, so nothing can multiply.
    #[derive(Deserialize)]
    struct Fields {
        name: Option<String>,
        description: Option<String>,
    }

    let Fields { name, description } = from_yaml(front_matter)?;
    if key == "name" { name } else { description }
}

fn from_yaml<'a, T: Deserialize<'a>>(yaml: &'a str) -> Option<T> {
    let is_cheap = yaml.matches(['[', '{', '%']).nth(MAX_COSTLY_MARKS).is_none();
    is_cheap.then(|| yaml_serde::from_str(yaml).ok())?
}
