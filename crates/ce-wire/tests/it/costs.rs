//! What a budget is told.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ce_core::{CountTokens, Message, TargetCosts, Text};
use ce_wire::Settings;
use ce_wire::Target::{Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use serde_json::json;

use crate::support::*;

/// Four bytes to a token.
pub(crate) struct Quarters;

impl CountTokens for Quarters {
    fn count_joined(&self, texts: &mut dyn Iterator<Item = &Text>) -> usize {
        texts.map(|text| text.len()).sum::<usize>().div_ceil(4)
    }

    fn count_derived(&self, _: &str, _: &[&str], make: &dyn Fn() -> String) -> usize {
        make().len().div_ceil(4)
    }
}

/// The header of a JPEG whose size comes after 20 KB of metadata.
fn jpeg(width: u16, height: u16) -> String {
    let metadata = [&[0xff, 0xe1, 0x50, 0x02][..], &vec![0; 0x5000]].concat();
    let frame =
        [&[0xff, 0xc0, 0, 17, 8][..], &height.to_be_bytes(), &width.to_be_bytes(), &[3; 16]]
            .concat();
    format!(
        "data:image/jpeg;base64,{}",
        BASE64_STANDARD.encode([vec![0xff, 0xd8], metadata, frame].concat())
    )
}

#[test]
fn an_image_costs_what_the_targets_rule_says() {
    let (link, pixel) = ("https://a.example/i".to_owned(), format!("data:image/png;base64,{PNG}"));
    for (target, model, url, detail, expected) in [
        (OpenAiChat, "gpt-4o", jpeg(1024, 1024), "auto", 765),
        (OpenAiChat, "gpt-4o", jpeg(2048, 4096), "high", 1_105),
        (OpenAiChat, "gpt-4o", link.clone(), "low", 85),
        (OpenAiChat, "gpt-4o", link.clone(), "auto", 1_445),
        (OpenAiChat, "unknown", pixel.clone(), "auto", 255),
        (OpenAiResponses, "gpt-5.5", jpeg(3200, 3200), "auto", 12_000),
        (OpenAiResponses, "gpt-5.5", jpeg(3200, 3200), "high", 3_000),
        (Anthropic, "claude-opus-4-7", jpeg(280, 281), "auto", 110),
        (Anthropic, "claude-opus-4-7", link.clone(), "auto", 4_784),
        (Anthropic, "claude-opus-4-6", jpeg(8000, 8000), "auto", 1_568),
        (Gemini, "", pixel.clone(), "auto", 1_120),
        (DeepSeek, "", pixel, "auto", 1_024),
        (Mistral, "", jpeg(1540, 280), "auto", 550),
        (Mistral, "", link, "auto", 3_025),
    ] {
        let part = json!({"type": "image_url", "image_url": {"url": url, "detail": detail}});
        let costs = target.costs(&Settings::for_model(model));
        let with = costs.message(&load(&json!({"role": "user", "content": [part]})), &Quarters);
        assert_eq!(
            with - costs.message(&Message::user("u"), &Quarters),
            expected,
            "{target} {model}"
        );
    }
}

#[test]
fn a_plain_request_costs_little_more_than_its_text() {
    for (target, expected) in [(OpenAiChat, 7), (Anthropic, 37)] {
        let costs = target.costs(&usual(target));
        assert_eq!(
            costs.request(false, &Quarters) + costs.message(&Message::user("u"), &Quarters),
            expected
        );
    }
}
