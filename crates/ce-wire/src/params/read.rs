//! Sorting what was given into portable settings, the target's own fields, and other APIs'.

use ce_core::{Json, Repair, Text};
use serde_json::Value;

use super::{Fields, Given, GivenIn, Params, dropped, parse, refused};
use crate::object::{Object, items_of};
use crate::{RenderError, Settings, Target};

impl Params {
    pub(crate) fn read(settings: &Settings, target: Target) -> Result<Self, RenderError> {
        let mut params = Self {
            cache_ttl: settings.cache_ttl,
            reserve: settings.reserve_output,
            ..Self::for_model(&settings.model, settings.model_info.as_ref())
        };
        if let Some(given) = settings.params.as_ref().filter(|json| !json.is_null()) {
            let members = params.take_model_and_tools(given)?;
            params.take(&members.0, GivenIn::Params, target)?;
        }
        params.take(&settings.common, GivenIn::TopLevel, target)?;
        if let Some(imported) = &settings.imported {
            params.imported_from = Some(imported.from);
            let members = imported.settings.as_ref().map(Object::of).unwrap_or_default();
            params.take(&members.0, GivenIn::Body(imported.from), target)?;
        }
        params.read_scalars()?;
        Ok(params)
    }

    /// Gives the other members.
    fn take_model_and_tools(&mut self, given: &Json) -> Result<Object, RenderError> {
        if !given.is_object() {
            return Err(refused("params", "expected an object"));
        }
        let members = Object::of(given);
        self.model = members.get("model").and_then(Json::as_text).unwrap_or(self.model.clone());
        match members.get("tools") {
            Some(tools) if !tools.is_list() => Err(refused("params.tools", "expected a list")),
            tools => {
                self.tools = tools.map(items_of);
                Ok(members.without(&["model", "tools"]))
            }
        }
    }

    fn take(
        &mut self,
        members: &[(Text, Json)],
        origin: GivenIn,
        target: Target,
    ) -> Result<(), RenderError> {
        let mut fields = Fields::default();
        for (key, json) in members.iter().filter(|(_, json)| !json.is_null()) {
            fields.0.insert(key.to_string(), parse(key, json)?);
            if fields.0.get(key.as_str()).is_some_and(is_rounded) {
                self.exact.entry(key.to_string()).or_insert_with(|| json.clone());
            }
        }
        self.lift(&mut fields, origin);
        for (key, value) in fields.0 {
            if is_for(target, &key, origin) {
                self.fields.merge(key, value);
            } else {
                self.foreign.push((key, value));
            }
        }
        Ok(())
    }

    /// Takes every API's portable settings out of `fields`.
    fn lift(&mut self, fields: &mut Fields, origin: GivenIn) {
        for &(setting, path) in Target::ALL.iter().flat_map(|target| target.api().paths) {
            if fields.0.is_empty() {
                return;
            }
            if fields.0.keys().any(|key| path.starts_with(key.as_str()))
                && let Some(value) = fields.remove(path).filter(|value| !value.is_null())
            {
                self.given.push(Given { setting, path, value, origin, is_own: false });
            }
        }
    }

    pub(super) fn report_foreign(
        &self,
        target: Target,
        repairs: &mut Vec<Repair>,
    ) -> Result<(), RenderError> {
        for (key, value) in &self.foreign {
            let holds_history = |owner: &&Target| owner.api().stored_history.contains(&&**key);
            if let Some(&owner) = Target::ALL.iter().find(holds_history) {
                return Err(RenderError::OnServer { field: key.clone(), owner, target });
            }
            let why = "it is another API's";
            match value {
                Value::Object(inner) => {
                    // Other APIs' streams have their usage unasked.
                    let asked = inner.keys().filter(|inner| *inner != "include_usage");
                    repairs.extend(asked.map(|inner| dropped(&format!("{key}.{inner}"), why)));
                }
                _ => repairs.push(dropped(key, why)),
            }
        }
        Ok(())
    }
}

/// Whether it has a number past 64 bits, which is held as the nearest float.
fn is_rounded(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|it| it.abs() > 9e18)
        }
        Value::Array(items) => items.iter().any(is_rounded),
        Value::Object(members) => members.values().any(is_rounded),
        _ => false,
    }
}

/// Whether a field that is not portable goes to `target`. One that no API is known to have may be
/// newer than this code, so it goes to where it was meant for.
fn is_for(target: Target, key: &str, origin: GivenIn) -> bool {
    let shares = |target: Target| target.api().openai_fields.contains(&key);
    match origin {
        GivenIn::TopLevel => shares(target),
        GivenIn::Body(from) if from != target => shares(from) && shares(target),
        _ => target.has_field(key) || !Target::ALL.iter().any(|other| other.has_field(key)),
    }
}

impl Target {
    /// Whether a body has this top-level key for a setting that is not portable.
    pub(crate) fn has_field(self, key: &str) -> bool {
        let api = self.api();
        [api.fields, api.openai_fields, api.stored_history].iter().any(|keys| keys.contains(&key))
    }

    /// The same for any setting.
    pub(crate) fn has_setting(self, key: &str) -> bool {
        let leads = |&(_, path): &(_, &str)| path.split('.').next() == Some(key);
        self.has_field(key) || self.api().paths.iter().any(leads)
    }
}
