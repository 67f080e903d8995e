//! Writing JSON to a sink.

use std::io::ErrorKind;

use ce_core::Text;
use ce_core::json::{self, Writer};

/// Short and long texts, some still spelt as JSON and some that must be escaped.
fn texts() -> Vec<Text> {
    let lengths = [1, 40_000, 0, 3, 70_000, 5, 9_000, 9_000, 9_000, 200_000, 2];
    let owned = lengths.map(|length| Text::from("é\"\n".repeat(length)));
    owned.iter().flat_map(|text| [text.spelt(), text.clone()]).collect()
}

fn write(texts: &[Text], writer: &mut Writer<'_>) {
    writer.array(|writer| _ = writer.value(texts).joined(texts).raw(&json::to_string(texts)));
}

#[test]
fn a_sink_gets_the_same_bytes_and_little_is_held() {
    let texts = texts();
    let (mut whole, mut held, mut sent) = (Vec::new(), Vec::new(), Vec::new());
    write(&texts, &mut Writer::new(&mut whole));
    let mut writer = Writer::with_sink(&mut held, &mut sent);
    write(&texts, &mut writer);
    writer.finish().unwrap();

    assert!(held.len() < whole.len() / 50);
    assert!([sent, held].concat() == whole);
    let (each, joined, _): (Vec<String>, String, Vec<String>) =
        serde_json::from_slice(&whole).unwrap();
    assert!(texts.iter().map(Text::as_str).eq(&each) && each.concat() == joined);
}

#[test]
fn a_sink_that_fails_is_reported() {
    let (mut held, mut small) = (Vec::new(), std::io::Cursor::new([0; 100]));
    let mut writer = Writer::with_sink(&mut held, &mut small);
    write(&texts(), &mut writer);
    assert_eq!(writer.finish().unwrap_err().kind(), ErrorKind::WriteZero);
}
