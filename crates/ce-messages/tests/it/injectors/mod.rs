//! The default pipeline's injectors, without its other steps.

mod blocks;
mod documents;
mod messages;
mod patterns;
mod properties;

use std::fmt::Write;

use ce_core::{Context, Date, Run};
use ce_messages::Engine;
use serde_json::{Value, json};

use crate::support::load;

/// Runs a request. With no `messages`, the user says `ASK`. Only a `timezone` brings the date line.
fn run(request: &Value) -> Run {
    let mut request = request.clone();
    request["enableSystemDate"] = request.get("timezone").is_some().into();
    if request["messages"].is_null() {
        request["messages"] = json!([{"role": "user", "content": "ASK"}]);
    }
    let request = load(&request);
    assert_eq!(request.rest, []);
    let mut engine = Engine::new();
    let others: Vec<_> = engine.pipeline().names().filter(|it| !it.ends_with("Injector")).collect();
    for name in others {
        engine.pipeline_mut().remove(name);
    }
    let mut context = Context::new(&request.messages);
    context.layout = request.layout.unwrap_or_default();
    context.now = request.now.and_then(Date::instant).unwrap_or_default();
    engine.pipeline().run_in(context, &request).unwrap()
}

/// The text of each message.
fn texts(request: &Value) -> Vec<String> {
    run(request).messages.iter().map(|message| message.content.text().into_owned()).collect()
}

/// The prompt as the model reads it.
fn prompt(request: &Value) -> String {
    let mut out = String::new();
    for message in run(request).messages {
        let _ = writeln!(out, "━━ {}\n{}", message.role.as_str(), message.content.text());
        for call in &message.calls {
            let _ = writeln!(out, "{}: {}({})", call.id, call.api_name, call.arguments);
        }
    }
    out
}

/// A request that fires every injector that can fire beside the others, with `x` in its texts.
fn everything(x: &str) -> Value {
    let official = |kind| json!({"identifier": x, "name": x, "type": kind, "installed": true});
    let document = |position| {
        json!({"id": x, "filename": x, "content": x, "policyLoad": "always",
            "policyLoadFormat": "file", "loadPosition": position})
    };
    let metadata = json!({
        "contextSelections": [
            {"source": "text", "content": x, "title": x},
            {"source": "page", "pageId": x, "content": "unused", "xml": x},
            {"source": "code", "content": x, "filePath": x, "language": x, "side": x,
                "workingDirectory": x, "lineRange": {"startLine": 3}}],
        "pageSelections": [{"content": x, "startLine": 1, "endLine": 2}],
    });
    let memories = json!({
        "persona": {"tagline": x, "narrative": x},
        "identities": [{"id": 1, "type": x, "role": x, "description": x,
            "capturedAt": "2026-03-01T23:00:00-05:00"}, {"capturedAt": 0}],
        "contexts": [{"id": x, "title": x, "description": x}, {}],
        "experiences": [{"id": x, "situation": x, "keyLearning": x}],
        "preferences": [{"id": x, "conclusionDirectives": x}, {"id": "dropped"}],
    });
    let management = json!({
        "currentAgent": {"id": x, "title": x},
        "availableProviders": [{"id": x, "name": x, "models": [{"id": x, "name": x,
            "description": x, "abilities": {"functionCall": true, "files": false}}]}],
        "availableAgents": [{"id": x, "title": x}], "availableAgentsHasMore": true,
        "availablePlugins": [official("custom"), official("builtin"), official("other")],
        "mentionedAgents": [{"id": x, "name": x}],
    });
    json!({
        "messages": [{"role": "user", "content": "ASK", "metadata": metadata}],
        "now": "2026-09-14T22:30:00Z", "timezone": "Asia/Tokyo",
        "systemRole": "ROLE", "evalContext": {"envPrompt": "ENV"},
        "model": "m-1", "modelDisplayName": " M 1 ", "modelKnowledgeCutoff": "2025-01",
        "historySummary": x, "forceFinish": true,
        "botPlatformContext": {"platformName": x, "supportsMarkdown": false, "warnings": [x]},
        "skillsConfig": {"enabledSkills": [
            {"name": x, "description": x, "source": "project", "location": x},
            {"content": "SKILL", "activated": true}, {"activated": true}]},
        "toolsConfig": {"manifests": [
            {"identifier": "z", "meta": {"title": x}, "systemRole": x},
            {"identifier": "b", "api": [{"name": "f"}], "meta": {"description": x}},
            {"identifier": "a", "api": [{"name": "f"}]}, {"identifier": "silent"}]},
        "toolDiscoveryConfig": {"availableTools": [{"identifier": x, "name": x, "description": x}]},
        "agentDocuments": [document("before-system"), document("system-append"), document(""),
            document("after-first-user"), document("context-end"), {"id": x, "title": x}],
        "userMemory": {"enabled": true, "memories": memories},
        "agentGroup": {"currentAgentId": "a", "currentAgentName": x, "currentAgentRole": x,
            "groupTitle": x, "systemPrompt": x, "agentMap": {"a": {"name": x}, "gone": null},
            "members": [{"id": "a", "name": x}, {"id": "b", "name": x}]},
        "discordContext": {"guild": {"id": 1, "name": x}, "thread": {"id": x},
            "channel": {"id": x, "type": 0, "topic": x}},
        "planTodo": {"enabled": true, "plan": {"goal": x, "description": x, "context": x},
            "todos": {"items": [{"text": x, "status": "completed"}, {"text": x, "status": x}]}},
        "knowledge": {"knowledgeBases": [{"id": x, "name": x, "description": x}],
            "fileContents": [{"fileId": x, "filename": x, "content": x}, {"error": x}]},
        "agentBuilderContext": {"meta": {"title": x, "avatar": x, "tags": [x, x]},
            "config": {"model": x, "plugins": [x], "openingQuestions": [x], "systemRole": x},
            "officialTools": [official("lobehub-skill"), official("builtin")]},
        "groupAgentBuilderContext": {"groupId": x, "supervisorConfig": {"model": x, "provider": x},
            "config": {"enableSupervisor": false, "systemPrompt": x, "openingQuestions": [x]},
            "members": [{"id": x, "title": x, "isSupervisor": true}]},
        "agentManagementContext": management,
        "onboardingContext": {"phaseGuidance": "Agent Identity", "soulContent": format!("{x}\nsecond\n"),
            "userInfo": {"displayName": x, "fullName": " ", "username": " sam "}},
        "initialContext": {"taskManager": {"contextPrompt": x}, "activeTopicDocument": {
            "documentId": "d", "title": x, "snapshot": {"markdown": x, "xml": x}}},
        "selectedSkills": [{"identifier": x, "name": x, "content": x}],
        "selectedTools": [{"identifier": x, "name": x}],
        "topicReferences": [{"topicId": x}, {"topicId": x, "topicTitle": x, "summary": x},
            {"topicId": x, "recentMessages": [{"role": "user", "content": x}, {"role": x}]}],
    })
}

/// `request` in the cache layout.
fn cached(mut request: Value) -> Value {
    request["layout"] = "cache".into();
    request
}
