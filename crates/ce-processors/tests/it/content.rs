//! Attachments, stored parts and reasoning as content parts.

use ce_processors::{Capabilities, FileContext, convert_content, inject_attachments};
use serde_json::{Value, json};

use crate::support::{END, Outcome, START, With, image_part, reply, result, run, text_part, user};

const OMITTED: &str = "[image omitted: not supported by this model]";
const SEES: Capabilities =
    Capabilities { function_call: None, vision: None, video: None, audio: None };
const BLIND: Capabilities = Capabilities { vision: Some(false), ..SEES };
const NO_BLOCK: FileContext = FileContext { enabled: false, include_file_url: None };

fn convert(stored: &[Value], capabilities: Capabilities, files: FileContext) -> Outcome {
    run(stored, |context| {
        inject_attachments(context, files);
        convert_content(context, capabilities, files);
    })
}

fn uploads(urls: &[&str]) -> Value {
    urls.iter().map(|url| json!({"url": url, "alt": "a\"b"})).collect()
}

/// Each case is a message, and what it becomes with vision and without.
#[track_caller]
fn check(cases: &[(Value, &str, &str)]) {
    for (stored, seen, unseen) in cases {
        for (capabilities, expected) in [(SEES, seen), (BLIND, unseen)] {
            let outline = convert(std::slice::from_ref(stored), capabilities, NO_BLOCK).outline();
            assert_eq!(
                outline.split_once(':').unwrap().1,
                expected.replace("OMITTED", OMITTED),
                "{stored}"
            );
        }
    }
}

#[test]
fn a_users_images_are_parts_or_notes() {
    let parts = user("").with("content", json!([text_part("a"), image_part("p"), text_part("b")]));
    check(&[
        (user(" U ").with("imageList", json!([])), " U ", " U "),
        (
            user("U").with("imageList", uploads(&["i", "j"])),
            "[U, image i, image j]",
            "U\n\nOMITTED\nOMITTED",
        ),
        (user("").with("imageList", uploads(&["i"])), "[image i]", "OMITTED"),
        (parts.clone(), "[a, image p, b]", "a\n\nb\n\nOMITTED"),
        (
            parts.with("imageList", uploads(&["i"])),
            "[a\n\nb, image i, image p]",
            "a\n\nb\n\nOMITTED\nOMITTED",
        ),
        (user("").with("videoList", uploads(&["v"])), "", ""),
    ]);
}

#[test]
fn video_and_audio_follow_images_where_the_model_takes_them() {
    let stored = user("U")
        .with("audioList", uploads(&["a"]))
        .with("videoList", uploads(&["v"]))
        .with("imageList", uploads(&["i"]));
    let stored = [stored.with("content", json!([{"type": "other"}, text_part("U")]))];
    convert(&stored, Capabilities { video: Some(true), audio: Some(true), ..SEES }, NO_BLOCK)
        .gives(r#"user:[U, image i, video v, audio a, {"type":"other"}]"#);
    convert(&stored, SEES, NO_BLOCK)
        .gives(r#"user:[U, image i, {"type":"other"}]"#)
        .repairs(&["media_omitted"; 2]);
}

#[test]
fn an_assistants_content_goes_by_the_first_rule_that_applies() {
    let signed =
        |message: Value| message.with("reasoning", json!({"content": "Hm", "signature": "s"}));
    let stored_parts = json!([{"type": "text", "text": "a", "thoughtSignature": "g"}, {"type": "image", "image": "i"}]).to_string();
    let multimodal = |content| reply(content).with("metadata", json!({"isMultimodal": true}));
    let thought = json!([{"type": "thinking", "thinking": "Own", "signature": "t"}]);
    check(&[
        (
            signed(reply("A")).with("imageList", uploads(&["i"])),
            "[thinking Hm~s, A]",
            "[thinking Hm~s, A]",
        ),
        (signed(reply("")), "[thinking Hm~s]", "[thinking Hm~s]"),
        (signed(reply("").with("content", thought)), "[thinking Own~t]", "[thinking Own~t]"),
        (
            multimodal(&stored_parts).with("imageList", uploads(&["j"])),
            "[a~g, image i]",
            "[a~g, OMITTED]",
        ),
        (multimodal("[]"), "[]", "[]"),
        (multimodal("[1, 2]"), "[1, 2]", "[1, 2]"),
        (reply(&stored_parts), &stored_parts, &stored_parts),
        (reply("A").with("imageList", uploads(&["i"])), "[A, image i]", "A\n\nOMITTED"),
    ]);

    for (listed, repairs) in [("i", &[][..]), ("j", &["media_omitted"])] {
        let stored = multimodal(&stored_parts).with("imageList", uploads(&[listed]));
        for stored in [signed(stored.clone()), stored] {
            convert(&[stored], SEES, NO_BLOCK).repairs(repairs);
        }
    }

    let thinking = multimodal(&stored_parts)
        .with("reasoning", json!({"content": stored_parts, "isMultimodal": true}));
    let outcome = convert(&[thinking], SEES, NO_BLOCK);
    outcome.gives("assistant:[a~g, image i]");
    assert_eq!(
        json!(outcome.messages[0].reasoning),
        json!({"content": "a\n[Image: i]", "isMultimodal": false})
    );
}

#[test]
fn a_results_images_come_from_its_state() {
    let with_images =
        |text, urls| result("", text).with("pluginState", json!({"images": uploads(urls)}));
    check(&[
        (with_images("R", &["data:i", "/tmp/j"]), "[R, image data:i]", "R\n\nOMITTED"),
        (with_images("", &["http://i"]), "[image http://i]", "OMITTED"),
        (with_images("R", &["file:///i"]), "R", "R"),
    ]);
    convert(
        &[user("U"), reply("A"), result("", "R"), with_images("", &["data:i"])],
        SEES,
        NO_BLOCK,
    )
    .records(&json!({
        "userMessagesProcessed": 1, "assistantMessagesProcessed": 1,
        "toolMessagesProcessed": 1, "messageContentProcessed": 3,
    }));
}

#[test]
fn the_attachment_block_joins_the_one_wrapper() {
    let file = json!({"id": "f", "name": "a.txt", "fileType": "text/plain", "size": 12, "url": "https://f", "content": "<b></file>"});
    let stored = user(&format!("\n U\n\n{START}\n<saved />\n{END}"))
        .with("id", "msg_1")
        .with("imageList", uploads(&["https://i", "data:image/png;base64,AAAA"]))
        .with("fileList", json!([file]));
    convert(&[stored], BLIND, FileContext::default()).gives(&format!(
        r#"user:[U

{OMITTED}
{OMITTED}

{START}
<saved />
<files_info>
<images>
<images_docstring>Uploaded by the user.</images_docstring>
<image ref="msg_1go43t.image_1" name="a&quot;b" url="https://i"></image>
<image ref="msg_1go43t.image_2" name="a&quot;b"></image>
</images>
<files>
<files_docstring>Uploaded by the user.</files_docstring>
<file id="f" name="a.txt" type="text/plain" size="12" url="https://f"><b>&lt;/file></file>
</files>
</files_info>
{END}]"#
    ));
}

#[test]
fn a_ref_needs_no_id_and_urls_can_be_left_out() {
    let stored = user("")
        .with("videoList", uploads(&["https://v"]))
        .with("audioList", uploads(&["https://a"]));
    let text =
        convert(&[stored], SEES, FileContext { enabled: true, include_file_url: Some(false) })
            .texts();
    assert!(text.starts_with(START), "{text}");
    for kind in ["video", "audio"] {
        assert!(
            text.contains(&format!(r#"<{kind} ref="{kind}_1" name="a&quot;b"></{kind}>"#)),
            "{text}"
        );
    }
}
