//! What each block says, and when it says nothing.

use ce_core::SegmentKind;
use serde_json::{Value, json};

use super::{cached, everything, prompt, run, texts};

#[test]
fn every_injector_in_the_classic_layout() {
    insta::assert_snapshot!(prompt(&everything("x&'y")));
}

#[test]
fn the_cache_layout_sends_what_changes_in_the_tail() {
    let messages = texts(&cached(everything("x")));
    let (tail, prefix) = messages.split_last().unwrap();
    let prefix = prefix.concat();
    let moved = [
        "<processing_warnings>",
        "<agent_documents_index>",
        "<current_agent_context>",
        "<mentioned_agents>",
        "<current_group_context>",
        "<onboarding_context>",
        "<active_topic_document>",
        "<selected_skills>",
        "<todos>",
        "<next_actions>",
        "Step limit",
    ];
    for text in moved {
        assert!(tail.contains(text) && !prefix.contains(text), "{text}");
    }
    for text in ["<behavior>", "<plan>", "<agent_management_context>", "<user_context_selections"] {
        assert!(prefix.contains(text) && !tail.contains(text), "{text}");
    }
}

#[test]
fn nothing_to_say_changes_nothing() {
    let requests = [
        json!({}),
        json!({"systemRole": " \n", "evalContext": {"envPrompt": " "}, "model": "m"}),
        json!({"model": "m", "modelDisplayName": " ", "modelKnowledgeCutoff": " "}),
        json!({"skillsConfig": {"enabledSkills": [{"activated": true}]}, "toolsConfig": {"manifests": [{"api": []}]}}),
        json!({"userMemory": {"memories": {"persona": {"tagline": "off"}}}}),
        json!({"userMemory": {"enabled": true, "memories": {"identities": [{"capturedAt": 0}]}}}),
        json!({"agentGroup": {"agentMap": {}, "groupTitle": "T"}, "discordContext": {"thread": {"id": "1"}}}),
        json!({"planTodo": {"enabled": true, "plan": {"goal": "G", "completed": true}}}),
        json!({"planTodo": {"plan": {"goal": "G"}, "todos": {"items": [{"text": "off"}]}}}),
        json!({"agentBuilderContext": {"config": {"provider": "p"}, "officialTools": [{"type": "new"}]}}),
        json!({"agentManagementContext": {"availableAgentsHasMore": true, "availableProviders": [{}]}}),
        json!({"onboardingContext": {"soulContent": "S"}}),
        json!({"initialContext": {"activeTopicDocument": {"title": "T"}, "taskManager": {}}}),
    ];
    for request in requests {
        assert_eq!(texts(&request), ["ASK"], "{request}");
    }
}

#[test]
fn details() {
    let page = json!({"markdown": "😀\nb\n", "xml": "OLD", "metadata": {"title": "T"}});
    let step = json!({"stepPageEditor": {"xml": "NEW"}});
    let document = json!({"documentId": "d"});
    let long = |unit: &str, times| Value::from(unit.repeat(times));
    let cases = [
        (json!({"model": "m", "modelDisplayName": "m"}), "Current model: m\n", "("),
        (
            json!({"model": "m", "modelKnowledgeCutoff": "2025"}),
            "\nModel knowledge cutoff: 2025\n",
            "Current",
        ),
        (
            json!({"botPlatformContext": {"platformName": "P"}}),
            "</message_delivery>\n</bot",
            "<formatting>",
        ),
        (
            json!({"skillsConfig": {"enabledSkills": [{"source": "user"}]}}),
            "activateSkill",
            "readFile",
        ),
        (json!({"agentGroup": {"members": []}}), "<group_participants>", "<member"),
        (json!({"agentGroup": {"members": [{}]}}), r#"<member name="" id="" />"#, "you="),
        (json!({"knowledge": {"fileContents": [{}]}}), "no knowledge base", "searchKnowledge"),
        (json!({"knowledge": {"knowledgeBases": [{}]}}), "searchKnowledgeBase", "file"),
        (
            json!({"agentManagementContext": {"currentAgent": {"id": "a"}}}),
            "updateAgent",
            "searchAgent",
        ),
        (json!({"pageContentContext": page}), r#"<markdown chars="5" lines="3">"#, "NEW"),
        (json!({"pageContentContext": page, "stepContext": step}), "OLD", "NEW"),
        (json!({"initialContext": {"pageEditor": page}, "stepContext": step}), "NEW", "OLD"),
        (
            json!({"initialContext": {"pageEditor": page}, "stepContext": {"stepPageEditor": {}}}),
            "OLD",
            "NEW",
        ),
        (
            json!({"initialContext": {"activeTopicDocument": document}}),
            " />\n\n<guidance>",
            "<current_",
        ),
        (
            json!({"initialContext": {"activeTopicDocument": document}, "pageContentContext": {}}),
            "_page>",
            "<guidance>",
        ),
        (
            json!({"groupAgentBuilderContext": {"config": {"systemPrompt": long("a", 500)}}}),
            "a</",
            "...",
        ),
        (
            json!({"groupAgentBuilderContext": {"config": {"systemPrompt": long("a", 501)}}}),
            "a...</",
            "500",
        ),
        (
            json!({"agentBuilderContext": {"config": {"systemRole": long("😀", 5001)}}}),
            "\"10002\"",
            "�",
        ),
    ];
    for (request, present, absent) in cases {
        let prompt = prompt(&request);
        assert!(prompt.contains(present) && !prompt.contains(absent), "{request}\n{prompt}");
    }
}

#[test]
fn the_date_is_that_of_the_zone() {
    let evening = json!("2026-09-14T22:30:00Z");
    let cases = [
        (&evening, "", "2026-09-14 (UTC)", 0),
        (&evening, "Asia/Tokyo", "2026-09-15 (Asia/Tokyo)", 0),
        (&evening, "asia/tokyo", "2026-09-15 (asia/tokyo)", 0),
        (&evening, "Etc/Unknown", "2026-09-14 (UTC)", 1),
        (&json!(8_210_266_876_799_000_i64), "Asia/Tokyo", "+262142-12-31 (Asia/Tokyo)", 0),
    ];
    for (now, timezone, date, repairs) in cases {
        let run = run(&json!({"now": now, "timezone": timezone}));
        assert_eq!(run.messages[0].content.text(), format!("Current date: {date}"));
        assert_eq!(run.metadata.repairs.len(), repairs);
    }
    assert!(ce_providers::date::is_given_by(&["a".into(), "lobe-user-memory".into()]));
    assert!(!ce_providers::date::is_given_by(&["a".into()]));
}

#[test]
fn only_the_cache_layout_sorts_tools() {
    let tool = |id| json!({"identifier": id, "meta": {"title": "Same"}, "systemRole": id});
    let [forward, backward] =
        [["a", "b"], ["b", "a"]].map(|ids| json!({"toolsConfig": {"manifests": ids.map(tool)}}));
    assert_ne!(texts(&forward), texts(&backward));
    assert_eq!(texts(&cached(backward)), texts(&forward));
}

#[test]
fn variables_are_left_open_in_instructions_only() {
    let run = run(&everything("{{x}}"));
    let passages = run.messages.iter().flat_map(|message| message.content.passages());
    let mut holders: Vec<_> = passages
        .flat_map(ce_core::Passage::segments)
        .filter(|segment| {
            matches!(segment.kind, SegmentKind::Instruction | SegmentKind::EscapedInstruction)
        })
        .filter_map(|segment| segment.holders.as_ref()?.last().copied())
        .collect();
    holders.sort_unstable();
    holders.dedup();
    assert_eq!(
        holders,
        ["agent_document", "group_description", "skill", "tool", "tool.instructions"]
    );
}

#[test]
fn an_item_tagged_in_an_earlier_message_is_not_sent_again() {
    let user = |category, id| {
        let tag = json!({"type": "action-tag", "actionCategory": category, "actionType": id});
        let root = json!({"children": [null, {"type": 1, "children": [tag]}]});
        json!({"role": "user", "content": "ASK", "editorData": {"root": root}})
    };
    let items = ["a", "b", "c"].map(|id| json!({"identifier": id}));
    let messages = [user("skill", "a"), user("tool", "b"), user("skill", "c")];
    let prompt =
        prompt(&json!({"messages": messages, "selectedSkills": items, "selectedTools": items}));
    let sent = |element| {
        ["a", "b", "c"].map(|id| prompt.contains(&format!("<{element} identifier=\"{id}\"")))
    };
    assert_eq!(sent("skill"), [false, true, true]);
    assert_eq!(sent("tool"), [true, false, true]);
}

#[test]
fn page_selections_need_the_page_editor() {
    let mut request = json!({"messages": everything("</user_page_selections>")["messages"]});
    assert!(!prompt(&request).contains("<user_page_selections"));
    request["pageContentContext"] = json!({});
    let block = "<user_page_selections>\n<user_selections count=\"1\">\n<selection lines=\"1-2\">\n\
        &lt;/user_page_selections>\n</selection>\n</user_selections>\n</user_page_selections>";
    assert!(prompt(&request).contains(block), "{}", prompt(&request));
}

#[test]
fn the_tag_of_every_block_in_a_user_message_is_one_that_others_may_not_use() {
    let mut seen = 0;
    for request in [everything("x"), cached(everything("x"))] {
        for message in run(&request).messages.iter().filter(|it| it.role == ce_core::Role::User) {
            let text = message.content.text();
            let mut rest = &*text;
            while let Some((_, tag)) = rest.split_once('<') {
                let name = tag.split([' ', '>']).next().unwrap();
                rest = tag.split_once(&format!("</{name}>")).map_or(tag, |(_, after)| after);
                let mut copy = ce_core::Text::from(format!("<{name}>")).into();
                ce_slots::disown(&mut copy);
                assert!(name == "!--" || copy.text().starts_with("&lt;"), "{name}");
                seen += 1;
            }
        }
    }
    assert!(seen > 30);
}
