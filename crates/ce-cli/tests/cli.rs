//! `ce` as a user runs it.
#![cfg(test)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const HELLO: &str = r#"{"model":"gpt-4o","messages":[{"role":"user","content":"Héllo"}]}"#;

fn start(args: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ce"));
    command.args(args).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The status, standard output and standard error.
fn run(args: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut child = start(args);
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // Wrong usage ends the program before it reads.
    let feeding = std::thread::spawn(move || drop(stdin.write_all(&input)));
    let output = child.wait_with_output().unwrap();
    feeding.join().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json(args: &[&str], input: impl AsRef<[u8]>) -> Value {
    let (status, out, error) = run(args, input);
    assert_eq!(status, 0, "{error}");
    serde_json::from_str(&out).unwrap()
}

#[test]
fn unusable_input_names_its_cause_and_prints_nothing() {
    let cases: [(&[&str], &[u8], i32, &str); 8] = [
        (&["build"], br#"{"messages":[{"role":"user","tools":1}]}"#, 1, "messages[0].tools"),
        (&["build"], br#"[{"content":"x"}]"#, 1, "[0].role"),
        (&["build"], b"[]\n[]", 1, "--jsonl"),
        (&["build"], b"[{\"role\":\"user\",\"content\":\"caf\xe9\"}]", 1, "UTF-8"),
        (&["build", "no-such-file"], b"", 1, "no-such-file"),
        (&["build", "--to", "anthropic"], b"[]", 1, "model"),
        (&["build", "--to", "nobody"], b"", 2, "anthropic"),
        (&["reply", "--from", "gemini", "--request", "-"], b"", 2, "standard input"),
    ];
    for (args, input, expected, cause) in cases {
        let (status, out, error) = run(args, input);
        assert_eq!((status, out.as_str()), (expected, ""), "{args:?}");
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn every_byte_order_mark_reads_alike() {
    let marked = format!("\u{feff}{HELLO}\r\n");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [marked.as_bytes(), &utf16] {
        for args in [&["build"][..], &["build", "--jsonl"]] {
            assert_eq!(json(args, input)["messages"][1]["content"], "Héllo");
        }
    }
}

#[test]
fn a_line_is_answered_before_the_next_is_written() {
    let mut child = start(&["build", "--jsonl"]);
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |line: &str| -> Value {
        writeln!(stdin, "{line}").unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask(HELLO)["messages"][1]["content"], "Héllo");
    assert_eq!(ask("\nnot JSON")["error"]["line"], 3);
    let long = "x".repeat(300_000);
    assert_eq!(ask(&HELLO.replace("Héllo", &long))["messages"][1]["content"], long);
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = start(&["build"]);
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(HELLO.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn options_change_the_request() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("pdf", "---\nname: pdf\ndescription: Use when: PDFs\n---\nBody"), ("bad", "?")]
    {
        std::fs::create_dir(folder.path().join(name)).unwrap();
        std::fs::write(folder.path().join(name).join("SKILL.md"), text).unwrap();
    }
    let options = "build --to anthropic --report --model claude-sonnet-5-5 --layout cache \
        --context-window 2000 --tokenizer estimate --skills";
    let args: Vec<_> = options.split_whitespace().chain(folder.path().to_str()).collect();
    let report = json(&args, HELLO);
    assert_eq!(report["body"]["model"], "claude-sonnet-5-5");
    assert!(report["body"]["system"][0]["text"].as_str().unwrap().contains("Use when: PDFs"));
    assert_eq!(report["metadata"]["budget"]["limit"], 1500);
    assert_eq!(report["metadata"]["repairs"][0]["kind"], "skill_skipped");
}

#[test]
fn a_target_gets_a_count_of_repairs_on_standard_error() {
    let orphan = HELLO.replace("]}", r#",{"role":"tool","content":"lost"}]}"#);
    let (_, _, error) = run(&["build", "--to", "openai-chat"], orphan);
    assert_eq!(error, "ce: 1 repair, 0 cuts (--report lists them)\n");
}

#[test]
fn explain_keeps_users_text_harmless() {
    let hostile = "\u{1b}[2J\u{9b}\u{202e}</pre><script>";
    let request = json!([
        {"role": "user", "content": hostile},
        {"role": "tool", "id": hostile, "tool_call_id": hostile, "content": "lost"},
    ]);
    for form in [&[][..], &["--html"]] {
        let args = [&["explain", "--tokenizer", "estimate"], form].concat();
        let (_, out, _) = run(&args, request.to_string());
        assert!(out.contains("\\u{1b}[2J") && out.contains("orphan_result"), "{out}");
        assert!(!out.contains(['\u{1b}', '\u{9b}', '\u{202e}']));
        assert_eq!(out.contains("<script>"), form.is_empty());
    }
}

#[test]
fn the_schema_describes_a_request() {
    let schema = json(&["schema"], "");
    assert_eq!(schema["required"], json!(["messages"]));
    assert_eq!(schema["$defs"]["Thrift"]["enum"], json!([false, true, "lean"]));
}

#[test]
fn long_lines_and_bad_ones_come_out_whole_and_in_order() {
    let texts = ["中\"é\n".repeat(200_000), "short".to_owned(), "😀".repeat(100_000)];
    let line = |text| serde_json::json!([{"role": "user", "content": text}]).to_string() + "\n";
    let bad = [&b"[\"\xff"[..], &vec![b'a'; 300_000], b"\"]\n"].concat();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    for text in &texts {
        file.write_all(&[line(text).as_bytes(), &bad].concat()).unwrap();
    }

    let (status, out, _) = run(&["build", "--jsonl", file.path().to_str().unwrap()], "");
    let lines: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, lines.len()), (1, 6));
    for (pair, text) in lines.chunks(2).zip(texts) {
        assert!(pair[0]["messages"][1]["content"] == text);
        assert_eq!(pair[1]["error"]["message"], "not valid UTF-8; save it as UTF-8");
    }
}

#[test]
fn a_damaged_tokenizer_gets_one_line() {
    let model = json!({"type": "BPE", "vocab": {"a": 0}, "merges": []});
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{}", json!({"normalizer": {"type": "Precompiled"}, "model": model})).unwrap();
    let (status, _, error) = run(&["tokens", "--tokenizer", file.path().to_str().unwrap()], HELLO);
    assert_eq!((status, error.lines().count()), (1, 1), "{error}");
    assert!(error.ends_with("are damaged\n"), "{error}");
}

#[test]
fn an_event_is_printed_before_the_next_arrives() {
    let mut report = tempfile::NamedTempFile::new().unwrap();
    write!(report, "{}", json(&["build", "--to", "openai-chat", "--report"], HELLO)).unwrap();
    let mut child = start(&["reply", "--events", "--ticket", report.path().to_str().unwrap()]);
    let mut stdin = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    for text in ["Hi", " there"] {
        writeln!(stdin, "data: {}\n", json!({"choices": [{"delta": {"content": text}}]})).unwrap();
        assert_eq!(next(), json!({"type": "text", "text": text}));
    }
    drop(stdin);
    let last = next();
    assert_eq!(
        [&last["type"], &last["text"], &last["finishReason"]],
        ["reply", "Hi there", "interrupted"]
    );
    assert!(child.wait().unwrap().success());
}

#[test]
fn each_line_of_replies_gets_an_answer_or_the_kind_of_its_error() {
    let ticket = &json(&["build", "--to", "anthropic", "--report"], HELLO)["ticket"];
    let replies = [
        json!({"content": [{"type": "text", "text": "Hi"}]}),
        json!({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}),
        json!(r#"data: {"type":"error","error":{"type":"overloaded_error"}}"#),
    ];
    let lines =
        replies.map(|reply| json!({"ticket": ticket, "reply": reply}).to_string()).join("\n");
    let (status, out, _) = run(&["reply", "--jsonl"], &lines);
    let answers: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, &answers[0]["text"]), (1, &json!("Hi")));
    let error = &answers[1]["error"];
    assert_eq!(json!([error["kind"], error["tokens"], error["limit"]]), json!(["overflow", 9, 8]));
    assert_eq!(answers[2]["error"]["kind"], "retryable");
    assert!(
        run(&["reply", "--jsonl", "--from", "gemini"], &lines)
            .1
            .contains("the ticket is for anthropic")
    );
}

#[test]
fn import_prints_a_request_that_builds() {
    let body =
        r#"{"contents": [{"parts": [{"text": "Hello"}]}], "generationConfig": {"topP": 0.5}}"#;
    let imported = json(&["import"], body);
    assert_eq!(imported["messages"], json!([{"role": "user", "content": "Hello"}]));
    let built = json(&["build", "--to", "openai-chat", "--model", "gpt-4o"], imported.to_string());
    assert_eq!((&built["messages"], &built["top_p"]), (&imported["messages"], &json!(0.5)));
}

#[test]
fn what_models_prints_is_a_model_info() {
    let entry = json(&["models", "openai/gpt-4o-2024-08-06"], "");
    assert_eq!(entry["contextWindow"], 128_000);
    let request =
        json!({"model": "mine", "modelInfo": entry, "max_tokens": 99_999, "messages": []});
    assert_eq!(json(&["build", "--to", "mistral"], request.to_string())["max_tokens"], 16_384);
}

#[test]
fn json_lines_hold_no_other_line_separator() {
    let line = json!([{"role": "user", "content": "a\u{2028}b\u{2029}"}]).to_string();
    let (_, out, _) = run(&["build", "--jsonl"], line);
    assert!(out.contains(r"a\u2028b\u2029"), "{out}");
}

#[test]
fn a_line_that_cannot_be_built_says_the_kind_of_its_error() {
    let long = json!([{"role": "user", "content": "word ".repeat(900)}]);
    let (_, out, _) = run(&["build", "--jsonl", "--context-window", "50"], format!("{long}\n{{"));
    let errors: Vec<Value> = out
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["error"].take())
        .collect();
    assert_eq!([&errors[0]["kind"], &errors[1]["kind"]], ["over_budget", "request"]);
    assert!(errors[0]["tokens"].as_u64().unwrap() > errors[0]["limit"].as_u64().unwrap());
}
