//! Putting an assistant's blocks back in the order that they came in.

use ce_core::Text;
use foldhash::HashMap;

use super::{PlannedBlock, Words};
use crate::replay::{Called, Item, TextBlock};

/// Appends `plain`, which is content and then calls, in the order of `items`.
pub(super) fn arrange<'a>(
    items: Vec<Item>,
    mut plain: Vec<PlannedBlock<'a>>,
    out: &mut Vec<PlannedBlock<'a>>,
) {
    let mut calls = plain.split_off(plain.iter().take_while(|b| b.call().is_none()).count());
    describe_calls(&items, &mut calls);
    let mut calls = calls.into_iter();

    let mut own_media = items.iter().filter(|item| matches!(item, Item::Media(_))).count();
    let is_own_media = |block: &mut PlannedBlock<'_>| {
        let is_own = own_media > 0 && block.media().is_some();
        own_media -= usize::from(is_own);
        is_own
    };
    let mut media = plain.extract_if(.., is_own_media).collect::<Vec<_>>().into_iter();

    let spans: Vec<_> = items
        .iter()
        .filter_map(|item| if let Item::Text(span) = item { Some(span) } else { None })
        .collect();
    let mut pieces = split(&plain, &spans).map(Vec::into_iter);
    let mut spans_left = spans.len();
    if pieces.is_some() {
        plain.clear();
    }
    for item in items {
        match item {
            Item::Thought(thought) => out.push(PlannedBlock::Thought(thought.into())),
            Item::Opaque(opaque) => out.push(PlannedBlock::Opaque(opaque.into(), None)),
            Item::Media(other_members) => {
                if let Some(PlannedBlock::Media(mut media)) = media.next() {
                    media.other_members = other_members;
                    out.push(PlannedBlock::Media(media));
                }
            }
            Item::Call | Item::Called(_) => {
                if spans_left == 0 {
                    out.append(&mut plain);
                }
                out.extend(calls.next());
            }
            Item::Text(mut span) => {
                spans_left -= 1;
                let at = out.len();
                if let Some(pieces) = &mut pieces {
                    let says = |words: &Words<'_>| !words.texts().all(Text::is_blank);
                    let words = pieces.next().filter(|it| says(it) || !span.signature.is_empty());
                    out.extend(words.map(|words| PlannedBlock::Text(words, None)));
                } else {
                    // They point into text that has been edited since.
                    span.citations.clear();
                    out.append(&mut plain);
                }
                if let Some(PlannedBlock::Text(_, slot)) =
                    out.get_mut(at).filter(|_| !span.is_plain())
                {
                    *slot = Some(span.into());
                }
            }
        }
    }
    out.append(&mut plain);
    out.extend(calls);
}

/// Tells each call what its block said of it: by position, or by id if some have been removed.
fn describe_calls(items: &[Item], calls: &mut [PlannedBlock<'_>]) {
    if !items.iter().any(|item| matches!(item, Item::Called(_))) {
        return;
    }
    let places = items.iter().filter_map(|item| match item {
        Item::Call => Some(None),
        Item::Called(called) => Some(Some(called)),
        _ => None,
    });
    let places: Vec<Option<&Called>> = places.collect();
    let by_id: HashMap<&Text, &Called> = places.iter().flatten().map(|it| (&it.id, *it)).collect();
    let are_all_there = places.len() == calls.len();
    for (index, block) in calls.iter_mut().enumerate() {
        let PlannedBlock::Call(call) = block else { continue };
        let called = if are_all_there { places[index] } else { by_id.get(&*call.id).copied() };
        call.called = called.cloned().map(Box::new);
    }
}

/// The text of each span, unless the content has been edited since.
fn split<'a>(content: &[PlannedBlock<'a>], spans: &[&TextBlock]) -> Option<Vec<Words<'a>>> {
    let text = match (content, spans) {
        ([], [_, ..]) => Text::EMPTY,
        // Checking the length would decode the text, and only citations depend on it.
        ([PlannedBlock::Text(words, None)], [only]) if only.citations.is_empty() => {
            return Some(vec![words.clone()]);
        }
        ([PlannedBlock::Text(Words::Stored(passage), None)], [_, ..]) => passage.to_text(),
        _ => return None,
    };
    let mut end = 0;
    let pieces = spans.iter().map(|span| {
        let between = text.get(std::mem::replace(&mut end, span.end)..span.start)?;
        let piece = text.get(span.start..span.end).filter(|_| between.trim().is_empty())?;
        Some(Words::Cut(text.slice(piece)))
    });
    pieces.collect::<Option<_>>().filter(|_| end == text.len())
}
