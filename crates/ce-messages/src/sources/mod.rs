//! I/O that completes a request before it is built.
//!
//! Every fetch runs side by side on tokio under one timeout. One that fails or hangs costs only its
//! own block, and shows in the repairs of the build.
//!
//! ```
//! use ce_messages::sources::Sources;
//! use ce_messages::{Engine, Message, Request};
//!
//! # tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
//! let sources = Sources::new().with("summary", |_request| async {
//!     let summary = "We chose the blue theme.".to_owned(); // from your database
//!     Ok(|request: &mut Request| request.history_summary = summary.into())
//! });
//!
//! let mut request = Request { messages: vec![Message::user("Go on.")], ..Request::default() };
//! sources.gather(&mut request).await;
//! let built = Engine::new().build(&request)?;
//! assert!(built.prompt.messages[0].content.text().contains("blue theme"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! # })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod images;
mod stores;

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use ce_core::{BoxError, Repair, RepairKind, Text};
use ce_providers::topics::TopicStore;
use ce_tools::ManifestLoader;
use tokio::task::JoinSet;

use crate::Request;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

/// What a fetch does to the request once it has its answer.
type Patch = Box<dyn FnOnce(&mut Gathered<'_>) + Send>;

/// Starts the fetches that a request needs, given the timeout.
type Source = Box<dyn Fn(&mut Request, Duration) -> Vec<Fetch> + Send + Sync>;

struct Fetch {
    /// What is being fetched, for the repair.
    label: String,
    future: Pin<Box<dyn Future<Output = Result<Patch, BoxError>> + Send>>,
}

impl Fetch {
    fn new<P>(
        label: String,
        future: impl Future<Output = Result<P, BoxError>> + Send + 'static,
    ) -> Self
    where
        P: FnOnce(&mut Gathered<'_>) + Send + 'static,
    {
        Self {
            label,
            future: Box::pin(async { future.await.map(|patch| Box::new(patch) as Patch) }),
        }
    }
}

struct Gathered<'a> {
    request: &'a mut Request,
    /// `data:` URLs by the link that they replace, applied in one pass at the end.
    images: foldhash::HashMap<Text, Text>,
}

/// The sources of an application. Make one and use it for every request.
pub struct Sources {
    timeout: Duration,
    sources: Vec<Source>,
}

impl Sources {
    /// No sources, and a timeout of five seconds.
    pub fn new() -> Self {
        Self { timeout: DEFAULT_TIMEOUT, sources: Vec::new() }
    }

    /// Sets how long each fetch may take.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Looks up each topic that a message refers to and `topicReferences` lacks.
    pub fn topics(self, store: Arc<dyn TopicStore>) -> Self {
        self.push(move |request, _| stores::topics(&store, request))
    }

    /// Loads each manifest that `toolsConfig.tools` names and `toolsConfig.manifests` lacks.
    pub fn manifests(self, loader: Arc<dyn ManifestLoader>) -> Self {
        self.push(move |request, _| stores::manifests(&loader, request))
    }

    /// Inlines images at `http://127.0.0.1`, which no provider can reach.
    ///
    /// This lets a stored URL make a request to a local service, so turn it on only for
    /// conversations that you trust. It follows no redirect and takes only images, up to 20 MiB.
    pub fn local_images(self) -> Self {
        self.push(images::fetches)
    }

    /// Adds a source of your own: `fetch` starts the I/O, whose result changes the request.
    pub fn with<F, P>(
        self,
        name: &'static str,
        fetch: impl Fn(&Request) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<P, BoxError>> + Send + 'static,
        P: FnOnce(&mut Request) + Send + 'static,
    {
        self.push(move |request, _| {
            let future = fetch(request);
            vec![Fetch::new(name.to_owned(), async {
                let patch = future.await?;
                Ok(|gathered: &mut Gathered<'_>| patch(gathered.request))
            })]
        })
    }

    fn push(
        mut self,
        source: impl Fn(&mut Request, Duration) -> Vec<Fetch> + Send + Sync + 'static,
    ) -> Self {
        self.sources.push(Box::new(source));
        self
    }

    /// Runs every fetch at once and applies the results in the order that the sources were added,
    /// whichever finishes first. It needs a tokio runtime with its timer on.
    pub async fn gather(&self, request: &mut Request) {
        // Dropping the set aborts whatever is still running.
        let mut running = JoinSet::new();
        let mut started = Vec::new();
        for Fetch { label, future } in
            self.sources.iter().flat_map(|source| source(request, self.timeout))
        {
            started.push((label, running.spawn(future).id()));
        }
        let mut outcomes = foldhash::HashMap::default();
        let collect = async {
            while let Some(joined) = running.join_next_with_id().await {
                outcomes.extend([joined.unwrap_or_else(|panic| (panic.id(), Err(panic.into())))]);
            }
        };
        // Those that have not answered by then are reported below.
        let _ = tokio::time::timeout(self.timeout, collect).await;

        let mut gathered = Gathered { request, images: foldhash::HashMap::default() };
        for (label, id) in started {
            let timed_out = || Err(format!("no answer within {:?}", self.timeout).into());
            match outcomes.remove(&id).unwrap_or_else(timed_out) {
                Ok(patch) => patch(&mut gathered),
                Err(error) => gathered.request.repairs.push(failure(&label, &error)),
            }
        }
        images::inline(&mut gathered.request.messages, &gathered.images);
    }
}

fn failure(label: &str, error: &BoxError) -> Repair {
    Repair::new(RepairKind::SourceFailed, &Text::EMPTY, format!("{label}: {error}"))
}

impl Default for Sources {
    fn default() -> Self {
        Self::new()
    }
}
