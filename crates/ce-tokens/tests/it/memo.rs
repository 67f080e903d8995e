use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ce_core::{CountTokens, Passage, Segment, Text, json};
use ce_tokens::{Counter, Estimator, Memo};

/// Counts bytes, and how often it is asked.
#[derive(Default)]
struct Tally(AtomicUsize);

impl Counter for Tally {
    fn count(&self, text: &str) -> usize {
        self.0.fetch_add(1, Relaxed);
        text.len()
    }
}

fn misses(memo: &Memo<Tally>) -> usize {
    memo.counter().0.swap(0, Relaxed)
}

fn passage(texts: &[&'static str]) -> Passage {
    texts.iter().map(|&text| Segment::data(text, "test")).collect()
}

#[test]
fn equal_content_is_counted_once() {
    let memo = Memo::new(Tally::default());
    for expected_misses in [5, 0] {
        let escaped: Text = json::from_str(r#""a\nb""#).unwrap();
        assert_eq!(memo.count_text(&escaped), 3);
        assert_eq!(memo.count_text(&Text::new(r"a\nb")), 4);
        assert_eq!(memo.count_passage(&passage(&["", r"a\nb"])), 4);
        assert_eq!(memo.count_passage(&passage(&["ab", "c"])), 3);
        assert_eq!(memo.count_passage(&passage(&[])), 0);
        assert_eq!(memo.count_derived("tool", &["a"], &|| "derived".to_owned()), 7);
        assert_eq!(memo.count("plain"), 5);
        assert_eq!(misses(&memo), expected_misses);
    }
}

#[test]
fn segments_are_counted_as_one_string() {
    static MEMO: Memo<Estimator> = Memo::new(Estimator);
    assert_eq!(MEMO.count_passage(&passage(&["Hel", "lo"])), 1);
}

#[test]
fn different_derivations_are_kept_apart() {
    let memo = Memo::new(Tally::default());
    let keys: [(&str, &[&str]); 7] = [
        ("ab", &[]),
        ("ab", &[""]),
        ("a", &["b"]),
        ("b", &["a"]),
        ("", &["ab"]),
        ("", &["a", "b"]),
        ("", &["b", "a"]),
    ];
    assert_eq!(memo.count("ab"), 2);
    for (tokens, (label, inputs)) in keys.into_iter().enumerate() {
        assert_eq!(memo.count_derived(label, inputs, &|| "x".repeat(tokens)), tokens);
        assert_eq!(memo.count_derived(label, inputs, &|| unreachable!()), tokens);
    }
}

#[test]
fn huge_counts_stay_right() {
    let memo = Memo::new(|text: &str| text.parse().unwrap());
    for tokens in [(1 << 24) - 2, (1 << 24) - 1, 1 << 24, usize::MAX].repeat(2) {
        assert_eq!(memo.count(&tokens.to_string()), tokens);
    }
}

#[test]
fn holds_a_quarter_of_a_million_texts() {
    let memo = Memo::new(Tally::default());
    let texts: Vec<String> = (0..250_000).map(|number| number.to_string()).collect();
    assert!(texts.iter().all(|text| memo.count(text) == text.len()));
    assert_eq!(misses(&memo), texts.len());
    // Newest first, so that what is counted again pushes out nothing still to be asked for.
    assert!(texts.iter().rev().all(|text| memo.count(text) == text.len()));
    assert!(misses(&memo) < texts.len() / 100);
}

#[test]
fn threads_share_it() {
    let memo = Arc::new(Memo::new(|text: &str| text.parse().unwrap()));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!((0..20_000).all(|n| memo.count(&n.to_string()) == n)));
        }
    });
}
