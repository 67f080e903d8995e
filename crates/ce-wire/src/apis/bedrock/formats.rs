//! Converse names media by a format where others give a MIME type.

use crate::media::{Media, MediaKind, mime};

const IMAGES: &[&str] = &["png", "jpeg", "gif", "webp"];
const DOCUMENTS: &[&str] = &["pdf", "csv", "doc", "docx", "xls", "xlsx", "html", "txt", "md"];
const VIDEOS: &[&str] = &["mov", "mp4", "webm", "mpeg", "mkv", "flv", "mpg", "wmv", "three_gp"];
const AUDIO: &[&str] = &["mp3", "wav", "aac", "flac", "m4a", "ogg", "opus", "mka", "pcm", "mpga"];

/// The key of a kind's block, and its formats.
pub(super) const KINDS: [(MediaKind, &str, &[&str]); 4] = [
    (MediaKind::Image, "image", IMAGES),
    (MediaKind::File, "document", DOCUMENTS),
    (MediaKind::Video, "video", VIDEOS),
    (MediaKind::Audio, "audio", AUDIO),
];

/// The key of the block for some media and its format, if Converse has one for it.
pub(super) fn spelling(media: &Media) -> Option<(&'static str, &'static str)> {
    let (_, key, formats) = KINDS.iter().find(|(kind, ..)| *kind == media.kind)?;
    let format = if media.mime == mime::JPEG { "jpeg" } else { mime::extension(&media.mime) };
    let subtype = media.mime.split_once('/').map(|(_, subtype)| subtype);
    let format = formats.iter().find(|known| **known == format || Some(**known) == subtype)?;
    media.is_inline().then_some((key, format))
}

/// The MIME type of a format in a block with this key.
pub(super) fn mime_of(key: &str, format: &str) -> String {
    mime::of_path(&format!(".{format}")).map_or_else(|| format!("{key}/{format}"), str::to_owned)
}
