//! Fetches from the application's own stores: topics and manifests.

use std::sync::Arc;

use ce_core::Text;
use ce_providers::topics::{self, TopicReference, TopicStore};
use ce_tools::ManifestLoader;
use foldhash::HashSet;

use super::{Fetch, Gathered, failure};
use crate::Request;

/// Each topic is listed at once, so one whose lookup hangs is still sent as pending.
pub(super) fn topics(store: &Arc<dyn TopicStore>, request: &mut Request) -> Vec<Fetch> {
    let known: HashSet<&Text> =
        request.topic_references.iter().map(|topic| &topic.topic_id).collect();
    let mut missing = topics::parse(&request.messages);
    missing.retain(|topic| !known.contains(&topic.topic_id));
    let first = request.topic_references.len();
    request.topic_references.extend(missing.iter().cloned());

    let fetch = |(topic, at): (TopicReference, usize)| {
        let (store, label) = (Arc::clone(store), format!("topic {}", topic.topic_id));
        Fetch::new(label.clone(), async move {
            let resolved = topics::resolve_one(topic, &*store).await;
            Ok(move |Gathered { request, .. }: &mut Gathered<'_>| {
                request.repairs.extend(resolved.error.map(|error| failure(&label, &error)));
                let listed = request.topic_references.get_mut(at);
                if let Some(topic) =
                    listed.filter(|topic| topic.topic_id == resolved.reference.topic_id)
                {
                    *topic = resolved.reference;
                }
            })
        })
    };
    missing.into_iter().zip(first..).map(fetch).collect()
}

pub(super) fn manifests(loader: &Arc<dyn ManifestLoader>, request: &Request) -> Vec<Fetch> {
    let config = &request.tools_config;
    let known = config.manifests.iter().map(|manifest| &manifest.identifier);
    let mut seen: HashSet<&Text> = known.chain(&config.disabled_tool_identifiers).collect();
    let fetch = |id: &Text| {
        let (loader, id) = (Arc::clone(loader), id.clone());
        Fetch::new(format!("manifest {id}"), async move {
            let manifest = loader.load(&id).await?.ok_or("not found")?;
            Ok(|gathered: &mut Gathered<'_>| gathered.request.tools_config.manifests.push(manifest))
        })
    };
    config.tools.iter().flatten().filter(|id| seen.insert(id)).map(fetch).collect()
}
