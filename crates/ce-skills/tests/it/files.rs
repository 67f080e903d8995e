use std::fs;

use ce_skills::{ParseError, Skill, load_dir, parse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FILE: &str =
    "---\nname: pdf\ndescription: Reads PDFs, café menus too\n---\n    code\n\n---\nEnd\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = Skill {
        identifier: "pdf".into(),
        name: "pdf".into(),
        description: "Reads PDFs, café menus too".into(),
        content: "    code\n\n---\nEnd".into(),
        ..Skill::default()
    };
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{FILE}").encode_utf16().flat_map(bytes).collect()
    };
    let variants: [Vec<u8>; 12] = [
        FILE.into(),
        FILE.replace('\n', "\r\n").into(),
        FILE.replace('\n', "\r").into(),
        format!("\u{feff}{FILE}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("\n \n{FILE}\n\n").into(),
        FILE.trim_end().into(),
        FILE.replacen("---\n", "--- \t\n\n", 2).into(),
        FILE.replace("name: pdf", "names: x\nmetadata:\n  name: other\nname : 'pdf' # short")
            .into(),
        FILE.replace("name: pdf", "hint: [a] [b\nname:\tpdf\n# A comment\nwhen: a: b").into(),
        FILE.replace("name", "  \"name\"").replace("description", "  description").into(),
    ];
    for bytes in variants {
        assert_eq!(parse(&bytes).as_ref(), Ok(&expected), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn descriptions_read_as_their_author_meant() {
    for (written, expected) in [
        ("Use when: x", "Use when: x"),
        ("Use when:\n  a PDF is: attached\n\n  Or not", "Use when: a PDF is: attached\nOr not"),
        ("\n  On the\n  next line", "On the next line"),
        ("Wrapped\nby hand", "Wrapped by hand"),
        ("Fixes #12 in C# # a comment\n#another", "Fixes #12 in C#"),
        (">-\n  Folded\n  text", "Folded text"),
        ("|\n  # One\n  ---\n  name: two\n", "# One\n---\nname: two"),
        ("> On one line", "On one line"),
        (r#""Say \"hi\": \u00e9 # kept""#, "Say \"hi\": é # kept"),
        ("'It''s\n  quoted'", "It's quoted"),
        (r#""Deep" research"#, r#""Deep" research"#),
        ("[Beta] Sorts mail", "[Beta] Sorts mail"),
        ("**Bold** claim", "**Bold** claim"),
        ("`code` and @names", "`code` and @names"),
        ("*shared", "Anchored"),
        ("1.10", "1.10"),
    ] {
        let file = format!("---\nx: &shared Anchored\ndescription: {written}\nname: a\n---");
        assert_eq!(parse(file.as_bytes()).unwrap().description, expected);
    }
}

#[test]
fn a_broken_file_says_what_is_wrong() {
    for (file, expected) in [
        ("", ParseError::NoFrontMatter),
        ("# Title\n---\nname: a\n---", ParseError::NoFrontMatter),
        ("---\nname: a\ndescription: b\n", ParseError::UnclosedFrontMatter),
        ("---\n---\nBody", ParseError::Missing("name")),
        ("---\nname: a\n---", ParseError::Missing("description")),
        ("---\nname: a\ndescription:\n---", ParseError::Missing("description")),
        ("---\nname: ~\ndescription: b\n---", ParseError::Missing("name")),
        ("---\nname: [a\ndescription: b\n---", ParseError::NotText("name")),
        ("---\nname: a\ndescription: \"b\n---", ParseError::NotText("description")),
    ] {
        assert_eq!(parse(file.as_bytes()), Err(expected), "{file}");
    }
    assert_eq!(parse(b"caf\xe9").unwrap_err().to_string(), "not valid UTF-8; save it as UTF-8");
}

#[test]
fn aliases_and_brackets_do_not_multiply_the_work() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb: String = (1..40).map(level).collect();
    let file = format!("---\na0: &a0 lol\n{bomb}name: *a0\ndescription: *a39\n---");
    assert_eq!(parse(file.as_bytes()).unwrap().description, "*a39");

    let file = format!("---\nx: {}\nname: 'a'\n---", "[".repeat(100_000));
    assert_eq!(parse(file.as_bytes()), Err(ParseError::Missing("description")));
}

#[test]
fn one_broken_skill_does_not_stop_the_rest() {
    let root = tempfile::tempdir().unwrap();
    let named = |name: &str| FILE.replace("pdf", name);
    for (path, text) in [
        ("c/SKILL.md", named("third")),
        ("a/SKILL.md", named("first")),
        ("b/SKILL.md", "No front matter".to_owned()),
        ("d/SKILL.md", named("first")),
        ("e/skill.md", named("lower")),
        ("f/SKILL.md/x", String::new()),
        ("assets/logo.svg", String::new()),
        ("README.md", String::new()),
    ] {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let file = |folder| root.path().join(folder).join("SKILL.md").display().to_string();

    let loaded = load_dir(root.path()).unwrap();
    let names: Vec<&str> = loaded.skills.iter().map(|skill| skill.name.as_str()).collect();
    assert_eq!(names, ["first", "third", "lower"]);
    assert_eq!(loaded.skills[0].location, *file("a"));
    assert_eq!(
        loaded.errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            format!("{}: {}", file("b"), ParseError::NoFrontMatter),
            format!("{}: an earlier skill is also named `first`", file("d")),
            format!("{}: not a regular file", file("f")),
        ]
    );
    assert_eq!(load_dir(&root.path().join("c")).unwrap().skills[0].name, "third");
    assert!(load_dir(&root.path().join("absent")).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_description_leaves_the_name_and_body_alone(text in r#"([\[\]{}"'|>*&!#:\\ é-]|\n |a){0,12}"#) {
        match parse(format!("---\ndescription: {text}\nname: n\n---\nBody").as_bytes()) {
            Ok(skill) => prop_assert_eq!((&*skill.name, &*skill.content), ("n", "Body")),
            Err(error) => prop_assert!(error.to_string().contains("`description`")),
        }
    }
}
