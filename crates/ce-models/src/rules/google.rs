//! Gemini.

use super::{ANY, MB, Rule, also_takes, always_thinks, refuses, takes};
use crate::Effort::{High, Low, Medium, Minimal, XHigh};
use crate::{Counting, ImageTokens, Sampling};

pub(super) const GEMINI: &[Rule] = &[
    (ANY, &[], |m| {
        (m.media.image, m.media.gif) = (Some(true), Some(false));
        // Nine tiles, until 3.
        m.image_tokens = Some(ImageTokens::Fixed { tokens: 2_322 });
        m.counting = Counting::lean(20, 1_500);
        (m.limits.images, m.limits.body_bytes) = (Some(3_600), Some(20 * MB));
        (m.limits.pdf_bytes, m.limits.pdf_pages) = (Some(50 * MB), Some(1_000));
        (m.stop_limit, m.structured_output_with_tools) = (Some(5), false);
        (m.manual_thinking, m.adaptive_thinking) = (false, false);
        takes(m, &[]);
    }),
    ((1, 5), &[], |m| {
        (m.context_window, m.output_limit) = (Some(1_048_576), Some(8_192));
        (m.media.pdf, m.media.audio, m.media.video) = (Some(true), Some(true), Some(true));
    }),
    ((2, 5), &[], |m| {
        (m.output_limit, m.penalties) = (Some(65_536), false);
        (m.manual_thinking, m.thinks_by_default) = (true, true);
        (m.least_thinking_budget, m.most_thinking_budget) = (Some(1), Some(24_576));
    }),
    ((2, 5), &["lite"], |m| (m.least_thinking_budget, m.thinks_by_default) = (Some(512), false)),
    ((2, 5), &["pro"], |m| {
        (m.least_thinking_budget, m.most_thinking_budget) = (Some(128), Some(32_768));
        always_thinks(m);
    }),
    ((3, 0), &[], |m| {
        m.image_tokens = Some(ImageTokens::Fixed { tokens: 1_120 });
        (m.images_in_results, m.structured_output_with_tools) = (true, true);
        takes(m, &[Minimal, Low, Medium, High]);
        always_thinks(m);
    }),
    ((3, 0), &["pro"], |m| refuses(m, Minimal)),
    ((3, 0), &["gemini-3-pro"], |m| refuses(m, Medium)),
    ((3, 6), &[], |m| m.sampling = Sampling::Never),
    ((3, 7), &[], |m| refuses(m, Minimal)),
    ((4, 0), &["hydrogen", "neon"], |m| also_takes(m, XHigh)),
    // These have small windows, each its own.
    (ANY, &["audio", "embedding", "image", "live", "omni", "tts"], |m| {
        (m.context_window, m.output_limit) = (None, None);
        (m.media.pdf, m.media.audio, m.media.video) = (None, None, None);
    }),
];
