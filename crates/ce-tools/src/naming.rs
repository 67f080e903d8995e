//! The name generator that a caller may replace.

use std::fmt;
use std::sync::Arc;

use ce_core::{Text, Tool};

use crate::{Api, Manifest};

type Generator = dyn Fn(&Manifest, &Api) -> Text + Send + Sync;

#[derive(Clone)]
pub(crate) struct Naming(pub(crate) Arc<Generator>);

impl Naming {
    pub(crate) fn name(&self, manifest: &Manifest, api: &Api) -> Text {
        (self.0)(manifest, api)
    }

    pub(crate) fn tools(&self, manifest: &Manifest) -> impl Iterator<Item = Tool> {
        manifest.api.iter().map(|api| api.tool(self.name(manifest, api)))
    }
}

impl Default for Naming {
    fn default() -> Self {
        Self(Arc::new(Manifest::tool_name))
    }
}

impl fmt::Debug for Naming {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Naming").finish_non_exhaustive()
    }
}
