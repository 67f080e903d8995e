//! From JavaScript's pattern syntax, without the `u` flag, to that of the Rust engines.
//!
//! The two look alike and differ everywhere: `\d`, `\w` and `\b` are ASCII, an unknown escape or a
//! stray brace is a literal, `[^]` is any character, and `[` or `&&` in a class mean nothing.

mod atoms;

use std::collections::HashMap;

pub(super) use atoms::stand_in;
use atoms::{DOT, NOTHING, Reader, WORD};

const MAX_NESTING: usize = 30;

/// Always succeeds, at the price of one backtrack. The backtracking engine counts nothing else, so
/// without a toll on each repeat, `(?=a*)b` would take quadratic time inside its limit.
const TOLL: &str = r"(?!\x{10FFFF})";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Linear,
    Backtracking,
}

#[derive(Default)]
pub(super) struct Translation {
    pub(super) pattern: String,
    pub(super) looks_around: bool,
    /// Whether it has a back-reference or a repeat in a look-behind. One step of either can read
    /// all the text so far, and no toll can count that.
    pub(super) rereads: bool,
}

/// `None` if JavaScript would refuse `source`, or if it nests too deep.
pub(super) fn translate(source: &str, engine: Engine) -> Option<Translation> {
    let source: String = source.encode_utf16().map(stand_in).collect();
    let mut translator = Translator {
        groups: Groups::of(&source),
        reader: Reader::new(&source),
        engine,
        out: Translation::default(),
        open: Vec::new(),
        closed: vec![false],
        atom: None,
    };
    while !translator.reader.rest().is_empty() {
        translator.term()?;
    }
    translator.open.is_empty().then_some(translator.out)
}

/// The capturing groups, which decide what `\2` and `\k` mean wherever those stand.
#[derive(Default)]
struct Groups<'a> {
    count: usize,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Groups<'a> {
    fn of(source: &'a str) -> Self {
        let (mut groups, mut reader, mut in_class) = (Self::default(), Reader::new(source), false);
        while let Some(c) = reader.take() {
            match c {
                '\\' => _ = reader.take(),
                '[' | ']' => in_class = c == '[',
                '(' if !in_class => {
                    let plain = !reader.eat("?");
                    let name = (!plain).then(|| reader.group_name()).flatten();
                    groups.count += usize::from(plain || name.is_some());
                    groups.numbers.extend(name.map(|name| (name, groups.count)));
                }
                _ => {}
            }
        }
        groups
    }
}

struct OpenGroup {
    /// Where it starts in the output, unless it is a look-behind, which may not be repeated.
    atom: Option<usize>,
    number: Option<usize>,
}

struct Translator<'a> {
    reader: Reader<'a>,
    groups: Groups<'a>,
    engine: Engine,
    out: Translation,
    open: Vec<OpenGroup>,
    /// By group number, whether its `)` has been read.
    closed: Vec<bool>,
    /// Where the last thing that may be repeated starts in the output.
    atom: Option<usize>,
}

impl Translator<'_> {
    fn term(&mut self) -> Option<()> {
        if let Some(quantifier) = self.reader.quantifier() {
            return self.repeat(quantifier);
        }
        self.atom = Some(self.out.pattern.len());
        match self.reader.take()? {
            '(' => self.open_group()?,
            ')' => self.close_group()?,
            '[' => self.reader.class(&mut self.out.pattern)?,
            '\\' => self.escape()?,
            '.' => self.push(DOT),
            c @ ('^' | '$' | '|') => {
                self.atom = None;
                self.out.pattern.push(c);
            }
            c => atoms::push_literal(&mut self.out.pattern, c),
        }
        Some(())
    }

    fn push(&mut self, syntax: &str) {
        self.out.pattern.push_str(syntax);
    }

    fn repeat(&mut self, quantifier: &str) -> Option<()> {
        let start = self.atom.take().filter(|_| !counts_down(quantifier))?;
        self.out.rereads |= self.open.iter().any(|group| group.atom.is_none());
        self.out.pattern.insert_str(start, "(?:");
        self.push(if self.engine == Engine::Backtracking { TOLL } else { "" });
        self.push(")");
        self.push(quantifier);
        Some(())
    }

    fn open_group(&mut self) -> Option<()> {
        let mut group = OpenGroup { atom: self.atom.take(), number: None };
        self.push("(");
        if let Some(kind) = ["?:", "?=", "?!", "?<=", "?<!"].iter().find(|k| self.reader.eat(k)) {
            self.push(kind);
            self.out.looks_around |= *kind != "?:";
            group.atom = group.atom.filter(|_| !kind.contains('<'));
        } else {
            if self.reader.eat("?") {
                self.reader.group_name()?;
            }
            group.number = Some(self.closed.len());
            self.closed.push(false);
        }
        self.open.push(group);
        (self.open.len() <= MAX_NESTING).then_some(())
    }

    fn close_group(&mut self) -> Option<()> {
        let group = self.open.pop()?;
        if let Some(number) = group.number {
            self.closed[number] = true;
        }
        self.atom = group.atom;
        self.push(")");
        Some(())
    }

    fn escape(&mut self) -> Option<()> {
        if self.reader.eat("b") {
            self.word_boundary(true);
        } else if self.reader.eat("B") {
            self.word_boundary(false);
        } else if let Some(number) = self.reader.group_number(self.groups.count) {
            self.back_reference(number);
        } else if !self.groups.numbers.is_empty() && self.reader.eat("k") {
            let number = *self.groups.numbers.get(self.reader.group_name()?)?;
            self.back_reference(number);
        } else {
            self.reader.escape(false)?.push_to(&mut self.out.pattern);
        }
        Some(())
    }

    fn word_boundary(&mut self, wanted: bool) {
        self.atom = None;
        match (self.engine, wanted) {
            (Engine::Linear, true) => self.push(r"(?-u:\b)"),
            (Engine::Linear, false) => self.push(r"(?-u:\B)"),
            (Engine::Backtracking, _) => {
                let (after_word, after_other) = if wanted { ('!', '=') } else { ('=', '!') };
                self.push(&format!(
                    "(?:(?<={WORD})(?{after_word}{WORD})|(?<!{WORD})(?{after_other}{WORD}))"
                ));
            }
        }
    }

    /// In JavaScript, a reference to a group that has not matched is empty rather than a failure.
    fn back_reference(&mut self, number: usize) {
        if self.closed.get(number) == Some(&true) {
            self.out.rereads = true;
            self.push(&format!(r"(?({number})\k<{number}>|)"));
        } else {
            self.push(&format!("{NOTHING}?"));
        }
    }
}

/// Whether it is like `{2,1}`, which the backtracking engine would accept.
fn counts_down(quantifier: &str) -> bool {
    let counts = quantifier.trim_matches(['{', '}', '?']).split_once(',');
    counts.is_some_and(|(least, most)| {
        matches!((least.parse::<u64>(), most.parse::<u64>()), (Ok(least), Ok(most)) if least > most)
    })
}
