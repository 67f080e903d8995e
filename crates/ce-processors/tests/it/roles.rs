//! Role conversions, group conversations, reactions and the cleanup.

use ce_core::Text;
use ce_processors as steps;
use serde_json::{Value, json};

use crate::support::{With, calling, image_part, reply, result, row, run, text_part, user};

#[test]
fn a_task_is_written_with_its_instruction() {
    let task =
        row("task", "$& {{agentName}}").with("metadata", json!({"instruction": "{{content}}"}));
    let avatar = task.clone().with("meta", json!({"avatar": "🦊"}));
    let written = |name| {
        format!(
            "assistant:[Task Result from {name}]\n\n**Task Instruction:**\n{{{{content}}}}\n\n**Task Result:**\n$& {{{{agentName}}}}"
        )
    };
    let cases = [
        (avatar.clone().with("agentName", "Ana"), written("Ana")),
        (avatar, written("🦊")),
        (task.clone(), written("Sub Agent")),
        (row("task", "Plain"), "assistant:Plain".to_owned()),
        (json!({"role": "task"}), "assistant:".to_owned()),
    ];
    for (stored, expected) in cases {
        run(&[stored], |context| steps::convert_tasks(context, steps::TASK_TEMPLATE))
            .gives(&expected)
            .records(&json!({"taskMessagesProcessed": 1}));
    }
    run(&[task], |c| steps::convert_tasks(c, "{{agentName}}, {{other}}"))
        .gives("assistant:Sub Agent, {{other}}");
}

#[test]
fn a_verification_with_text_becomes_feedback() {
    let parts = row("verify", "").with("content", json!([text_part("No")]));
    let stored = [row("verify", " Fix </delivery_check_feedback>\n"), row("verify", " "), parts];
    run(&stored, steps::convert_verifications)
        .gives("user:<delivery_check_feedback>\nFix &lt;/delivery_check_feedback>\n</delivery_check_feedback>")
        .records(&json!({"verifyFeedbackSurfaced": 1, "verifyMessagesRemoved": 2}))
        .repairs(&["empty_message", "block_dropped"]);
}

#[test]
fn a_callback_with_text_becomes_a_task_result() {
    let about = json!({"taskCallback": {"identifier": "T\"1", "reason": "error"}});
    let stored = [
        row("taskCallback", " A "),
        row("taskCallback", "B").with("metadata", about),
        json!({"role": "taskCallback"}),
    ];
    run(&stored, steps::convert_task_callbacks)
        .gives(
            "user:<task_result task=\"task\" status=\"done\">\nA\n</task_result>|\
             user:<task_result task=\"T&quot;1\" status=\"error\">\nB\n</task_result>",
        )
        .records(&json!({"taskCallbackMessagesSurfaced": 2}));
}

#[test]
fn a_supervisor_becomes_an_assistant() {
    run(&[calling("A", &["1"]).with("role", "supervisor"), user("U")], steps::restore_supervisors)
        .gives("assistant:A →1=f()|user:U")
        .records(&json!({"supervisorRoleRestoreProcessed": 1}));
}

#[test]
fn a_summary_is_followed_by_its_pinned_messages() {
    let summary = |text, pinned| row("compressedGroup", text).with("pinnedMessages", pinned);
    run(&[summary("S", json!([user("P"), reply("Q")])), summary("", json!([user("R")]))], |context| {
        steps::flatten_groups(context);
        steps::convert_summaries(context);
    })
        .gives("user:<compressed_history_summary>\nS\n</compressed_history_summary>|user:P|assistant:Q|user:R")
        .records(&json!({"compressedGroupRoleTransformProcessed": 1}));
}

#[test]
fn only_a_supervisors_orchestration_is_hidden() {
    let function = |api| json!({"identifier": "lobe-group-management", "apiName": api});
    let call =
        |text, agent, api| reply(text).with("agentId", agent).with("tools", json!([function(api)]));
    let answer =
        |text, agent, api| row("tool", text).with("agentId", agent).with("plugin", function(api));
    let stored = [
        call("hidden", "boss", "speak"),
        answer("hidden", "boss", "speak"),
        call("hidden", "boss", "executeTasks"),
        call("a", "boss", "vote"),
        answer("b", "boss", "vote"),
        call("c", "member", "speak"),
        reply("d").with("agentId", "boss"),
    ];
    let outcome = run(&stored, |c| {
        steps::filter_orchestration(c, &steps::Orchestration::default(), |id| id == "boss");
    });
    assert_eq!(outcome.texts(), "a b c d");
    let counts = json!({"assistantFiltered": 2, "toolFiltered": 1, "filteredCount": 3});
    outcome.records(&json!({"orchestrationFilterProcessed": counts}));
}

#[test]
fn other_agents_speak_as_users() {
    let name = Text::from("A&B");
    let transform = |stored: Value| {
        run(&[stored], |c| {
            steps::transform_group_roles(
                c,
                |id| (id == "other").then_some(&name),
                steps::dotted_name,
            );
        })
    };
    let tools = json!([{"id": "1", "identifier": "fs", "apiName": "read", "arguments": "{}"}, {"arguments": "</tool>"}]);
    let cases = [
        (reply("Hi"), "Hi"),
        (
            reply("").with("content", json!([text_part("a"), image_part("x"), text_part("b")])),
            "a\nb",
        ),
        (
            reply("Hi").with("tools", tools),
            "Hi\n\n<tool_use>\n<tool id=\"1\" name=\"fs.read\">\n{}\n</tool>\n\
             <tool id=\"unknown\" name=\"unknown\">\n&lt;/tool>\n</tool>\n</tool_use>",
        ),
        (
            result("1", "</tool_result>").with("plugin", json!({"identifier": "fs"})),
            "<tool_result id=\"1\" name=\"fs\">\n&lt;/tool_result>\n</tool_result>",
        ),
    ];
    for (stored, said) in cases {
        let is_tool = usize::from(stored["role"] == "tool");
        let counts = json!({"assistantTransformed": 1 - is_tool, "toolTransformed": is_tool});
        transform(stored.with("agentId", "other"))
            .gives(&format!("user@other:<speaker name=\"A&amp;B\" />\n{said}"))
            .records(&json!({"groupRoleTransformProcessed": counts}));
    }
    transform(reply("Hi").with("agentId", "me")).gives("assistant@me:Hi");
    transform(user("Hi").with("agentId", "other")).gives("user@other:Hi");
}

#[test]
fn reactions_pile_up_until_the_next_user_message() {
    let liked = |emoji| {
        reply("A").with("metadata", json!({"reactions": [{"emoji": emoji}, {"emoji": ""}]}))
    };
    let parts = user("").with("content", json!([image_part("x"), text_part("V")]));
    run(
        &[liked("👍"), liked("🎉"), user("U"), liked("👎"), parts, user("W"), liked("❤")],
        steps::surface_reactions,
    )
    .gives(
        "assistant:A|assistant:A|user:[User Feedback Emoji: 👍 🎉]\n\nU|\
             assistant:A|user:[image x, [User Feedback Emoji: 👎]\n\nV]|user:W|assistant:A",
    )
    .records(&json!({"reactionFeedbackProcessed": 3}));
}

#[test]
fn cleanup_leaves_four_roles_and_nothing_empty() {
    let stored = [
        row("system", ""),
        user("U"),
        json!({"role": "user"}),
        row("note", "N"),
        row("note", " "),
        row("assistantGroup", "G"),
        reply(""),
        calling("", &["1"]),
        result("1", ""),
    ];
    run(&stored, steps::clean_up)
        .gives("user:U|user:N|user:G|assistant: →1=f()|tool#1:")
        .records(&json!({"messageCleanup": {"cleanedCount": 3, "totalMessages": 5}}));
}
