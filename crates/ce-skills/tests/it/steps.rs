use ce_core::{Message, json};
use ce_skills::{
    OperationSkillSet, Skill, SkillActivation, SkillEngine, SkillSignals, StepSkillDelta,
};
use serde_json::{Value, json};

fn skill(identifier: &'static str, content: &'static str) -> Skill {
    let name = identifier.to_uppercase().into();
    Skill { identifier: identifier.into(), name, content: content.into(), ..Skill::default() }
}

#[test]
fn null_reads_as_absent() {
    let stored = r#"{"identifier": "a", "name": "A", "content": null, "activated": null, "x": 1}"#;
    assert_eq!(json::from_str::<Skill>(stored).unwrap(), skill("a", ""));
}

#[test]
fn the_engine_gives_every_usable_skill() {
    let engine =
        SkillEngine::new([skill("a", "old"), skill("b", ""), skill("c", ""), skill("a", "new")]);
    assert_eq!(engine.generate(&[]).skills.len(), 3);
    let operation =
        engine.enable_checker(|skill| skill.identifier != "b").generate(&["b".into(), "x".into()]);
    assert_eq!(operation.enabled_plugin_ids, ["b", "x"]);
    assert_eq!(operation.skills, [skill("a", "new"), skill("c", "")]);
}

#[test]
fn an_active_skill_gets_the_latest_content() {
    // Its own content, whether it is pinned, an earlier activation, this step's, and the result.
    for (own, pinned, earlier, now, expected) in [
        ("own", false, None, None, None),
        ("own", true, None, None, Some("own")),
        ("", true, None, None, None),
        ("", false, Some(""), Some(""), None),
        ("own", false, None, Some(""), Some("own")),
        ("own", false, Some("earlier"), None, Some("earlier")),
        ("own", false, Some("earlier"), Some(""), Some("earlier")),
        ("own", true, Some("earlier"), Some("now"), Some("now")),
    ] {
        let pins = Vec::from_iter(pinned.then(|| "a".into()));
        let operation = SkillEngine::new([skill("a", own), skill("b", "b")]).generate(&pins);
        let on = |content: Option<&'static str>| {
            Vec::from_iter(content.map(|text| SkillActivation::new("a", text)))
        };
        let mut delta = StepSkillDelta { activated_skills: on(now) };
        delta.activated_skills.push(SkillActivation::new("unknown", "ignored"));
        let expected =
            expected.map_or(skill("a", own), |text| Skill { activated: true, ..skill("a", text) });
        assert_eq!(operation.resolve(&delta, &on(earlier)), [expected, skill("b", "b")]);
    }
}

fn operation() -> OperationSkillSet {
    let on = Skill { activated: true, ..skill("on", "text") };
    SkillEngine::new([skill("a", ""), skill("b", ""), on]).generate(&["pinned".into()])
}

#[test]
fn a_mention_activates_a_skill_once() {
    let earlier = StepSkillDelta { activated_skills: vec![SkillActivation::new("b", "")] };
    let accumulated: Vec<_> = earlier.accumulate(2).collect();
    assert_eq!(accumulated[0].activated_at_step, Some(2));
    let mentioned_skill_ids = &["pinned", "on", "a", "b", "a"].map(Into::into);
    let signals = SkillSignals { mentioned_skill_ids, messages: &[] };
    let delta = StepSkillDelta::new(&operation(), &accumulated, signals);
    assert_eq!(delta.activated_skills, [SkillActivation::new("a", "")]);
}

#[test]
fn a_successful_call_in_the_last_step_activates_its_skill() {
    let call = |id: &str, name: &str| json!({"id": id, "apiName": "activateSkill", "arguments": json!({"name": name}).to_string()});
    let step = |calls: &[Value]| json!({"role": "assistant", "tools": calls});
    let result =
        |id: &str, text: &str| json!({"role": "tool", "tool_call_id": id, "content": text});
    let failure = json!({"role": "tool", "tool_call_id": "1", "content": "No", "pluginError": {}});
    let api_form =
        |name| json!({"id": "1", "function": {"name": name, "arguments": r#"{"name":"a"}"#}});
    let mut in_card = call("1", "B");
    in_card["result"] = json!({"content": "Do b"});
    let (a, b) = (SkillActivation::new("a", "Do a"), SkillActivation::new("b", "Do b"));
    for (messages, expected) in [
        (
            json!([
                step(&[call("1", "A"), call("2", "b")]),
                result("2", "Do b"),
                result("1", "Do a")
            ]),
            vec![a.clone(), b.clone()],
        ),
        (
            json!([step(&[call("1", "A"), call("1", "B")]), failure, result("1", "Do b")]),
            vec![b.clone()],
        ),
        (json!([step(&[api_form("lobe-skills____activateSkill")]), result("1", "Do a")]), vec![a]),
        (json!([{"role": "assistantGroup", "children": [{}, {"tools": [in_card]}]}]), vec![b]),
        (json!([step(&[api_form("lobe-skills____readFile")]), result("1", "Text")]), vec![]),
        (json!([step(&[call("1", "A")])]), vec![]),
        (json!([step(&[call("1", "A")]), result("1", "Do a"), step(&[])]), vec![]),
    ] {
        let messages: Vec<Message> = json::from_str(messages.to_string()).unwrap();
        let signals = SkillSignals { messages: &messages, ..SkillSignals::default() };
        assert_eq!(StepSkillDelta::new(&operation(), &[], signals).activated_skills, expected);
    }
}
