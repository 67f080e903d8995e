//! The one trait over every way of counting.

use std::sync::Arc;

use serde_json::Value;

/// Counts the tokens of a text. A closure is a counter, and so is an `Arc` of any counter or a
/// `Box<dyn Counter>`.
///
/// ```
/// use ce_tokens::Counter;
///
/// let words = |text: &str| text.split_whitespace().count();
/// assert_eq!(words.count("one two three"), 3);
/// ```
pub trait Counter: Send + Sync {
    /// The tokens of `text`. Equal texts must give equal counts.
    fn count(&self, text: &str) -> usize;

    /// The tokens of a JSON value: a string as its text, `null` as nothing, and any other as its
    /// compact JSON.
    fn count_json(&self, value: &Value) -> usize {
        match value {
            Value::Null => 0,
            Value::String(text) => self.count(text),
            other => self.count(&other.to_string()),
        }
    }
}

impl<F: Fn(&str) -> usize + Send + Sync> Counter for F {
    fn count(&self, text: &str) -> usize {
        self(text)
    }
}

impl<C: Counter + ?Sized> Counter for Arc<C> {
    fn count(&self, text: &str) -> usize {
        C::count(self, text)
    }
}

// Not `Box<C>` and `&C`, which overlap with the closures.
impl Counter for Box<dyn Counter + '_> {
    fn count(&self, text: &str) -> usize {
        (**self).count(text)
    }
}

impl Counter for &(dyn Counter + '_) {
    fn count(&self, text: &str) -> usize {
        (**self).count(text)
    }
}
