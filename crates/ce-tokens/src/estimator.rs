//! An estimate from the shape of the text, by the heuristic of `tokenx` 1.3.

use crate::Counter;

/// Estimates tokens in one pass, with no vocabulary and no allocation.
///
/// The text is split into runs of whitespace, runs of punctuation and the words between. Each is
/// priced by its length and script. Whitespace is free.
///
/// ```
/// use ce_tokens::{Counter, Estimator};
///
/// assert_eq!(Estimator.count("Hello, world!"), 4);
/// assert_eq!(Estimator.count("你好世界"), 4);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Estimator;

impl Counter for Estimator {
    fn count(&self, text: &str) -> usize {
        let mut tokens = 0;
        let mut piece = Piece::default();
        for character in text.chars() {
            let class = classify(character);
            if (class ^ piece.classes) & (SPACE | PUNCTUATION) != 0 {
                tokens += std::mem::take(&mut piece).tokens();
            }
            piece.classes |= class;
            piece.code_points += 1;
            piece.utf16_units += character.len_utf16();
        }
        tokens + piece.tokens()
    }
}

// A character's class is one bit, so that a piece can hold the set of those in it.
const SPACE: u8 = 1;
const PUNCTUATION: u8 = 1 << 1;
const DIGIT: u8 = 1 << 2;
const CJK: u8 = 1 << 3;
/// The accented letters of German, French and Spanish.
const WESTERN: u8 = 1 << 4;
/// Those of Polish and Czech.
const SLAVIC: u8 = 1 << 5;
const OTHER: u8 = 1 << 6;

#[derive(Default)]
struct Piece {
    classes: u8,
    code_points: usize,
    utf16_units: usize,
}

impl Piece {
    #[inline]
    fn tokens(&self) -> usize {
        let length = self.utf16_units;
        match self.classes {
            0 | SPACE => 0,
            classes if classes & CJK != 0 => self.code_points,
            classes if classes == DIGIT || length <= 3 => 1,
            PUNCTUATION => length.div_ceil(2),
            classes if classes & WESTERN != 0 => length.div_ceil(3),
            classes if classes & SLAVIC != 0 => (2 * length).div_ceil(7),
            _ => length.div_ceil(6),
        }
    }
}

#[inline]
fn classify(character: char) -> u8 {
    LATIN.get(character as usize).copied().unwrap_or_else(|| class_of(character))
}

/// The classes up to the end of Latin Extended-A.
static LATIN: [u8; 0x180] = {
    let mut table = [OTHER; 0x180];
    let mut code = 0;
    while (code as usize) < table.len() {
        if let Some(character) = char::from_u32(code) {
            table[code as usize] = class_of(character);
        }
        code += 1;
    }
    table
};

#[rustfmt::skip]
const fn class_of(character: char) -> u8 {
    match character {
        // JavaScript's whitespace, which differs from Unicode's in these two.
        '\u{feff}' => SPACE,
        '\u{85}' => OTHER,
        _ if character.is_whitespace() => SPACE,
        '"' | '\'' => OTHER,
        _ if character.is_ascii_punctuation() => PUNCTUATION,
        '0'..='9' => DIGIT,
        'ä' | 'ö' | 'ü' | 'ß' | 'é' | 'è' | 'ê' | 'ë' | 'à' | 'â' | 'î' | 'ï' | 'ô' | 'û' | 'ù'
        | 'Ä' | 'Ö' | 'Ü' | 'ẞ' | 'É' | 'È' | 'Ê' | 'Ë' | 'À' | 'Â' | 'Î' | 'Ï' | 'Ô' | 'Û' | 'Ù'
        | 'ÿ' | 'ç' | 'œ' | 'æ' | 'á' | 'í' | 'ó' | 'ú' | 'ñ'
        | 'Ÿ' | 'Ç' | 'Œ' | 'Æ' | 'Á' | 'Í' | 'Ó' | 'Ú' | 'Ñ' => WESTERN,
        'ą' | 'ć' | 'ę' | 'ł' | 'ń' | 'ś' | 'ź' | 'ż' | 'ě' | 'š' | 'č' | 'ř' | 'ž' | 'ý' | 'ů'
        | 'Ą' | 'Ć' | 'Ę' | 'Ł' | 'Ń' | 'Ś' | 'Ź' | 'Ż' | 'Ě' | 'Š' | 'Č' | 'Ř' | 'Ž' | 'Ý' | 'Ů'
        | 'ď' | 'ť' | 'ň'
        | 'Ď' | 'Ť' | 'Ň' => SLAVIC,
        '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{2eff}' | '\u{3000}'..='\u{30ff}'
        | '\u{3130}'..='\u{318f}' | '\u{31c0}'..='\u{31ef}' | '\u{3200}'..='\u{4dbf}'
        | '\u{4e00}'..='\u{9fff}' | '\u{a960}'..='\u{a97f}' | '\u{ac00}'..='\u{d7ff}'
        | '\u{ff00}'..='\u{ffef}' => CJK,
        _ => OTHER,
    }
}
