//! The injectors in their usual order, and ways to look at the result.

use std::fmt::Write;

use ce_core::{Context, Date, Layout, Message, Pipeline, Run, Text, json};
use ce_providers::documents::{Document, Position};
use ce_providers::{
    agent_builder, bot, date, discord, documents, group, group_builder, knowledge, management,
    memory, onboarding, page, plan, selected, selections, skills, snapshots, system, tools, topics,
};
use ce_slots::{Block, EveryUser, Injector, Slot};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Request {
    messages: Vec<Message>,
    layout: Layout,
    now: Option<Date>,
    /// The date line is only added if this is present.
    timezone: Option<Text>,
    role: Text,
    eval: system::EvalContext,
    model: [Text; 3],
    summary: Text,
    finish: bool,
    bot: Option<bot::BotPlatformContext>,
    skills: skills::SkillsConfig,
    manifests: Vec<ce_tools::Manifest>,
    discovery: tools::ToolDiscoveryConfig,
    documents: Vec<Document>,
    memory: memory::UserMemory,
    group: group::AgentGroup,
    discord: discord::DiscordContext,
    planning: plan::PlanTodo,
    knowledge: knowledge::Knowledge,
    agent_builder: agent_builder::AgentBuilderContext,
    group_builder: group_builder::GroupAgentBuilderContext,
    management: Option<management::AgentManagementContext>,
    onboarding: onboarding::OnboardingContext,
    page: Option<page::Page>,
    initial: page::InitialContext,
    step: page::StepContext,
    selected_skills: Vec<selected::Selected>,
    selected_tools: Vec<selected::Selected>,
    topics: Vec<topics::TopicReference>,
}

impl Request {
    fn now(&self) -> DateTime<Utc> {
        self.now.and_then(Date::instant).unwrap_or_default()
    }
}

struct Steps(Pipeline<Request>);

impl Steps {
    fn block(&mut self, slot: Slot, block: fn(&Context<'_>, &Request) -> Option<Block>) {
        self.0.push(Injector::new("Test", slot, block));
    }

    fn inject(&mut self, inject: impl Fn(&mut Context<'_>, &Request) + Send + Sync + 'static) {
        self.0.push_fn("Test", move |context, request| {
            inject(context, request);
            Ok(())
        });
    }

    fn documents(&mut self, position: Position) {
        self.inject(move |c, r| documents::inject(c, &r.documents, position));
    }
}

fn pipeline() -> Pipeline<Request> {
    use Slot::{BeforeFirstUser, LastUser, System};
    let mut steps = Steps(Pipeline::new());
    steps.documents(Position::BeforeSystem);
    steps.block(System, |_, r| system::role(&r.role));
    steps.block(System, |_, r| system::eval(&r.eval));
    steps.inject(|c, r| bot::inject(c, r.bot.as_ref()));
    steps.inject(|c, r| r.timezone.iter().for_each(|zone| date::inject(c, zone)));
    steps.block(System, |_, r| system::model_info(&r.model[0], &r.model[1], &r.model[2]));
    steps.block(System, |c, r| skills::block(&r.skills, c.layout));
    steps.block(System, |c, r| tools::instructions(&r.manifests, c.layout));
    steps.block(System, |_, r| system::history_summary(&r.summary));
    steps.documents(Position::SystemAppend);
    steps.documents(Position::SystemReplace);
    steps.block(BeforeFirstUser, |_, r| memory::block(&r.memory));
    steps.block(BeforeFirstUser, |_, r| group::block(&r.group));
    steps.block(BeforeFirstUser, |_, r| discord::block(&r.discord));
    steps.block(BeforeFirstUser, |_, r| plan::block(&r.planning));
    steps.block(BeforeFirstUser, |_, r| knowledge::block(&r.knowledge));
    steps.documents(Position::BeforeFirstUser);
    steps.block(BeforeFirstUser, |_, r| tools::discovery(&r.discovery));
    steps.block(BeforeFirstUser, |_, r| agent_builder::block(&r.agent_builder));
    steps.inject(|c, r| management::inject(c, r.management.as_ref()));
    steps.block(BeforeFirstUser, |_, r| group_builder::block(&r.group_builder));
    steps.block(BeforeFirstUser, |_, r| onboarding::block(&r.onboarding));
    steps.documents(Position::AfterFirstUser);
    steps.documents(Position::ContextEnd);
    steps.block(LastUser, |_, r| page::active_topic_document(r.page.as_ref(), Some(&r.initial)));
    steps.block(LastUser, |c, r| selected::skills(&r.selected_skills, &c.messages));
    steps.block(LastUser, |c, r| selected::tools(&r.selected_tools, &c.messages));
    steps.0.push(EveryUser::new("Test", |message, _| selections::context(message)));
    steps.0.push(EveryUser::new("Test", |message, _| selections::page(message)));
    steps.inject(|c, _| snapshots::inject(c));
    steps.block(LastUser, |_, r| page::editor(r.page.as_ref(), Some(&r.initial), Some(&r.step)));
    steps.block(LastUser, |_, r| page::task_manager(&r.initial));
    steps.block(LastUser, |_, r| plan::todos(&r.planning));
    steps.block(LastUser, |_, r| topics::block(&r.topics));
    steps.inject(|c, r| onboarding::inject_state(c, Some(&r.onboarding)));
    steps.block(Slot::UserAtEnd, |c, r| onboarding::hints(&r.onboarding, c.initial));
    steps.block(Slot::SystemAtEnd, |_, r| system::force_finish(r.finish));
    steps.0
}

/// Runs a request. With no `messages`, the user says `ASK`.
#[expect(clippy::unwrap_used, reason = "a helper of tests")]
pub(crate) fn run(request: &Value) -> Run {
    let mut request: Request = json::from_str(request.to_string()).unwrap();
    if request.messages.is_empty() {
        request.messages.push(Message::user("ASK"));
    }
    let mut context = Context::new(&request.messages);
    context.layout = request.layout;
    context.now = request.now();
    pipeline().run_in(context, &request).unwrap()
}

/// The text of each message.
pub(crate) fn texts(request: &Value) -> Vec<String> {
    run(request).messages.iter().map(|message| message.content.text().into_owned()).collect()
}

/// The prompt as the model reads it.
pub(crate) fn prompt(request: &Value) -> String {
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
pub(crate) fn everything(x: &str) -> Value {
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
        "role": "ROLE", "eval": {"envPrompt": "ENV"}, "model": ["m-1", " M 1 ", "2025-01"],
        "summary": x, "finish": true,
        "bot": {"platformName": x, "supportsMarkdown": false, "warnings": [x]},
        "skills": {"enabledSkills": [
            {"name": x, "description": x, "source": "project", "location": x},
            {"content": "SKILL", "activated": true}, {"activated": true}]},
        "manifests": [
            {"identifier": "z", "meta": {"title": x}, "systemRole": x},
            {"identifier": "b", "api": [{"name": "f"}], "meta": {"description": x}},
            {"identifier": "a", "api": [{"name": "f"}]}, {"identifier": "silent"}],
        "discovery": {"availableTools": [{"identifier": x, "name": x, "description": x}]},
        "documents": [document("before-system"), document("system-append"), document(""),
            document("after-first-user"), document("context-end"), {"id": x, "title": x}],
        "memory": {"enabled": true, "memories": memories},
        "group": {"currentAgentId": "a", "currentAgentName": x, "currentAgentRole": x,
            "groupTitle": x, "systemPrompt": x, "agentMap": {"a": {"name": x}, "gone": null},
            "members": [{"id": "a", "name": x}, {"id": "b", "name": x}]},
        "discord": {"guild": {"id": 1, "name": x}, "thread": {"id": x},
            "channel": {"id": x, "type": 0, "topic": x}},
        "planning": {"enabled": true, "plan": {"goal": x, "description": x, "context": x},
            "todos": {"items": [{"text": x, "status": "completed"}, {"text": x, "status": x}]}},
        "knowledge": {"knowledgeBases": [{"id": x, "name": x, "description": x}],
            "fileContents": [{"fileId": x, "filename": x, "content": x}, {"error": x}]},
        "agentBuilder": {"meta": {"title": x, "avatar": x, "tags": [x, x]},
            "config": {"model": x, "plugins": [x], "openingQuestions": [x], "systemRole": x},
            "officialTools": [official("lobehub-skill"), official("builtin")]},
        "groupBuilder": {"groupId": x, "supervisorConfig": {"model": x, "provider": x},
            "config": {"enableSupervisor": false, "systemPrompt": x, "openingQuestions": [x]},
            "members": [{"id": x, "title": x, "isSupervisor": true}]},
        "management": management,
        "onboarding": {"phaseGuidance": "Agent Identity", "soulContent": format!("{x}\nsecond\n"),
            "userInfo": {"displayName": x, "fullName": " ", "username": " sam "}},
        "initial": {"taskManager": {"contextPrompt": x}, "activeTopicDocument": {
            "documentId": "d", "title": x, "snapshot": {"markdown": x, "xml": x}}},
        "selectedSkills": [{"identifier": x, "name": x, "content": x}],
        "selectedTools": [{"identifier": x, "name": x}],
        "topics": [{"topicId": x}, {"topicId": x, "topicTitle": x, "summary": x},
            {"topicId": x, "recentMessages": [{"role": "user", "content": x}, {"role": x}]}],
    })
}

/// `request` in the cache layout.
pub(crate) fn cached(mut request: Value) -> Value {
    request["layout"] = "cache".into();
    request
}
