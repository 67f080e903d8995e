//! An upload that has not been sent, and what kind of file it is.

use ce_core::json::{or_default, scalar, whole_or_zero};
use ce_core::{Attachments, File, MediaUpload, Text};
use serde::Deserialize;

const BYTES_PER_TOKEN: usize = 4;

/// The `application/` types that are text.
#[rustfmt::skip]
const TEXT_SUBTYPES: &[&str] = &[
    "javascript", "json", "ld+json", "sql", "toml", "typescript", "xml", "x-httpd-php",
    "x-javascript", "x-ndjson", "x-sh", "x-typescript", "x-yaml",
];

/// Source code and text data that MIME tables lack or take for something else, as `ts` for video.
#[rustfmt::skip]
const SOURCE_EXTENSIONS: &[&str] = &[
    "astro", "bash", "bat", "cjs", "clj", "cljs", "cmake", "cs", "cts", "cu", "dart", "elm", "erl",
    "ex", "exs", "fish", "fs", "go", "gql", "gradle", "graphql", "groovy", "hcl", "hs", "java", "jl",
    "json5", "jsonc", "jsonl", "kt", "kts", "lisp", "m", "mdx", "ml", "mm", "mts", "ndjson", "nim",
    "nix", "pl", "pm", "proto", "ps1", "pyi", "r", "rb", "rst", "scala", "sol", "sql", "svelte",
    "swift", "tex", "tf", "ts", "tsx", "vue", "zig", "zsh",
];

/// A file that the user has chosen and not yet sent.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Upload {
    /// The upload's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// What is known of the file.
    #[serde(deserialize_with = "or_default")]
    pub file: UploadedFile,
}

/// What a browser tells of a file.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct UploadedFile {
    /// Its name. Default the upload's id.
    pub name: Text,
    /// Its declared MIME type.
    #[serde(rename = "type")]
    pub mime_type: Text,
    /// Its size in bytes.
    #[serde(deserialize_with = "whole_or_zero")]
    pub size: usize,
}

impl Upload {
    /// Whether the file holds text, going by its declared type or its extension.
    pub fn is_text_like(&self) -> bool {
        let extension = self.name().rsplit_once('.').map_or("", |(_, extension)| extension);
        is_text_type(&self.file.mime_type)
            || is_listed(SOURCE_EXTENSIONS, extension)
            || mime_guess::from_ext(extension).iter_raw().any(is_text_type)
    }

    fn name(&self) -> &Text {
        self.file.name.or(&self.id)
    }

    /// Adds the upload to the list for its kind. Returns the tokens of text that it has and that
    /// the list lacks, because `text` is not known yet.
    pub(super) fn attach(&self, text: Option<&Text>, attachments: &mut Attachments) -> usize {
        let (id, name) = (self.id.clone(), self.name().clone());
        let Attachments { images, videos, audios, files } = attachments;
        for (kind, list) in [("image", images), ("video", videos), ("audio", audios)] {
            if strip_prefix_ignoring_case(&self.file.mime_type, kind).is_some() {
                list.push(MediaUpload { id, alt: name, url: Text::EMPTY });
                return 0;
            }
        }
        files.push(File {
            id,
            name,
            file_type: self.file.mime_type.clone(),
            size: self.file.size.to_string().into(),
            url: Text::EMPTY,
            content: text.cloned().unwrap_or_default(),
        });
        let is_unread = text.is_none() && self.is_text_like();
        if is_unread { self.file.size.div_ceil(BYTES_PER_TOKEN) } else { 0 }
    }
}

fn is_text_type(mime_type: &str) -> bool {
    let essence = mime_type.split(';').next().unwrap_or_default().trim();
    strip_prefix_ignoring_case(essence, "text/").is_some()
        || strip_prefix_ignoring_case(essence, "application/")
            .is_some_and(|subtype| is_listed(TEXT_SUBTYPES, subtype))
}

fn is_listed(list: &[&str], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
