//! Each slot, in both layouts.

use ce_core::{Context, Layout, Message, Pipeline, json};
use ce_slots::Slot::{
    self, AfterFirstUser, AfterLastUser, BeforeFirstUser, BeforeSystem, LastUser, ReplaceSystem,
    System, SystemAtEnd, Tail, UserAtEnd,
};
use ce_slots::{Block, EveryUser, Injector, place};
use serde_json::{Value, json};

const START: &str = "<!-- SYSTEM CONTEXT (NOT PART OF USER QUERY) -->";
const END: &str = "<!-- END SYSTEM CONTEXT -->";

/// Messages written as `role:text`, between bars.
fn history(outline: &str) -> Vec<Message> {
    let rows = outline.split('|').filter_map(|row| row.split_once(':'));
    load(&rows.map(|(role, text)| json!({"role": role, "content": text})).collect())
}

fn load(messages: &Value) -> Vec<Message> {
    json::from_str(messages.to_string()).unwrap()
}

/// The same form, with a wrapper as `«…»` around its blocks.
fn outline(messages: &[Message]) -> String {
    let row = |message: &Message| {
        let mut text = message.content.text().into_owned();
        while let Some((words, rest)) = text.split_once(&format!("{START}\n<context.instruction>"))
        {
            text = format!("{words}«{}", rest.split_once("</context.instruction>\n").unwrap().1);
        }
        format!("{}:{}", message.role.as_str(), text.replace(END, "»"))
    };
    messages.iter().map(row).collect::<Vec<_>>().join("|")
}

/// Places the blocks `1`, `2`… in the slots.
fn placed(stored: &[Message], slots: &[Slot], layout: Layout, volatile: bool) -> String {
    let mut context = Context::new(stored);
    context.layout = layout;
    for (&slot, number) in slots.iter().zip(1..) {
        let block = Block::of_instruction(&format!("{number}").into());
        place(&mut context, slot, if volatile { block.volatile() } else { block });
    }
    outline(&context.messages)
}

#[test]
fn the_classic_layout() {
    let cases: [(&str, &[Slot], &str); 20] = [
        ("user:U", &[System, System], "system:1\n\n2|user:U"),
        ("system:S|user:U", &[System], "system:S\n\n1|user:U"),
        ("system:|user:U", &[System], "system:1|user:U"),
        ("user:U|system:S", &[System], "system:1|user:U|system:S"),
        ("system:S", &[BeforeSystem, System], "system:1|system:S\n\n2"),
        ("system:S", &[BeforeSystem, System, ReplaceSystem], "system:1|system:3"),
        (
            "assistant:A|user:U",
            &[BeforeFirstUser, BeforeFirstUser],
            "assistant:A|user:1\n\n2|user:U",
        ),
        ("compressedGroup:C|user:U", &[BeforeFirstUser], "user:1|compressedGroup:C|user:U"),
        ("system:S|assistant:A", &[BeforeFirstUser], "system:S|user:1|assistant:A"),
        (
            "user:U|user:V|assistant:A",
            &[LastUser, LastUser],
            "user:U|user:V\n\n«1\n2\n»|assistant:A",
        ),
        ("user:", &[LastUser], "user:«1\n»"),
        ("assistant:A", &[BeforeFirstUser, LastUser, LastUser], "user:1|assistant:A|user:«2\n3\n»"),
        ("user:U", &[Tail], "user:U\n\n1"),
        ("user:U|assistant:A", &[Tail, Tail], "user:U|assistant:A|user:1\n\n2"),
        ("user:U|user:V", &[BeforeFirstUser, AfterFirstUser], "user:1|user:U|system:2|user:V"),
        ("assistant:A", &[AfterFirstUser], "assistant:A"),
        ("user:U|assistant:A", &[AfterLastUser, LastUser], "user:U\n\n«2\n»|user:1|assistant:A"),
        ("user:U", &[UserAtEnd, SystemAtEnd], "user:U|user:1|system:2"),
        ("", &[SystemAtEnd, System], "system:2|system:1"),
        ("", &[LastUser, BeforeFirstUser, System], "system:3|user:2|user:«1\n»"),
    ];
    for (stored, slots, expected) in cases {
        assert_eq!(placed(&history(stored), slots, Layout::Classic, false), expected);
    }
}

#[test]
fn the_cache_layout_sends_what_can_change_in_one_tail() {
    let cases: [(&[Slot], bool, &str); 3] = [
        (&[System, BeforeFirstUser], false, "system:1|user:2|user:U"),
        (&[System, BeforeFirstUser], true, "user:U|user:«1\n2\n»"),
        (
            &[LastUser, AfterLastUser, Tail, UserAtEnd, SystemAtEnd],
            false,
            "user:U|user:«1\n2\n3\n4\n5\n»",
        ),
    ];
    for (slots, volatile, expected) in cases {
        assert_eq!(placed(&history("user:U"), slots, Layout::Cache, volatile), expected);
    }
}

#[test]
fn a_block_joins_the_last_text_or_a_saved_wrapper() {
    let saved = format!("{START}\n<context.instruction>Old\n</context.instruction>\nsaved\n{END}");
    let (image, text) = (
        json!({"type": "image_url", "image_url": {"url": "x"}}),
        |t| json!({"type": "text", "text": t}),
    );
    let cases = [
        (json!(null), "user:«1\n»"),
        (json!([image]), "user:«1\n»"),
        (json!([text("a"), text("b"), image]), "user:a\nb\n\n«1\n»"),
        (json!(format!("U\n\n{saved}")), "user:U\n\n«saved\n1\n»"),
        (json!(format!("{saved} What is this?")), "user:«saved\n» What is this?\n\n«1\n»"),
        (json!(format!("U {END}")), "user:U »\n\n«1\n»"),
    ];
    for (content, expected) in cases {
        let stored = load(&json!([{"role": "user", "content": content}]));
        assert_eq!(placed(&stored, &[LastUser], Layout::Classic, false), expected);
    }
}

#[test]
fn injectors_share_a_wrapper_and_record_what_they_add() {
    let mut pipeline = Pipeline::new();
    pipeline
        .push(Injector::new("Blank", System, |_, (): &()| {
            Some(Block::of_instruction(&" \n".into()))
        }))
        .push(Injector::new("Silent", System, |_, (): &()| None))
        .push(Injector::new("Memory", BeforeFirstUser, |_, (): &()| {
            Some(Block::of_instruction(&"M".into()))
        }))
        .push(EveryUser::new("Each", |_, (): &()| Some(Block::of_instruction(&"E".into()))))
        .push(Injector::new("Last", LastUser, |_, (): &()| {
            Some(Block::of_instruction(&"L".into()))
        }));
    let run = pipeline.run(&history("user:U|user:V"), &()).unwrap();
    assert_eq!(outline(&run.messages), "user:M|user:U\n\n«E\n»|user:V\n\n«E\nL\n»");
    assert_eq!(
        json::to_string(&run.metadata),
        r#"{"injected":{"Memory":1,"Each":2,"Last":1},"repairs":[]}"#
    );
}

#[test]
fn many_blocks_land_where_each_would_alone() {
    let slots = [Slot::LastUser, Slot::BeforeFirstUser, Slot::LastUser, Slot::System];
    let blocks = || {
        let block = |at: usize| Block::of_instruction(&at.to_string().into());
        slots.into_iter().cycle().take(12).enumerate().map(move |(at, slot)| (slot, block(at)))
    };
    for stored in [vec![], vec![Message::user("U"), Message::assistant("A")]] {
        let (mut each, mut all) = (Context::new(&stored), Context::new(&stored));
        for (slot, block) in blocks() {
            place(&mut each, slot, block);
        }
        ce_slots::place_all(&mut all, blocks().map(|(slot, block)| (slot, Some(block))));
        assert_eq!((all.messages, all.metadata), (each.messages, each.metadata));
    }
}

#[test]
fn a_saved_wrappers_data_is_told_from_its_ends() {
    let saved =
        "Hi\n\n<!-- SYSTEM CONTEXT (NOT PART OF USER QUERY) -->\nOLD\n<!-- END SYSTEM CONTEXT -->";
    for (stored, data) in [("Hi", "NEW\n"), (saved, "\nOLD\nNEW\n")] {
        let mut content = ce_core::Content::from(stored);
        ce_slots::wrapper::add(&mut content, ce_core::Text::from("NEW").into());
        let passage = content.passages().next().unwrap();
        let text = |range: std::ops::Range<usize>| -> String {
            passage.segments()[range].iter().map(|it| it.text.as_str()).collect()
        };
        assert_eq!(text(ce_slots::wrapper::words_range(passage)), "Hi");
        assert_eq!(text(ce_slots::wrapper::data_range(passage).unwrap()), data);
    }
}
