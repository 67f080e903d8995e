//! Looking for many keywords in one query.

use std::collections::HashSet;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;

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
    let automaton = NFA::new(&distinct).ok()?;
    let mut state = automaton.start_state(Anchored::No).ok()?;
    let (mut visited, mut found) = (HashSet::new(), HashSet::new());
    for byte in query.bytes() {
        state = automaton.next_state(Anchored::No, state, byte);
        // A state's keywords are the same each time, so listing them again would only cost time.
        if automaton.is_match(state) && visited.insert(state) {
            let ending_here =
                (0..automaton.match_len(state)).map(|at| automaton.match_pattern(state, at));
            found.extend(ending_here.map(|id| id.as_usize()));
        }
    }
    Some(found.into_iter().filter_map(|id| Some((*distinct.get(id)?).clone())).collect())
}

#[test]
fn one_pass_finds_keywords_that_overlap_or_hold_one_another() {
    let keywords = ["she", "he", "hers", "her", "he", "his", "é"].map(String::from);
    let expected = ["she", "he", "hers", "her", "é"].map(String::from);
    assert_eq!(in_one_pass("ushers é", &keywords), Some(expected.into()));
}
