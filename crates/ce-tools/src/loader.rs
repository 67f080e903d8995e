//! Fetching manifests from wherever the host keeps them.

use std::pin::Pin;

use ce_core::{BoxError, Text};

use crate::{Manifest, ManifestMap};

/// A load in progress. It runs on any executor.
pub type Loading<'a, T> = Pin<Box<dyn Future<Output = Result<T, BoxError>> + Send + 'a>>;

/// A store of manifests, which the host implements. It works as `dyn ManifestLoader`.
///
/// ```
/// use ce_tools::{Loading, Manifest, ManifestLoader};
///
/// struct Folder(std::path::PathBuf);
///
/// impl ManifestLoader for Folder {
///     fn load<'a>(&'a self, id: &'a str) -> Loading<'a, Option<Manifest>> {
///         Box::pin(async move {
///             if id != "weather" {
///                 return Ok(None);
///             }
///             let bytes = std::fs::read(self.0.join("weather.json"))?;
///             Ok(Some(ce_core::json::from_slice(&bytes)?))
///         })
///     }
/// }
/// ```
pub trait ManifestLoader: Send + Sync {
    /// One manifest, or `None` if the store has none with this id.
    fn load<'a>(&'a self, id: &'a str) -> Loading<'a, Option<Manifest>>;

    /// Those of `ids` that exist. By default they load one after another, and the first error ends
    /// it; a store that can fetch many at once should override this.
    fn load_many<'a>(&'a self, ids: &'a [Text]) -> Loading<'a, ManifestMap> {
        Box::pin(async move {
            let mut found = ManifestMap::new();
            for id in ids {
                found.extend(self.load(id).await?.map(|manifest| (id.clone(), manifest)));
            }
            Ok(found)
        })
    }
}

/// Manifests that are already in memory.
impl ManifestLoader for ManifestMap {
    fn load<'a>(&'a self, id: &'a str) -> Loading<'a, Option<Manifest>> {
        Box::pin(std::future::ready(Ok(self.get(id).cloned())))
    }
}
