//! The row that stores the reply to a request for a summary.

use ce_core::{Message, MessageMetadata, Repair, RepairKind, Role, Text};

use crate::replay::Replay;

/// `text` is absent unless the summary is whole. One that failed is stored too, so that the next
/// build does not ask again.
pub(super) fn row(
    text: Option<Text>,
    mut replay: Replay,
    model: Text,
) -> (Message, Option<Repair>) {
    let text = text.filter(|text| !text.is_blank());
    let mut summary = replay.notes.summary.take().unwrap_or_default();
    let repair = text.is_none().then(|| {
        summary.digest = Text::EMPTY;
        let detail = "the summary is empty, is cut off or has calls, so it covers nothing";
        Repair::new(RepairKind::SummaryIgnored, &Text::EMPTY, detail)
    });
    let mut metadata = Box::<MessageMetadata>::default();
    metadata.replay = Some(replay.only_notes(|notes| notes.summary = Some(summary)).stored());
    let row = Message::new(Role::CompressedGroup, text.unwrap_or_default());
    (Message { model, metadata: Some(metadata), ..row }, repair)
}
