//! The examples do what they say.

#[expect(dead_code, reason = "its `main`")]
#[path = "../../examples/agent.rs"]
mod agent;
#[cfg(feature = "sources")]
#[expect(dead_code, reason = "its `main`")]
#[path = "../../examples/client.rs"]
mod client;
#[expect(dead_code, reason = "its `main`")]
#[path = "../../examples/server.rs"]
mod server;

use ce_messages::{BoxError, Conversation, Target};
use serde_json::{Value, json};

use crate::loopback::serve;
use crate::rules;
use crate::support::{engine, fixture, items, string};

#[test]
fn the_server_renders_what_it_is_handed() {
    let rendered =
        server::handle(&engine(), fixture("trip").to_string().as_bytes(), Target::Anthropic)
            .unwrap();
    rules::check(Target::Anthropic, &serde_json::from_slice(&rendered.body).unwrap());
    assert_eq!(rendered.metadata.repairs.len(), 1);
}

#[cfg(feature = "sources")]
#[tokio::test(start_paused = true)]
async fn the_client_pulls_from_its_stores() {
    let prompt = ce_messages::json::to_string(&client::assemble().await.unwrap().prompt.messages);
    for expected in ["Maya's assistant", "Vegetarian", "chose the night train", "card is [hidden]"]
    {
        assert!(prompt.contains(expected), "no {expected} in {prompt}");
    }
}

/// What the agent shows for a question.
fn ask_agent(server: &str) -> Result<String, BoxError> {
    let http = agent::config().proxy(None).build().new_agent();
    let api = agent::Api { http, base_url: format!("{server}/v1/"), key: Some("test-key".into()) };
    let (mut chat, mut shown) = (Conversation::new("small"), Vec::new());
    chat.set("tools", r#"[{"name": "add"}]"#)?;
    chat.user("What is 2 + 40?");
    agent::answer(&api, &mut chat, |_| Ok(json!(42).into()), &mut shown)?;
    Ok(String::from_utf8(shown)?)
}

#[test]
fn the_agent_runs_tools_until_the_model_answers() {
    let call = |id, name| json!({"id": id, "type": "function", "function": {"name": name, "arguments": r#"{"a": 2, "b": 40}"#}});
    let mut script = [
        json!({"finish_reason": "tool_calls", "delta": {"tool_calls": [call("a", "add"), call("b", "guess")]}}),
        json!({"finish_reason": "stop", "delta": {"content": "It is 42."}}),
    ]
    .into_iter();
    let (server, received) = serve(move |_| {
        ("200 OK", format!("data: {}\n\n", json!({"choices": [script.next()]})).into())
    });
    let shown = ask_agent(&server).unwrap();
    assert!(shown.contains("> add {") && shown.ends_with("It is 42.\n"), "{shown}");

    let (head, body) = received.try_iter().nth(1).unwrap();
    assert!(
        head.starts_with("POST /v1/chat/completions ") && head.contains("Bearer test-key"),
        "{head}"
    );
    let body: Value = serde_json::from_slice(&body).unwrap();
    rules::check(Target::OpenAiChat, &body);
    let [.., sum, refusal] = items(&body["messages"]) else { panic!("{body}") };
    assert_eq!([&sum["tool_call_id"], &sum["content"]], ["a", "42"]);
    assert!(string(&refusal["content"]).contains("Not run"), "{refusal}");
}

#[test]
fn the_agent_quotes_a_providers_error() {
    let (server, _) =
        serve(|_| ("429 Too Many Requests", br#"{"error": {"message": "Slow down"}}"#.to_vec()));
    let error = ask_agent(&server).unwrap_err().to_string();
    assert!(error.contains("Slow down"), "{error}");
}
