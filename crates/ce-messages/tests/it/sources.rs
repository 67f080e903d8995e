//! Sources run side by side, and one that fails costs only its own block.

use std::future::{pending, ready};
use std::sync::Arc;
use std::time::Duration;

use ce_messages::providers::topics::{Lookup, Topic, TopicStore};
use ce_messages::sources::Sources;
use ce_messages::tools::{Loading, Manifest, ManifestLoader};
use ce_messages::{BoxError, Message, Request};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::loopback::serve;
use crate::support::{engine, find_all, items, load, string};

const SECOND: Duration = Duration::from_secs(1);
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0";

/// The built prompt, the details of the sources' repairs, and how long they took.
async fn gather(sources: &Sources, request: &Value) -> (Value, Vec<String>, Duration) {
    let (mut request, start) = (load(request), Instant::now());
    sources.gather(&mut request).await;
    let built = json!(engine().build(&request).unwrap());
    let failed =
        items(&built["metadata"]["repairs"]).iter().filter(|r| r["kind"] == "source_failed");
    let failed = failed.map(|repair| string(&repair["detail"]).to_owned()).collect();
    (built, failed, start.elapsed())
}

/// Answers after a second, unless the name says otherwise.
async fn behave(name: &str) -> Result<(), BoxError> {
    sleep(SECOND).await;
    match name {
        "fails" => Err("no route".into()),
        "panics" => panic!("a bug"),
        "hangs" => pending().await,
        _ => Ok(()),
    }
}

fn says(text: String) -> impl FnOnce(&mut Request) {
    move |request| request.messages.push(Message::user(text))
}

fn said(built: &Value) -> Vec<&str> {
    items(&built["messages"])
        .iter()
        .filter(|m| m["role"] == "user")
        .map(|m| string(&m["content"]))
        .collect()
}

#[tokio::test(start_paused = true)]
async fn ten_sources_take_as_long_as_the_slowest_and_apply_in_order() {
    let sources = (1..=10).rev().fold(Sources::new(), |sources, tenths| {
        sources.with("slow", move |_| async move {
            sleep(SECOND / 10 * tenths).await;
            Ok(says(tenths.to_string()))
        })
    });
    let (built, failed, took) = gather(&sources, &json!([])).await;
    assert_eq!(
        (said(&built).join(" ").as_str(), failed.len(), took),
        ("10 9 8 7 6 5 4 3 2 1", 0, SECOND)
    );
}

#[tokio::test(start_paused = true)]
async fn a_bad_source_costs_only_its_own_block() {
    let names = ["first", "fails", "panics", "hangs", "last"];
    let sources = names.into_iter().fold(Sources::new().timeout(SECOND * 3), |sources, name| {
        sources
            .with(name, move |_| async move { behave(name).await.map(|()| says(name.to_owned())) })
    });
    let (built, failed, took) = gather(&sources, &json!([])).await;
    assert_eq!((said(&built), took, failed.len()), (vec!["first", "last"], SECOND * 3, 3));
    assert_eq!([&failed[0], &failed[2]], ["fails: no route", "hangs: no answer within 3s"]);
    assert!(failed[1].starts_with("panics: ") && failed[1].contains("a bug"), "{}", failed[1]);
}

struct Store;

impl TopicStore for Store {
    fn topic<'a>(&'a self, id: &'a str) -> Lookup<'a, Option<Topic>> {
        let summary = if id == "chat" { String::new() } else { format!("About {id}") };
        Box::pin(async move {
            behave(id)
                .await
                .map(|()| Some(Topic { history_summary: summary.into(), ..Topic::default() }))
        })
    }

    fn messages<'a>(&'a self, _: &'a str) -> Lookup<'a, Vec<Message>> {
        Box::pin(ready(Ok(vec![Message::user("Earlier words")])))
    }
}

impl ManifestLoader for Store {
    fn load<'a>(&'a self, id: &'a str) -> Loading<'a, Option<Manifest>> {
        Box::pin(async move {
            behave(id).await?;
            let manifest =
                serde_json::from_value(json!({"identifier": id, "api": [{"name": "loaded"}]}))?;
            Ok((id != "unknown").then_some(manifest))
        })
    }
}

#[tokio::test(start_paused = true)]
async fn topics_are_looked_up_or_left_pending() {
    let tags = ["boats", "chat", "given", "fails", "hangs"]
        .map(|id| format!(r#"<refer_topic id="{id}" />"#));
    let request = json!({
        "messages": [{"role": "user", "content": tags.concat()}],
        "topicReferences": [{"topicId": "given", "summary": "As given"}],
    });
    let (built, failed, took) = gather(&Sources::new().topics(Arc::new(Store)), &request).await;
    assert_eq!(failed, ["topic fails: no route", "topic hangs: no answer within 5s"]);
    assert_eq!(took, SECOND * 5);
    let (found, pending) = said(&built)[0].split_once("<pending_topics").unwrap();
    assert!(
        ["About boats", "**User**: Earlier words", "As given"]
            .iter()
            .all(|text| found.contains(text)),
        "{found}"
    );
    assert!(pending.contains("<topic id=\"fails\" />\n<topic id=\"hangs\" />"), "{pending}");
}

#[tokio::test(start_paused = true)]
async fn missing_manifests_are_loaded() {
    let request = json!({"messages": [], "toolsConfig": {
        "tools": ["web", "given", "fails", "unknown", "off", "web", "fs"],
        "manifests": [{"identifier": "given", "api": [{"name": "own"}]}],
        "disabledToolIdentifiers": ["off"],
    }});
    let (built, failed, took) = gather(&Sources::new().manifests(Arc::new(Store)), &request).await;
    assert_eq!(
        find_all(&built["tools"], "name"),
        ["web____loaded", "given____own", "fs____loaded"]
    );
    assert_eq!(failed, ["manifest fails: no route", "manifest unknown: not found"]);
    assert_eq!(took, SECOND);
}

fn image_server(path: &str) -> (&'static str, Vec<u8>) {
    match path {
        "/photo" | "/elsewhere" => ("200 OK\r\nContent-Type: text/plain", PNG.to_vec()),
        "/moved" => ("302 Found\r\nLocation: /elsewhere", PNG.to_vec()),
        "/text" => ("200 OK\r\nContent-Type: image/png", b"This is no image at all.".to_vec()),
        "/huge" => ("200 OK", [PNG, &vec![0; 20 << 20]].concat()),
        _ => ("404 Not Found", PNG.to_vec()),
    }
}

/// The image is both a user's upload and a result's inside a card.
fn showing(url: &str) -> Value {
    let images = json!([{"url": url}]);
    let call = json!({"id": "c", "apiName": "shot", "result": {"content": "Taken", "state": {"images": images}}});
    json!([{"role": "user", "content": "Look", "imageList": images}, {"role": "assistantGroup", "children": [{"tools": [call]}]}])
}

#[tokio::test]
async fn a_local_image_is_inlined_only_when_asked_for() {
    let (server, received) = serve(image_server);
    let url = format!("{server}/photo");
    let (built, ..) = gather(&Sources::new(), &showing(&url)).await;
    assert_eq!(find_all(&built, "url"), [url.as_str(); 2]);
    assert_eq!(received.try_iter().count(), 0);

    let (built, failed, _) =
        gather(&Sources::new().timeout(SECOND * 60).local_images(), &showing(&url)).await;
    assert_eq!(find_all(&built, "url"), ["data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAA"; 2]);
    assert_eq!((received.try_iter().count(), failed.len()), (1, 0));
}

#[tokio::test]
async fn anything_but_a_small_image_stays_a_link() {
    let (server, received) = serve(image_server);
    let sources = Sources::new().timeout(SECOND * 60).local_images();
    for (path, reason) in
        [("/moved", "302"), ("/text", "not a PNG"), ("/huge", "limit"), ("/gone", "404")]
    {
        let url = format!("{server}{path}");
        let (built, failed, _) = gather(&sources, &showing(&url)).await;
        assert_eq!(find_all(&built, "url"), [url.as_str(); 2]);
        let why = failed[0].strip_prefix(&format!("image {url}: ")).unwrap();
        assert!(why.contains(reason), "{why}");
        assert_eq!(received.try_iter().count(), 1, "{path}");
    }
}
