//! Images, audio, video and files.

use ce_wire::Target::{self, Anthropic, DeepSeek, Gemini, Mistral, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::support::*;

fn note(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

#[test]
fn a_part_is_sent_in_the_targets_form_or_as_a_note() {
    let png = format!("data:image/png;base64,{PNG}");
    let mislabelled =
        image(&format!("data:image/jpg;name=a;base64,{}\n{}", &PNG[..76], &PNG[76..]));
    let pdf = "data:application/pdf;base64,JVBERi0x";
    let file = json!({"type": "file", "file": {"filename": "a.pdf", "file_data": pdf}});
    let bare_file = json!({"type": "file", "file": {"file_data": "JVBERi0x"}});
    let upload = json!({"type": "file", "file": {"file_id": "file-1"}});
    let audio = json!({"type": "input_audio", "input_audio": {"data": "SUQz", "format": "mp3"}});
    let video = json!({"type": "video_url", "video_url": {"url": "https://a.example/v.webm?x=1"}});
    for (target, part, expected) in [
        (OpenAiChat, &mislabelled, image(&png)),
        (
            Anthropic,
            &mislabelled,
            json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}),
        ),
        (Gemini, &mislabelled, json!({"inlineData": {"mimeType": "image/png", "data": PNG}})),
        (
            OpenAiResponses,
            &mislabelled,
            json!({"type": "input_image", "detail": "auto", "image_url": png}),
        ),
        (
            Anthropic,
            &image("https://a.example/i"),
            json!({"type": "image", "source": {"type": "url", "url": "https://a.example/i"}}),
        ),
        (Anthropic, &image("/tmp/i.png"), note("[image omitted, not supported here: /tmp/i.png]")),
        (
            OpenAiChat,
            &image("data:image/png;base64,PHN2ZyB4bWxucz0i"),
            note("[image omitted, not supported here]"),
        ),
        (OpenAiChat, &image("data:image/png;base64,"), note("[image omitted, not supported here]")),
        (
            OpenAiChat,
            &image("data:image/svg+xml,<svg/>"),
            note("[image omitted, not supported here]"),
        ),
        (OpenAiChat, &file, file.clone()),
        (OpenAiChat, &upload, upload.clone()),
        (
            OpenAiResponses,
            &bare_file,
            json!({"type": "input_file", "filename": "file.pdf", "file_data": pdf}),
        ),
        (Mistral, &file, json!({"type": "document_url", "document_url": pdf})),
        (
            Anthropic,
            &file,
            json!({"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBERi0x"}}),
        ),
        (Anthropic, &upload, note("[file omitted, not supported here: file-1]")),
        (DeepSeek, &file, note("[file omitted, not supported here: a.pdf]")),
        (OpenAiChat, &audio, audio.clone()),
        (Mistral, &audio, json!({"type": "input_audio", "input_audio": "SUQz"})),
        (
            OpenAiResponses,
            &audio,
            json!({"type": "input_audio", "audio_url": "data:audio/mpeg;base64,SUQz"}),
        ),
        (Anthropic, &audio, note("[audio omitted, not supported here]")),
        (
            Gemini,
            &video,
            json!({"fileData": {"mimeType": "video/webm", "fileUri": "https://a.example/v.webm?x=1"}}),
        ),
        (
            OpenAiChat,
            &video,
            note("[video omitted, not supported here: https://a.example/v.webm?x=1]"),
        ),
        (OpenAiChat, &json!({"type": "hologram"}), note("[unsupported content omitted]")),
    ] {
        let body = body(target, json!([{"role": "user", "content": [part, note("What?")]}]));
        let turn = &turns(&body)[0];
        assert_eq!(turn.get("content").unwrap_or(&turn["parts"])[0], expected, "{target} {part}");
        assert_loads(target, &body);
    }
}

#[test]
fn a_results_image_stays_in_it_or_follows_the_last_result() {
    let holder = |target: Target, failed: bool| {
        let mut shot = result("a", json!([image(&format!("data:image/png;base64,{PNG}"))]));
        shot["pluginError"] = failed.then_some("crashed").into();
        let body =
            body(target, json!([user("u"), calls(&["a", "b"]), shot, result("b", "second")]));
        let text = body.to_string();
        assert_eq!(text.matches(PNG).count(), 1);
        if text.find(PNG) < text.find("second") { "result" } else { "after" }
    };
    for (target, plain, failed) in [
        (OpenAiChat, "after", "after"),
        (Mistral, "after", "after"),
        (Anthropic, "result", "after"),
        (DeepSeek, "result", "result"),
        (OpenAiResponses, "result", "result"),
        (Gemini, "result", "result"),
    ] {
        assert_eq!((holder(target, false), holder(target, true)), (plain, failed), "{target}");
    }
}

#[test]
fn only_gemini_takes_an_assistants_image() {
    let drawn =
        json!({"role": "assistant", "content": [image(&format!("data:image/png;base64,{PNG}"))]});
    for target in Target::ALL {
        let text = body(target, json!([user("u"), drawn, user("u")])).to_string();
        assert_eq!(
            (text.contains(PNG), text.contains("omitted")),
            (target == Gemini, target != Gemini)
        );
    }
}

#[test]
fn base64_is_sent_on_one_line_in_the_standard_alphabet() {
    let long = format!("{}{}+/8=", &PNG[..88], "A".repeat(4_000));
    for given in [format!("{long}\r\n"), long.replace("+/8=", "-_8="), long.replace("+/8=", "-_8")]
    {
        let part = image(&format!("data:image/png;base64,{given}"));
        let sent = body(Anthropic, json!([{"role": "user", "content": [part]}]));
        assert_eq!(all(&sent, "data"), json!([long]));
    }
}

#[test]
fn a_text_file_is_text_however_it_starts_or_ends() {
    let source = |base64: &str| {
        let part = json!({"type": "file", "file": {"file_data": format!("data:text/plain;base64,{base64}")}});
        all(&body(Anthropic, json!([{"role": "user", "content": [part]}])), "source")[0].take()
    };
    assert_eq!(source("R0lGODlhIGlzIG9sZC4=")["data"], "GIF89a is old.");
    assert_eq!(source("PHN2Zz48L3N2Zz4=")["data"], "<svg></svg>");
    assert_eq!(source(&format!("{}\n", "YWJj".repeat(30)))["data"], "abc".repeat(30));
    assert_eq!(source(PNG)["media_type"], "image/png");
}
