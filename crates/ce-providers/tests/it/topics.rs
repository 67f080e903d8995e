//! Parsing and resolving topic references.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use ce_core::{Content, Message};
use ce_providers::topics::{self, Lookup, Topic, TopicReference, TopicStore};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

#[test]
fn parsing() {
    let endless = "<refer_topic \"".repeat(100_000);
    let cases: [(&str, &[(&str, &str)]); 11] = [
        (
            r#"<refer_topic id="a" name="A" /> <refer_topic name="B" id="b">"#,
            &[("a", "A"), ("b", "B")],
        ),
        (r#"\<refer\_topic id="a\_1" name="\*C:\dir\*" /\>"#, &[("a_1", r"*C:\dir*")]),
        ("<refer_topic\nid = \"a\" name=\"x > y\"/>", &[("a", "x > y")]),
        (r#"<refer_topic data-id="x" filename="y" id="a">"#, &[("a", "")]),
        (r#"<refer_topic name=" id=" id="a">"#, &[("a", " id=")]),
        (
            r#"<refer_topic id="a" name="1"><refer_topic id="b"><refer_topic id="a" name="2"><refer_topic id="a">"#,
            &[("a", "2"), ("b", "")],
        ),
        (r#"<refer_topic id="cut <refer_topic id="a">"#, &[("a", "")]),
        (r#"<refer_topic id="" name="A"> <refer_topic id='a'>"#, &[]),
        (r#"<refer_topics id="a">"#, &[]),
        (r#"<refer_topic id="a""#, &[]),
        (&endless, &[]),
    ];
    for (text, expected) in cases {
        let found = topics::parse(&[Message::assistant(text.to_owned())]);
        let found: Vec<_> = found.iter().map(|t| (&*t.topic_id, &*t.topic_title)).collect();
        assert_eq!(found, expected);
    }
    let parts = Content::from(r#"<refer_topic id="a">"#).into_parts();
    assert_eq!(topics::parse(&[Message::user(parts)]), []);
}

struct Store;

impl TopicStore for Store {
    fn topic<'a>(&'a self, id: &'a str) -> Lookup<'a, Option<Topic>> {
        Box::pin(async move {
            let topic = |summary: &'static str| Topic {
                title: "Stored".into(),
                history_summary: summary.into(),
            };
            match id {
                "summary" => Ok(Some(topic("SUMMARY"))),
                "no messages" => Ok(Some(topic(""))),
                "no topic" => Err("offline".into()),
                _ => Ok(None),
            }
        })
    }

    fn messages<'a>(&'a self, id: &'a str) -> Lookup<'a, Vec<Message>> {
        let mut messages = ["1", "2", " 3\n", " ", "4"].map(Message::user).to_vec();
        messages.push(Message::tool("call", "skipped"));
        messages.push(Message::user(Content::from("skipped").into_parts()));
        messages.extend([300, 301].map(|length| Message::assistant("é".repeat(length))));
        Box::pin(
            async move { if id == "no messages" { Err("offline".into()) } else { Ok(messages) } },
        )
    }
}

fn now<T>(future: impl Future<Output = T> + Send) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("the store never waits"),
    }
}

#[test]
fn resolving() {
    let store: Arc<dyn TopicStore> = Arc::new(Store);
    let ids = ["summary", "unknown", "no messages", "no topic"];
    let tags = ids.map(|id| format!(r#"<refer_topic id="{id}" name="Tag" />"#)).concat();
    let said = |role, content: &str| json!({"role": role, "content": content});
    let longest = "é".repeat(300);
    assert_eq!(
        json!(now(topics::resolve(&[Message::user(tags)], &*store))),
        json!([
            {"topicId": "summary", "topicTitle": "Stored", "summary": "SUMMARY"},
            {"topicId": "unknown", "topicTitle": "Tag", "recentMessages": [
                said("user", "2"), said("user", "3"), said("user", "4"),
                said("assistant", &longest), said("assistant", &format!("{longest}..."))]},
            {"topicId": "no messages", "topicTitle": "Stored"},
            {"topicId": "no topic", "topicTitle": "Tag"},
        ])
    );
    assert_eq!(now(topics::resolve(&[Message::user("No tags")], &*store)), None);

    let failed = ids.map(|id| {
        let reference = TopicReference { topic_id: id.into(), ..TopicReference::default() };
        now(topics::resolve_one(reference, &*store)).error.is_some()
    });
    assert_eq!(failed, [false, false, true, true]);
}

const TAGS: &[&str] = &["<refer_topic ", "\\", "\"", "id=", " ", "é", ">", "id=\"a\""];

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_whole_tag_is_found_whatever_follows_it(junk in prop::collection::vec(prop::sample::select(TAGS), 0..8)) {
        let message = Message::user(format!("<refer_topic id=\"first\">{}", junk.concat()));
        prop_assert_eq!(&topics::parse(&[message])[0].topic_id, "first");
    }
}
