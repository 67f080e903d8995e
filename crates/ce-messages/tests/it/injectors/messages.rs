//! Snapshots and onboarding, which add messages.

use ce_core::{Message, Pipeline, Place, Role, json as read};
use serde_json::{Value, json};

use super::{cached, run, texts};

#[test]
fn snapshots_follow_their_message_as_calls() {
    let stored: Vec<Message> = read::from_str(
        r#"[{"role": "user", "content": "ASK", "metadata": {"localSystemToolSnapshots": [
            {"toolCallId": "1", "identifier": "fs", "apiName": "readFile", "content": "TEXT",
             "arguments": {"path": "\u00e9\/a b", "all": true}, "state": {"images": [{"url": "data:,"}]}},
            {"toolCallId": "2", "apiName": "listFiles", "error": {"message": "gone"}}]}},
            {"role": "assistant", "content": "ANSWER"}]"#,
    )
    .unwrap();
    let mut pipeline = Pipeline::new();
    pipeline.push_fn("Snapshots", |context, ()| {
        ce_providers::snapshots::inject(context);
        Ok(())
    });
    let run = pipeline.run(&stored, &()).unwrap();
    let [_, call, result, second_call, failure, answer] = &run.messages[..] else { panic!() };

    assert_eq!(call.calls[0].arguments, r#"{"path":"é/a b","all":true}"#);
    assert_eq!((call.role, call.calls[0].kind.as_str()), (Role::Assistant, "builtin"));
    assert_eq!(result.plugin.as_deref(), Some(&call.calls[0].plugin()));
    assert_eq!((result.tool_call_id.as_str(), result.images().len()), ("1", 1));
    assert_eq!((result.trace.origin, result.trace.place), ("Snapshots", Place::Added));
    assert_eq!(second_call.calls[0].arguments, "{}");
    assert_eq!(failure.error.as_ref().unwrap().message, "gone");
    assert_eq!([result, failure, answer].map(|m| m.content.text()), ["TEXT", "", "ANSWER"]);
    assert_eq!(run.metadata.count("injected.Snapshots"), Some(2));
}

#[test]
fn the_onboarding_state_needs_a_user_message_and_the_classic_layout() {
    let roles =
        |request: &Value| run(request).messages.iter().map(|m| m.role.as_str()).collect::<Vec<_>>();
    let mut request = json!({"onboardingContext": {"phaseGuidance": "Go"}});
    assert_eq!(roles(&request), ["user", "user", "assistant", "tool", "user"]);
    assert_eq!(roles(&cached(request.clone())), ["user", "user"]);
    request["messages"] = json!([{"role": "assistant", "content": "Hello"}]);
    assert_eq!(roles(&request), ["user", "assistant", "user"]);
}

#[test]
fn line_numbers_are_as_wide_as_the_last() {
    let request =
        json!({"onboardingContext": {"phaseGuidance": "Go", "personaContent": "a\n".repeat(100)}});
    let block = &texts(&request)[0];
    assert!(block.contains("<current_user_persona>\n  1→a\n"));
    assert!(block.contains("\n100→a\n</current_user_persona>"));
}

#[test]
fn hints_follow_the_phase() {
    let card = json!({"role": "assistantGroup", "children": [{"tools": [{"apiName": "showAgentMarketplace"}]}]});
    let function = json!({"name": "lobe-web-onboarding____showAgentMarketplace"});
    let flat = json!({"role": "assistant", "tool_calls": [{"function": function}]});
    let none = json!({"role": "assistant", "content": "Hello"});
    let cases = [
        ("Summary, after Agent Identity", 1, &none, "agentEmoji", "categoryHints"),
        ("User Identity", 1, &none, r#"displayName "\u003cS>""#, "so far"),
        ("User Identity, then Discovery", 1, &none, "so far: 2 of 3; 1 left", "interests"),
        ("Discovery", 0, &none, "Move to Summary", "left"),
        ("Summary", 0, &none, "categoryHints", "goodbye"),
        ("Summary", 0, &card, "Do not reopen", "categoryHints"),
        ("Summary", 0, &flat, "Do not reopen", "categoryHints"),
        ("summary", 0, &none, "goodbye", "categoryHints"),
    ];
    for (guidance, left, message, present, absent) in cases {
        let onboarding = json!({"phaseGuidance": guidance, "userInfo": {"displayName": "<S>"},
            "discoveryUserMessageCount": 2, "remainingDiscoveryExchanges": left});
        let hints =
            texts(&json!({"messages": [message], "onboardingContext": onboarding})).pop().unwrap();
        assert!(hints.contains(present) && !hints.contains(absent), "{guidance}\n{hints}");
    }
}
