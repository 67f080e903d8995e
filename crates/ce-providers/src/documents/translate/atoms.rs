//! The small parts of a JavaScript pattern: characters, escapes, classes and quantifiers.

use std::fmt::Write;
use std::ops::RangeInclusive;

pub(super) const WORD: &str = "[0-9A-Za-z_]";
pub(super) const DOT: &str = r"[^\n\r\x{2028}\x{2029}]";
/// A character that no haystack holds.
pub(super) const NOTHING: &str = r"\x{10FFFF}";
const SPACES: &str =
    r"\t-\r\x20\xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";

/// Units for which characters of a private-use plane stand in: the long s and the kelvin sign,
/// which only Rust folds to ASCII letters, and the surrogates, which are not characters in Rust.
const REPLACED: [RangeInclusive<u16>; 3] = [0x17F..=0x17F, 0x212A..=0x212A, 0xD800..=0xDFFF];
const KEPT: [RangeInclusive<u16>; 4] =
    [0..=0x17E, 0x180..=0x2129, 0x212B..=0xD7FF, 0xE000..=0xFFFF];
const STAND_INS: u32 = 0xF_0000;

/// The character for a UTF-16 unit, in both a pattern and a haystack.
pub(in crate::documents) fn stand_in(unit: u16) -> char {
    let offset = if REPLACED.iter().any(|units| units.contains(&unit)) { STAND_INS } else { 0 };
    char::from_u32(offset + u32::from(unit)).unwrap_or_default()
}

fn unit_of(c: char) -> u16 {
    u16::try_from(u32::from(c) % STAND_INS).unwrap_or_default()
}

pub(super) fn push_literal(out: &mut String, c: char) {
    if c.is_ascii_alphanumeric() {
        out.push(c);
    } else {
        // Writing to a string cannot fail.
        let _ = write!(out, r"\x{{{:X}}}", u32::from(c));
    }
}

/// A character or a shorthand such as `\d`. Both are written alike inside a class and outside one.
pub(super) enum Atom {
    Literal(char),
    Set { negated: bool, members: &'static str },
}

impl Atom {
    pub(super) fn push_to(&self, out: &mut String) {
        match *self {
            Self::Literal(c) => push_literal(out, c),
            Self::Set { negated, members } => {
                out.extend([if negated { "[^" } else { "[" }, members, "]"]);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self(source)
    }

    pub(super) fn rest(self) -> &'a str {
        self.0
    }

    pub(super) fn take(&mut self) -> Option<char> {
        let c = self.0.chars().next()?;
        self.0 = &self.0[c.len_utf8()..];
        Some(c)
    }

    pub(super) fn eat(&mut self, syntax: &str) -> bool {
        self.0.strip_prefix(syntax).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, most: usize, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.0.chars().take(most).take_while(|&c| wanted(c)).map(char::len_utf8).sum();
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    fn digits(&mut self, most: usize, radix: u32) -> &'a str {
        self.take_while(most, |c| c.is_digit(radix))
    }

    /// Reads with `read`, or reads nothing if that fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// `*`, `+`, `?`, `{2}`, `{2,}` or `{2,3}`, perhaps lazy.
    pub(super) fn quantifier(&mut self) -> Option<&'a str> {
        let start = self.0;
        self.attempt(|ahead| match ahead.take()? {
            '*' | '+' | '?' => Some(()),
            '{' if !ahead.digits(usize::MAX, 10).is_empty() => {
                if ahead.eat(",") {
                    ahead.digits(usize::MAX, 10);
                }
                ahead.eat("}").then_some(())
            }
            _ => None,
        })?;
        self.eat("?");
        Some(&start[..start.len() - self.0.len()])
    }

    /// `<name>`.
    pub(super) fn group_name(&mut self) -> Option<&'a str> {
        self.attempt(|ahead| {
            ahead.eat("<").then_some(())?;
            let name = ahead.take_while(usize::MAX, |c| c.is_alphanumeric() || "_$".contains(c));
            (name.starts_with(|c: char| !c.is_ascii_digit()) && ahead.eat(">")).then_some(name)
        })
    }

    /// After a backslash, the number of one of `count` groups. Any other number is a character.
    pub(super) fn group_number(&mut self, count: usize) -> Option<usize> {
        self.attempt(|ahead| {
            let digits = ahead.digits(usize::MAX, 10);
            digits.parse().ok().filter(|&number| !digits.starts_with('0') && number <= count)
        })
    }

    /// What follows a backslash.
    pub(super) fn escape(&mut self, in_class: bool) -> Option<Atom> {
        if let Some(unit) = self.attempt(|ahead| ahead.character_code(in_class)) {
            return Some(Atom::Literal(stand_in(unit)));
        }
        if self.0.starts_with('c') {
            return Some(Atom::Literal('\\'));
        }
        let c = self.take()?;
        let set = |members| Atom::Set { negated: c.is_ascii_uppercase(), members };
        Some(match c {
            'd' | 'D' => set("0-9"),
            'w' | 'W' => set(WORD),
            's' | 'S' => set(SPACES),
            'b' => Atom::Literal('\x08'),
            't' => Atom::Literal('\t'),
            'n' => Atom::Literal('\n'),
            'v' => Atom::Literal('\x0b'),
            'f' => Atom::Literal('\x0c'),
            'r' => Atom::Literal('\r'),
            _ => Atom::Literal(c),
        })
    }

    /// `\101`, `\x41`, `\u0041` or `\cJ`.
    fn character_code(&mut self, in_class: bool) -> Option<u16> {
        let first = self.0.chars().next()?;
        if first.is_digit(8) {
            return u16::from_str_radix(self.digits(if first < '4' { 3 } else { 2 }, 8), 8).ok();
        }
        let length = match self.take()? {
            'x' => 2,
            'u' => 4,
            'c' => {
                let c = self.take()?;
                let only_in_class = c.is_ascii_digit() || c == '_';
                let names_control = c.is_ascii_alphabetic() || (in_class && only_in_class);
                return names_control.then(|| unit_of(c) % 32);
            }
            _ => return None,
        };
        let digits = self.digits(length, 16);
        u16::from_str_radix(digits, 16).ok().filter(|_| digits.len() == length)
    }

    /// Translates what follows a `[`.
    pub(super) fn class(&mut self, out: &mut String) -> Option<()> {
        // Rust has no empty class.
        out.extend([if self.eat("^") { "[^" } else { "[" }, NOTHING]);
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.0.starts_with("-]") || !self.eat("-") {
                first.push_to(out);
                continue;
            }
            match (first, self.class_atom()?) {
                (Atom::Literal(low), Atom::Literal(high)) => push_range(out, low, high)?,
                (first, last) => {
                    for atom in [first, Atom::Literal('-'), last] {
                        atom.push_to(out);
                    }
                }
            }
        }
        out.push(']');
        Some(())
    }

    fn class_atom(&mut self) -> Option<Atom> {
        match self.take()? {
            '\\' => self.escape(true),
            c => Some(Atom::Literal(c)),
        }
    }
}

/// A range of units, in pieces, since the stand-ins lie elsewhere.
fn push_range(out: &mut String, low: char, high: char) -> Option<()> {
    let (low, high) = (unit_of(low), unit_of(high));
    for piece in KEPT.iter().chain(&REPLACED) {
        let (start, end) = (low.max(*piece.start()), high.min(*piece.end()));
        if start <= end {
            push_literal(out, stand_in(start));
            out.push('-');
            push_literal(out, stand_in(end));
        }
    }
    (low <= high).then_some(())
}
