//! GPT and the o-series.

use super::{ANY, MB, Rule, also_takes, always_thinks, refuses, takes, takes_schemas};
use crate::Effort::{self, High, Low, Max, Medium, Minimal, XHigh};
use crate::ImageTokens::{Patches, Tiles};
use crate::stem::O_SERIES;
use crate::{ChatTools, Counting, Efforts, Model, Sampling, Tokenizer};

pub(super) const GPT: &[Rule] = &[
    (ANY, &[], |m| {
        (m.tokenizer, m.stop_limit) = (Some(Tokenizer::Cl100kBase), Some(4));
        (m.media.image, m.media.video) = (Some(false), Some(false));
        m.image_tokens = Some(Tiles { base: 85, tile: 170 });
        (m.limits.images, m.limits.image_patches) = (Some(1_500), Some(30_000));
        (m.limits.image_bytes, m.limits.all_image_bytes) = (Some(20 * MB), Some(50 * MB));
        m.limits.pdf_bytes = Some(50 * MB);
        (m.manual_thinking, m.adaptive_thinking) = (false, false);
        (m.structured_output, m.counting) = (false, Counting::lean(10, 2_000));
        takes(m, &[]);
    }),
    ((4, 0), &["turbo", "vision"], |m| m.media.image = Some(true)),
    ((4, 0), &["4o"], omni),
    ((4, 0), &["4o-2024-05-13", "chatgpt"], |m| m.structured_output = false),
    ((4, 0), &["4o-mini"], |m| m.image_tokens = Some(Tiles { base: 2_833, tile: 5_667 })),
    ((4, 1), &[], omni),
    (O_SERIES, &[], |m| {
        m.image_tokens = Some(Tiles { base: 75, tile: 150 });
        (m.sampling, m.penalties, m.takes_max_tokens) = (Sampling::Never, false, false);
        (m.stop_limit, m.default_effort) = (Some(0), Some(Medium));
        takes(m, &[Low, Medium, High]);
        always_thinks(m);
    }),
    (O_SERIES, &["o1"], |m| m.stop_limit = Some(4)),
    ((5, 0), &[], |m| {
        m.counting.tools = 90;
        // The least that any model since has had.
        (m.context_window, m.input_limit) = (Some(400_000), Some(272_000));
        m.output_limit = Some(128_000);
        m.image_tokens = Some(Tiles { base: 70, tile: 140 });
        also_takes(m, Minimal);
    }),
    ((4, 1), &["mini"], |m| m.image_tokens = Some(Patches { factor: 1.62 })),
    ((4, 1), &["nano"], |m| m.image_tokens = Some(Patches { factor: 2.46 })),
    (O_SERIES, &["o4"], |m| m.image_tokens = Some(Patches { factor: 1.72 })),
    ((5, 1), &[], |m| {
        (m.sampling, m.default_effort) = (Sampling::AtEffortNone, Some(Effort::None));
        (m.thinks_by_default, m.thinking_off_up_to) = (false, Some(Max));
        takes(m, &[Effort::None, Low, Medium, High]);
    }),
    ((5, 2), &[], |m| {
        m.image_tokens = Some(Patches { factor: 1.2 });
        also_takes(m, XHigh);
    }),
    ((5, 4), &[], |m| m.chat_tools = ChatTools::AtEffortNone),
    ((5, 5), &[], |m| (m.thinks_by_default, m.default_effort) = (true, Some(Medium))),
    ((5, 6), &[], |m| {
        (m.cache_markers, m.efforts_refused_on_chat) = (true, Efforts::of(&[Max]));
        also_takes(m, Max);
    }),
    ((5, 0), &["astra"], always_reasons),
    ((6, 1), &["sol"], always_reasons),
    (O_SERIES, &["codex", "pro", "deep-research"], |m| {
        m.responses_only = true;
        refuses(m, Minimal);
        always_reasons(m);
    }),
    ((5, 1), &["codex-max"], |m| also_takes(m, XHigh)),
    ((5, 0), &["pro"], |m| refuses(m, Low)),
    ((5, 0), &["gpt-5-pro"], |m| m.default_effort = Some(High)),
    ((5, 0), &["chat"], |m| {
        (m.context_window, m.input_limit, m.output_limit) = (Some(128_000), None, Some(16_384));
        (m.sampling, m.default_effort) = (Sampling::Always, None);
        (m.thinks_by_default, m.thinking_off_up_to) = (false, Some(Max));
        m.chat_tools = ChatTools::Always;
        takes(m, &[]);
    }),
    ((5, 1), &["chat"], |m| {
        takes(m, &[Medium]);
        always_reasons(m);
    }),
    (ANY, &["computer-use"], |m| m.responses_only = true),
    (ANY, &["audio", "realtime"], |m| (m.media.image, m.media.audio) = (Some(false), Some(true))),
];

fn omni(m: &mut Model) {
    (m.tokenizer, m.media.image) = (Some(Tokenizer::O200kBase), Some(true));
    takes_schemas(m, true);
}

/// Without the effort `none`, a model loses all that needs it.
pub(crate) fn always_reasons(m: &mut Model) {
    (m.sampling, m.default_effort) = (Sampling::Never, Some(Medium));
    if m.chat_tools == ChatTools::AtEffortNone {
        m.chat_tools = ChatTools::Never;
    }
    refuses(m, Effort::None);
    always_thinks(m);
}
