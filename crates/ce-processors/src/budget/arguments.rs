//! Shortening a call's arguments, which stay valid JSON.

use ce_core::Text;
use ce_tools::omission;
use serde_json::{Value, json};

use super::clip::middle;
use crate::text_memo::{Question, TextMemo};

/// A string keeps this many bytes until lists have been cut, so that paths and names stay whole.
const SHORT: usize = 80;

/// The arguments in about `keep` bytes. Long strings lose their middles first, and then long lists
/// and objects their ends.
pub(super) fn clipped(whole: &Text, keep: usize, memo: &TextMemo) -> Text {
    if keep == usize::MAX || whole.len() <= keep {
        return whole.clone();
    }
    memo.get_or_make(memo.key(Question::Arguments(keep), [whole]), || clip(whole, keep))
}

fn clip(arguments: &str, keep: usize) -> String {
    let whole = serde_json::from_str(arguments).unwrap_or_else(|_| json!({"arguments": arguments}));
    let (mut bytes, mut items) = (keep.max(SHORT), usize::MAX);
    loop {
        let mut extent = Extent::default();
        let text = shortened(&whole, bytes, items, &mut extent).to_string();
        // The keys and a few notes come on top.
        if text.len() <= keep.max(2 * SHORT) + 3 * SHORT {
            return text;
        } else if bytes > SHORT && extent.bytes > SHORT {
            bytes = (extent.bytes * 3 / 4).max(SHORT);
        } else if extent.items > 1 {
            items = extent.items / 2;
        } else {
            return text;
        }
    }
}

/// The most that was kept of any string, and of any list or object.
#[derive(Default)]
struct Extent {
    bytes: usize,
    items: usize,
}

fn shortened(value: &Value, bytes: usize, items: usize, extent: &mut Extent) -> Value {
    let mut rest = |length: usize| {
        extent.items = extent.items.max(length.min(items));
        (length > items).then(|| Value::from(omission(length - items, "items")))
    };
    match value {
        Value::String(text) => {
            extent.bytes = extent.bytes.max(text.len().min(bytes));
            let Some(gap) = middle(text, bytes) else { return value.clone() };
            let note = omission(text[gap.clone()].chars().count(), "characters");
            [&text[..gap.start], &note, &text[gap.end..]].concat().into()
        }
        Value::Array(list) => {
            let rest = rest(list.len());
            list.iter()
                .take(items)
                .map(|it| shortened(it, bytes, items, extent))
                .chain(rest)
                .collect()
        }
        Value::Object(members) => {
            let rest = rest(members.len()).map(|note| ("omitted".to_owned(), note));
            let kept = members.iter().take(items);
            kept.map(|(key, it)| (key.clone(), shortened(it, bytes, items, extent)))
                .chain(rest)
                .collect()
        }
        _ => value.clone(),
    }
}
