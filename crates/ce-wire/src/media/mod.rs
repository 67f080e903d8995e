//! Images, audio, video and files: what they are.

mod decoded;
mod joined;
mod limits;
pub(crate) mod mime;
mod pdf;
mod regular;
pub(crate) mod tokens;

use base64::prelude::{BASE64_STANDARD, Engine};
use ce_core::json::{WriteJson, Writer};
use ce_core::{FilePart, Json, Part, Text};

use decoded::decode;
pub(crate) use joined::join_base64;
use mime::{PDF, USUAL_IMAGES};
use regular::{regular, regular_by_ends};

/// The longest link or file name that a note repeats.
const MAX_LABEL: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MediaKind {
    Image,
    Audio,
    Video,
    File,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// Base64, from this offset on.
    Inline(usize),
    Link,
    /// The id of an upload to OpenAI.
    Upload,
    /// Nothing that a provider could fetch or decode.
    Unusable,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Media {
    pub(crate) kind: MediaKind,
    pub(crate) mime: Text,
    pub(crate) source: Source,
    /// The URL, base64 or id, as it was stored.
    pub(crate) stored: Text,
    pub(crate) detail: Option<&'static str>,
    pub(crate) filename: Text,
    /// Gemini's signature.
    pub(crate) signature: Option<Text>,
    /// If the API made it, the other members of the block that it came in.
    pub(crate) other_members: Option<Json>,
}

/// The stored part for base64 of a type. Either alphabet will do.
pub(crate) fn inline_part(mime: &str, base64: &str) -> Part {
    let mended = regular(base64);
    part_at(mime, ["data:", mime, ";base64,", mended.as_deref().unwrap_or(base64)].concat().into())
}

/// The `data:` URL of an image, if it is of a type that every API takes.
#[doc(hidden)]
pub fn image_url(bytes: &[u8]) -> Option<Text> {
    let mime = mime::of_image(bytes).filter(|mime| USUAL_IMAGES.contains(mime))?;
    Some(format!("data:{mime};base64,{}", BASE64_STANDARD.encode(bytes)).into())
}

/// Whether it is a URL rather than bare base64.
pub(crate) fn is_url(source: &str) -> bool {
    source.bytes().take(16).any(|byte| byte == b':')
}

/// The stored part for a link or a `data:` URL of a type, which may be just `image`.
pub(crate) fn part_at(mime: &str, url: Text) -> Part {
    match mime::kind(mime) {
        MediaKind::Image => Part::Image { url, detail: Text::EMPTY, signature: Text::EMPTY },
        MediaKind::Audio => Part::Audio(url),
        MediaKind::Video => Part::Video(url),
        MediaKind::File => Part::File(FilePart { file_data: url, ..FilePart::default() }),
    }
}

impl Media {
    pub(crate) const NOT_TAKEN: &str = "not supported here";
    pub(crate) const OVER_LIMIT: &str = "over the model's limits";

    /// The media in a part. Text, reasoning and unknown parts have none.
    pub(crate) fn of(part: &Part) -> Option<Self> {
        Some(match part {
            Part::Image { url, detail, .. } => Self {
                detail: ["auto", "low", "high", "original"].into_iter().find(|d| detail == d),
                ..Self::at(url, MediaKind::Image)
            },
            Part::Video(url) => Self::at(url, MediaKind::Video),
            Part::Audio(url) => Self::at(url, MediaKind::Audio),
            Part::InputAudio { data, .. } if data.starts_with("data:") => {
                Self::at(data, MediaKind::Audio)
            }
            Part::InputAudio { data, format } => {
                Self::inline(data, 0, MediaKind::Audio, &format!("audio/{format}"))
            }
            Part::File(file) => Self { filename: file.filename.clone(), ..Self::file(file) },
            _ => return None,
        })
    }

    fn new(kind: MediaKind, mime: Text, source: Source, stored: &Text) -> Self {
        let (stored, filename) = (stored.clone(), Text::EMPTY);
        Self {
            kind,
            mime,
            source,
            stored,
            detail: None,
            filename,
            signature: None,
            other_members: None,
        }
    }

    fn at(url: &Text, kind: MediaKind) -> Self {
        let has =
            |scheme: &str| url.get(..scheme.len()).is_some_and(|s| s.eq_ignore_ascii_case(scheme));
        if has("data:")
            && let Some((header, _)) = url.split_once(',')
            && let Some(label) = header["data:".len()..].strip_suffix(";base64")
        {
            return Self::inline(url, header.len() + 1, kind, label);
        }
        let source = if has("https://") { Source::Link } else { Source::Unusable };
        let mime = if has("data:") { None } else { mime::of_path(url) };
        let mime = mime.filter(|mime| kind == MediaKind::File || mime::kind(mime) == kind);
        let mime = mime.unwrap_or(mime::usual(kind));
        Self::new(mime::kind(mime), mime.into(), source, url)
    }

    fn inline(stored: &Text, start: usize, kind: MediaKind, label: &str) -> Self {
        let payload = &stored[start..];
        let mended =
            if kind == MediaKind::File { regular(payload) } else { regular_by_ends(payload) };
        if let Some(mended) = mended {
            return Self::inline(&mended.into(), 0, kind, label);
        }
        // Text may start as an image does.
        let is_text = || {
            kind == MediaKind::File
                && mime::is_text(&mime::of_label(label))
                && decode(payload).is_some_and(|bytes| {
                    ce_core::json::decode(&bytes).is_ok() && !bytes.contains(&0)
                })
        };
        let sniffed = mime::of_base64(payload).filter(|_| !is_text());
        let mime = sniffed.map_or_else(|| mime::of_label(label), Text::from);
        let found = mime::kind(&mime);
        let is_known =
            found != MediaKind::File || mime == PDF || kind == MediaKind::File && !mime.is_empty();
        if is_known && !payload.is_empty() {
            Self::new(found, mime, Source::Inline(start), stored)
        } else {
            Self::new(kind, mime, Source::Unusable, &Text::EMPTY)
        }
    }

    fn file(file: &FilePart) -> Self {
        let data = &file.file_data;
        if data.is_empty() {
            let source = if file.file_id.is_empty() { Source::Unusable } else { Source::Upload };
            Self::new(MediaKind::File, PDF.into(), source, &file.file_id)
        } else if is_url(data) {
            Self::at(data, MediaKind::File)
        } else {
            Self::inline(
                data,
                0,
                MediaKind::File,
                mime::of_path(&file.filename).unwrap_or_default(),
            )
        }
    }

    pub(crate) fn is_inline(&self) -> bool {
        matches!(self.source, Source::Inline(_))
    }

    /// Whether a provider can get at the bytes without an upload of its own.
    pub(crate) fn is_reachable(&self) -> bool {
        self.is_inline() || self.source == Source::Link
    }

    /// Whether it is an image of a type that every API takes.
    pub(crate) fn is_usual_image(&self) -> bool {
        self.is_reachable() && USUAL_IMAGES.contains(&self.mime.as_str())
    }

    pub(crate) fn is_pdf(&self) -> bool {
        self.is_reachable() && self.mime == PDF
    }

    /// A PDF's pages, if it is inline and says.
    pub(crate) fn pages(&self) -> Option<usize> {
        pdf::pages(&(self.mime == PDF).then(|| decode(&self.payload()?))??)
    }

    /// Whether it is inline, and of a type that is text.
    pub(crate) fn is_text(&self) -> bool {
        self.is_inline() && mime::is_text(&self.mime)
    }

    /// The words of a text file.
    pub(crate) fn text(&self) -> Option<Text> {
        let bytes = self.is_text().then(|| decode(&self.payload()?))??;
        ce_core::json::decode(&bytes).ok().map(Text::from).filter(|text| !text.is_blank())
    }

    /// What stands for it where it cannot be sent.
    pub(crate) fn note(&self, why: &str) -> Text {
        let kind = match self.kind {
            MediaKind::Image => "image",
            MediaKind::Audio => "audio",
            MediaKind::Video => "video",
            MediaKind::File => "file",
        };
        let is_link =
            !matches!(self.source, Source::Inline(_)) && !self.stored.starts_with("data:");
        let label = self.filename.non_empty().or(is_link.then_some(&self.stored));
        match label.filter(|label| (1..=MAX_LABEL).contains(&label.len())) {
            Some(label) => format!("[{kind} omitted, {why}: {label}]").into(),
            None => format!("[{kind} omitted, {why}]").into(),
        }
    }

    /// The base64 of inline media.
    pub(crate) fn payload(&self) -> Option<Text> {
        let Source::Inline(start) = self.source else { return None };
        Some(self.stored.slice(&self.stored[start..]))
    }

    /// OpenAI demands a name, and reads the type from it.
    pub(crate) fn filename(&self) -> Text {
        if self.filename.contains('.') {
            return self.filename.clone();
        }
        format!("{}.{}", self.filename.or(&"file".into()), mime::extension(&self.mime)).into()
    }

    /// The format of OpenAI's `input_audio`.
    pub(crate) fn audio_format(&self) -> &'static str {
        mime::extension(&self.mime)
    }
}

/// The link, or a `data:` URL with the true type.
impl WriteJson for Media {
    fn write_json(&self, writer: &mut Writer<'_>) {
        let is_right = |start: usize| {
            let label = self.stored[..start].strip_prefix("data:");
            label.and_then(|label| label.strip_suffix(";base64,")) == Some(&self.mime)
        };
        match self.source {
            Source::Inline(start) if !is_right(start) => {
                let payload = self.payload().unwrap_or_default();
                writer.joined([&"data:".into(), &self.mime, &";base64,".into(), &payload])
            }
            _ => writer.value(&self.stored),
        };
    }
}
