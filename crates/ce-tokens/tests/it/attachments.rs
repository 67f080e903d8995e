use std::cell::RefCell;
use std::collections::HashMap;

use ce_core::{Attachments, File, MediaUpload, Message, Text};
use ce_tokens::{AttachmentTokens, Estimator, MediaSupport, Upload};
use serde_json::{Value, json};

use crate::load;

const ALL: MediaSupport =
    MediaSupport { can_use_vision: true, can_use_video: true, can_use_audio: true };

/// A block of one token and the text of the files.
fn render(_: &str, attachments: &Attachments) -> String {
    attachments.files.iter().fold("block".to_owned(), |block, file| block + " " + &file.content)
}

fn tokens([text_tokens, image_tokens, video_tokens, audio_tokens]: [usize; 4]) -> AttachmentTokens {
    AttachmentTokens { text_tokens, image_tokens, video_tokens, audio_tokens }
}

fn upload(id: &str, name: &str, mime_type: &str, size: usize) -> Upload {
    load(&json!({"id": id, "file": {"name": name, "type": mime_type, "size": size}}))
}

#[test]
fn buckets_add_up_by_field() {
    assert_eq!(AttachmentTokens::default(), tokens([0; 4]));
    assert_eq!(
        json!(tokens([1, 2, 3, 4]) + tokens([10, 20, 30, 40])),
        json!({"textTokens": 11, "imageTokens": 22, "videoTokens": 33, "audioTokens": 44})
    );
}

#[test]
fn sent_media_costs_only_if_the_model_takes_it() {
    let messages: Vec<Message> = load(&json!([
        {"role": "user", "imageList": [{}, {}], "fileList": [{"content": "Hello, world!"}]},
        {"role": "assistant", "imageList": [{}]},
        {"role": "user", "content": "No attachments", "fileList": []},
        {"role": "user", "imageList": [{}], "videoList": [{}, {}], "audioList": [{}]},
    ]));
    let cases: [(Value, _); 4] = [
        (json!({"canUseVision": null}), [6, 0, 0, 0]),
        (json!({"canUseVision": true}), [6, 3000, 0, 0]),
        (json!({"canUseVideo": true}), [6, 0, 2000, 0]),
        (json!({"canUseAudio": true}), [6, 0, 0, 1000]),
    ];
    for (support, expected) in cases {
        let found = AttachmentTokens::of_messages(&messages, load(&support), &Estimator, render);
        assert_eq!(found, tokens(expected), "{support}");
    }
}

#[test]
fn uploads_form_one_block() {
    let uploads = [
        upload("1", "", "image/svg+xml", 400),
        upload("2", "clip.mp4", "video/mp4", 400),
        upload("3", "talk.mp3", "AUDIO/mpeg", 400),
        upload("4", "notes.txt", "text/plain", 400),
    ];
    let texts = HashMap::from([("4".into(), "Hello, world!".into())]);
    let blocks = RefCell::new(Vec::new());
    let found = AttachmentTokens::of_uploads(&uploads, &texts, ALL, &Estimator, |id, lists| {
        blocks.borrow_mut().push((id.to_owned(), lists.clone()));
        render(id, lists)
    });
    assert_eq!(found, tokens([5, 1000, 1000, 1000]));

    let media = |id: &str, alt: &str| vec![load::<MediaUpload>(&json!({"id": id, "alt": alt}))];
    let file: File = load(&json!({"id": "4", "name": "notes.txt", "fileType": "text/plain",
                                  "size": 400, "content": "Hello, world!"}));
    let expected = Attachments {
        images: media("1", "1"),
        videos: media("2", "clip.mp4"),
        audios: media("3", "talk.mp3"),
        files: vec![file],
    };
    assert_eq!(blocks.into_inner(), [("__cost_estimate_input__".to_owned(), expected)]);
}

#[test]
fn an_unread_text_file_is_priced_by_its_size() {
    let texts = HashMap::from([("read".into(), Text::EMPTY)]);
    let cases = [
        (vec![], 0),
        (vec![upload("a", "main.go", "", 401)], 1 + 101),
        (vec![upload("read", "main.go", "", 401)], 1),
        (vec![upload("a", "report.pdf", "application/pdf", 401)], 1),
        (vec![load(&json!({"id": 7, "file": null}))], 1),
        (vec![upload("a", "huge.txt", "", usize::MAX); 5], usize::MAX),
    ];
    for (uploads, expected) in cases {
        let found = AttachmentTokens::of_uploads(&uploads, &texts, ALL, &Estimator, render);
        assert_eq!(found, tokens([expected, 0, 0, 0]), "{uploads:?}");
    }
}

#[test]
fn text_like_files() {
    let check = |name: &str, mime_type: &str, expected: bool| {
        assert_eq!(upload("id", name, mime_type, 0).is_text_like(), expected, "{name} {mime_type}");
    };
    let subtypes = "javascript json ld+json sql toml typescript xml x-httpd-php x-javascript \
                    x-ndjson x-sh x-typescript x-yaml JSON json;charset=utf-8";
    for subtype in subtypes.split(' ') {
        check("data", &format!("application/{subtype}"), true);
    }
    let extensions = "cs jsonl ts tsx TSX go py rs RS java kt swift rb php c h cpp cc js jsx mjs \
                      sh sql toml yaml yml json xml html css scss md txt csv tsv log lua vue";
    for extension in extensions.split(' ') {
        check(&format!("my.file.{extension}"), "application/octet-stream", true);
    }
    check("data", "Text/Plain", true);
    for name in ["a.pdf", "a.zip", "a.docx", "a.png", "a.exe", "a.", "go", "é"] {
        check(name, "", false);
    }
    for mime_type in ["application/pdf", "application/jsonp", "textual/plain", "texté"] {
        check("data", mime_type, false);
    }
}
