//! Finding Markdown code in what a user typed, where `{{…}}` is theirs and not ours.
//!
//! A full Markdown parser would miss a fence after a line of pasted HTML, which is just where
//! templates turn up.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

/// The code spans and fenced blocks of `text`, in order. A fence left open runs to the end.
pub(super) fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let (mut at, mut paragraph) = (0, 0);
    for line in text.split_inclusive('\n') {
        let end = at + line.len();
        match (open, fence(line)) {
            (Some((start, opening)), _) if closes(line, opening) => {
                ranges.push(start..end);
                (open, paragraph) = (None, end);
            }
            (None, Some(marks)) => {
                push_spans(text, paragraph..at + marks.start, &mut ranges);
                open = Some((at + marks.start, &line[marks]));
            }
            (None, None) if line.trim().is_empty() => {
                push_spans(text, paragraph..at, &mut ranges);
                paragraph = end;
            }
            _ => {}
        }
        at = end;
    }
    match open {
        Some((start, _)) => ranges.push(start..at),
        None => push_spans(text, paragraph..at, &mut ranges),
    }
    ranges
}

/// Where the marks of an opening fence are. It may be quoted or indented, and people also open
/// one at the end of a line of prose.
fn fence(line: &str) -> Option<Range<usize>> {
    let run = |start: usize, mark| start..line.len() - line[start..].trim_start_matches(mark).len();
    let indent = line.len() - line.trim_start_matches([' ', '\t', '>']).len();
    if line[indent..].starts_with("~~~") {
        return Some(run(indent, '~'));
    }
    let marks = run(line.find("```")?, '`');
    let info = line[marks.end..].trim();
    let is_alone = marks.start == indent || !info.contains(char::is_whitespace);
    (is_alone && !info.contains('`')).then_some(marks)
}

/// People also close a fence straight after the last of the code. After a space, the marks are
/// more likely spoken of.
fn closes(line: &str, opening: &str) -> bool {
    let Some(rest) = line.trim_end().strip_suffix(opening) else { return false };
    !rest.ends_with(' ') || rest.trim_start_matches([' ', '\t', '>']).is_empty()
}

/// A span runs from a run of backticks to the next run of the same length in its paragraph.
fn push_spans(text: &str, paragraph: Range<usize>, ranges: &mut Vec<Range<usize>>) {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for found in memchr::memchr_iter(b'`', text[paragraph.clone()].as_bytes()) {
        let at = paragraph.start + found;
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut nearest = HashMap::new();
    let mut closers: Vec<_> =
        (0..runs.len()).rev().map(|at| nearest.insert(runs[at].len(), at)).collect();
    closers.reverse();
    let mut at = 0;
    while let Some(&closer) = closers.get(at) {
        ranges.extend(closer.map(|closer| runs[at].start..runs[closer].end));
        at = closer.unwrap_or(at) + 1;
    }
}
