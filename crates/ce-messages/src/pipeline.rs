//! The default pipeline.

use std::sync::Arc;

use ce_core::{Context, FnProcessor, Pipeline, Processor, RepairKind, Role, Text};
use ce_processors as steps;
use ce_providers::documents::Position;
use ce_providers::group::AgentGroup;
use ce_providers::{
    agent_builder, bot, context, date, discord, documents, group, group_builder, knowledge,
    management, memory, onboarding, page, plan, selected, selections, skills, snapshots, system,
    tools, topics,
};
use ce_slots::Slot::{BeforeFirstUser, LastUser, System, SystemAtEnd, UserAtEnd};
use ce_slots::{Block, EveryUser, Injector, Slot};

use crate::budget::{self, Memory, Overflow};
use crate::{Request, offer};

pub(crate) const DATE: &str = "DateInjector";
pub(crate) const SUMMARIES: &str = "CompressedGroupRoleTransformProcessor";
pub(crate) const ATTACHMENTS: &str = "AttachmentsInjector";

#[rustfmt::skip]
pub(crate) fn default(memory: Arc<Memory>) -> Pipeline<Request> {
    let mut pipeline = Pipeline::new();
    pipeline
        // A summary's digest is of the rows as they are stored.
        .push(step("SummaryCheckProcessor", check_summaries))
        // Truncation is next: after the injectors it would count and cut their messages, and
        // after flattening it could no longer see which messages make up one card.
        .push(step("HistoryTruncateProcessor", |c, r| steps::truncate_history(c, r.history_limit())))
        .push(step("UserTextProcessor", |c, _| steps::guard_user_text(c)))
        .push(step("ToolsProcessor", offer::offer_tools))

        // Injectors run before any role changes, or a summary or another agent's turn would pass
        // for the user's message. Within a slot, blocks land in this order.
        .push(documents("DocumentsBeforeSystemInjector", Position::BeforeSystem))
        .push(inject("SystemRoleInjector", System, |r| system::role(&r.system_role)))
        .push(inject("EvalInjector", System, |r| system::eval(r.eval_context.as_ref()?)))
        .push(step("BotPlatformInjector", |c, r| bot::inject(c, r.bot_platform_context.as_ref())))
        .push(step(DATE, inject_date))
        .push(inject("ModelInfoInjector", System, |r| system::model_info(&r.model, &r.model_display_name, &r.model_knowledge_cutoff)))
        .push(Injector::new("SkillsInjector", System, |c, r: &Request| skills::block(r.is_agent().then_some(&r.skills_config)?, c.layout)))
        .push(Injector::new("ToolInstructionsInjector", System, tool_instructions))
        .push(inject("HistorySummaryInjector", System, |r| system::history_summary(&r.history_summary)))
        .push(documents("DocumentsSystemAppendInjector", Position::SystemAppend))
        // A replacement comes after all that it replaces.
        .push(step("DocumentsSystemReplaceInjector", replace_system))

        .push(inject("UserMemoryInjector", BeforeFirstUser, |r| memory::block(r.user_memory.as_ref()?)))
        .push(inject("GroupContextInjector", BeforeFirstUser, |r| group::block(r.agent_group.as_ref()?)))
        .push(inject("DiscordInjector", BeforeFirstUser, |r| discord::block(r.discord_context.as_ref()?)))
        .push(inject("PlanInjector", BeforeFirstUser, |r| plan::block(r.plan_todo.as_ref()?)))
        .push(inject("KnowledgeInjector", BeforeFirstUser, |r| knowledge::block(r.knowledge.as_ref()?)))
        .push(documents("DocumentsBeforeFirstUserInjector", Position::BeforeFirstUser))
        .push(inject("ToolDiscoveryInjector", BeforeFirstUser, |r| tools::discovery(r.tool_discovery_config.as_ref()?)))
        .push(inject("AgentBuilderInjector", BeforeFirstUser, |r| agent_builder::block(r.agent_builder_context.as_ref()?)))
        .push(step("AgentManagementInjector", |c, r| management::inject(c, r.agent_management_context.as_ref().filter(|_| r.is_agent()))))
        .push(inject("GroupAgentBuilderInjector", BeforeFirstUser, |r| group_builder::block(r.group_agent_builder_context.as_ref()?)))
        .push(inject("OnboardingContextInjector", BeforeFirstUser, |r| onboarding::block(r.onboarding_context.as_ref()?)))
        .push(documents("DocumentsAfterFirstUserInjector", Position::AfterFirstUser))
        .push(documents("DocumentsContextEndInjector", Position::ContextEnd))

        .push(inject("ActiveTopicDocumentInjector", LastUser, |r| page::active_topic_document(r.page_content_context.as_ref(), r.initial_context.as_ref())))
        .push(Injector::new("SelectedSkillsInjector", LastUser, |c, r: &Request| selected::skills(&r.selected_skills, &c.messages)))
        .push(Injector::new("SelectedToolsInjector", LastUser, |c, r: &Request| selected::tools(&r.selected_tools, &c.messages)))
        .push(EveryUser::new("ContextSelectionsInjector", |message, _: &Request| selections::context(message)))
        .push(EveryUser::new("PageSelectionsInjector", |message, r: &Request| selections::page(edits_page(r).then_some(message)?)))
        .push(step("LocalSystemSnapshotsInjector", |c, _| snapshots::inject(c)))
        .push(inject("PageEditorInjector", LastUser, |r| page::editor(r.page_content_context.as_ref(), r.initial_context.as_ref(), r.step_context.as_ref())))
        .push(inject("TaskManagerInjector", LastUser, |r| page::task_manager(r.initial_context.as_ref()?)))
        .push(inject("TodosInjector", LastUser, |r| plan::todos(r.plan_todo.as_ref()?)))
        .push(inject("TopicReferencesInjector", LastUser, |r| topics::block(&r.topic_references)))
        .push(step("ContextInjector", |c, r| context::inject(c, &r.context)))
        .push(step("OnboardingStateInjector", |c, r| onboarding::inject_state(c, r.onboarding_context.as_ref().filter(|_| r.capabilities.calls_functions()))))
        .push(Injector::new("OnboardingHintsInjector", UserAtEnd, |c, r: &Request| onboarding::hints(r.onboarding_context.as_ref()?, &c.messages)))

        // The template comes before variables, which fill its other placeholders.
        .push_fn("InputTemplateProcessor", |c, r| Ok(steps::apply_input_template(c, &r.input_template)?))

        .push(step("SkillActivationProcessor", |c, r| steps::engine_tools::activate_skills(c, |name| skill_text(r, name))))

        // Cards open before roles change: a task card must yield tasks for the next step to
        // convert, and a supervisor must be seen as a card before it is taken for a plain reply.
        .push(step("AgentCouncilFlattenProcessor", |c, _| steps::flatten_councils(c)))
        .push(step("GroupMessageFlattenProcessor", |c, _| steps::flatten_groups(c)))
        .push(step("TasksFlattenProcessor", |c, _| steps::flatten_tasks(c)))
        .push(step("TaskMessageProcessor", |c, _| steps::convert_tasks(c, steps::TASK_TEMPLATE)))
        .push(step("VerifyMessageProcessor", |c, _| steps::convert_verifications(c)))
        .push(step("TaskCallbackMessageProcessor", |c, _| steps::convert_task_callbacks(c)))
        .push(step("SupervisorRoleRestoreProcessor", |c, _| steps::restore_supervisors(c)))
        .push(step(SUMMARIES, |c, _| steps::convert_summaries(c)))

        // Flattening has brought out every result, and the steps from here on read their text.
        .push(step("ResultContentProcessor", |c, _| read_results(c)))

        // The filter goes by calls, which the transform turns into text.
        .push(step("GroupOrchestrationFilterProcessor", filter_orchestration))
        .push(step("GroupRoleTransformProcessor", transform_group_roles))

        // Variables wait for flattening, which brings out the activation results inside cards.
        .push_fn("PlaceholderVariablesProcessor", |c, r| Ok(steps::fill_variables(c, &r.variables, &r.variable_tools, steps::DEFAULT_DEPTH)?))
        .push(step("ReactionFeedbackProcessor", |c, r| if r.reaction_feedback.enabled == Some(false) { c.idle() } else { steps::surface_reactions(c) }))
        // Attachments are described before they are turned into parts, which uses them up.
        .push(step(ATTACHMENTS, |c, r| steps::inject_attachments(c, r.file_context)))
        .push(step("MessageContentProcessor", |c, r| steps::convert_content(c, r.capabilities, r.file_context)))

        // Pairing is the last to touch calls, so it mends whatever the steps before it removed.
        .push(step("ToolCallProcessor", |c, r| if r.capabilities.calls_functions() { steps::convert_calls(c, ce_tools::generate_name) } else { steps::strip_calls(c) }))
        .push(step("DisabledToolCallFilter", |c, r| steps::drop_disabled_calls(c, &r.tools_config.disabled_tool_identifiers)))
        .push(step("ToolMessageReorder", |c, _| steps::pair_results(c)))

        // Force finish must be the last word, and the budget must see all that is sent.
        .push(inject("ForceFinishInjector", SystemAtEnd, |r| system::force_finish(r.force_finish)))
        .push(budget::step(memory, Overflow::Fails))
        .push(step("MessageCleanupProcessor", |c, _| steps::clean_up(c)));
    pipeline
}

/// A step that cannot fail.
fn step(
    name: &'static str,
    run: impl Fn(&mut Context<'_>, &Request) + Send + Sync,
) -> impl Processor<Request> {
    FnProcessor::new(name, move |context, request| {
        run(context, request);
        Ok(())
    })
}

/// An injector whose block depends on the request alone.
fn inject(
    name: &'static str,
    slot: Slot,
    block: impl Fn(&Request) -> Option<Block> + Send + Sync,
) -> impl Processor<Request> {
    Injector::new(name, slot, move |_, request| block(request))
}

fn documents(name: &'static str, position: Position) -> impl Processor<Request> {
    step(name, move |context, request| inject_documents(context, request, position))
}

fn inject_documents(context: &mut Context<'_>, request: &Request, position: Position) {
    let documents = if request.is_agent() { &request.agent_documents[..] } else { &[] };
    documents::inject(context, documents, position);
}

/// A document is meant to replace instructions, but the summary is part of the conversation.
fn replace_system(context: &mut Context<'_>, request: &Request) {
    let before = context.metadata.repairs.len();
    inject_documents(context, request, Position::SystemReplace);
    let replaced =
        context.metadata.repairs[before..].iter().any(|it| it.kind == RepairKind::TextReplaced);
    if replaced && !request.history_summary.is_blank() {
        context.repair(
            RepairKind::TextReplaced,
            &Text::EMPTY,
            "a document replaced the history summary",
        );
    }
}

fn check_summaries(context: &mut Context<'_>, request: &Request) {
    let agent = request.agent_group.as_ref().map(|group| group.current_agent_id.clone());
    if request.compaction.is_some() && request.budget.is_none() {
        context.repair(RepairKind::SettingDropped, &Text::EMPTY, "`compaction` needs a `budget`");
    }
    // The last call of a run needs no summary.
    let may_ask = request.compaction.is_some() && request.budget.is_some() && !request.force_finish;
    steps::check_summaries(context, &agent.unwrap_or_default(), may_ask);
}

fn skill_text(request: &Request, name: &str) -> Option<Text> {
    let mut skills = request.skills_config.enabled_skills.iter().filter(|_| request.is_agent());
    let skill = skills.find(|skill| skill.name == name || skill.identifier == name)?;
    // Its text may refer to the files beside it.
    let place =
        skill.location.non_empty().map(|location| format!("This skill is at {location}.\n\n"));
    Some(place.map_or_else(|| skill.content.clone(), |place| (place + &skill.content).into()))
}

fn read_results(context: &mut Context<'_>) {
    let results = context.messages.iter_mut().filter(|message| message.role == Role::Tool);
    let read =
        results.map(|result| ce_wire::import::read_result(result, &mut context.metadata.repairs));
    if read.filter(|&had_json| had_json).count() == 0 {
        context.idle();
    }
}

fn inject_date(context: &mut Context<'_>, request: &Request) {
    let enabled_tools = request.tools_config.tools.as_deref().unwrap_or_default();
    if request.enable_system_date == Some(false) || date::is_given_by(enabled_tools) {
        return context.idle();
    }
    date::inject(context, &request.timezone);
}

fn tool_instructions(context: &Context<'_>, request: &Request) -> Option<Block> {
    let config = &request.tools_config;
    let applies = request.capabilities.calls_functions() && !config.manifests.is_empty();
    let mut manifests = applies.then(|| config.enabled())?;
    // A list of the functions would undo a search for them.
    manifests.retain(|manifest| request.tool_search.is_none() || !manifest.system_role.is_blank());
    tools::instructions(manifests, context.layout)
}

fn edits_page(request: &Request) -> bool {
    page::editor_is_on(request.page_content_context.as_ref(), request.initial_context.as_ref())
}

/// The group, if it says who is in it and who is about to answer.
fn known_group(request: &Request) -> Option<&AgentGroup> {
    request
        .agent_group
        .as_ref()
        .filter(|group| !group.agent_map.is_empty() && !group.current_agent_id.is_empty())
}

fn filter_orchestration(context: &mut Context<'_>, request: &Request) {
    let Some(group) = known_group(request) else { return context.idle() };
    let is_supervisor =
        |id: &Text| group.agent_map.get(id).is_some_and(|agent| agent.role == "supervisor");
    if group.current_agent_role == "supervisor" || is_supervisor(&group.current_agent_id) {
        return context.idle();
    }
    steps::filter_orchestration(context, &steps::Orchestration::default(), is_supervisor);
}

fn transform_group_roles(context: &mut Context<'_>, request: &Request) {
    let Some(group) = known_group(request) else { return context.idle() };
    let other_agent =
        |id: &Text| Some(&group.agent_map.get(id).filter(|_| *id != group.current_agent_id)?.name);
    steps::transform_group_roles(context, other_agent, steps::dotted_name);
}
