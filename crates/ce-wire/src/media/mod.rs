//! Images, audio, video and files: what they are, and where a target takes them.

mod decoded;
mod mime;
mod tokens;

pub(crate) use tokens::OTHER_MEDIA;

use ce_core::json::{WriteJson, Writer};
use ce_core::{Part, Role, Text};

use crate::Target::{Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use crate::model::Quirk;
use crate::rules::Rules;
use mime::{GIF, JPEG, MP3, PDF, PNG, WAV, WEBP};

/// The longest link or file name that a note repeats.
const MAX_LABEL: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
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

#[derive(Debug, Clone)]
pub(crate) struct Media {
    pub(crate) kind: Kind,
    pub(crate) mime: Text,
    pub(crate) source: Source,
    /// The URL, base64 or id, as it was stored.
    pub(crate) stored: Text,
    pub(crate) detail: Option<&'static str>,
    filename: Text,
}

/// Where a part that is not text goes.
pub(crate) enum Placed {
    Here(Media),
    /// In a user turn after the step's results.
    AfterResults(Media),
    /// Nowhere: this text stands for it.
    Note(Text),
}

impl Placed {
    /// Places a part of a message of `role`. Text and reasoning are not media.
    pub(crate) fn of(part: &Part, role: Role, is_error: bool, rules: &Rules) -> Option<Self> {
        let media = match part {
            Part::Text { .. } | Part::Thinking { .. } => return None,
            Part::Other(_) => return Some(Self::Note("[unsupported content omitted]".into())),
            Part::Image { url, detail, .. } => Media {
                detail: ["auto", "low", "high", "original"].into_iter().find(|d| detail == d),
                ..Media::at(url, Kind::Image)
            },
            Part::Video(url) => Media::at(url, Kind::Video),
            Part::Audio(url) => Media::at(url, Kind::Audio),
            Part::InputAudio { data, .. } if data.starts_with("data:") => {
                Media::at(data, Kind::Audio)
            }
            Part::InputAudio { data, format } => {
                Media::inline(data, 0, Kind::Audio, &format!("audio/{format}"))
            }
            Part::File(file) => Media { filename: file.filename.clone(), ..Media::file(file) },
        };
        let allowed = match role {
            Role::System => false,
            Role::Assistant => rules.target == Gemini,
            _ => true,
        };
        Some(if !(allowed && media.is_taken(rules)) {
            Self::Note(media.note())
        } else if role == Role::Tool && !media.fits_in_a_result(is_error, rules) {
            Self::AfterResults(media)
        } else {
            Self::Here(media)
        })
    }
}

impl Media {
    fn new(kind: Kind, mime: Text, source: Source, stored: &Text) -> Self {
        Self { kind, mime, source, stored: stored.clone(), detail: None, filename: Text::EMPTY }
    }

    fn at(url: &Text, kind: Kind) -> Self {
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
        let mime = mime.filter(|mime| kind == Kind::File || mime::kind(mime) == kind);
        let mime = mime.unwrap_or(mime::usual(kind));
        Self::new(mime::kind(mime), mime.into(), source, url)
    }

    fn inline(stored: &Text, start: usize, kind: Kind, label: &str) -> Self {
        let payload = &stored[start..];
        // MIME encoders break lines, at 76 characters or fewer, and providers refuse that.
        if payload.bytes().take(80).any(|byte| byte.is_ascii_whitespace()) {
            let joined: String = payload.split_ascii_whitespace().collect();
            return Self::inline(&joined.into(), 0, kind, label);
        }
        let mime = mime::of_base64(payload).map_or_else(|| mime::of_label(label), Text::from);
        let found = mime::kind(&mime);
        let is_known = found != Kind::File || mime == PDF || kind == Kind::File && !mime.is_empty();
        if is_known && !payload.is_empty() {
            Self::new(found, mime, Source::Inline(start), stored)
        } else {
            Self::new(kind, mime, Source::Unusable, &Text::EMPTY)
        }
    }

    fn file(file: &ce_core::FilePart) -> Self {
        let data = &file.file_data;
        if data.is_empty() {
            let source = if file.file_id.is_empty() { Source::Unusable } else { Source::Upload };
            Self::new(Kind::File, PDF.into(), source, &file.file_id)
        } else if data.bytes().take(16).any(|byte| byte == b':') {
            Self::at(data, Kind::File)
        } else {
            Self::inline(data, 0, Kind::File, mime::of_path(&file.filename).unwrap_or_default())
        }
    }

    fn is_taken(&self, rules: &Rules) -> bool {
        let (target, mime) = (rules.target, self.mime.as_str());
        let inline = match self.source {
            Source::Inline(_) => true,
            Source::Link => false,
            Source::Upload => return matches!(target, OpenAiChat | OpenAiResponses),
            Source::Unusable => return false,
        };
        match (self.kind, target) {
            (Kind::Image, Gemini) if matches!(mime, "image/heic" | "image/heif") => true,
            (Kind::Image, _) => matches!(mime, PNG | JPEG | GIF | WEBP),
            (Kind::Audio | Kind::Video, Gemini) | (Kind::File, OpenAiResponses) => true,
            (Kind::Audio, OpenAiChat) => inline && matches!(mime, WAV | MP3),
            (Kind::Audio, OpenAiResponses | Mistral) => inline,
            (Kind::File, OpenAiChat) => inline && mime == PDF,
            (Kind::File, Anthropic | Gemini | Mistral) => mime == PDF,
            (Kind::Audio, Anthropic | DeepSeek) | (Kind::Video, _) | (Kind::File, DeepSeek) => {
                false
            }
        }
    }

    fn fits_in_a_result(&self, is_error: bool, rules: &Rules) -> bool {
        match rules.target {
            OpenAiChat | Mistral => false,
            OpenAiResponses | DeepSeek => true,
            Anthropic => self.kind == Kind::Image && !is_error,
            Gemini => {
                rules.model.has(Quirk::ImagesInResults)
                    && self.source != Source::Link
                    && matches!(self.mime.as_str(), PNG | JPEG | WEBP)
            }
        }
    }

    fn note(&self) -> Text {
        let kind = match self.kind {
            Kind::Image => "image",
            Kind::Audio => "audio",
            Kind::Video => "video",
            Kind::File => "file",
        };
        let is_link =
            !matches!(self.source, Source::Inline(_)) && !self.stored.starts_with("data:");
        let label = self.filename.non_empty().or(is_link.then_some(&self.stored));
        match label.filter(|label| (1..=MAX_LABEL).contains(&label.len())) {
            Some(label) => format!("[{kind} omitted, not supported here: {label}]").into(),
            None => format!("[{kind} omitted, not supported here]").into(),
        }
    }

    /// The base64 of inline media.
    pub(crate) fn payload(&self) -> Option<Text> {
        let Source::Inline(start) = self.source else { return None };
        Some(self.stored.slice(&self.stored[start..]))
    }

    /// OpenAI demands a name, and reads the type from it.
    pub(crate) fn filename(&self) -> Text {
        let made = || format!("file.{}", mime::extension(&self.mime)).into();
        self.filename.non_empty().cloned().unwrap_or_else(made)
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
