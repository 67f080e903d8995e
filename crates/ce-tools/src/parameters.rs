//! Normalising a tool's schema.

use ce_core::{Json, Text, Tool, json};
use serde::Deserialize;

use crate::members::Members;

/// Gives an object schema the `required` array that strict providers insist on.
///
/// Only the top level is looked at. A schema that needs no change is shared, not copied.
pub fn normalize(mut tool: Tool) -> Tool {
    if let Some(changed) = tool.parameters.as_ref().and_then(with_required) {
        tool.parameters = Some(changed);
    }
    tool
}

#[derive(Deserialize)]
struct TopLevel {
    #[serde(rename = "type")]
    kind: Option<Json>,
    required: Option<Json>,
}

impl TopLevel {
    fn of(schema: &Json) -> Option<Self> {
        // The derived reader refuses a repeated key, where JSON's custom is that the last one wins.
        schema.parse().ok().or_else(|| Members::of(schema)?.to_json()?.parse().ok())
    }
}

/// The schema with `required: []`, if it needs that.
fn with_required(schema: &Json) -> Option<Json> {
    if !schema.is_object() || ends_with_required_array(schema.as_str()).is_some() {
        return None;
    }
    let TopLevel { kind, required } = TopLevel::of(schema)?;
    if required.is_some_and(|required| required.is_list()) || !is_object(&kind?) {
        return None;
    }
    if !schema.may_contain("required") {
        let open = schema.as_str().strip_suffix('}')?;
        return json::from_str([open, r#","required":[]}"#].concat()).ok();
    }
    let mut members = Members::of(schema)?;
    members.0.insert("required".to_owned(), json::from_str("[]").ok()?);
    members.to_json()
}

fn is_object(kind: &Json) -> bool {
    kind.as_str() == r#""object""# || kind.as_text().is_some_and(|kind| kind == "object")
}

/// Most schemas end in `"required": [...]}`, which shows without a walk over their properties.
fn ends_with_required_array(schema: &str) -> Option<()> {
    let open = schema.strip_suffix('}')?.trim_ascii_end().strip_suffix(']')?;
    let (before, names) = open.split_at(memchr::memrchr3(b'[', b']', b'\\', open.as_bytes())?);
    // With no escapes after it, an even number of quotes puts the bracket outside any string.
    let quotes = names.strip_prefix('[')?.matches('"').count();
    let key = before.trim_ascii_end().strip_suffix(':')?.trim_ascii_end();
    let before_key = key.strip_suffix(r#""required""#)?;
    (quotes % 2 == 0 && !before_key.ends_with('\\')).then_some(())
}

/// The keys that a schema's top level requires.
pub(crate) fn required_keys(schema: &Json) -> Vec<Text> {
    let listed = || TopLevel::of(schema)?.required?.parse::<Vec<Json>>().ok();
    let listed = schema.is_object().then(listed).flatten().unwrap_or_default();
    listed.iter().filter_map(|key| key.parse().ok().flatten()).collect()
}
