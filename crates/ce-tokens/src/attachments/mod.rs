//! A rough price for attachments, by kind.

mod upload;

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::iter::Sum;
use std::ops::Add;

use ce_core::json::or_default;
use ce_core::{Attachments, Message, Role, Text};
use serde::{Deserialize, Serialize};
pub use upload::{Upload, UploadedFile};

use crate::Counter;

const TOKENS_PER_MEDIA_ITEM: usize = 1000;

/// Stands for the id of the message that pending uploads will go with.
const PENDING_MESSAGE_ID: &str = "__cost_estimate_input__";

/// The media that a model takes. What it does not take costs nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct MediaSupport {
    /// Whether it takes images.
    #[serde(deserialize_with = "or_default")]
    pub can_use_vision: bool,
    /// Whether it takes video.
    #[serde(deserialize_with = "or_default")]
    pub can_use_video: bool,
    /// Whether it takes audio.
    #[serde(deserialize_with = "or_default")]
    pub can_use_audio: bool,
}

/// What attachments cost, for showing to a user. The default is zero, and values add up by field.
///
/// Both constructors take `render`, which is given a message's id and attachments and returns the
/// block that describes them to the model, without URLs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AttachmentTokens {
    /// The attachment block, with the text of the files.
    pub text_tokens: usize,
    /// 1,000 for each image.
    pub image_tokens: usize,
    /// 1,000 for each video.
    pub video_tokens: usize,
    /// 1,000 for each audio item.
    pub audio_tokens: usize,
}

impl AttachmentTokens {
    /// The attachments of the user's messages.
    pub fn of_messages(
        messages: &[Message],
        support: MediaSupport,
        counter: &dyn Counter,
        render: impl Fn(&str, &Attachments) -> String,
    ) -> Self {
        let users = messages.iter().filter(|message| message.role == Role::User);
        users
            .filter_map(|message| Some((&message.id, message.attachments.as_deref()?)))
            .map(|(id, attachments)| Self::of_block(id, attachments, support, counter, &render))
            .sum()
    }

    /// Uploads that have not been sent. `texts` holds the text of files by upload id. A text file
    /// that is not in it is priced by its size.
    pub fn of_uploads(
        uploads: &[Upload],
        texts: &HashMap<Text, Text, impl BuildHasher>,
        support: MediaSupport,
        counter: &dyn Counter,
        render: impl Fn(&str, &Attachments) -> String,
    ) -> Self {
        let mut attachments = Attachments::default();
        let mut unread = Self::default();
        for upload in uploads {
            let text_tokens = upload.attach(texts.get(&upload.id), &mut attachments);
            unread = unread + Self { text_tokens, ..Self::default() };
        }
        unread + Self::of_block(PENDING_MESSAGE_ID, &attachments, support, counter, render)
    }

    fn of_block(
        message_id: &str,
        attachments: &Attachments,
        support: MediaSupport,
        counter: &dyn Counter,
        render: impl Fn(&str, &Attachments) -> String,
    ) -> Self {
        if attachments.is_empty() {
            return Self::default();
        }
        let price = |taken, items| if taken { items * TOKENS_PER_MEDIA_ITEM } else { 0 };
        Self {
            text_tokens: counter.count(&render(message_id, attachments)),
            image_tokens: price(support.can_use_vision, attachments.images.len()),
            video_tokens: price(support.can_use_video, attachments.videos.len()),
            audio_tokens: price(support.can_use_audio, attachments.audios.len()),
        }
    }
}

/// Saturates, since a file's size is input and can be any number.
impl Add for AttachmentTokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            text_tokens: self.text_tokens.saturating_add(other.text_tokens),
            image_tokens: self.image_tokens.saturating_add(other.image_tokens),
            video_tokens: self.video_tokens.saturating_add(other.video_tokens),
            audio_tokens: self.audio_tokens.saturating_add(other.audio_tokens),
        }
    }
}

impl Sum for AttachmentTokens {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self::default(), Add::add)
    }
}
