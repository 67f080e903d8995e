use ce_tokens::Counter;
use ce_tokens::Encoding::{self, Cl100kBase, O200kBase};
use tiktoken_rs::{cl100k_base_singleton, o200k_base_singleton};

#[test]
fn known_counts() {
    let cases = [
        ("", 0, 0),
        ("Hello, world!", 4, 4),
        ("お誕生日おめでとう", 8, 9),
        ("<|endoftext|>", 7, 7),
    ];
    for (text, o200k, cl100k) in cases {
        assert_eq!((O200kBase.count(text), Cl100kBase.count(text)), (o200k, cl100k), "{text}");
    }
}

#[test]
fn cutting_ordinary_text_changes_nothing() {
    let samples = [
        "It's said they'll go.  Won't   they?\n\n",
        "fn main() {\r\n        let total = 1234567;\r\n}\r\n// done\r\n",
        r#"{"id":"a1b2c3","it's":[0.912,12345678],"path":"/a/b"},"#,
        "上下文引擎在每次调用模型之前运行，把对话整理成请求。\n",
        "alpha\nbeta\n\n12345\n",
        "iVBORw0KGgoAAAANSUhEUg+AAAAEAAAAB/CAYAAAAfFcSJ",
    ];
    for sample in samples {
        let text = sample.repeat(70_000 / sample.len());
        let whole = [o200k_base_singleton(), cl100k_base_singleton()]
            .map(|table| table.encode_ordinary(&text).len());
        assert_eq!([O200kBase.count(&text), Cl100kBase.count(&text)], whole, "{sample}");
    }
}

#[test]
fn a_million_spaces() {
    assert_eq!(O200kBase.count(&" ".repeat(1 << 20)), (1 << 20) / 128);
}

#[test]
fn long_runs_are_within_a_token_or_two_for_each_cut() {
    for unit in ["a", "`", "\n", "7", "中", "😀", "a\u{301}"] {
        let text = unit.repeat(40_000 / unit.len());
        let whole = o200k_base_singleton().encode_ordinary(&text).len();
        assert!((whole..=whole + 2).contains(&O200kBase.count(&text)), "{unit}");
    }
}

#[test]
fn models() {
    let cases = [
        (
            Some(O200kBase),
            "gpt-4o gpt-4o-mini GPT-4o gpt-4.1-nano gpt-4.5-preview gpt-5 gpt-5.2-codex o1 o3-pro \
             o4-mini gpt-oss-120b gpt-oss:20b chatgpt-4o-latest codex-mini-latest openai/gpt-5-mini \
             openrouter/openai/o3 ft:gpt-4o-mini:acme::x1 openai/ft:gpt-4.1:acme",
        ),
        (
            Some(Cl100kBase),
            "gpt-4 gpt-4-turbo gpt-3.5-turbo azure/gpt-35-turbo ft:gpt-3.5-turbo:acme \
             text-embedding-3-small",
        ),
        (
            None,
            " claude-opus-4 gemini-2.5-pro gpt-2 gpt-j-6b gpt-4all olmo-2 o1x \
             o1-labs/llama openai/ 模型",
        ),
    ];
    for (encoding, models) in cases {
        for model in models.split(' ') {
            assert_eq!(Encoding::for_model(model), encoding, "{model}");
        }
    }
}

#[test]
fn names() {
    for (name, encoding) in [("o200k_base", O200kBase), ("cl100k_base", Cl100kBase)] {
        assert_eq!((name.parse(), encoding.to_string().as_str()), (Ok(encoding), name));
    }
    let error = "p50k".parse::<Encoding>().unwrap_err().to_string();
    assert!(error.starts_with("unknown encoding `p50k`: expected one of o200k_base, "), "{error}");
}

#[test]
fn any_text_counts_as_tiktoken_rs_has_it() {
    let pieces = [
        " ",
        "  ",
        "\n",
        "\r\n",
        "\t",
        "a",
        "The",
        "HTTP",
        "'s",
        "'LL",
        "7",
        "2027",
        "é",
        "中文",
        "😀",
        "/",
        "...",
        "_",
        "\u{301}",
        "\u{a0}",
        "<|endoftext|>",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let text: String =
            (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let expected = [o200k_base_singleton(), cl100k_base_singleton()]
            .map(|it| it.encode_ordinary(&text).len());
        assert_eq!([O200kBase.count(&text), Cl100kBase.count(&text)], expected, "{text:?}");
    }
}

#[cfg(feature = "open-models")]
#[test]
fn open_models_have_their_own_vocabularies() {
    for (model, digits) in [
        ("deepseek-chat", 2),
        ("glm-4.6", 3),
        ("kimi-k2", 2),
        ("llama-3.3-70b", 2),
        ("mistral-small-latest", 6),
        ("qwen3:8b", 6),
    ] {
        assert_eq!(Encoding::for_model(model).unwrap().count("123456"), digits, "{model}");
    }
}

#[test]
fn a_stand_in_adds_for_what_other_vocabularies_split() {
    use ce_tokens::StandIn::{Claude, Large, Small};
    for (text, expected) in [("some words", [2, 2, 2]), ("1234567", [3, 7, 7]), ("中文", [2, 1, 4])]
    {
        assert_eq!([Claude, Large, Small].map(|it| it.count(text)), expected, "{text}");
    }
}
