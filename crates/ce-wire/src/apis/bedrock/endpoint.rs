//! How Converse is reached.

use ce_models::Host;
use serde_json::Value;

use crate::endpoint::Endpoint;
use crate::object::{Object, json_of};

pub(super) const ENDPOINT: Endpoint = Endpoint {
    streams_by_path: true,
    arguments: |mut body, model, _| {
        body.set("modelId", json_of(model));
        body
    },
    blobs: |body| {
        let mut found = Vec::new();
        for (at, message) in body.objects("messages").iter().enumerate() {
            find_blobs(message, &["messages".into(), at.into()], &mut found);
        }
        found
    },
    ..Endpoint::plain(Some(Host::Bedrock), |model, streams| {
        format!("/model/{model}/converse{}", if streams { "-stream" } else { "" })
    })
};

/// Looks through the `content` of a message or a result, but never into a tool's own data.
fn find_blobs(holder: &Object, path: &[Value], found: &mut Vec<Vec<Value>>) {
    for (at, block) in holder.objects("content").iter().enumerate() {
        for (kind, inner) in block.members().map(|(kind, inner)| (kind.as_str(), Object::of(inner)))
        {
            let keys: &[&str] = match kind {
                "toolResult" => &[],
                "reasoningContent" if inner.has("redactedContent") => &["redactedContent"],
                "image" | "document" | "video" | "audio" if inner.object("source").has("bytes") => {
                    &["source", "bytes"]
                }
                _ => continue,
            };
            let start = ["content".into(), at.into(), kind.into()];
            let path: Vec<Value> =
                path.iter().cloned().chain(start).chain(keys.iter().map(|&it| it.into())).collect();
            if keys.is_empty() { find_blobs(&inner, &path, found) } else { found.push(path) }
        }
    }
}
