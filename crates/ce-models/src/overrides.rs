//! A caller's own entry, laid over the catalogue's.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::{ImageTokens, Model};

/// An override has an unknown field, or a value that its field cannot take.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct OverrideError {
    /// The top-level field at fault. `None` if the override is not an object.
    pub field: Option<String>,
    /// What is wrong with it.
    pub reason: String,
}

impl OverrideError {
    /// Where the fault is in a request, such as `modelInfo.sampling`.
    pub fn path(&self) -> String {
        self.field
            .as_ref()
            .map_or_else(|| "modelInfo".to_owned(), |field| format!("modelInfo.{field}"))
    }
}

impl fmt::Display for OverrideError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.path(), self.reason)
    }
}

impl std::error::Error for OverrideError {}

impl Model {
    /// This entry with any of its fields replaced, given as it serialises. Objects are merged. Any
    /// other value takes the old one's place, `null` too.
    ///
    /// ```
    /// use ce_models::Model;
    /// use serde_json::json;
    ///
    /// let local = Model::named("qwen3:8b").with(&json!({"contextWindow": 8192}))?;
    /// assert_eq!(local.context_window, Some(8192));
    /// assert!(local.with(&json!({"sampling": "sometimes"})).is_err());
    /// # Ok::<(), ce_models::OverrideError>(())
    /// ```
    pub fn with(&self, overrides: &Value) -> Result<Self, OverrideError> {
        let fields = match overrides {
            Value::Null => return Ok(*self),
            Value::Object(fields) => fields,
            _ => return Err(OverrideError { field: None, reason: "expected an object".into() }),
        };
        self.merged(overrides).map_err(|reason| {
            // serde gives no path, so find the field that fails alone.
            let alone = fields.iter().find_map(|(field, value)| {
                let reason = self.merged(&Value::from_iter([(field, value.clone())])).err()?;
                Some(OverrideError { field: Some(field.clone()), reason })
            });
            alone.unwrap_or(OverrideError { field: None, reason })
        })
    }

    fn merged(&self, overrides: &Value) -> Result<Self, String> {
        let mut entry = serde_json::to_value(self).map_err(|error| error.to_string())?;
        merge(&mut entry, overrides)?;
        let mut model = Self::deserialize(entry).map_err(|error| error.to_string())?;
        if [model.context_window, model.input_limit, model.output_limit].contains(&Some(0)) {
            return Err("expected more than 0 tokens, or null".into());
        }
        if model.prices.is_some_and(|prices| prices.has_negative())
            || matches!(model.image_tokens, Some(ImageTokens::Patches { factor }) if factor < 0.0)
        {
            return Err("expected no negative number".into());
        }
        let window = model.context_window;
        model.input_limit.take_if(|limit| window.is_some_and(|window| *limit >= window));
        Ok(model)
    }
}

fn merge(old: &mut Value, new: &Value) -> Result<(), String> {
    // The figures of one image rule mean nothing under another.
    let same_rule = new.get("rule").is_none_or(|rule| old.get("rule") == Some(rule));
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if same_rule => {
            for (field, value) in new {
                merge(old.entry(field).or_insert(Value::Null), value)?;
            }
        }
        // serde would read it as the fields in order.
        (Value::Object(_), Value::Array(_)) => return Err("expected an object".into()),
        (old, new) => new.clone_into(old),
    }
    Ok(())
}
