//! Reading JSON as people really save it. The results are the same with and without `simd`.

use ce_core::json::{self, MAX_BYTES, ReadError};
use ce_core::{Json, Message, Text};

fn read(source: &str) -> Result<Vec<Message>, ReadError> {
    json::from_str(source)
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + inside + &close.repeat(depth)
}

#[test]
fn an_error_gives_the_path_and_the_cause() {
    let cases = [
        (r"[{}, 5]", "[1]", "expected a message"),
        (r#"[{"content": 5}]"#, "[0].content", "a string or a list of parts"),
        (r#"[{"id": {}}]"#, "[0].id", "expected a string"),
        (r#"[{"tools": "x"}]"#, "[0].tools", "expected a sequence"),
        (
            r#"[{"children": [{}, {"tools": [{"apiName": []}]}]}]"#,
            "[0].children[1].tools[0].apiName",
            "string",
        ),
        (r#"[{"content": [{"type": "text", "text": {}}]}]"#, "[0].content[0].text", "string"),
        (r#"[{"content": "cut"#, "[0].content", "EOF"),
        (r#"[{"content": "\x"}]"#, "[0].content", "invalid escape"),
        (r#"[{"content": "\u12g4"}]"#, "[0].content", "invalid escape"),
        ("[{\"content\": \"a\nb\"}]", "[0].content", "control character"),
        (r#"[{"unknown": [1,]}]"#, "[0].unknown", "line 1"),
        ("[] []", "", "trailing characters"),
        ("", "", "EOF"),
    ];
    for (source, path, cause) in cases {
        let error = read(source).unwrap_err();
        assert_eq!(error.path, path, "{source}");
        assert!(error.cause.contains(cause), "{source}: {error}");
    }
}

#[test]
fn a_byte_order_mark_says_the_encoding() {
    let source = "\u{feff}[\r\n  {\"role\": \"user\", \"content\": \"é😀\"}\r\n]\r\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| source.encode_utf16().flat_map(order).collect();
    for bytes in [source.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(json::from_slice::<Vec<Message>>(&bytes).unwrap()[0].content.text(), "é😀");
    }
    assert_eq!(read(source).unwrap()[0].content.text(), "é😀");
    let latin1 = json::from_slice::<Text>(b"\"\xe9\"").unwrap_err();
    assert_eq!(latin1.to_string(), "not valid UTF-8; save it as UTF-8");
}

#[test]
fn escapes_decode_and_are_written_as_valid_unicode() {
    let cases = [
        (r#""a\n\"\\\/\u003c""#, "a\n\"\\/<"),
        (r#""\ud83d\ude00""#, "😀"),
        (r#""cut \ud83d""#, "cut \u{fffd}"),
        (r#""\ude00\uD83D\uD83D\uDE00""#, "\u{fffd}\u{fffd}😀"),
        (r#""\ud83d\n""#, "\u{fffd}\n"),
        (r#""\\ud83d\\\ud83d""#, "\\ud83d\\\u{fffd}"),
        (r#""\u0000""#, "\0"),
    ];
    for (spelt, expected) in cases {
        let text: Text = json::from_str(spelt).unwrap();
        assert_eq!(serde_json::from_str::<String>(&json::to_string(&text)).unwrap(), expected);
        assert_eq!(text, expected);
    }
}

#[test]
fn searches_see_the_decoded_text() {
    let text = |spelt: &str| json::from_str::<Text>(spelt).unwrap();
    assert!(text(r#""\u003c\/a>""#).may_contain("</a>"));
    assert!(text(r#""<\/a>""#).may_contain("</"));
    assert!(text(r#""\u007B{a}}""#).may_contain("{{"));
    assert!(!text(r#""plain\n""#).may_contain("{{"));
    assert!(text(r#"" \n\t\u0020""#).is_blank());
    assert!(!text(r#""\\n""#).is_blank());
    assert!(text(r#""\n.\u002e. ""#).trims_to("..."));
}

#[test]
fn an_ignored_field_may_nest_to_any_depth() {
    for deep in [nested("[", "", "]", 100_000), nested(r#"{"a":"#, "1", "}", 100_000)] {
        for field in [
            format!(r#""extra": {deep}"#),
            format!(r#""metadata": {{"extra": {deep}}}"#),
            format!(r#""pluginState": {{"images": [], "extra": {deep}}}"#),
            format!(r#""pluginError": {{"message": "x", "body": {deep}}}"#),
        ] {
            let messages = read(&format!(r#"[{{"role": "tool", {field}, "content": "Hi"}}]"#));
            assert_eq!(messages.unwrap()[0].content.text(), "Hi");
        }
    }
}

#[test]
fn a_field_that_is_read_may_nest_128_levels() {
    let cards = |depth| format!("[{}]", nested(r#"{"children":["#, "{}", "]}", depth));
    assert!(read(&cards(60)).is_ok());
    let too_deep = "nesting is over the limit of 128 levels";
    for depth in [65, 100, 100_000] {
        assert_eq!(read(&cards(depth)).unwrap_err().cause, too_deep);
    }
    assert!(json::from_str::<Json>(nested("[", "", "]", 120)).is_ok());
    assert_eq!(json::from_str::<Json>(nested("[", "", "]", 129)).unwrap_err().cause, too_deep);
    assert!(read(&"[".repeat(100_000)).is_err());
}

#[test]
fn input_over_256_mib_is_refused() {
    // Zeroed pages that are never read cost no memory.
    let error = json::from_slice::<Text>(&vec![0; MAX_BYTES + 1]).unwrap_err();
    assert_eq!(error.to_string(), "the input is over the limit of 256 MiB");
}
