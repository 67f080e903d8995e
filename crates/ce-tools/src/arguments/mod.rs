//! The arguments of a call, as models really write them.

mod lenient;
mod omission;
mod read;
mod slip;
mod typed;

use ce_core::internal::Passed;
use ce_core::{Json, Text};

pub use lenient::{Recovered, parse_lenient};
pub use omission::{has_omission, omission};
pub use read::{Arguments, ArgumentsError, read_arguments};

use crate::Manifest;

/// Makes the arguments of a stored call valid JSON, since providers refuse a history with any
/// other.
///
/// `None` means that they are valid already and must stay as they are, which keeps prompt caches
/// valid. What cannot be recovered, or nests past 128 levels, becomes `{}`.
pub fn sanitize_arguments(arguments: &Text) -> Option<Text> {
    static VALID: Passed = Passed::new();
    if VALID.check(arguments, || lenient::is_valid(arguments)) {
        return None;
    }
    let recovered = parse_lenient(arguments).map(|recovered| recovered.json);
    let container = recovered.filter(|json| json.is_object() || json.is_list());
    Some(container.map_or(Text::from_static("{}"), |json| json.compact().into()))
}

/// Gets an object out of any arguments, for a caller that would rather guess than refuse.
/// [`read_arguments`] refuses.
#[derive(Debug, Clone, Copy, Default)]
pub struct ArgumentRepairer<'a> {
    manifest: Option<&'a Manifest>,
}

impl<'a> ArgumentRepairer<'a> {
    /// A repairer for calls to `manifest`. Without one, no key is known to be required.
    pub fn new(manifest: Option<&'a Manifest>) -> Self {
        Self { manifest }
    }

    /// The object that `arguments` holds, else `{}`. If the model wrote required keys inside a
    /// string value, they are moved out of it.
    pub fn repair(&self, api_name: &str, arguments: &str) -> Recovered {
        let Some(Recovered { json, cut_off }) =
            parse_lenient(arguments).filter(|recovered| recovered.json.is_object())
        else {
            return Recovered { json: empty_object(), cut_off: false };
        };
        let mut apis = self.manifest.into_iter().flat_map(|manifest| &manifest.api);
        let schema = apis.find(|api| api.name == api_name).and_then(|api| api.parameters.as_ref());
        let repaired = slip::complete(&json, schema).ok().flatten();
        Recovered { json: repaired.unwrap_or(json), cut_off }
    }
}

fn empty_object() -> Json {
    serde_json::json!({}).into()
}
