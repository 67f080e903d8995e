//! Document patterns mean what they do in JavaScript.

use serde_json::json;

use super::texts;

fn is_found(pattern: &str, query: &str) -> bool {
    let rules = json!({"rule": "by-regexp", "regexp": pattern});
    let document = json!({"content": "DOC", "policyLoad": "always", "loadRules": rules});
    let messages = [json!({"role": "user", "content": query})];
    texts(&json!({"messages": messages, "agentDocuments": [document]})).len() == 2
}

#[test]
fn syntax() {
    // A pattern, a text that it matches and one that it does not.
    let cases = [
        (r"ask\d+", "ASK12", "ask١"),
        (r"^\w+$", "a_1", "é"),
        (r"\bcat\b", "猫cat猫", "cats"),
        (r"(?!x)\bcat\B", "écats", "écat"),
        (r"a\/b\-\e\<", "a/b-e<", "ab"),
        ("a[^]b", "a\nb", "ab"),
        ("a[]|b", "b", "a"),
        ("a.b", "a b", "a\rb"),
        ("^b$", "b", "a\nb\n"),
        ("[[&&~~]", "&", "a"),
        (r"[\w-.]", "-", ","),
        (r"[^\W\d]", "a", "1"),
        ("a{,2}}", "a{,2}}", "aa"),
        (r"\p{L}", "p{L}", "é"),
        (r"\x41\u0042\103\cJ", "abc\n", "abc"),
        (r"[\u0080-\uffff]", "😀", "ks"),
        (r"^\ud83d.$", "😀", "ab"),
        (r"(?<word>\w+) \k<word>", "so So", "so no"),
        (r"^(a)?\1b", "b", "ab"),
        ("^(?=.*tax)(?!.*free)", "a tax", "tax free"),
        (r"(?<=\$\s*)\d", "$ 5", "€ 5"),
        ("x*", "a", ""),
    ];
    for (pattern, matching, other) in cases {
        assert!(is_found(pattern, matching), "{pattern} in {matching:?}");
        assert!(!is_found(pattern, other), "{pattern} in {other:?}");
    }
}

#[test]
fn an_invalid_pattern_never_matches() {
    let deep = "(".repeat(100_000);
    for pattern in ["(", "a)", "[a", "a\\", "*a", "a++", "(?i)a", "[b-a]", "(?=a)a{2,1}", &deep] {
        assert!(!is_found(&format!("a|{pattern}"), "aa"), "{pattern}");
    }
}

#[test]
fn costly_patterns_end() {
    let query = "a".repeat(200_000) + "!";
    for pattern in [r"(a+)+\d", r"(?:(?=a*)a)*\d", r"(a*)\1\d"] {
        assert!(!is_found(pattern, &query), "{pattern}");
    }
    assert!(is_found("(?<=a)!", &query));
}
