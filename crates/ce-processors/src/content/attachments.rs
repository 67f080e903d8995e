//! The block that tells the model what the user uploaded.

use ce_core::{Attachments, Context, MediaUpload, Role, Text};
use ce_slots::{Block, place_on_each};
use serde::{Deserialize, Serialize};

/// Whether and how uploads are described to the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", from = "Given")]
pub struct FileContext {
    /// Whether the block is sent.
    pub enabled: bool,
    /// Whether it gives each upload's URL. Default true.
    pub include_file_url: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Given {
    /// Whether the block is sent. Default true if `includeFileUrl` is given.
    enabled: Option<bool>,
    /// Whether it gives each upload's URL. Default true.
    include_file_url: Option<bool>,
}

impl From<Given> for FileContext {
    fn from(Given { enabled, include_file_url }: Given) -> Self {
        Self { enabled: enabled.unwrap_or(include_file_url.is_some()), include_file_url }
    }
}

impl Default for FileContext {
    fn default() -> Self {
        Self { enabled: true, include_file_url: None }
    }
}

/// Adds a block to each user message that has attachments.
pub fn inject_attachments(context: &mut Context<'_>, files: FileContext) {
    let with_urls = files.include_file_url != Some(false);
    place_on_each(context, |message| {
        let attachments = message.attachments.as_ref()?;
        (files.enabled && message.role == Role::User)
            .then(|| attachment_block(&message.id, attachments, with_urls))
    });
}

/// The text of a message's attachment block without URLs, for estimating its cost.
pub fn attachment_text(message_id: &str, attachments: &Attachments) -> String {
    attachment_block(message_id, attachments, false)
        .into_passage(ce_core::STORED)
        .to_str()
        .into_owned()
}

fn attachment_block(message_id: &str, attachments: &Attachments, with_urls: bool) -> Block {
    let prefix = if message_id.is_empty() {
        String::new()
    } else {
        format!("msg_{}.", short_hash(message_id))
    };
    let media = |block: &mut Block,
                 [list, docstring, kind]: [&'static str; 3],
                 items: &[MediaUpload]| {
        if items.is_empty() {
            return;
        }
        block.tag(list).lines(|block| {
            block.tag(docstring).text(DOCSTRING);
            for (item, number) in items.iter().zip(1..) {
                let tag = block.tag(kind).attr("ref", &format!("{prefix}{kind}_{number}"));
                tag.attr("name", &item.alt).optional("url", link(&item.url, with_urls)).text("");
            }
        });
    };
    Block::tagged("files_info", |block| {
        media(block, ["images", "images_docstring", "image"], &attachments.images);
        if !attachments.files.is_empty() {
            block.tag("files").lines(|block| {
                block.tag("files_docstring").text(DOCSTRING);
                for file in &attachments.files {
                    let tag = block.tag("file").attr("id", &file.id).attr("name", &file.name);
                    let tag = tag.attr("type", &file.file_type).attr("size", &file.size);
                    tag.optional("url", link(&file.url, with_urls)).inline(|block| {
                        block.verbatim(&file.content);
                    });
                }
            });
        }
        media(block, ["videos", "videos_docstring", "video"], &attachments.videos);
        media(block, ["audios", "audios_docstring", "audio"], &attachments.audios);
    })
}

const DOCSTRING: &str = "Uploaded by the user.";

/// A URL, if it is wanted and is not the data itself.
fn link(url: &Text, wanted: bool) -> &str {
    if !wanted {
        return "";
    }
    let is_inline = url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
    if is_inline { "" } else { url }
}

/// The first six base-36 digits of the id's FNV-1a hash. Tools resolve refs by it, so it is fixed.
fn short_hash(id: &str) -> String {
    let first_unit = |c: char| u32::from(c.encode_utf16(&mut [0; 2])[0]);
    let hash = id
        .chars()
        .fold(0x811c_9dc5_u32, |hash, c| (hash ^ first_unit(c)).wrapping_mul(0x0100_0193));
    let remainders = std::iter::successors(Some(hash), |&rest| (rest >= 36).then_some(rest / 36));
    let digits: Vec<char> = remainders.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    digits.iter().rev().take(6).collect()
}
