use std::sync::Arc;

use ce_tokens::{Counter, Estimator};
use proptest::prelude::*;
use serde_json::json;

#[track_caller]
fn check(cases: &[(&str, usize)]) {
    for &(text, tokens) in cases {
        assert_eq!(Estimator.count(text), tokens, "{text:?}");
    }
}

/// The estimate of twelve of a character, which differs for nearly every class.
#[track_caller]
fn check_class(characters: impl IntoIterator<Item = char>, tokens: usize) {
    for character in characters {
        check(&[(&character.to_string().repeat(12), tokens)]);
    }
}

#[test]
fn samples() {
    check(&[
        ("", 0),
        ("Hello, world!", 4),
        ("internationalization", 4),
        ("你好世界", 4),
        ("3.14159", 3),
        ("Größenordnung", 5),
        (r#"{"city":"Paris"}"#, 6),
        ("call_abc123", 3),
        ("Größenordnung der Übersetzung, très élégant!", 17),
        ("zażółć gęślą jaźń příliš žluťoučký", 11),
        ("你好世界，这是一个测试。 한국어 문장 カタカナ", 21),
        ("fn main() { let total_count = items.iter().map(|x| x.len()).sum::<usize>(); }", 28),
        ("3.14159 1000000 v2.1.26 2026-09-14T22:30:00Z", 18),
        ("Привет, как дела? Ελληνικά 😀😀😀 internationalization", 12),
        (r#"{"results":[{"id":"a1b2c3","score":0.912,"text":"it's \"quoted\""}]}"#, 25),
        ("line one\n\n\tline two -- ***bold*** ... !!!???", 12),
    ]);
}

#[test]
fn the_first_rule_that_applies_wins() {
    check(&[
        ("a中", 2),
        ("中😀😀", 3),
        ("中\u{3000}文", 2),
        ("123456789012345", 1),
        ("123456789012345a", 3),
        ("...", 1),
        ("....", 2),
        (".....", 3),
        ("äää", 1),
        ("äłłłłłł", 3),
        ("łłłłłłł", 2),
        ("łłłłłłłł", 3),
        ("abcdef", 1),
        ("abcdefg", 2),
        ("😀😀😀😀", 2),
    ]);
}

#[test]
fn classes_of_character() {
    check_class(" \t\n\r\u{b}\u{c}\u{a0}\u{2003}\u{2028}\u{3000}\u{feff}".chars(), 0);
    check_class('0'..='9', 1);
    check_class(r".,!?;:(){}[]<>/\|@#$%^&*+=`~_-".chars(), 6);
    check_class("\"'aZ\u{85}\u{0}ãøж٣—".chars(), 2);
    for (letters, tokens) in [("äöüßẞéèêëàâîïôûùÿçœæáíóúñ", 7), ("ąćęłńśźżěščřžýůďťň", 6)]
    {
        let capitals = letters.replace('ß', "").to_uppercase();
        for letter in letters.chars().chain(capitals.chars()) {
            check(&[(&format!("{letter}{}", "a".repeat(20)), tokens)]);
        }
    }
}

#[test]
fn cjk_is_exactly_these_ranges() {
    let ranges = [
        0x1100..=0x11ff,
        0x2e80..=0x2eff,
        0x3001..=0x303f,
        0x3040..=0x309f,
        0x30a0..=0x30ff,
        0x3130..=0x318f,
        0x31c0..=0x31ef,
        0x3200..=0x4dbf,
        0x4e00..=0x9fff,
        0xa960..=0xa97f,
        0xac00..=0xd7ff,
        0xff00..=0xffef,
    ];
    for character in '\0'..='\u{20010}' {
        let is_cjk = ranges.iter().any(|range| range.contains(&u32::from(character)));
        assert_eq!(Estimator.count(&character.to_string().repeat(2)) == 2, is_cjk, "{character:?}");
    }
}

#[test]
fn megabytes_of_one_character() {
    let run = |text: &str| text.repeat(1_200_000);
    check(&[(&run(" "), 0), (&run("a"), 200_000), (&run("`"), 600_000)]);
}

#[test]
fn a_value_counts_as_its_compact_json() {
    let cases = [(json!(null), 0), (json!("Hello, world!"), 4), (json!({"city": "Paris"}), 6)];
    for (value, tokens) in cases {
        assert_eq!(Estimator.count_json(&value), tokens, "{value}");
    }
}

#[test]
fn pointers_and_closures_are_counters() {
    fn count(counter: &impl Counter) -> usize {
        counter.count("Hello, world!")
    }
    assert_eq!(count(&Arc::new(Estimator)), 4);
    assert_eq!(count(&(Arc::new(Estimator) as Arc<dyn Counter>)), 4);
    assert_eq!(count(&(Box::new(Estimator) as Box<dyn Counter>)), 4);
    assert_eq!(count(&(&Estimator as &dyn Counter)), 4);
    assert_eq!(count(&str::len), 13);
}

proptest! {
    #![proptest_config(crate::repeatable(256))]

    #[test]
    fn texts_joined_by_a_space_add_up(left: String, right: String) {
        let joined = Estimator.count(&format!("{left} {right}"));
        prop_assert_eq!(joined, Estimator.count(&left) + Estimator.count(&right));
    }
}
