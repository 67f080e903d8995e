//! The request's JSON Schema, made from its types.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, json_schema};
use serde_json::{Value, json};

use super::Described;
use crate::Message;

pub(super) fn request() -> Value {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(allow_null));
    let mut generator = settings.into_generator();
    let messages = generator.subschema_for::<Vec<Message>>();
    let mut schema = generator.into_root_schema_for::<Described>();
    // A bare array of messages is a request too. Each keyword applies to its own type alone.
    schema.insert("type".to_owned(), json!(["object", "array"]));
    schema.insert("items".to_owned(), messages.get("items").cloned().unwrap_or_default());
    schema.to_value()
}

/// Every optional field reads `null` as absent, whatever its Rust type says.
fn allow_null(schema: &mut Schema) {
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    let optional =
        properties.iter_mut().filter(|(name, _)| !required.iter().any(|known| known == *name));
    for property in optional.filter_map(|(_, property)| property.as_object_mut()) {
        property.shift_remove("default");
        if let Some(kind @ Value::String(_)) = property.get_mut("type") {
            *kind = json!([kind.take(), "null"]);
        } else if let Some(reference) = property.shift_remove("$ref") {
            let either = [json_schema!({"$ref": reference}), json_schema!({"type": "null"})];
            property.insert("anyOf".to_owned(), json!(either));
        }
    }
}

ce_core::schema_like!(crate::Request, Described);
