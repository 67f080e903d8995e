//! The values of variables.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ce_core::json::Key;
use ce_core::{BoxError, Json, Text};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

type Generator = Arc<dyn Fn() -> Result<String, BoxError> + Send + Sync>;

#[derive(Clone)]
enum Variable {
    Fixed(Text),
    Lazy(Generator),
}

/// Values for `{{name}}` placeholders. It reads from a JSON object.
#[derive(Clone, Default)]
pub struct Variables(BTreeMap<Text, Variable>);

impl Variables {
    /// Sets a variable.
    pub fn set(&mut self, name: impl Into<Text>, value: impl Into<Text>) -> &mut Self {
        self.0.insert(name.into(), Variable::Fixed(value.into()));
        self
    }

    /// Sets a variable from JSON: `null` is empty, a list is its non-empty items joined by `, `,
    /// and an object is its JSON text.
    pub fn set_json(&mut self, name: impl Into<Text>, value: &Value) -> &mut Self {
        self.set(name, spell(&value.into()))
    }

    /// Sets a variable whose value is made only if its name occurs, at most once a build. If that
    /// fails, its placeholder stays and the failure is reported.
    pub fn set_lazy(
        &mut self,
        name: impl Into<Text>,
        generate: impl Fn() -> Result<String, BoxError> + Send + Sync + 'static,
    ) -> &mut Self {
        self.0.insert(name.into(), Variable::Lazy(Arc::new(generate)));
        self
    }

    /// The value of a known name, or why it could not be made.
    pub(super) fn evaluate(&self, name: &str) -> Option<Result<Text, String>> {
        Some(match self.0.get(name)? {
            Variable::Fixed(value) => Ok(value.clone()),
            Variable::Lazy(generate) => {
                generate().map(Text::from).map_err(|error| error.to_string())
            }
        })
    }
}

/// It goes by the spelling, in which a long number still has all its digits.
fn spell(json: &Json) -> Text {
    if json.is_null() {
        Text::EMPTY
    } else if let Some(Ok(items)) = json.is_list().then(|| json.parse::<Vec<Json>>()) {
        items
            .iter()
            .map(spell)
            .filter(|item| !item.is_empty())
            .collect::<Vec<_>>()
            .join(", ")
            .into()
    } else {
        json.as_text().unwrap_or_else(|| json.readable().into())
    }
}

impl fmt::Debug for Variables {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

impl<'de> Deserialize<'de> for Variables {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Option::<BTreeMap<Key, Option<Json>>>::deserialize(deserializer)?;
        let fixed =
            |(Key(name), json): (Key, Option<Json>)| Some((name, Variable::Fixed(spell(&json?))));
        Ok(Self(given.into_iter().flatten().filter_map(fixed).collect()))
    }
}

/// A lazy variable is code, so it is left out.
impl Serialize for Variables {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().filter_map(|(name, variable)| match variable {
            Variable::Fixed(value) => Some((name, value)),
            Variable::Lazy(_) => None,
        }))
    }
}

ce_core::schema_like!(Variables, Option<BTreeMap<String, Value>>);
