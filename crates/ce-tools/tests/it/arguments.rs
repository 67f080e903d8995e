use ce_core::Text;
use ce_tools::{
    ArgumentRepairer, ArgumentsError, parse_lenient, read_arguments, sanitize_arguments,
};

use crate::{manifest, raw};

const NEEDS_A_AND_B: &str = r#"{"type":"object","required":["a","b"]}"#;

fn nested(depth: usize) -> String {
    format!("{}{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn lenient_parsing_recovers_and_says_what_was_cut_off() {
    for (text, expected) in [
        (r#"{"a":1,"b":"hel"#, Some((r#"{"a":1,"b":"hel"}"#, true))),
        (r#"{"a":1,"b"#, Some((r#"{"a":1,"b":null}"#, true))),
        (r#"{"a":1,"b":"#, Some((r#"{"a":1,"b":null}"#, true))),
        (r#"{"a":1,"b":tr"#, Some((r#"{"a":1,"b":null}"#, true))),
        (r#"{"a":1,}"#, Some((r#"{"a":1}"#, false))),
        (r#"{"a":[1,2"#, Some((r#"{"a":[1,2]}"#, true))),
        (r#"{"a":{"c":"x"#, Some((r#"{"a":{"c":"x"}}"#, true))),
        (r#"{"a":1}}"#, Some((r#"{"a":1}"#, false))),
        (r#"{"a":1}{"b":2}"#, Some((r#"{"a":1}"#, false))),
        ("{\"a\":\"x\n\ty\u{1}\"}", Some((r#"{"a":"x\n\ty\u0001"}"#, false))),
        (r#"{"a":[1, ],"b":",]"}"#, Some((r#"{"a":[1],"b":",]"}"#, false))),
        (r#"{"a":1.5e-"#, Some((r#"{"a":1.5}"#, true))),
        (r#"{"a":-"#, Some((r#"{"a":null}"#, true))),
        (r#"{"a":"é\ud83d\ude"#, Some((r#"{"a":"é\ufffd"}"#, true))),
        (" 42 ", Some(("42", false))),
        (r#"{, "a":1}"#, None),
        ("{,}", None),
        ("[1 2", None),
        ("{{{", None),
        ("junk", None),
        ("", None),
    ] {
        let found =
            parse_lenient(text).map(|found| (found.json.compact().into_owned(), found.cut_off));
        assert_eq!(found, expected.map(|(json, cut_off)| (json.to_owned(), cut_off)), "{text}");
    }
}

#[test]
fn sanitising_keeps_valid_json_and_mends_the_rest() {
    let brackets_in_strings = format!(r#"["\\","\"{}"]"#, "[".repeat(300));
    let table: &[(&str, Option<&str>)] = &[
        ("", Some("{}")),
        (" ", Some("{}")),
        ("null", None),
        ("42", None),
        (r#"{ "b": 1.0,  "a": "\u00e9" }"#, None),
        (
            r#"{ "z": 12345678901234567890123, "1": "x y"#,
            Some(r#"{"z":12345678901234567890123,"1":"x y"}"#),
        ),
        ("[1, 2,", Some("[1,2]")),
        (r#""cut"#, Some("{}")),
        ("junk", Some("{}")),
        (&brackets_in_strings, None),
        (&nested(128), None),
        (&nested(129), Some("{}")),
        (&nested(100_000), Some("{}")),
        (&"[".repeat(100_000), Some("{}")),
    ];
    for (text, expected) in table {
        assert_eq!(sanitize_arguments(&Text::new(text)).as_deref(), *expected, "{text}");
    }
}

#[test]
fn the_repairer_undoes_the_escaping_slip() {
    let mut plugin = manifest("p", &["f"], "");
    plugin.api[0].parameters = Some(raw(NEEDS_A_AND_B));
    let repairer = ArgumentRepairer::new(Some(&plugin));
    let slip = r#"{"a":"x\", \"b\": 2}"}"#;
    for (text, expected) in [
        (slip, Some(r#"{"a":"x","b":2}"#)),
        (r#"{"a":"x\", \\\"b\\\": \\\"y\\\"}"}"#, Some(r#"{"a":"x","b":"y"}"#)),
        (r#"{"a":"1\n2\", \"b\": 2}"}"#, Some(r#"{"a":"1\n2","b":2}"#)),
        (r#"{"a":1,"c":"x\", \"b\": 2, \"a\": 3}","d":4}"#, Some(r#"{"a":1,"c":"x","b":2,"d":4}"#)),
        (r#"{"a":"x\", \"b\": 2}","b":1}"#, None),
        (r#"{"a":"x\", \"b\": oops}"}"#, None),
        (r#"{"a":"x\", \"b\": \"hal"}"#, None),
        (r#"{"c":"x\", \"b\": 2}"}"#, None),
        ("[1]", Some("{}")),
        ("junk", Some("{}")),
    ] {
        assert_eq!(repairer.repair("f", text).json.as_str(), expected.unwrap_or(text));
    }
    assert_eq!(repairer.repair("other", slip).json.as_str(), slip);
    assert_eq!(ArgumentRepairer::new(None).repair("f", slip).json.as_str(), slip);
    assert!(repairer.repair("f", r#"{"a":"x"#).cut_off);
}

#[test]
fn whole_but_misspelt_arguments_are_repaired() {
    let schema = raw(NEEDS_A_AND_B);
    for text in [
        r#""{\"a\":\"x\",\"b\":2}""#,
        r#""\"{\\\"a\\\":\\\"x\\\",\\\"b\\\":2}\"""#,
        "```json\r\n{\"a\":\"x\",\"b\":2}\r\n```",
        r#"```{"a":"x","b":2}```"#,
        r#"{"a":"x","b":2}</tool_call>"#,
        r#"{"a":"x","b":2}}]<|call|>"#,
        r#"{"a":"x","b":2}{"a":"x","b":2} {"b": 2, "a": "x"}"#,
        r#"{"a":"x","b":2,}"#,
        r#"{"a":"x\", \"b\": 2}"}"#,
    ] {
        let read = read_arguments(text, Some(&schema)).unwrap();
        assert_eq!(serde_json::to_string(&read.object).unwrap(), r#"{"a":"x","b":2}"#, "{text}");
        assert!(read.repaired, "{text}");
    }
}

#[test]
fn other_arguments_keep_their_order_and_digits() {
    let big = r#"{"z":18446744073709551615,"a":123456789012345678901234567890}"#;
    for (text, expected, repaired) in [
        (big, big, false),
        ("", "{}", false),
        (" \n", "{}", false),
        ("null", "{}", true),
        (r#""""#, "{}", true),
        ("{\"a\":\"x\ny\"}", r#"{"a":"x\ny"}"#, true),
    ] {
        let read = read_arguments(text, None).unwrap();
        assert_eq!((read.json.as_str(), read.repaired), (expected, repaired));
    }
    assert_eq!(read_arguments(big, None).unwrap().object["z"], u64::MAX);
}

#[test]
fn cut_off_arguments_never_run() {
    for text in [
        "{",
        r#"{"a":1,"b":"hel"#,
        r#"{"a":1,"b":2"#,
        r#""{\"a\":1,\"b\":2"#,
        r#""{\"a\":1,\"b\":2""#,
        "```json\n{\"a\":1,\"b\":\"x",
        r#"{"a":1,"b":2}{"a":"#,
        &format!(r#"{{"a":{}."#, "1".repeat(300_000)),
    ] {
        assert_eq!(read_arguments(text, None), Err(ArgumentsError::Truncated), "{text}");
    }
}

#[test]
fn unusable_arguments_are_refused_with_the_reason() {
    let schema = raw(NEEDS_A_AND_B);
    for (text, reason) in [
        ("", "missing required `a`, `b`"),
        (r#"{"a":null}"#, "missing required `b`"),
        (r#"{"a":1,"b":2}{"a":1,"b":3}"#, "two different objects; send one"),
        (r#"{"a":1,"b":{}}, "dry_run": true}"#, "the object closes before the text ends"),
        (r#"{"a":1,"b":"x"} and the rest of the file"}"#, "the object closes before the text ends"),
        (r#"{"a":1,"b":2}{"a":1,"b":2} 3"#, "the object closes before the text ends"),
        (r#"{"a":"x\", \"b\": 2}, \"c\": 3}"}"#, "missing required `b`"),
        ("[1]", "not a JSON object"),
        (r#""words""#, "not a JSON object"),
        ("junk", "not a JSON object"),
        ("{a:1}", "not valid JSON: key must be a string at line 1 column 2"),
        (&"[".repeat(100_000), "nesting is over the limit of 128 levels"),
    ] {
        let expected = ArgumentsError::Invalid(reason.to_owned());
        assert_eq!(read_arguments(text, Some(&schema)), Err(expected), "{text}");
    }
}

#[test]
fn a_string_is_converted_only_where_no_string_is_allowed() {
    let long = "123456789012345678901234567890";
    for (schema, given, expected) in [
        (r#"{"type":"integer"}"#, format!(r#"" {long}""#), long),
        (r#"{"type":"integer"}"#, r#""1.5""#.into(), r#""1.5""#),
        (r#"{"type":["number","null"]}"#, r#""1.5""#.into(), "1.5"),
        (r#"{"type":["number","string"]}"#, r#""1""#.into(), r#""1""#),
        (r#"{"type":"boolean"}"#, r#""yes""#.into(), r#""yes""#),
        (r#"{"enum":[1,2]}"#, r#""2""#.into(), "2"),
        (r#"{"anyOf":[{"type":"boolean"},{}]}"#, r#""true""#.into(), r#""true""#),
        (r##"{"anyOf":[{"$ref":"#/$defs/List"},{"type":"null"}]}"##, r#""[\"7\"]""#.into(), "[7]"),
        (r##"{"$ref":"#/$defs/Loop"}"##, r#""1""#.into(), r#""1""#),
        (
            r#"{"type":"object","additionalProperties":{"type":"boolean"}}"#,
            r#"{"k":"false"}"#.into(),
            r#"{"k":false}"#,
        ),
        ("{}", r#""1""#.into(), r#""1""#),
    ] {
        let defs = r##"{"List":{"type":"array","items":{"type":"integer"}},"Loop":{"$ref":"#/$defs/Loop"}}"##;
        let schema = raw(&format!(r#"{{"properties":{{"v":{schema}}},"$defs":{defs}}}"#));
        let read = read_arguments(&format!(r#"{{"v":{given}}}"#), Some(&schema)).unwrap();
        assert_eq!(read.json.as_str(), format!(r#"{{"v":{expected}}}"#));
        assert_eq!(read.repaired, given != expected);
    }
}
