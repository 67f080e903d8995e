//! The index of documents that the model reads on demand.

use std::borrow::Cow;
use std::cmp::Reverse;

use ce_core::{Date, Text};
use ce_slots::Block;
use chrono::{DateTime, Utc};
use indexmap::IndexMap;

use super::Document;
use crate::units;

const TITLE_LIMIT: usize = 60;

/// Padding every row to one huge cell would make the index quadratic in the request.
const WIDEST_COLUMN: usize = 512;

type Row<'a> = [Cow<'a, str>; 4];
type Updated = Option<DateTime<Utc>>;

/// `documents` are in priority order.
pub(super) fn write(block: &mut Block, documents: &[&Document]) {
    let (web, shown): (Vec<&Document>, Vec<_>) =
        documents.iter().partition(|document| document.source_type == "web");
    let mut folders: IndexMap<&Text, Vec<&Document>> = IndexMap::new();
    for document in &shown {
        if let Some(id) = folder_id(document) {
            folders.entry(id).or_default().push(document);
        }
    }
    folders.retain(|_, inside| inside.len() > 1);
    let singles = shown.iter().filter(|d| !folder_id(d).is_some_and(|id| folders.contains_key(id)));

    block.tag("agent_documents_index").lines(|block| {
        block.line("Documents: ").display(shown.len()).markup(". Read one with readDocument(id).");
        if !web.is_empty() {
            block.line("Hidden web documents: ").display(web.len());
            block.markup(". listDocuments(sourceType='web') shows them.");
        }
        if !folders.is_empty() {
            block.line("Collapsed folders (📁): ").display(folders.len());
            block.markup(". listDocuments(parentId=<id>) opens one.");
        }
        let header = ["TITLE", "ID", "SIZE", "UPDATED"].map(Cow::from);
        write_table(block, Some(&header), singles.map(|document| single_row(document)).collect());
        write_table(block, None, folders.values().filter_map(|d| folder_row(d)).collect());
    });
}

fn folder_id(document: &Document) -> Option<&Text> {
    document.folder_title.non_empty().and(document.parent_id.non_empty())
}

fn single_row(document: &Document) -> (Updated, Row<'_>) {
    let name = document.title.or(&document.filename).non_empty().map_or("(untitled)", Text::as_str);
    let updated = updated(document);
    let size = short_size(size(document)).into();
    (updated, [title(name), document.id.as_str().into(), size, day(updated)])
}

fn folder_row<'a>(inside: &[&'a Document]) -> Option<(Updated, Row<'a>)> {
    let first = inside.first()?;
    let sizes: Vec<_> = inside.iter().map(|d| size(d)).filter(|&size| size > 0).collect();
    let ends = [sizes.iter().min(), sizes.iter().max()];
    let mut ends: Vec<_> = ends.into_iter().flatten().map(|&size| short_size(size)).collect();
    ends.dedup();
    let comma = if ends.is_empty() { "" } else { ", " };
    let contents = format!("{} docs{comma}{}", inside.len(), ends.join("–"));
    let name = format!("📁 {}", title(&first.folder_title));
    let newest = inside.iter().filter_map(|document| updated(document)).max();
    Some((newest, [name.into(), first.parent_id.as_str().into(), contents.into(), day(newest)]))
}

fn write_table<'a>(block: &mut Block, header: Option<&Row<'a>>, mut rows: Vec<(Updated, Row<'a>)>) {
    if rows.is_empty() {
        return;
    }
    rows.sort_by_key(|&(updated, _)| Reverse(updated));
    let rows = header.into_iter().chain(rows.iter().map(|(_, row)| row));
    let widths = [0, 1, 2].map(|column| {
        rows.clone().map(|row| width(&row[column])).max().unwrap_or(0).min(WIDEST_COLUMN)
    });
    block.newline();
    for [cells @ .., last] in rows {
        block.newline();
        for (cell, column) in cells.iter().zip(widths) {
            // A line break would let a title forge a row.
            block.escaped(&cell.replace(['\n', '\r'], " "));
            block.display(format_args!("{:1$}", "", column.saturating_sub(width(cell)) + 2));
        }
        block.markup(last);
    }
}

/// The length of a cell once it is escaped.
fn width(cell: &str) -> usize {
    units::length(cell) + 4 * cell.matches('&').count() + 3 * cell.matches(['<', '>']).count()
}

fn title(whole: &str) -> Cow<'_, str> {
    if units::prefix(whole, TITLE_LIMIT).len() == whole.len() {
        return whole.into();
    }
    format!("{}…", units::prefix(whole, TITLE_LIMIT - 1)).into()
}

fn updated(document: &Document) -> Updated {
    document.updated_at.and_then(Date::instant)
}

/// A date, since an age would change the prompt every minute.
fn day(updated: Updated) -> Cow<'static, str> {
    updated.map_or("—".into(), |instant| instant.date_naive().to_string().into())
}

fn size(document: &Document) -> u64 {
    match document.content_char_count {
        Some(count) => count.try_into().unwrap_or(0),
        None => units::length(&document.content) as u64,
    }
}

fn short_size(size: u64) -> String {
    let tenths = |unit: u64, suffix: char| {
        let tenths = (size + unit / 20) / (unit / 10);
        format!("{}.{}{suffix}", tenths / 10, tenths % 10)
    };
    match size {
        0 => "empty".to_owned(),
        1..1_000 => size.to_string(),
        1_000..10_000 => tenths(1_000, 'k'),
        10_000..1_000_000 => format!("{}k", (size + 500) / 1_000),
        _ => tenths(1_000_000, 'M'),
    }
}
