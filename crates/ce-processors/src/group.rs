//! A group conversation, as the agent about to answer should see it.

use std::mem::take;

use ce_core::{Content, Context, Message, Part, RepairKind, Role, Segment, SegmentKind, Text};
use ce_slots::Block;
use foldhash::HashMap;

use crate::content::decode_stored_parts;
use crate::report::Report;

const MAX_NAME_BYTES: usize = 512;

/// The calls by which a supervisor directs its group.
#[derive(Debug, Clone)]
pub struct Orchestration {
    /// The tools that have them.
    pub identifiers: Vec<Text>,
    /// Their functions.
    pub api_names: Vec<Text>,
}

impl Default for Orchestration {
    fn default() -> Self {
        Self {
            identifiers: vec!["lobe-group-management".into()],
            api_names: ["broadcast", "speak", "executeTask", "executeTasks"].map(Text::from).into(),
        }
    }
}

impl Orchestration {
    fn has(&self, identifier: &Text, api_name: &Text) -> bool {
        self.identifiers.contains(identifier) && self.api_names.contains(api_name)
    }
}

/// Removes a supervisor's orchestration calls and their results, which mean nothing to a member.
pub fn filter_orchestration(
    context: &mut Context<'_>,
    orchestration: &Orchestration,
    is_supervisor: impl Fn(&Text) -> bool,
) {
    let (mut assistants, mut tools) = (0, 0);
    context.messages.retain(|message| {
        let (orchestrates, count) = match message.role {
            Role::Assistant => {
                let mut calls = message.calls.iter();
                (
                    calls.any(|call| orchestration.has(&call.identifier, &call.api_name)),
                    &mut assistants,
                )
            }
            Role::Tool => {
                let plugin = message.plugin.as_ref();
                (plugin.is_some_and(|p| orchestration.has(&p.identifier, &p.api_name)), &mut tools)
            }
            _ => return true,
        };
        let remove = orchestrates && is_supervisor(&message.agent_id);
        if remove {
            *count += 1;
            let detail = "hid the supervisor's orchestration from a member";
            context.metadata.repairs.report(RepairKind::Orchestration, &message.id, detail);
        }
        !remove
    });
    let counts = [
        ("assistantFiltered", assistants),
        ("toolFiltered", tools),
        ("filteredCount", assistants + tools),
    ];
    context.metadata.set("orchestrationFilterProcessed", counts);
}

/// Makes other agents' messages and results user messages that name their speaker.
///
/// `other_agent` gives the name for the id of any agent but the current one. `tool_name` names a
/// function by its identifier and API name, as [`dotted_name`](crate::dotted_name) does.
pub fn transform_group_roles<'a>(
    context: &mut Context<'_>,
    other_agent: impl Fn(&Text) -> Option<&'a Text>,
    tool_name: impl Fn(&str, &str) -> String,
) {
    let step = context.step();
    let (mut assistants, mut tools) = (0, 0);
    let mut headings = HashMap::default();
    for message in &mut context.messages {
        if !matches!(message.role, Role::Assistant | Role::Tool) || message.agent_id.is_empty() {
            continue;
        }
        let heading = headings
            .entry(message.agent_id.clone())
            .or_insert_with_key(|id| other_agent(id).map(|name| heading(name, step)));
        let Some(heading) = heading else { continue };
        decode_stored_parts(message);
        let mut loses_media = message.content.parts().iter().any(Part::is_media);

        if message.reasoning.take().is_some()
            || message.content.parts().iter().any(Part::is_reasoning)
        {
            let detail = "left out another agent's reasoning";
            context.metadata.repairs.report(RepairKind::ReasoningDropped, &message.id, detail);
        }
        if message.replay().is_some_and(ce_core::StoredReplay::has_opaque_block) {
            let detail = "left out what a provider ran for another agent";
            context.metadata.repairs.report(RepairKind::BlockDropped, &message.id, detail);
        }
        let mut block = Block::after(heading.clone().into());
        if message.role == Role::Tool {
            loses_media |= message.attachments.take().is_some();
            write_result(&mut block, message, &tool_name);
            tools += 1;
        } else {
            write_step(&mut block, message, &tool_name);
            assistants += 1;
        }
        if loses_media {
            let detail = "left out media from another agent's message";
            context.metadata.repairs.report(RepairKind::MediaOmitted, &message.id, detail);
        }
        message.role = Role::User;
        message.content = block.into_passage(step).into();
    }
    let counts = [("assistantTransformed", assistants), ("toolTransformed", tools)];
    context.metadata.set("groupRoleTransformProcessed", counts);
}

fn heading(name: &str, step: &'static str) -> Segment {
    // It is repeated on every message, so its length must not depend on the input's.
    let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    let mut block = Block::new();
    block.tag("speaker").attr("name", name).empty();
    block.newline();
    Segment::data(block.into_passage(step).to_text().spelt(), step)
}

fn or_unknown(id: &str) -> &str {
    if id.is_empty() { "unknown" } else { id }
}

fn write_text(block: &mut Block, mut content: Content, kind: SegmentKind) {
    ce_slots::disown(&mut content);
    // Even no text takes its line.
    block.verbatim(&Text::EMPTY);
    for (at, passage) in content.passages_mut().enumerate() {
        if at > 0 {
            block.newline();
        }
        for segment in take(passage) {
            block.segment(Segment { kind, ..segment });
        }
    }
}

fn write_step(block: &mut Block, message: &mut Message, tool_name: impl Fn(&str, &str) -> String) {
    write_text(block, take(&mut message.content), SegmentKind::Data);
    let calls = take(&mut message.calls);
    if calls.is_empty() {
        return;
    }
    block.newline().tag("tool_use").lines(|block| {
        for call in &calls {
            let name = tool_name(&call.identifier, &call.api_name);
            block
                .tag("tool")
                .attr("id", or_unknown(&call.id))
                .attr("name", &name)
                .body(&call.arguments);
        }
    });
}

/// The plugin stays on the message: variables and the budget still go by the tool.
fn write_result(
    block: &mut Block,
    message: &mut Message,
    tool_name: impl Fn(&str, &str) -> String,
) {
    let name = take(&mut message.name);
    let plugin = message.plugin.get_or_insert_default();
    if plugin.identifier.is_empty() && plugin.api_name.is_empty() {
        plugin.api_name = name;
    }
    let name = tool_name(&plugin.identifier, &plugin.api_name);
    let id = take(&mut message.tool_call_id);
    crate::calls::fall_back_on_error(message);
    let tag = block.tag("tool_result").attr("id", or_unknown(&id)).attr("name", &name);
    tag.lines(|block| write_text(block.newline(), take(&mut message.content), SegmentKind::Stored));
}
