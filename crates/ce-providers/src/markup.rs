//! Shapes that many blocks share.

use ce_core::Text;
use ce_slots::Block;

pub(crate) trait Markup {
    /// An element of escaped text, left out if that is empty.
    fn field(&mut self, indent: usize, name: &'static str, text: &str);

    /// An element around `items`, left out if there are none. `count` names an attribute for
    /// their number.
    fn list<I: IntoIterator<IntoIter: Clone>>(
        &mut self,
        indent: usize,
        name: &'static str,
        count: Option<&'static str>,
        items: I,
        write: impl FnMut(&mut Self, I::Item),
    );

    /// Escaped text whose variables are filled later.
    fn description(&mut self, text: &Text);

    /// One line of our own prose, between tags on their own lines.
    fn prose(&mut self, name: &'static str, prose: &'static str);
}

impl Markup for Block {
    fn field(&mut self, indent: usize, name: &'static str, text: &str) {
        if !text.is_empty() {
            self.indented(indent, name).text(text);
        }
    }

    fn list<I: IntoIterator<IntoIter: Clone>>(
        &mut self,
        indent: usize,
        name: &'static str,
        count: Option<&'static str>,
        items: I,
        mut write: impl FnMut(&mut Self, I::Item),
    ) {
        let items = items.into_iter();
        let total = items.clone().count();
        if total > 0 {
            let mut tag = self.indented(indent, name);
            if let Some(count) = count {
                tag = tag.number(count, total);
            }
            tag.lines(|block| items.for_each(|item| write(block, item)));
        }
    }

    fn description(&mut self, text: &Text) {
        if text.may_contain("{{") {
            self.escaped_instruction(text);
        } else {
            self.escaped(text);
        }
    }

    fn prose(&mut self, name: &'static str, prose: &'static str) {
        self.tag(name).lines(|block| {
            block.line(prose);
        });
    }
}

/// The block that `fill` writes.
pub(crate) fn block_of(fill: impl FnOnce(&mut Block)) -> Block {
    let mut block = Block::new();
    fill(&mut block);
    block
}

/// The block, unless it is only whitespace.
pub(crate) fn unless_blank(block: Block) -> Option<Block> {
    (!block.is_blank()).then_some(block)
}
