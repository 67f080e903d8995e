//! Properties of bodies for prompts that are paired but otherwise odd.

use ce_core::{CountTokens, Message, Prompt, TargetCosts, Tool};
use ce_wire::{Settings, Target};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::costs::Quarters;
use crate::support::*;

const NAMES: [&str; 4] = ["find", "notes.read", "3d", "查询"];

fn content() -> impl Strategy<Value = Value> {
    let part = select(vec![
        json!({"type": "text", "text": "§ \"quoted\"\n"}),
        json!({"type": "text", "text": " "}),
        json!({"type": "text", "text": "", "signature": "c2ln"}),
        json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}),
        json!({"type": "redacted_thinking", "data": "c2ln"}),
        image(&format!("data:image/jpg;base64,{PNG}")),
        image("https://a.example/i.gif"),
        image("blob:1"),
        json!({"type": "audio_url", "audio_url": {"url": "data:audio/wav;base64,AAAA"}}),
        json!({"type": "video_url", "video_url": {"url": "https://a.example/v"}}),
        json!({"type": "file", "file": {"file_data": "JVBERi0x"}}),
    ]);
    prop_oneof![
        select(vec![Value::Null, json!(""), json!("\n"), json!("§"), json!("§ and more")]),
        prop::collection::vec(part, 0..4).prop_map(Value::from),
    ]
}

/// A message, with a result for each call. `#` in an id stands for the group's position.
fn group() -> impl Strategy<Value = Vec<Value>> {
    let arguments = select(vec!["{}", "null", "[1]", "{\n\"sort by\": 1}"]);
    let call = (
        select(vec!["c#", "a.b:#"]),
        select(NAMES.to_vec()),
        arguments,
        content(),
        any::<[bool; 2]>(),
    );
    let reasoning = select(vec![Value::Null, json!("Hm."), json!({"signature": "c2ln"})]);
    let replay = select(vec![Value::Null, Value::Null, json!(7)]);
    let role = select(vec!["system", "user", "assistant", "assistant"]);
    let extras = (reasoning, replay, select(vec!["", "", "qwen3"]), select(vec!["", "Sam Lee"]));
    (role, content(), extras, prop::collection::vec(call, 0..3)).prop_map(|(role, content, extras, calls)| {
        let (reasoning, replay, model, name) = extras;
        let mut group = vec![Value::Null];
        let mut tools = Vec::new();
        for (id, name, arguments, content, [signed, failed]) in calls.into_iter().filter(|_| role == "assistant") {
            let id = format!("{id}_{}", tools.len());
            tools.push(json!({"id": id, "apiName": name, "arguments": arguments, "thoughtSignature": signed.then_some("c2ln")}));
            group.insert(1, json!({"role": "tool", "tool_call_id": id, "content": content, "pluginError": failed.then_some(1)}));
        }
        group[0] = json!({"role": role, "content": content, "name": name, "model": model, "tools": tools,
            "reasoning": reasoning, "metadata": {"replay": replay}});
        group
    })
}

fn history() -> impl Strategy<Value = Vec<Message>> {
    (prop::collection::vec(group(), 1..6), any::<bool>()).prop_map(|(groups, has_tail)| {
        let numbered = groups.into_iter().enumerate().flat_map(|(n, group)| {
            group.into_iter().map(move |message| message.to_string().replace('#', &n.to_string()))
        });
        let tail = has_tail.then(|| json!({"id": "tail", "role": "user", "content": "§"}));
        flat(&numbered.filter_map(|text| text.parse().ok()).chain(tail).collect())
    })
}

/// The tokens of what a model reads in a value, but for media.
fn read_tokens(key: &str, value: &Value) -> usize {
    const UNREAD: &str = "type role model detail format mimeType media_type filename data url image_url audio_url \
        file_data fileUri document_url input_audio include prompt_cache_key reasoning_effort mode";
    let is_read_as_json = match key {
        "tools" => value.get("functionDeclarations").is_none(),
        "input" => value.get("type").or(value.get("role")).is_none(),
        other => matches!(other, "args" | "functionDeclarations"),
    };
    match value {
        Value::Object(fields) if is_read_as_json => {
            let unmarked = fields.clone().into_iter().filter(|(key, _)| key != "cache_control");
            Value::Object(unmarked.collect()).to_string().len().div_ceil(4)
        }
        Value::Object(fields) => fields.iter().map(|(key, value)| read_tokens(key, value)).sum(),
        Value::Array(items) => items.iter().map(|item| read_tokens(key, item)).sum(),
        Value::String(text) if !UNREAD.split(' ').any(|unread| unread == key) => {
            text.len().div_ceil(4)
        }
        _ => 0,
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_body_keeps_the_text_loads_and_costs_no_more_than_promised(
        messages in history(),
        names in subsequence(NAMES.to_vec(), 0..4),
        model in select(vec!["", "", "gpt-5.6", "claude-opus-5-5", "unknown"]),
    ) {
        let schema = json!({"anyOf": [{"properties": {"sort by": {"type": "array"}}}]});
        let tools: Vec<Tool> = load(&names.iter().map(|name| json!({"name": name, "parameters": schema})).collect());
        let prompt = Prompt::new(messages.clone(), tools);
        let passages = || messages.iter().flat_map(|message| message.content.passages());
        for target in Target::ALL {
            let settings = if model.is_empty() { usual(target) } else { Settings::for_model(model) };
            let (body, _) = render(target, &prompt, &settings);
            assert_loads(target, &body);
            let said = passages().filter(|passage| passage.to_str().contains('§')).count();
            prop_assert_eq!(body.to_string().matches('§').count(), said);

            let costs = target.costs(&settings);
            let promised = costs.request(false, &Quarters)
                + prompt.tools.iter().map(|tool| costs.tool(tool, &Quarters)).sum::<usize>()
                + messages.iter().map(|message| costs.message(message, &Quarters)).sum::<usize>()
                + passages().map(|passage| Quarters.count_passage(passage)).sum::<usize>();
            let sent = 3 + 4 * turns(&body).len() + read_tokens("", &body);
            prop_assert!(sent <= promised, "{target}: {sent} > {promised} for {body}");
        }
    }
}
