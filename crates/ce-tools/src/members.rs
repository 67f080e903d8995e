//! Editing the top level of a JSON object while its values keep their spelling.

use ce_core::Json;
use ce_core::json::{self, WriteJson, Writer};
use indexmap::IndexMap;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Members(pub(crate) IndexMap<String, Json>);

impl Members {
    pub(crate) fn of(object: &Json) -> Option<Self> {
        object.parse().ok()
    }

    pub(crate) fn to_json(&self) -> Option<Json> {
        json::from_str(json::to_string(self)).ok()
    }
}

impl WriteJson for Members {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            for (key, value) in &self.0 {
                writer.escaped_key(key).raw(&value.compact());
            }
        });
    }
}
