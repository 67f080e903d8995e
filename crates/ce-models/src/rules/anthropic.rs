//! Claude.

use super::{ANY, MB, Rule, also_takes, always_thinks, takes, takes_schemas};
use crate::Effort::{High, Low, Max, Medium, XHigh};
use crate::{Counting, ForcedTool, ImageTokens, Model, Sampling};

const FABLED: &[&str] = &["fable", "mythos"];

pub(super) const CLAUDE: &[Rule] = &[
    (ANY, &[], |m| {
        (m.context_window, m.output_limit) = (Some(100_000), Some(4_096));
        (m.media.audio, m.media.video) = (Some(false), Some(false));
        m.images_in_results = true;
        m.image_tokens = Some(ImageTokens::Squares { cap: 1_568 });
        m.counting = Counting {
            margin: 1.35,
            request: 16,
            output_schema: 160,
            ..Counting::lean(530, 3_000)
        };
        (m.limits.images, m.limits.pdf_pages) = (Some(100), Some(100));
        (m.limits.image_side, m.limits.many_images_side) = (Some(8_000), Some(2_000));
        (m.limits.image_bytes, m.limits.body_bytes) = (Some(10 * MB / 4 * 3), Some(32 * MB));
        (m.sampling, m.penalties) = (Sampling::UnlessThinking, false);
        (m.manual_thinking, m.adaptive_thinking) = (false, false);
        m.forced_tool = ForcedTool::UnlessManualThinking;
        takes(m, &[]);
        takes_schemas(m, false);
    }),
    ((3, 0), &[], |m| (m.context_window, m.media.image) = (Some(200_000), Some(true))),
    ((3, 5), &[], |m| (m.output_limit, m.media.pdf) = (Some(8_192), Some(true))),
    ((3, 5), &["haiku"], |m| m.cache_markers = true),
    ((3, 7), &[], |m| {
        (m.output_limit, m.cache_markers) = (Some(64_000), true);
        (m.manual_thinking, m.least_thinking_budget) = (true, Some(1_024));
    }),
    ((4, 0), &[], |m| m.counting.tools = 350),
    ((4, 0), &["opus"], |m| m.output_limit = Some(32_000)),
    ((4, 1), &[], |m| {
        m.temperature_with_top_p = false;
        takes_schemas(m, true);
    }),
    ((4, 5), &[], |m| (m.output_limit, m.counting.tools) = (Some(64_000), 590)),
    ((4, 5), &["opus"], |m| {
        m.default_effort = Some(High);
        takes(m, &[Low, Medium, High]);
    }),
    ((4, 6), &[], |m| {
        (m.context_window, m.output_limit) = (Some(1_000_000), Some(128_000));
        (m.limits.images, m.limits.pdf_pages) = (Some(600), Some(600));
        (m.adaptive_thinking, m.default_effort) = (true, Some(High));
        takes(m, &[Low, Medium, High, Max]);
    }),
    ((4, 7), &[], |m| {
        m.image_tokens = Some(ImageTokens::Squares { cap: 4_784 });
        (m.sampling, m.forced_tool) = (Sampling::Never, ForcedTool::Always);
        (m.manual_thinking, m.least_thinking_budget) = (false, None);
        (m.counting.margin, m.counting.tools, m.counting.page) = (1.55, 810, 4_500);
        also_takes(m, XHigh);
    }),
    ((5, 0), &[], |m| m.thinks_by_default = true),
    ((5, 0), &["opus"], |m| m.thinking_off_up_to = Some(High)),
    (ANY, FABLED, always_thinks),
    ((5, 1), FABLED, binds_thinking),
    ((5, 5), &[], binds_thinking),
    ((5, 5), &["opus", "haiku"], |m| m.default_effort = Some(Medium)),
    ((5, 5), &["haiku"], |m| {
        (m.thinking_off_up_to, m.forced_tool) = (Some(High), ForcedTool::Always);
    }),
];

fn binds_thinking(m: &mut Model) {
    (m.bound_thinking, m.forced_tool) = (true, ForcedTool::Never);
    always_thinks(m);
}
