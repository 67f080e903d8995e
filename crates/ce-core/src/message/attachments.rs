//! What was uploaded with a message.

use serde::{Deserialize, Serialize};

use crate::Text;
use crate::json::scalar;

/// A message's `imageList`, `videoList`, `audioList` and `fileList`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Attachments {
    /// Images.
    pub images: Vec<MediaUpload>,
    /// Videos.
    pub videos: Vec<MediaUpload>,
    /// Audio.
    pub audios: Vec<MediaUpload>,
    /// Other files.
    pub files: Vec<File>,
}

impl Attachments {
    /// Whether all four lists are empty.
    pub fn is_empty(&self) -> bool {
        self.images.is_empty()
            && self.videos.is_empty()
            && self.audios.is_empty()
            && self.files.is_empty()
    }

    /// The attachments as a message holds them: absent if there are none.
    #[inline]
    pub fn boxed(self) -> Option<Box<Self>> {
        (!self.is_empty()).then(|| Box::new(self))
    }
}

/// An image, a video or audio.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct MediaUpload {
    /// The upload's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// A link or a `data:` URL.
    pub url: Text,
    /// The file's name.
    pub alt: Text,
}

/// An uploaded file.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct File {
    /// The upload's id.
    #[serde(deserialize_with = "scalar")]
    pub id: Text,
    /// The file's name.
    pub name: Text,
    /// Its MIME type.
    pub file_type: Text,
    /// Its size in bytes.
    #[serde(deserialize_with = "scalar")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<f64>"))]
    pub size: Text,
    /// Where it is.
    pub url: Text,
    /// The text extracted from it.
    pub content: Text,
}
