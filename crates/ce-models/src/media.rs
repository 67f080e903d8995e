//! The media that a model takes, how much of it, and at what cost.

use serde::{Deserialize, Serialize};

/// What a model takes beside text. `None` is unknown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MediaTaken {
    /// Images.
    pub image: Option<bool>,
    /// GIF among them.
    pub gif: Option<bool>,
    /// PDF files.
    pub pdf: Option<bool>,
    /// Sound.
    pub audio: Option<bool>,
    /// Video.
    pub video: Option<bool>,
}

/// How an image is billed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "camelCase", deny_unknown_fields)]
pub enum ImageTokens {
    /// By 512-pixel tiles, once it fits 2,048 pixels and its short side 768.
    Tiles {
        /// Tokens for any image, and all that low detail costs.
        base: u32,
        /// Tokens for each tile.
        tile: u32,
    },
    /// By 32-pixel patches.
    Patches {
        /// Tokens for each patch.
        factor: f64,
    },
    /// A token for each 28-pixel square.
    Squares {
        /// The most tokens: a larger image is shrunk.
        cap: u32,
    },
    /// The same at any size.
    Fixed {
        /// Tokens for each image.
        tokens: u32,
    },
}

/// The most that one request may hold. `None` is no known limit.
///
/// The bytes of an image or a PDF are those of the file, three quarters of its base64.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Images.
    pub images: Option<u32>,
    /// Pixels on an image's longer side.
    pub image_side: Option<u32>,
    /// The same, in a request of over [`Limits::MANY_IMAGES`].
    pub many_images_side: Option<u32>,
    /// 32-pixel patches in an image.
    pub image_patches: Option<u32>,
    /// Bytes of one image.
    pub image_bytes: Option<u32>,
    /// Bytes of all images.
    pub all_image_bytes: Option<u32>,
    /// Bytes of PDF files.
    pub pdf_bytes: Option<u32>,
    /// Pages of PDF files.
    pub pdf_pages: Option<u32>,
    /// Bytes of the body as it is sent.
    pub body_bytes: Option<u32>,
}

impl Limits {
    /// Past this many images, `many_images_side` holds.
    pub const MANY_IMAGES: usize = 20;
}
