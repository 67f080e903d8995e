//! Looking for many keywords in one query.

use std::collections::HashSet;

use daachorse::DoubleArrayAhoCorasick;

/// Up to this many bytes of searching, a search for each keyword beats building an automaton.
const DIRECT_BYTES: usize = 1 << 20;

/// Those of `keywords` that `query` contains, in time linear in both.
pub(super) fn found_in(query: &str, keywords: Vec<String>) -> HashSet<String> {
    let together = (keywords.len().saturating_mul(query.len()) > DIRECT_BYTES)
        .then(|| in_one_pass(query, &keywords));
    match together.flatten() {
        Some(found) => found,
        None => keywords.into_iter().filter(|keyword| query.contains(keyword)).collect(),
    }
}

fn in_one_pass(query: &str, keywords: &[String]) -> Option<HashSet<String>> {
    let distinct: Vec<_> = keywords.iter().collect::<HashSet<_>>().into_iter().collect();
    let automaton = DoubleArrayAhoCorasick::<usize>::new(&distinct).ok()?;
    // Nested keywords match many times at each place, so a search gives only the longest there.
    // Any shorter one is found by searching that keyword in turn, less its first byte.
    let (mut found, mut texts) = (HashSet::new(), vec![query.as_bytes()]);
    while let Some(text) = texts.pop() {
        let longest = automaton.find_overlapping_no_suffix_iter(text).map(|hit| hit.value());
        let new = longest.filter(|&at| found.insert(at));
        texts.extend(new.filter_map(|at| distinct.get(at)?.as_bytes().get(1..)));
    }
    Some(found.into_iter().filter_map(|at| Some((*distinct.get(at)?).clone())).collect())
}

#[test]
fn one_pass_finds_keywords_that_overlap_or_hold_one_another() {
    let keywords = ["she", "he", "hers", "her", "he", "his", "é"].map(String::from);
    let expected = ["she", "he", "hers", "her", "é"].map(String::from);
    assert_eq!(in_one_pass("ushers é", &keywords), Some(expected.into()));
}
