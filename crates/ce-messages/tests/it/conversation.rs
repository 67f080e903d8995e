//! A conversation: its defaults, and what reading does to it.

use ce_messages::wire::{Language, ReplyError};
use ce_messages::{Conversation, Error, Json, Layout, Target, Turn};
use serde_json::{Value, json};

use crate::support::{engine, fixture, load};

const ANSWER: &[u8] =
    br#"{"choices": [{"message": {"content": "Oslo."}, "finish_reason": "stop"}]}"#;

fn local() -> Conversation {
    let mut chat = Conversation::new("local").with_engine(engine());
    chat.user("Capital of Norway?");
    chat
}

fn body(turn: &Turn) -> Value {
    serde_json::from_slice(&turn.body).unwrap()
}

#[test]
fn a_makers_own_id_goes_to_its_own_api() {
    for (model, target, path) in [
        ("gpt-5.5", "openai-responses", "/v1/responses"),
        ("claude-sonnet-5-5", "anthropic", "/v1/messages"),
        (
            "models/gemini-3-pro",
            "gemini",
            "/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse",
        ),
        ("deepseek-flash", "deepseek", "/v1/chat/completions"),
        ("mistral-large-latest", "mistral", "/v1/chat/completions"),
        ("us.amazon.nova-pro-v1:0", "bedrock", "/model/us.amazon.nova-pro-v1%3A0/converse-stream"),
        ("anthropic/claude-sonnet-5.5", "openai-chat", "/v1/chat/completions"),
        ("deepseek-r1:8b", "openai-chat", "/v1/chat/completions"),
        ("gpt-oss-120b", "openai-chat", "/v1/chat/completions"),
    ] {
        let mut chat = Conversation::new(model).with_engine(engine());
        chat.set("fail_on_loss", "true").unwrap();
        let turn = chat.prepare_stream().unwrap();
        assert_eq!((turn.target().name(), turn.url_path().as_str()), (target, path), "{model}");
        assert_eq!(body(&turn)["stream"] == true, !turn.target().streams_by_path());
        assert!(chat.request.stream.is_none());
    }
}

#[test]
fn it_has_the_best_defaults_and_saves_them() {
    let mut chat = Conversation::new("gpt-4o").with_engine(engine());
    for (name, json) in [
        ("system", r#""Be brief.""#),
        ("to", r#""openai-chat""#),
        ("maxTokens", "99"),
        ("seed", "7"),
        ("budget", r#"{"thrift": true}"#),
    ] {
        chat.set(name, json).unwrap();
    }
    chat.user("Hello").pinned = true;
    let turn = chat.prepare().unwrap();
    assert_eq!(
        (chat.request.layout, turn.metadata().count("budget.limit")),
        (Some(Layout::Cache), Some(128_000 - 99))
    );
    assert_eq!(
        (&body(&turn)["tools"][0]["function"]["name"], &body(&turn)["seed"]),
        (&json!("recall"), &json!(7))
    );
    assert_eq!(turn.explain().unwrap().limit, Some(128_000 - 99));

    let saved = chat.to_json().unwrap();
    assert_eq!(
        Conversation::from_json(&*saved).unwrap().with_engine(engine()).prepare().unwrap().body,
        turn.body
    );
    assert_eq!(
        engine().render(&load(&saved.parse().unwrap()), Target::OpenAiChat).unwrap().body,
        turn.body
    );

    chat.set("seed", "null").unwrap();
    assert_eq!(
        (chat.request.get("seed").unwrap(), chat.request.get("max_tokens").unwrap()),
        (Value::Null, json!(99))
    );
    assert!(chat.set("sytem_role", "1").unwrap_err().to_string().contains("`systemRole`"));
    assert!(chat.set("layout", r#""cache", "model": "m""#).is_err());
}

#[test]
fn with_no_known_window_it_warns_once_and_has_no_budget() {
    let mut chat = local();
    let [first, second] = [chat.prepare().unwrap(), chat.prepare().unwrap()];
    assert!(
        first.warning.is_some() && second.warning.is_none() && body(&first).get("tools").is_none()
    );
    assert!(engine().build(&load(&chat.to_json().unwrap().parse().unwrap())).is_ok());
}

#[test]
fn a_reply_is_added_once_in_its_place_and_a_failure_never() {
    let mut chat = local();
    let (turn, twin) = (chat.prepare().unwrap(), chat.prepare().unwrap());
    assert_eq!(chat.read(&turn, br#"{"error": {"code": 503}}"#).unwrap_err().kind(), "retryable");
    assert!(matches!(local().read(&turn, ANSWER), Err(Error::StaleTurn)));
    chat.user("And of Sweden?");
    chat.read(&turn, ANSWER).unwrap();
    for stale in [&turn, &twin] {
        assert!(matches!(chat.read(stale, ANSWER), Err(Error::StaleTurn)));
    }
    let texts: Vec<_> = chat.request.messages.iter().map(|it| it.content.text()).collect();
    assert_eq!(texts, ["Capital of Norway?", "Oslo.", "And of Sweden?"]);
}

#[test]
fn ten_replies_that_lead_nowhere_are_an_error() {
    let (mut chat, cut) = (local(), br#"data: {"choices": [{"delta": {"content": "Os"}}]}"#);
    let mut read = || chat.prepare().and_then(|turn| chat.read(&turn, cut));
    assert!((1..10).all(|_| !read().unwrap().done));
    assert!(matches!(read(), Err(Error::Stalled)));
}

#[test]
fn after_an_overflow_the_next_turn_is_smaller() {
    for (said, most) in [
        ("maximum context length is 2048 tokens. However, you requested 9000 tokens", 2_048),
        ("Input is too long", 4_100),
    ] {
        let mut chat = local();
        for _ in 0..40 {
            chat.user("word ".repeat(100));
        }
        let turn = chat.prepare().unwrap();
        let error = ReplyError::of_exception(Some(400), "BadRequestError", said);
        assert_eq!(chat.accept(&turn, Err(error)).unwrap_err().kind(), "overflow");
        let smaller = chat.prepare().unwrap();
        assert!(
            smaller
                .metadata()
                .count("budget.limit")
                .is_some_and(|limit| (most / 3..most).contains(&limit)),
            "{said}"
        );
        assert!(smaller.body.len() < turn.body.len());
    }
}

#[test]
fn a_result_is_any_json() {
    for (json, expected) in [
        ("null", "(no output)"),
        (r#"["a", "b"]"#, r#"["a","b"]"#),
        (r#"[{"type": "text", "text": "a"}]"#, "a"),
        ("7", "7"),
    ] {
        let mut chat = local();
        chat.extend(r#"[{"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {}}]}]"#).unwrap();
        chat.result("c", Conversation::output(&ce_messages::json::from_str::<Json>(json).unwrap()));
        assert_eq!(body(&chat.prepare().unwrap())["messages"][3]["content"], expected);
    }
}

#[test]
fn a_clients_arguments_lose_nothing_of_the_body() {
    let arguments = |target, params: Value| {
        let mut request = fixture("openai");
        (request["model"], request["params"]) = (json!("m"), params);
        request["messages"] = json!([{"role": "user", "content": [{"type": "image_url", "image_url": "data:image/png;base64,iVBORw0KGgo="}]}]);
        let arguments =
            Turn::of(load(&request), Some(target)).unwrap().arguments(Language::Python).unwrap();
        (json!(arguments.json), json!(arguments.blobs))
    };
    assert_eq!(arguments(Target::OpenAiChat, json!({"min_p": 0.1})).0["extra_body"]["min_p"], 0.1);
    let (gemini, _) = arguments(Target::Gemini, json!({"generationConfig": {"topK": 3, "new": 1}}));
    assert_eq!(
        (&gemini["config"]["topK"], &gemini["config"]["httpOptions"]["extraBody"]),
        (&json!(3), &json!({"generationConfig": {"new": 1}}))
    );
    let (bedrock, blobs) = arguments(Target::Bedrock, json!({}));
    assert_eq!(
        (&bedrock["modelId"], blobs),
        (&json!("m"), json!([["messages", 0, "content", 0, "image", "source", "bytes"]]))
    );
}

#[test]
fn a_key_in_snake_case_is_read_or_refused() {
    let mut chat = Conversation::new("gpt-4o");
    let error = chat.set("skills_config", r#"{"offer_tool": false}"#).unwrap_err();
    assert_eq!(error.to_string(), "skillsConfig: no key `offer_tool`; write it in camelCase");
    for (name, json) in [
        ("budget", r#"{"context_window": 0, "keep_tools": [], "reserve_output": null}"#),
        ("budget", r#"{"context_window": 9000, "max_tool_result_tokens": 5}"#),
        ("variables", r#"{"user_name": "Sam"}"#),
        ("params", r#"{"top_k": 1}"#),
        (
            "response_format",
            r#"{"type": "json_schema", "json_schema": {"name": "a", "schema": {}}}"#,
        ),
        ("model_info", r#"{"contextWindow": 9000}"#),
    ] {
        assert_eq!(chat.set(name, json).map_err(|it| it.to_string()), Ok(()), "{json}");
    }
}

#[test]
fn recall_does_not_cost_a_request_its_schema_or_its_search() {
    let format =
        r#"{"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}}}"#;
    for (name, json) in [("response_format", format), ("tools", r#"[{"googleSearch": {}}]"#)] {
        for (model, has_recall) in [("gemini-2.5-flash", false), ("gemini-3-pro", true)] {
            let mut chat = local();
            chat.request.model = model.into();
            chat.set(name, json).unwrap();
            let turn = chat.prepare().unwrap();
            assert_eq!(body(&turn).to_string().contains("recall"), has_recall, "{model} {name}");
            assert_eq!(turn.metadata().repairs, []);
        }
    }
}

#[test]
fn a_lowered_window_is_the_stated_one_and_ends_with_its_history() {
    let mut chat = local();
    chat.set("max_tokens", "16000").unwrap();
    let turn = chat.prepare().unwrap();
    let said = br#"{"error": {"message": "maximum context length is 8192 tokens. However, you requested 16020 tokens"}}"#;
    assert_eq!(chat.read(&turn, said).unwrap_err().kind(), "overflow");
    chat.set("max_tokens", "500").unwrap();
    let limit = |chat: &mut Conversation| chat.prepare().unwrap().metadata().count("budget.limit");
    assert_eq!(limit(&mut chat), Some(8192 - 500));
    chat.set("messages", "[]").unwrap();
    assert_eq!(limit(&mut chat), None);
}

#[test]
fn rows_that_look_like_text_blocks_keep_their_other_fields() {
    let mut chat = local();
    let rows = r#"[{"type": "text", "text": "hi", "author": "Bo"}]"#;
    chat.result("a", Conversation::output(&ce_messages::json::from_str::<Json>(rows).unwrap()));
    assert!(chat.to_json().unwrap().contains("Bo"));
}

#[test]
fn an_overflow_with_no_figures_goes_by_the_body_even_once_that_is_taken() {
    let mut chat = local();
    chat.user("word ".repeat(4_000));
    chat.user("And now?");
    let mut turn = chat.prepare().unwrap();
    turn.body.clear();
    let said = br#"{"error": {"code": "context_length_exceeded", "message": "Too long."}}"#;
    assert_eq!(chat.read(&turn, said).unwrap_err().kind(), "overflow");
    assert!(chat.prepare().unwrap().metadata().count("budget.limit") > Some(3_000));
}

#[test]
fn saving_keeps_every_digit() {
    let long = "123456789012345678901234567890";
    let request = format!(
        r#"{{"messages":[{{"role":"user","content":"Hi","own":{long}}}],"tools":[{{"name":"f","parameters":{{"const":{long}}}}}],"extensions":[{long}],"seed":{long}}}"#
    );
    let saved = Conversation::from_json(request).unwrap().to_json().unwrap();
    assert_eq!(saved.matches(long).count(), 4, "{saved}");
}

#[test]
fn thinking_is_bound_to_the_prompt_that_was_sent_however_late_its_digest_is_made() {
    let thought = br#"{"stop_reason": "end_turn", "content": [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}, {"type": "text", "text": "A"}]}"#;
    let mut chat = Conversation::new("claude-sonnet-5-5").with_engine(engine());
    chat.set("now", "0").unwrap();
    for replies in 0..3 {
        chat.user("Q");
        let turn = chat.prepare().unwrap();
        assert_eq!(body(&turn).to_string().matches("c2ln").count(), replies);
        let at_once = engine().ticket(&chat.request, Target::Anthropic).unwrap();
        chat.set("system", r#""Changed meanwhile.""#).unwrap();
        chat.read(&turn, thought).unwrap();
        chat.set("system", "null").unwrap();
        assert!(json!(at_once)["prefix"].is_string());
        assert_eq!(turn.ticket, at_once);
    }
}

#[test]
fn an_engine_that_has_seen_a_like_message_counts_as_a_new_one_does() {
    let replay = json!({"v": 2, "target": "anthropic", "items": [{"thought": {"text": "a b c d e", "signature": "cw=="}}]});
    let request = json!({"model": "claude-sonnet-4-5", "budget": {"contextWindow": 9_000}, "messages": [
        {"role": "user", "content": "Q"},
        {"role": "assistant", "content": "A", "name": "", "model": "claude-sonnet-4-5",
         "reasoning": {"content": "Hm.", "signature": "c2ln"}, "metadata": {},
         "tools": [{"id": "c", "apiName": "f", "arguments": "{}", "thoughtSignature": ""}]},
        {"role": "tool", "tool_call_id": "c", "content": "R", "pluginError": null}]});
    let words = json!("one_two_three_four");
    let changes = [
        ("/model", json!("gemini-3-pro")),
        ("/messages/1/content", words.clone()),
        ("/messages/1/name", words.clone()),
        ("/messages/1/model", json!("gpt-4o")),
        ("/messages/1/reasoning/content", words.clone()),
        ("/messages/1/reasoning/signature", words.clone()),
        ("/messages/1/metadata", json!({"replay": replay})),
        ("/messages/1/tools/0/apiName", words.clone()),
        ("/messages/1/tools/0/arguments", json!(r#"{"a": "b c d"}"#)),
        ("/messages/1/tools/0/thoughtSignature", words.clone()),
        ("/messages/2/pluginError", words),
    ];
    let used = engine();
    for target in Target::ALL {
        for (place, value) in &changes {
            let mut changed = request.clone();
            *changed.pointer_mut(place).unwrap() = value.clone();
            let tokens = |engine: &ce_messages::Engine, request| {
                engine.build_for(&load(request), target).unwrap().metadata.count("budget.tokens")
            };
            assert!(tokens(&used, &request).is_some());
            assert_eq!(tokens(&used, &changed), tokens(&engine(), &changed), "{target} {place}");
        }
    }
}
