//! Ranking texts for a query, by BM25.

use bm25::{EmbedderBuilder, Scorer, Tokenizer};

/// More words than this say no more, and each costs a pass over the texts.
const QUERY_WORDS: usize = 24;

/// The places of the texts that have a word of the query, best first and else in order.
pub(super) fn best<T: AsRef<str>>(texts: &[T], query: &str) -> Vec<usize> {
    let mut terms = Words.tokenize(query);
    terms.truncate(QUERY_WORDS);
    let may_match = |text: &T| {
        let text = text.as_ref().to_lowercase();
        terms.iter().any(|term| text.contains(term))
    };
    let (places, corpus): (Vec<_>, Vec<_>) = texts
        .iter()
        .enumerate()
        .filter(|(_, text)| may_match(text))
        .map(|(at, it)| (at, it.as_ref()))
        .unzip();
    let embedder =
        EmbedderBuilder::<u64, _>::with_tokenizer_and_fit_to_corpus(Words, &corpus).build();
    let mut scorer = Scorer::<usize, u64>::new();
    for (at, text) in places.iter().zip(corpus) {
        scorer.upsert(at, embedder.embed(text));
    }
    let mut found = scorer.matches(&embedder.embed(&terms.join(" ")));
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
    found.into_iter().map(|it| it.id).collect()
}

/// Splits prose and identifiers alike: `listOpenIssues` is `list`, `open` and `issue`.
struct Words;

impl Tokenizer for Words {
    fn tokenize(&self, text: &str) -> Vec<String> {
        let (mut spaced, mut previous) = (String::with_capacity(text.len()), ' ');
        for c in text.chars() {
            // Chinese and Japanese have no spaces, so each character is a word.
            let is_apart = |c| ('\u{2e80}'..='\u{9fff}').contains(&c);
            if previous.is_lowercase() && c.is_uppercase() || is_apart(c) || is_apart(previous) {
                spaced.push(' ');
            }
            spaced.extend(c.to_lowercase());
            previous = c;
        }
        let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let singular = |word: &str| {
            word.strip_suffix('s')
                .filter(|it| it.len() > 2 && !it.ends_with('s'))
                .unwrap_or(word)
                .to_owned()
        };
        words.map(singular).collect()
    }
}
