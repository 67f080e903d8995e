use ce_tokens::{Counter, HuggingFace};
use serde_json::{Value, json};

/// A tokenizer in Llama 2's style, which puts a space before its input. It is set to truncate, to
/// pad and to frame, and a count must show none of those.
fn tiny() -> Value {
    json!({
        "version": "1.0",
        "truncation": {"max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "padding": {"strategy": {"Fixed": 4}, "direction": "Right", "pad_id": 0,
                    "pad_type_id": 0, "pad_token": "?"},
        "added_tokens": [{"id": 6, "content": "<s>", "special": true, "single_word": false,
                          "lstrip": false, "rstrip": false, "normalized": false}],
        "normalizer": {"type": "Sequence", "normalizers": [
            {"type": "Prepend", "prepend": "▁"},
            {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
        ]},
        "post_processor": {"type": "BertProcessing", "cls": ["<s>", 6], "sep": ["<s>", 6]},
        "decoder": {"type": "Fuse"},
        "model": {"type": "BPE", "unk_token": "?", "merges": ["a b", "▁ ab"],
                  "vocab": {"?": 0, "▁": 1, "a": 2, "b": 3, "ab": 4, "▁ab": 5}},
    })
}

fn tiny_with(pointer: &str, value: Value) -> String {
    let mut file = tiny();
    *file.pointer_mut(pointer).unwrap() = value;
    file.to_string()
}

#[test]
fn counts_the_text_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tokenizer.json");
    std::fs::write(&path, format!("\u{feff}{:#}", tiny())).unwrap();
    let tokenizer = HuggingFace::from_file(&path).unwrap();
    let long = "ab ".repeat(30_000);
    for (text, tokens) in [("", 0), ("ab", 1), ("ab ba ab ba", 8), ("<s>", 4), (&long, 30_001)] {
        assert_eq!(tokenizer.count(text), tokens, "{text:.20}");
    }
}

#[test]
fn a_long_run_costs_a_token_more_for_each_cut() {
    let tokenizer = HuggingFace::from_bytes(tiny().to_string()).unwrap();
    assert_eq!(tokenizer.count(&"`".repeat(70_000)), 70_001 + 2);
}

#[test]
fn what_cannot_be_tokenised_counts_as_its_bytes() {
    let tokenizer = HuggingFace::from_bytes(tiny_with("/model/unk_token", json!("none"))).unwrap();
    assert_eq!(tokenizer.count("ab é"), 5);
}

#[test]
fn damaged_files_are_errors() {
    let whole = tiny().to_string();
    let mut files: Vec<_> = (0..whole.len()).map(|end| whole.as_bytes()[..end].to_vec()).collect();
    files.extend([
        b"{}".to_vec(),
        tiny_with("/model/merges", json!(["▁ab ▁ab"])).into(),
        tiny_with("/normalizer", json!({"type": "Precompiled"})).into(),
    ]);
    for file in files {
        let message = HuggingFace::from_bytes(file).unwrap_err().to_string();
        assert!(message.starts_with("not a usable tokenizer.json: "), "{message}");
    }
    let missing = HuggingFace::from_file("no-such-file.json").unwrap_err().to_string();
    assert!(missing.starts_with("cannot read no-such-file.json: "), "{missing}");
}
