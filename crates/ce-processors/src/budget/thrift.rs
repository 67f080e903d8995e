//! The `thrift` setting.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Whether old steps are shortened before the window is full: `false`, `true` or `"lean"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Value", into = "Value")]
#[non_exhaustive]
pub enum Thrift {
    /// Only the limit causes cuts.
    #[default]
    Off,
    /// Old steps get their old forms when that pays.
    On,
    /// Their arguments are clipped too.
    Lean,
}

impl From<Thrift> for Value {
    fn from(thrift: Thrift) -> Self {
        if thrift == Thrift::Lean { "lean".into() } else { (thrift == Thrift::On).into() }
    }
}

impl TryFrom<Value> for Thrift {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let spelt =
            [Self::Off, Self::On, Self::Lean].into_iter().find(|&it| Value::from(it) == value);
        spelt.ok_or(r#"expected true, false or "lean""#)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Thrift {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Thrift".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"enum": [false, true, "lean"]})
    }
}
