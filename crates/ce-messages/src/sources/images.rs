//! Inlining images that only this machine can reach.

use std::time::Duration;

use ce_core::{BoxError, Content, Message, Part, Text};
use foldhash::HashMap;
use indexmap::IndexSet;
use ureq::http::Uri;

use super::{Fetch, Gathered};
use crate::Request;

const MAX_BYTES: u64 = 20 << 20;

pub(super) fn fetches(request: &mut Request, timeout: Duration) -> Vec<Fetch> {
    let mut urls = IndexSet::new();
    visit_urls(&mut request.messages, &mut |url| {
        if is_local(url) {
            urls.insert(url.clone());
        }
    });
    let fetch = |url: Text| {
        Fetch::new(format!("image {url}"), async move {
            let link = url.clone();
            let inline = tokio::task::spawn_blocking(move || download(&link, timeout)).await??;
            Ok(|gathered: &mut Gathered<'_>| drop(gathered.images.insert(url, inline)))
        })
    };
    urls.into_iter().map(fetch).collect()
}

pub(super) fn inline(messages: &mut [Message], images: &HashMap<Text, Text>) {
    if !images.is_empty() {
        visit_urls(messages, &mut |url| {
            if let Some(inline) = images.get(url) {
                *url = inline.clone();
            }
        });
    }
}

/// The URL of every image of an `imageList`, an `image_url` part or a tool result, also inside cards.
fn visit_urls(messages: &mut [Message], visit: &mut impl FnMut(&mut Text)) {
    for message in messages {
        let results = message.calls.iter_mut().filter_map(|call| call.result.as_mut());
        for content in results.map(|result| &mut result.content).chain([&mut message.content]) {
            let Content::Parts(parts) = content else { continue };
            for part in parts {
                if let Part::Image { url, .. } = part {
                    visit(url);
                }
            }
        }
        let own = message.attachments.iter_mut().flat_map(|attachments| &mut attachments.images);
        let results = message.calls.iter_mut().filter_map(|call| call.result.as_mut());
        let snapshots =
            message.metadata.iter_mut().flat_map(|m| &mut m.local_system_tool_snapshots);
        let states = results
            .map(|result| &mut result.state)
            .chain(snapshots.map(|snapshot| &mut snapshot.state));
        for image in own.chain(states.flat_map(|state| &mut state.images)) {
            visit(&mut image.url);
        }
        for list in message.card.iter_mut().flat_map(|card| card.lists_mut()) {
            visit_urls(list, visit);
        }
    }
}

fn is_local(url: &str) -> bool {
    url.starts_with("http://")
        && url.parse::<Uri>().is_ok_and(|uri| uri.host() == Some("127.0.0.1"))
}

fn download(url: &str, timeout: Duration) -> Result<Text, BoxError> {
    let config =
        ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(timeout));
    let mut response = config.build().new_agent().get(url).call()?;
    if !response.status().is_success() {
        return Err(format!("status {}", response.status()).into());
    }
    let bytes = response.body_mut().with_config().limit(MAX_BYTES).read_to_vec()?;
    // The bytes decide, not the header: nothing but an image may reach the prompt.
    Ok(ce_wire::image_url(&bytes).ok_or("not a PNG, JPEG, GIF or WebP image")?)
}
