//! The type of media, from its bytes, its label or its name.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use ce_core::Text;
use imagesize::{Compression, ImageType};

use super::MediaKind;

pub(crate) const PNG: &str = "image/png";
pub(crate) const JPEG: &str = "image/jpeg";
pub(crate) const GIF: &str = "image/gif";
pub(crate) const WEBP: &str = "image/webp";
pub(crate) const WAV: &str = "audio/wav";
pub(crate) const MP3: &str = "audio/mpeg";
pub(crate) const PDF: &str = "application/pdf";

/// The images that every API takes.
pub(super) const USUAL_IMAGES: [&str; 4] = [PNG, JPEG, GIF, WEBP];

/// A type's first extension is its usual one. `mime_guess` does not say which that is, and APIs take
/// only that one, such as `mp3` and `jpg`.
const EXTENSIONS: &[(&str, &str)] = &[
    ("png", PNG),
    ("jpg", JPEG),
    ("jpeg", JPEG),
    ("gif", GIF),
    ("webp", WEBP),
    ("avif", "image/avif"),
    ("bmp", "image/bmp"),
    ("heic", "image/heic"),
    ("heif", "image/heif"),
    ("svg", "image/svg+xml"),
    ("tif", "image/tiff"),
    ("tiff", "image/tiff"),
    ("wav", WAV),
    ("mp3", MP3),
    ("aac", "audio/aac"),
    ("flac", "audio/flac"),
    ("m4a", "audio/mp4"),
    ("ogg", "audio/ogg"),
    ("webm", "video/webm"),
    ("weba", "audio/webm"),
    ("mp4", "video/mp4"),
    ("mov", "video/quicktime"),
    ("mpeg", "video/mpeg"),
    ("pdf", PDF),
    ("csv", "text/csv"),
    ("json", "application/json"),
    ("md", "text/markdown"),
    ("txt", "text/plain"),
    ("docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ("doc", "application/msword"),
    ("xls", "application/vnd.ms-excel"),
    ("html", "text/html"),
    ("zip", "application/zip"),
];

/// The bytes of at most `length` characters at the start of some base64.
fn decode_start(payload: &str, length: usize) -> Option<Vec<u8>> {
    let payload = payload.trim_end_matches('=').as_bytes();
    BASE64_STANDARD_NO_PAD.decode(&payload[..payload.len().min(length) / 4 * 4]).ok()
}

/// The type that the first bytes give away.
pub(super) fn of_base64(payload: &str) -> Option<&'static str> {
    let bytes = decode_start(payload, 16)?;
    Some(match (bytes.get(..4)?, bytes.get(4..).unwrap_or_default()) {
        (b"RIFF", [.., b'W', b'A', b'V', b'E']) => WAV,
        (b"%PDF", _) => PDF,
        (b"<svg", _) => "image/svg+xml",
        _ => return of_image(&bytes),
    })
}

/// The type of an image, from its first bytes.
pub(super) fn of_image(bytes: &[u8]) -> Option<&'static str> {
    let header: [u8; 12] = std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(b' '));
    Some(match imagesize::image_type(&header).ok()? {
        ImageType::Png => PNG,
        ImageType::Jpeg => JPEG,
        ImageType::Gif => GIF,
        ImageType::Webp => WEBP,
        ImageType::Tiff => "image/tiff",
        // Its mark is only two letters.
        ImageType::Bmp if header[6..10] == [0; 4] => "image/bmp",
        ImageType::Heif(Compression::Av1) => "image/avif",
        ImageType::Heif(Compression::Hevc) => "image/heic",
        // Any other brand may be a video's.
        ImageType::Heif(_) if header.ends_with(b"mif1") => "image/heif",
        _ => return None,
    })
}

/// A label such as `image/JPG;name=a` in its standard spelling. Empty if it names no type.
pub(super) fn of_label(label: &str) -> Text {
    let label = label.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    match label.as_str() {
        "image/jpg" | "image/pjpeg" => JPEG.into(),
        "audio/mp3" => MP3.into(),
        "audio/x-wav" | "audio/wave" => WAV.into(),
        other if other.trim_matches('/').contains('/') => label.into(),
        _ => Text::EMPTY,
    }
}

/// The type that the extension of a link or a file name suggests.
pub(crate) fn of_path(url: &str) -> Option<&'static str> {
    let (_, extension) = url.split(['?', '#']).next()?.rsplit_once('.')?;
    EXTENSIONS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(extension))
        .map(|(_, mime)| *mime)
}

pub(crate) fn extension(mime: &str) -> &'static str {
    EXTENSIONS.iter().find(|(_, known)| *known == mime).map_or("bin", |(extension, _)| extension)
}

/// The guess for a link that does not say.
pub(super) fn usual(kind: MediaKind) -> &'static str {
    match kind {
        MediaKind::Image => JPEG,
        MediaKind::Audio => MP3,
        MediaKind::Video => "video/mp4",
        MediaKind::File => PDF,
    }
}

pub(super) fn kind(mime: &str) -> MediaKind {
    match mime.split('/').next() {
        Some("image") => MediaKind::Image,
        Some("audio") => MediaKind::Audio,
        Some("video") => MediaKind::Video,
        _ => MediaKind::File,
    }
}

pub(super) fn is_text(mime: &str) -> bool {
    mime.starts_with("text/") || ["/json", "/xml", "yaml"].iter().any(|end| mime.ends_with(end))
}
