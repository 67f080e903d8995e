//! What stands for an old result.

use ce_core::{Message, Text};
use foldhash::HashSet;

use super::names::names;
use crate::text_memo::{Question, TextMemo};

const MOST_NAME_BYTES: usize = 2_000;

/// The names that old forms have shown so far, which later stubs need not repeat.
#[derive(Default)]
pub(super) struct Shown {
    /// Stands for all that was shown.
    key: u64,
    names: HashSet<Box<str>>,
    /// Texts whose names are added only once a stub has to be made.
    unread: Vec<Text>,
}

impl Shown {
    pub(super) fn add(&mut self, message: &Message, memo: &TextMemo) {
        let arguments = message.calls.iter().map(|call| &call.arguments);
        let start = self.unread.len();
        self.unread.extend(texts(message).chain(arguments).cloned());
        self.key = memo.key(Question::Shown(self.key), &self.unread[start..]);
    }

    /// The stub for a result.
    pub(super) fn stub(&mut self, result: &Message, handle: &Text, memo: &TextMemo) -> Text {
        memo.get_or_make(memo.key(Question::Stub(self.key), texts(result).chain([handle])), || {
            for text in self.unread.drain(..) {
                let text = text.replace("\\n", " ");
                self.names.extend(names(&text).map(|(_, name)| name.into()));
            }
            self.stub_of(&result.content.text(), handle)
        })
    }

    fn stub_of(&self, text: &str, handle: &str) -> String {
        // A result that is JSON has its line breaks escaped.
        let (text, mut seen) = (text.replace("\\n", " "), HashSet::default());
        let mut new: Vec<_> = names(&text)
            .filter(|(_, name)| !self.names.contains(*name) && seen.insert(*name))
            .collect();
        new.sort_by_key(|&(kind, _)| kind);
        let mut room = MOST_NAME_BYTES.min(text.len() / 2);
        let fits = |name: &&str| room.checked_sub(name.len() + 1).map(|left| room = left).is_some();
        match new.into_iter().map(|(_, name)| name).take_while(fits).collect::<Vec<_>>().join(" ") {
            list if list.is_empty() => format!("[Old result removed{handle}.]"),
            list => format!("[Old result removed{handle}. It named: {list}]"),
        }
    }
}

fn texts(message: &Message) -> impl Iterator<Item = &Text> {
    message.content.passages().flat_map(ce_core::Passage::texts)
}
